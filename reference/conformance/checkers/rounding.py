"""Comparisons that rounding can flip (CHECK-2), and those that it cannot (CHECK-3)."""

from copy import copy

from reference.parameters import Parameters

SLACK = 1e-9
"""The distance between two quantities within which a port may take either as the greater."""


def is_exact_dyadic(*numbers: float | None) -> bool:
    """Return whether each number is None or a multiple of 1/256 within ±4096.

    Sums and products of a few such numbers are exact in binary64.
    """
    return all(n is None or (abs(n) <= 4096 and n * 256 % 1 == 0) for n in numbers)


def get_possible_results(margin: float, slack: float) -> set[bool]:
    """Return the values that a port may compute for `margin > 0`: only one if `slack` is 0."""
    return {True, False} if slack and abs(margin) <= slack else {margin > 0}


def perturb_parameter(parameters: Parameters, name: str, offset: float) -> Parameters:
    """Return a copy with `offset` added to the parameter `name`, bypassing its range check."""
    perturbed = copy(parameters)
    object.__setattr__(perturbed, name, getattr(parameters, name) + offset)
    return perturbed
