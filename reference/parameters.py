"""The configurable parameters of the method (GEN-4).

The defaults of `prior_ratio`, the three priors, every `sigma_*`, `m` and `unit_rotation` are the
paper's. It gives no value for the others.
"""

import math
from dataclasses import dataclass, field, fields
from typing import Any

from reference.errors import InputError


def _define[T](default: T, low: float, high: float, help_text: str) -> T:
    """Return a dataclass field with an inclusive range and one line of help."""
    return field(default=default, metadata={"low": low, "high": high, "help": help_text})


@dataclass(frozen=True, kw_only=True)
class Parameters:
    """The constants of all stages. Lengths are in pixels and angles in degrees, as in Table 1.

    Raises InputError for a value outside its range.
    """

    # Edges (the paper's ref. [9])
    noise: float | None = _define(
        None, 0.01, 255, "standard deviation of the noise, in grey levels; estimated if not given"
    )
    noise_floor: float = _define(1.0, 0.01, 255, "minimum estimate of the noise, in grey levels")
    texture_weight: float = _define(2.5, 0, 100, "how much texture adds to the estimated noise")
    texture_ceiling: float = _define(
        0.18, 0, 1, "limit on what texture adds, as a fraction of the grey range"
    )
    scales: int = _define(4, 1, 6, "number of scales, each about twice the last, from σ = 1")
    significance: float = _define(
        2e-7, 1e-30, 0.5, "α: probability that noise exceeds the threshold"
    )
    hysteresis: float = _define(0.4, 0.01, 1, "fraction of the threshold that continues an edge")

    # Extended tangents (section 4)
    epsilon: float = _define(1.0, 0.01, 100, "ε: how far an edge point may lie from its tangent")
    max_deviation: float = _define(
        60.0, 0.01, 90, "how far an edge point's direction may differ from its tangent's"
    )
    min_length: float = _define(1.5, 0.01, 1e6, "length of the shortest tangent that is kept")
    long_enough: float = _define(200.0, 0.01, 1e6, "length past which candidate tangents tie")

    # Link posterior (sections 5 to 7)
    prior_ratio: float = _define(50.0, 1e-12, 1e12, "P: prior odds against a link")
    p_curvature: float = _define(0.9, 0, 1, "prior of the curvature hypothesis")
    p_interruption: float = _define(0.05, 0, 1, "prior of the interruption hypothesis")
    p_corner: float = _define(0.05, 0, 1, "prior of the corner hypothesis")
    sigma_r_curvature: float = _define(2.0, 0.01, 1e4, "scale of the gap on a curve")
    sigma_r_interruption: float = _define(
        0.5, 0.01, 1e4, "scale of the gap at an interruption, as a fraction of the shorter tangent"
    )
    sigma_r_corner: float = _define(2.0, 0.01, 1e4, "scale of the gap at a corner")
    sigma_theta_curvature: float = _define(10.0, 0.01, 1e4, "scale of the angles on a curve")
    sigma_theta_interruption: float = _define(
        10.0, 0.01, 1e4, "scale of the angles at an interruption"
    )
    sigma_theta_corner: float = _define(90.0, 0.01, 1e4, "scale of the angles at a corner")
    sigma_intensity: float = _define(20.0, 0.01, 1e4, "scale of the differences in grey level")
    min_gap: float = _define(1.0, 0.01, 100, "shorter gaps count as this long in every density")
    short_gap: float = _define(2.0, 0.01, 100, "shorter gaps have no direction of their own")
    max_domain_area: int = _define(
        120_000, 1, 10**9, "a larger image counts as this many pixels in the no-link density"
    )

    # Sparse graph (section 8)
    m: int = _define(6, 1, 100, "number of continuations kept for each directed tangent")

    # Cycles (sections 9 and 10)
    unit_rotation: bool = _define(True, 0, 1, "accept only cycles of rotation index +1 or -1")
    max_turns: float = _define(2.4, 1, 10, "bound on the cumulative θa + θb, in full turns")
    budget: int = _define(20_000, 1, 10**9, "most paths that one search may take from its heap")

    # Contours
    copy_overlap: float = _define(
        0.7, 0.1, 1, "intersection over union above which a contour is a near-copy of another"
    )

    def __post_init__(self) -> None:
        for constant in fields(self):
            value = getattr(self, constant.name)
            if value is not None or constant.default is not None:
                kind = float if constant.default is None else type(constant.default)
                low, high = constant.metadata["low"], constant.metadata["high"]
                value = _validate_value(constant.name, value, kind, low, high)
                object.__setattr__(self, constant.name, value)
        total = self.p_curvature + self.p_interruption + self.p_corner
        if not math.isclose(total, 1, abs_tol=1e-9):
            raise InputError(
                f"p_curvature, p_interruption and p_corner must add up to 1, not {total:g}"
            )


def _validate_value(name: str, value: Any, kind: type, low: float, high: float) -> Any:
    """Return `value` as a `kind`, so that 2 and 2.0 give the same output, or raise InputError."""
    if kind is bool:
        if not isinstance(value, bool):
            raise InputError(f"{name} must be true or false, not {value!r}")
        return value
    is_number = hasattr(value, "__float__") and not isinstance(value, bool)
    if not (is_number and low <= value <= high and (kind is float or value == int(value))):
        expected = "an integer" if kind is int else "a number"
        raise InputError(f"{name} must be {expected} from {low:g} to {high:g}, not {value!r}")
    return kind(value)


DEFAULTS = Parameters()
