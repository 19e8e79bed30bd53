"""scikit-image's photographs, at any size."""

from functools import cache
from itertools import cycle

from PIL import Image, ImageOps
from skimage import data

NAMES = (
    *("astronaut", "brick", "camera", "cell", "chelsea", "clock", "coffee", "coins", "grass"),
    *("gravel", "hubble_deep_field", "immunohistochemistry", "moon", "retina", "rocket"),
)
COLOUR_NAMES = ("astronaut", "chelsea", "coffee", "immunohistochemistry", "retina", "rocket")
SIZE = (400, 300)


@cache
def load_photograph(name, size=SIZE, mode="L"):
    image = Image.fromarray(getattr(data, name)()).convert(mode)
    return ImageOps.fit(image, size, Image.Resampling.LANCZOS)


def build_mosaic(names, columns, rows):
    """More pixels with as much detail in each, which enlarging would not give.

    Tiles are mirrored in turn, so that those of one photograph join without a seam.
    """
    mosaic_image, tiles = Image.new("L", (columns * SIZE[0], rows * SIZE[1])), cycle(names)
    for row in range(rows):
        for column in range(columns):
            tile = load_photograph(next(tiles))
            tile = ImageOps.mirror(tile) if column % 2 else tile
            tile = ImageOps.flip(tile) if row % 2 else tile
            mosaic_image.paste(tile, (column * SIZE[0], row * SIZE[1]))
    return mosaic_image
