"""Order statistics of a histogram."""

from bisect import bisect_left
from collections.abc import Iterable
from itertools import accumulate


def find_quantile(counts: Iterable[int], fraction: float) -> int:
    """Return the least bin index that `fraction` of the samples do not exceed; 0 if there are none.

    `counts` holds the number of samples in each bin, and must have at least one bin.
    """
    cumulative = list(accumulate(counts))
    return bisect_left(cumulative, fraction * cumulative[-1])
