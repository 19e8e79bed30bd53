"""The encoding of tables for scripts/model.js.

A table is stored by column, which compresses better than by row. Each number is rounded to the
digits that the page displays. None stands for a missing value, and for the logarithm of 0.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from operator import sub

from reference.geometry.polygons import Point

type Json = bool | int | float | str | Sequence[Json] | Mapping[str, Json] | None
type JsonObject = dict[str, Json]


def encode_fixed(values: Iterable[float | None], decimals: int) -> JsonObject:
    """Return a column of `values` as fixed-point integers with this many `decimals`."""
    scale, log_zero = 10**decimals, -math.inf
    integers = [None if v is None or v == log_zero else round(v * scale) for v in values]
    return {"scale": scale, "values": integers}


def encode_ring(ring: Iterable[Point]) -> list[int]:
    """Return x, y, x, y, … in hundredths of a pixel, each relative to the previous vertex."""
    values = [round(100 * value) for point in ring for value in point]
    return list(map(sub, values, chain((0, 0), values), strict=False))


def encode_significant(values: Iterable[float | None]) -> list[float | None]:
    """Return a column of `values` rounded to three significant digits."""
    return [None if value is None else float(f"{value:.3g}") + 0.0 for value in values]
