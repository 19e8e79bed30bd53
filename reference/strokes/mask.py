"""The stroke mask at full resolution, and measurements on it. Points are complex, x + yi."""

import cmath
import math

from PIL import Image, ImageOps

from reference.strokes.components import clean_mask
from reference.strokes.thresholds import threshold_strokes

_RAYS = [cmath.rect(1, k * math.tau / 8) for k in range(8)]


class StrokeMask:
    """The foreground and its strength, padded with one background pixel that ends every scan."""

    def __init__(self, image: Image.Image) -> None:
        layers = threshold_strokes(image)
        self.strength, weak, strong = (ImageOps.expand(layer, 1).tobytes() for layer in layers)
        self.stride, self.rows = image.width + 2, image.height + 2
        self.foreground = clean_mask(weak, strong, self.stride)
        self._circles: list[list[int]] = []

    def to_image(self) -> Image.Image:
        """Return the mask without its padding, white on the foreground."""
        size = self.stride, self.rows
        return ImageOps.crop(Image.frombytes("L", size, bytes(self.foreground)), 1)

    def _get_pixel_index(self, point: complex) -> int:
        """Return the index of the pixel at `point`, or 0, a padding pixel, if it is outside."""
        x, y = int(point.real + 1.5), int(point.imag + 1.5)
        return y * self.stride + x if 0 <= x < self.stride and 0 <= y < self.rows else 0

    def measure_radius(self, point: complex) -> float:
        """Estimate the distance to the background: 0.5 on a one-pixel line, 0 on the background."""
        foreground, circles, centre, distance = (
            self.foreground,
            self._circles,
            self._get_pixel_index(point),
            0,
        )
        if not foreground[centre]:
            return 0
        while True:
            if distance == len(circles):
                ends = [ray * (distance + 1) for ray in _RAYS]
                circles.append([round(z.imag) * self.stride + round(z.real) for z in ends])
            for step in circles[distance]:
                if not foreground[centre + step]:
                    return distance + 0.5
            distance += 1

    def extend_to_border(self, point: complex, direction: complex) -> complex:
        """Return where the stroke leaves the image along `direction`, or `point` if it ends first.

        Thinning shortens a stroke by its radius even where the image border cuts it.
        """
        end = point
        while self.foreground[self._get_pixel_index(end + direction)]:
            end += direction
        beyond = end + direction
        is_inside = (
            -0.5 <= beyond.real < self.stride - 2.5 and -0.5 <= beyond.imag < self.rows - 2.5
        )
        return point if is_inside else end

    def find_centre(self, point: complex, across: complex, radius: float) -> complex:
        """Return the strength-weighted centroid of the stroke on the line through `point`.

        The line has the unit direction `across`. If the foreground extends beyond `radius` pixels,
        the line runs along another stroke, and `point` is returned.
        """
        foreground, strength, stride = self.foreground, self.strength, self.stride
        index = self._get_pixel_index(point)
        if not foreground[index]:
            return point
        mass = strength[index] + 1
        moment = mass * complex(index % stride, index // stride)
        step = across / max(abs(across.real), abs(across.imag))  # so that no pixel counts twice
        for direction in step, -step:
            for count in range(1, math.ceil(radius / abs(step)) + 1):
                z = point + count * direction
                x, y = int(z.real + 1.5), int(z.imag + 1.5)
                index = y * stride + x
                mass += strength[index]
                moment += strength[index] * complex(x, y)
                if not foreground[index]:
                    break
            else:
                return point
        return point + across * ((moment / mass - (1 + 1j) - point) / across).real
