"""Separate the strokes of an image from its background, using whole-image Pillow operations.

    background  the morphological opening of the image, which follows shading
    strength    the top-hat transform: the difference between a pixel and the background
    foreground  strong pixels and the weak ones connected to them (hysteresis thresholding)

Thresholds depend only on the neighbourhood of a pixel, so pens of any strength can be mixed.
"""

import math
from functools import reduce
from typing import NamedTuple

from PIL import Image, ImageChops, ImageFilter, ImageOps, ImageStat

from reference.grey import WHITE
from reference.strokes.morphology import dilate, erode, open_image, threshold_image
from reference.support.histogram import find_quantile

RIDGE_FRACTION, RIDGE_RADIUS = 0.45, 2
"""A weak pixel has this fraction of the maximum strength within this many pixels: a stroke ends
at about half its height."""
WEAK_FRACTION, WEAK_RADIUS = 0.15, 7
"""It also has this fraction of a wider maximum, which excludes halos and JPEG ringing."""
MIN_WEAK, WEAK_NOISE = 4, 2.0
"""A weak pixel's strength exceeds this many grey levels, and this multiple of the noise level."""
MIN_STRONG, STRONG_NOISE, FLANK_RADIUS = 16, 5.0, 3
"""A strong pixel rises by more than these within FLANK_RADIUS pixels, which shading does not."""
NOISE_QUANTILE, NOISE_RADIUS, NOISE_OPENING_RADIUS = 0.35, 24, 5
"""The noise level is this quantile, within NOISE_RADIUS pixels, of a small top-hat transform. It
is about 1.5 standard deviations of the noise, unless thin strokes cover 65% of the window."""
CHANNEL_WEIGHT = 0.35
"""The weight of contrast in one colour channel. It is low since JPEG blurs and distorts chroma."""
MAX_BACKGROUND_SIZE = 800
"""The background and the noise level are estimated on a copy with no longer side, in pixels."""


class StrokeLayers(NamedTuple):
    """The strength of each pixel, and the masks of the pixels that pass each threshold."""

    strength: Image.Image
    weak: Image.Image
    strong: Image.Image


