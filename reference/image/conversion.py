"""Conversion of samples of any depth, with or without colour and alpha, to 8-bit planes."""

import math
from collections.abc import Sequence

from PIL import Image, ImageChops, ImageFilter, ImageMath, ImageStat

from reference.errors import InputError
from reference.grey import WHITE
from reference.image.levels import Levels, choose_levels
from reference.image.picture import LUMA_WEIGHTS, Colour, Intensity, Picture
from reference.image.samples import Samples
from reference.support.pillow import to_grey

MIN_RANGE = 1e-40
"""The least difference between the black and white levels. 32-bit floats resolve no smaller."""
MID_GREY = 128
MIN_SILHOUETTE_CONTRAST = 16
"""A silhouette is invisible on a background within this many grey levels of it."""
MAX_INVISIBLE_FRACTION = 0.1
"""The fraction of the silhouettes' length that a background may hide."""


def convert_to_picture(samples: Samples, black: float | None, white: float | None) -> Picture:
    """Scale `black` to 0 and `white` to 255, composite over a background, and compute the luma.

    A level of None is chosen from the data, except that `black` is 0 if `white` is given.
    Raises InputError if a sample is not finite, or if `white` is not above `black`.
    """
    for band in samples.bands:
        check_finite(band)
    levels = choose_levels(samples) if white is None else Levels(0, white)
    if black is not None:
        levels = levels._replace(black=black)
    if float(levels.white) - float(levels.black) < MIN_RANGE:
        raise InputError(f"white must be above black ({levels.black:g}), not {levels.white:g}")

    bands = [scale_band(band, levels, samples.offset) for band in samples.bands]
    image = bands[0] if len(bands) == 1 else Image.merge("RGB", bands)
    if samples.is_inverted:
        image = ImageChops.invert(image)
    luma = image.convert("L")
    if samples.alpha is not None:
        background = Image.new("L", luma.size, _choose_background(luma, samples.alpha))
        image, luma = (
            Image.composite(plane, background.convert(plane.mode), samples.alpha)
            for plane in (image, luma)
        )
    grey = to_grey(luma)
    colour = None
    if image.mode == "RGB" and (pixels := image.tobytes()) != luma.convert("RGB").tobytes():
        colour = Colour(*image.size, pixels, samples.profile)
    intensity = _extract_intensity(samples, levels, colour)
    return Picture(grey, levels.white, levels.black, colour, intensity, samples.pixel_size)


def scale_band(band: Image.Image, levels: Levels, offset: float = 0) -> Image.Image:
    """Map `levels` to 0 and 255 in mode L, rounding halves up and clipping values outside them.

    `band` holds the source's values minus `offset`.
    """
    if band.mode == "L" and levels == (0, WHITE):
        return band
    scale = WHITE / (float(levels.white) - float(levels.black))
    shift = 0.5 - (levels.black - offset) * scale
    return band.convert("F").point(lambda value: value * scale + shift).convert("L")


def check_finite(band: Image.Image) -> None:
    """Raise InputError if `band` holds NaN or an infinity."""
    # Pillow's extrema skip NaN. A sum in double precision does not, and cannot overflow.
    if band.mode == "F" and not math.isfinite(sum(memoryview(band.tobytes()).cast("f"))):
        raise InputError("some pixels are NaN or infinite; replace them with a grey level")


def _choose_background(luma: Image.Image, alpha: Image.Image) -> int:
    """Return the grey level behind transparent pixels.

    It is black if the opaque content is light on average, and otherwise white, unless that hides
    its silhouettes and the opposite level or mid-grey does not.
    """
    over_black = Image.composite(luma, Image.new("L", luma.size), alpha)
    is_light = 2 * ImageStat.Stat(over_black).sum[0] > ImageStat.Stat(alpha).sum[0]
    preferred = 0 if is_light else WHITE
    opaque = alpha.point(lambda level: WHITE * (level >= MID_GREY))
    counts = luma.histogram(ImageChops.subtract(opaque, opaque.filter(ImageFilter.BoxBlur(1))))
    for level in preferred, WHITE - preferred, MID_GREY:
        similar = counts[max(0, level - MIN_SILHOUETTE_CONTRAST) : level + MIN_SILHOUETTE_CONTRAST]
        if sum(similar) <= MAX_INVISIBLE_FRACTION * sum(counts):
            return level
    return preferred


def _extract_intensity(samples: Samples, levels: Levels, colour: Colour | None) -> Intensity | None:
    """Return the source's own values, sharing the 8-bit planes where those equal them."""
    width, height = samples.bands[0].size
    if samples.bands[0].mode == "L" and levels == (0, WHITE) and not samples.is_inverted:
        return Intensity(width, height, "RGB", colour.pixels) if colour else None
    values = _compute_luma([band.convert("F") for band in samples.bands])
    return Intensity(width, height, "F", values.tobytes(), samples.offset)


def _compute_luma(bands: Sequence[Image.Image]) -> Image.Image:
    """Return the luma of one or three bands in mode F. Equal bands give their exact value."""
    if len(bands) == 1:
        return bands[0]
    red, _, blue = LUMA_WEIGHTS
    luma: Image.Image = ImageMath.lambda_eval(
        lambda v: v["g"] + (v["r"] - v["g"]) * red + (v["b"] - v["g"]) * blue,
        r=bands[0],
        g=bands[1],
        b=bands[2],
    )
    return luma
