"""Logistic regression on features and on products of two features."""

import json
import math
from collections.abc import Mapping
from functools import cache
from importlib import resources
from operator import itemgetter, mul
from typing import NamedTuple

from reference.regions.features import Features

BIAS = "bias"


class LinearModel:
    """A weighted sum of terms, which is the log odds that a candidate is an object."""

    def __init__(self, weights: Mapping[str, float]) -> None:
        """Take the weight of each term: BIAS, a feature's name, or two names joined by "*"."""
        factors = [[*term.split("*"), BIAS] for term in weights]
        self._weights = list(weights.values())
        self._get_first_factors = itemgetter(*[names[0] for names in factors])
        self._get_second_factors = itemgetter(*[names[1] for names in factors])

    def predict_probability(self, features: Features) -> float:
        """Return the logistic function of the sum."""
        values = {BIAS: 1.0, **features}
        terms = map(
            mul, self._get_first_factors(values), self._get_second_factors(values), strict=True
        )
        return (1 + math.tanh(math.sumprod(self._weights, terms) / 2)) / 2


class Models(NamedTuple):
    """The model of each pass."""

    local: LinearModel
    """On the features of one candidate."""
    context: LinearModel
    """On those, and on its relations to the first pass's selection."""


@cache
def load_models() -> Models:
    """Return the models in weights.json, which tests/evaluation/fit_regions.py writes."""
    weights = json.loads(resources.files("reference.regions").joinpath("weights.json").read_bytes())
    return Models(LinearModel(weights["local"]), LinearModel(weights["context"]))
