"""Reduce a large drawing to the resolution that its strokes need.

Tracing takes time in proportion to the area of the strokes, and its thresholds expect a stroke's
flank to be a few pixels wide. A high-resolution scan is therefore traced on a smaller copy.
"""

from PIL import Image, ImageChops

from reference.strokes.morphology import dilate, erode, open_image, threshold_image
from reference.strokes.thresholds import MIN_STRONG, STRONG_NOISE
from reference.support.histogram import find_quantile

MAX_UNREDUCED_SIZE = 1000
"""An image with no longer side, in pixels, is traced as it is."""
DETAIL_RADIUS, MAX_DETAIL_AREA = 2, 50
"""An image is halved if at most this many pixels lie in lines or gaps under 2·radius + 1 wide."""
CONTRAST_RADIUS = 7
"""The local contrast is the range of the grey levels within this many pixels."""


def reduce_drawing(image: Image.Image) -> tuple[Image.Image, int]:
    """Return the smallest copy of `image` that loses no detail, and its reduction factor."""
    factor = 1
    while max(image.size) > MAX_UNREDUCED_SIZE and not _has_fine_detail(image.convert("L")):
        image, factor = image.reduce(2), 2 * factor
    return image, factor


def _has_fine_detail(image: Image.Image) -> bool:
    """Return whether `image` has thin light or dark features that stand out of its noise."""
    contrast = ImageChops.subtract(dilate(image, CONTRAST_RADIUS), erode(image, CONTRAST_RADIUS), 2)
    for plane in ImageChops.invert(image), image:
        top_hat = ImageChops.subtract(plane, open_image(plane, DETAIL_RADIUS))
        threshold = max(MIN_STRONG, STRONG_NOISE * find_quantile(top_hat.histogram(), 0.5))
        # The crest of a wide, soft stroke is thin too, but has under half the local contrast.
        is_thin = threshold_image(ImageChops.subtract(top_hat, contrast), 1)
        if sum(top_hat.histogram(is_thin)[round(threshold) :]) > MAX_DETAIL_AREA:
            return True
    return False
