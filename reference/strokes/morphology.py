"""Thresholding and grey-scale morphology with square structuring elements, on Pillow images."""

from PIL import Image, ImageChops

from reference.grey import WHITE


def threshold_image(image: Image.Image, threshold: float) -> Image.Image:
    """Return the mask of the pixels that are at least `threshold`."""
    return image.point([WHITE * (value >= threshold) for value in range(WHITE + 1)])


def dilate(image: Image.Image, radius: int) -> Image.Image:
    """Return the maximum within `radius` pixels in x and y, in O(log radius) passes."""
    width, height = image.size
    done = 0
    while done < radius:
        shift = min(done + 1, radius - done)
        for x, y in (shift, 0), (-shift, 0), (0, shift), (0, -shift):
            image = ImageChops.lighter(image, image.crop((x, y, x + width, y + height)))
        done += shift
    return image


def erode(image: Image.Image, radius: int) -> Image.Image:
    """Return the minimum within `radius` pixels in x and y."""
    return ImageChops.invert(dilate(ImageChops.invert(image), radius))


def open_image(image: Image.Image, radius: int) -> Image.Image:
    """Return the opening, which removes light features narrower than 2·`radius` + 1 pixels."""
    return dilate(erode(image, radius), radius)