def threshold_strokes(image: Image.Image) -> StrokeLayers:
    """Return the layers of `image`, which is in mode L or RGB."""
    if image.mode == "L" and image.getcolors(2):  # a mask, perhaps of zeros and ones
        image = ImageOps.autocontrast(image)
    if not _is_foreground_light(image):
        image = ImageChops.invert(image)
    small = image.reduce(max(image.size) // MAX_BACKGROUND_SIZE + 1)
    small = small.filter(ImageFilter.BoxBlur(1))  # noise would bias the opening
    background = _resample(
        open_image(small, _choose_background_radius(small.convert("L"))), image.size
    )
    difference = ImageChops.subtract(image, background, offset=64)  # keeps the negative noise
    noise = _resample(_estimate_noise(_resample(difference, small.size)), image.size)
    top_hat = _merge_channels(ImageChops.subtract(image, background))
    strength = ImageChops.subtract(top_hat, noise)  # the opening lies at the bottom of the noise
    ridge_peak = dilate(strength, RIDGE_RADIUS)
    weak_peak = dilate(ridge_peak, WEAK_RADIUS - RIDGE_RADIUS)
    weak = _select_pixels(
        strength,
        _scale(noise, WEAK_NOISE, MIN_WEAK),
        _scale(ridge_peak, RIDGE_FRACTION),
        _scale(weak_peak, WEAK_FRACTION),
    )
    strong = _select_pixels(_measure_rise(top_hat), _scale(noise, STRONG_NOISE, MIN_STRONG))
    maximum = find_quantile(top_hat.histogram(), 1)
    if _is_static(threshold_image(top_hat, maximum / 2)):
        strong = Image.new("L", image.size)
    return StrokeLayers(strength, weak, strong)


def _resample(image: Image.Image, size: tuple[int, int]) -> Image.Image:
    return image.resize(size, Image.Resampling.NEAREST)


def _merge_channels(image: Image.Image) -> Image.Image:
    """Return the luma of `image`, or CHANNEL_WEIGHT × its highest channel where that is more."""
    if image.mode == "L":
        return image
    highest = reduce(ImageChops.lighter, image.split())
    return ImageChops.lighter(image.convert("L"), _scale(highest, CHANNEL_WEIGHT))


def _scale(image: Image.Image, factor: float, minimum: int = 0) -> Image.Image:
    """Return `image` × `factor`, and at least `minimum`."""
    return image.point([min(WHITE, max(minimum, int(v * factor))) for v in range(WHITE + 1)])


def _select_pixels(image: Image.Image, *thresholds: Image.Image) -> Image.Image:
    """Return the mask of the pixels at which `image` exceeds all `thresholds`."""
    return threshold_image(ImageChops.subtract(image, reduce(ImageChops.lighter, thresholds)), 1)


def _measure_rise(image: Image.Image) -> Image.Image:
    """Return the height of each pixel above the minimum within FLANK_RADIUS pixels."""
    return ImageChops.subtract(image, erode(image, FLANK_RADIUS))


def _is_foreground_light(image: Image.Image) -> bool:
    """Return whether the strokes are light: whether thin light features outweigh thin dark ones.

    Thin features are the 3×3 top-hat transforms on an image pyramid. A step edge has none, so a
    page on a dark table is no stroke. The image is padded with the median colour of its border.
    """
    level = image.reduce(max(image.size) // (2 * MAX_BACKGROUND_SIZE) + 1)
    border = Image.new("L", level.size, WHITE)
    border.paste(0, (1, 1, level.width - 1, level.height - 1))
    fill = tuple(ImageStat.Stat(level, border).median)
    balance, weight = 0.0, 1.0
    while max(level.size) >= 6:
        padded = ImageOps.expand(level, 2, fill)
        for sign, plane in (1, padded), (-1, ImageChops.invert(padded)):
            top_hat = ImageChops.subtract(plane, open_image(plane, 1))
            balance += sign * weight * sum(ImageStat.Stat(top_hat).sum2)
        level, weight = level.reduce(2), weight * math.sqrt(2)
    if balance:
        return balance > 0
    statistics = ImageStat.Stat(image)  # only the border is drawn: the rarer colour is the stroke
    return sum(statistics.mean) > sum(statistics.median)


def _choose_background_radius(image: Image.Image) -> int:
    """Return the radius of an opening that is slightly wider than the widest stroke.

    A smaller square follows shading better, so it starts at a quarter of the image's size and is
    halved until it nearly fits into a stroke. A stroke has a steep flank, unlike a shadow, and no
    stronger line along it, unlike a filled cell.
    """
    radius = max(32, max(image.size) // 8)
    strength = ImageChops.subtract(image, open_image(image, radius))
    min_rise = _scale(dilate(strength, FLANK_RADIUS), 0.4, MIN_STRONG)
    while radius > 8:
        wide_parts = open_image(strength, radius // 3)
        min_height = _scale(dilate(strength, radius // 3), 0.75)
        is_steep = _select_pixels(_measure_rise(wide_parts), min_rise)
        if ImageChops.darker(is_steep, _select_pixels(wide_parts, min_height)).getbbox():
            break
        radius = 1 << ((radius - 1).bit_length() - 1)  # the next lower power of two
    return radius


def _compute_box_mean(image: Image.Image, radius: int) -> Image.Image:
    """Return the mean within `radius` pixels in x and y, with zeros outside the image."""
    return ImageOps.crop(ImageOps.expand(image, 1).filter(ImageFilter.BoxBlur(radius)), 1)


def _estimate_noise(image: Image.Image) -> Image.Image:
    """Return the noise level at each pixel, by a sliding quantile in threshold decomposition.

    The greatest level nearby applies, so a noisy area keeps its own up to its boundary.
    """
    top_hat = _merge_channels(ImageChops.subtract(image, open_image(image, NOISE_OPENING_RADIUS)))
    quorum = _compute_box_mean(
        Image.new("L", image.size, round(WHITE * (1 - NOISE_QUANTILE))), NOISE_RADIUS
    )
    noise = Image.new("L", image.size)
    value = 1
    while value < WHITE:
        reached = _select_pixels(
            _compute_box_mean(threshold_image(top_hat, value), NOISE_RADIUS), quorum
        )
        if not reached.getbbox():
            break
        noise.paste(value, mask=reached)
        value += 1 + value // 6
    return dilate(noise, NOISE_RADIUS)


def _is_static(mask: Image.Image) -> bool:
    """Return whether `mask` is dense enough to percolate and has uncorrelated neighbours."""
    width, height = mask.size
    fraction = ImageStat.Stat(mask).mean[0] / WHITE
    if not 0.15 < fraction < 1 or min(width, height) < 32:
        return False
    inner = mask.crop((1, 0, width - 1, height - 1))
    tolerance = min(0.1, 4 / math.sqrt(width * height))  # 4 deviations of a correlation
    for x, y in (1, 0), (1, 1), (0, 1), (-1, 1):
        both = ImageChops.darker(inner, mask.crop((1 + x, y, width - 1 + x, height - 1 + y)))
        joint_fraction = ImageStat.Stat(both).mean[0] / WHITE
        if abs(joint_fraction - fraction * fraction) > tolerance * fraction * (1 - fraction):
            return False
    return True
