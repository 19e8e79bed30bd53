"""A parameter that the chosen method ignores is refused, and one that it uses is not."""

from dataclasses import fields

import pytest
from PIL import ImageFilter

from reference import InputError, Parameters, close_segments, find_contours
from reference.arguments import ALL_PARAMETERS, USED_PARAMETERS
from tests.commands import draw_squares

TRIANGLE = [(1, 1, 30, 1), (30, 1, 9, 20), (9, 20, 1, 1)]
RUNNERS = {
    "image": lambda parameters, method: find_contours(draw_squares(), parameters, method=method),
    "edge map": lambda parameters, method: find_contours(
        draw_squares().filter(ImageFilter.FIND_EDGES), parameters, method=method, edge_map=True
    ),
    "segments": lambda parameters, method: close_segments(
        TRIANGLE, None, parameters, method=method
    ),
}


@pytest.mark.parametrize(
    ("method", "input_kind", "ignored", "used"),
    [
        ("objects", "image", {"m": 4}, {"noise": 3}),
        ("objects", "edge map", {"noise": 3}, {"epsilon": 2}),
        ("objects", "segments", {"epsilon": 2}, {"short_gap": 3}),
        ("paper", "edge map", {"sigma_intensity": 9}, {"m": 4}),
        ("paper", "segments", {"min_length": 3}, {"prior_ratio": 9}),
    ],
)
def test_an_ignored_parameter_is_refused_with_the_method(method, input_kind, ignored, used):
    (name,) = ignored
    with pytest.raises(InputError, match=f"^{name} has no effect with the {method}"):
        RUNNERS[input_kind](Parameters(**ignored), method)
    parameters = Parameters(**used, **{name: getattr(Parameters(), name)})
    assert RUNNERS[input_kind](parameters, method).parameters == parameters


@pytest.mark.parametrize("extreme", ["low", "high"])
@pytest.mark.parametrize(
    ("method", "input_kind"), [key for key in USED_PARAMETERS if key != ("paper", "image")]
)
def test_a_refused_parameter_really_has_no_effect(method, input_kind, extreme, monkeypatch):
    expected = RUNNERS[input_kind](None, method)
    ignored = ALL_PARAMETERS - USED_PARAMETERS[method, input_kind]
    values = {
        field.name: field.metadata[extreme]
        for field in fields(Parameters)
        # The priors must add up to 1, and a flag has no numeric range.
        if field.name in ignored and not field.name.startswith(("p_", "unit_"))
    }
    monkeypatch.setitem(USED_PARAMETERS, (method, input_kind), ALL_PARAMETERS)
    assert RUNNERS[input_kind](Parameters(**values), method).contours == expected.contours != ()
