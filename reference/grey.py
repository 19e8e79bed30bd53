"""The input of the first stage: an 8-bit greyscale image (GEN-1)."""

from typing import NamedTuple

WHITE = 255


class Grey(NamedTuple):
    """Grey levels from 0 (black) to 255 (white), one byte each, row by row from the top left."""

    width: int
    height: int
    pixels: bytes

    def __repr__(self) -> str:
        return f"<Grey {self.width}x{self.height}>"

    @property
    def __array_interface__(self) -> dict[str, object]:
        """The description from which NumPy makes a read-only array indexed [y, x]."""
        shape = self.height, self.width
        return {"version": 3, "shape": shape, "typestr": "|u1", "data": self.pixels}

    def get_row(self, y: int) -> bytes:
        """Return the grey levels of row `y`, left to right."""
        return self.pixels[y * self.width : (y + 1) * self.width]

    def transpose(self) -> Grey:
        """Return the image whose rows are the columns of this one."""
        columns = [self.pixels[x :: self.width] for x in range(self.width)]
        return Grey(self.height, self.width, b"".join(columns))
