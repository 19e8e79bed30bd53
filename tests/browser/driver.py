"""A page object that uses the walkthrough through its visible interface, never its variables."""

import io
import re
from decimal import Decimal

from PIL import Image
from playwright.sync_api import expect

expect.set_options(timeout=30_000)

PHONE, LAPTOP, PROJECTOR = (360, 740), (1280, 720), (1920, 1080)
NUMBER = re.compile(r"-?\d[\d,]*(?:\.\d+)?(?:e-?\d+)?")


def parse_numbers(text):
    return [Decimal(match.replace(",", "")) for match in NUMBER.findall(text.replace("−", "-"))]


def matches_numbers(text, *values):
    """Return whether `text` has exactly these values, each correct to its last digit."""
    return all(
        abs(float(number) - value) <= 0.5001 * 10.0 ** number.as_tuple().exponent
        for number, value in zip(parse_numbers(text), values, strict=True)
    )


def matches_significant(text, value):
    """Return whether `text` has exactly `value`, rounded to three significant digits."""
    return [float(number) for number in parse_numbers(text)] == [float(f"{value:.3g}")]


def matches_probability(text, p):
    if text[0] in "<>":
        return text == "< 0.0001" if p < 0.0001 else text == "> 0.9999" and p > 0.9999
    return matches_numbers(text, p)


def format_node(node):
    tangent, is_backward = divmod(node, 2)
    return f"{tangent}{'′' * is_backward}"


def get_midpoint(tangent):
    return (tangent.x0 + tangent.x1) / 2, (tangent.y0 + tangent.y1) / 2


class Driver:
    def __init__(self, page, result):
        self.page, self.result = page, result
        self.section = page.locator("section:visible")
        self.index_input = self.section.get_by_role("spinbutton").first
        self.status = page.locator("#status")
        self.section.wait_for()

    @property
    def step(self):
        return self.section.get_attribute("id")

    @property
    def step_titles(self):
        return self.page.locator("nav button:visible span").all_text_contents()

    @property
    def selected_index(self):
        return self.index_input.input_value()

    @property
    def command(self):
        return self.page.locator("#command").text_content()

    def open_step(self, title):
        self.page.locator("nav").get_by_role("button", name=title).dispatch_event("click")
        return self

    def press_button(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def select_index(self, index):
        self.index_input.fill(str(index))

    def read_values(self):
        """Return the visible values of the step, by name."""
        elements = self.section.locator("[data-show]:visible")
        return dict(elements.evaluate_all("all => all.map(e => [e.dataset.show, e.textContent])"))

    def read_table(self, name):
        rows = self.section.locator(f"[data-show={name}] tr")
        return rows.evaluate_all("all => all.map(tr => [...tr.cells].map(td => td.textContent))")

    def read_parameters(self):
        """Return the parameters that the offline page lists for the step, by name."""
        rows = self.page.locator("#parameter-list li")
        script = "all => all.map(li => [li.children[0].textContent, li.children[1].textContent])"
        return dict(rows.evaluate_all(script))

    def get_control(self, name):
        return self.page.get_by_label(name, exact=True)

    def set_parameter(self, name, value):
        self.get_control(name).fill(str(value))
        self.get_control(name).press("Enter")

    def wait_for_status(self, text):
        expect(self.status).to_contain_text(text)

    def wait_for_url(self, fragment):
        expect(self.page).to_have_url(re.compile(re.escape(fragment)))

    def reload(self):
        self.page.reload()
        self.section.wait_for()

    def to_screen(self, x, y):
        """Return the screen position of an image point, while the whole image is fitted."""
        box, result = self.page.locator("canvas").bounding_box(), self.result
        zoom = 0.96 * min(box["width"] / result.width, box["height"] / result.height)
        return (
            box["x"] + box["width"] / 2 + (x + 0.5 - result.width / 2) * zoom,
            box["y"] + box["height"] / 2 + (y + 0.5 - result.height / 2) * zoom,
        )

    def click_image(self, x, y):
        self.page.mouse.click(*self.to_screen(x, y))

    def render_screenshot(self):
        return Image.open(io.BytesIO(self.page.screenshot())).convert("RGB")

    def read_canvas(self):
        """Return a checksum of the canvas after the next frame."""
        return self.page.locator("canvas").evaluate("""async canvas => {
            await new Promise(requestAnimationFrame);
            const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
            copy.drawImage(canvas, 0, 0);
            const { data } = copy.getImageData(0, 0, canvas.width, canvas.height);
            return new Int32Array(data.buffer).reduce((sum, n) => (31 * sum + n) | 0, 0);
        }""")
