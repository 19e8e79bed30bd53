"""`close_segments`: accepted forms, cutting, and error messages."""

import cmath
import itertools
import math
import subprocess
import sys
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import reference
from reference import InputError, Parameters, Tangent, close_segments
from reference.api import METHODS
from reference.output import FORMATS, render
from reference.strokes import junctions
from reference.strokes.overlaps import remove_overlaps
from tests.commands import ROOT

both_methods = pytest.mark.parametrize("method", METHODS)
BOX = [(10, 10, 70, 10), (70, 10, 70, 50), (10, 50, 70, 50), (10, 10, 10, 50)]
HASH = [(0, 10, 80, 10), (70, 0, 70, 60), (0, 50, 80, 50), (10, 0, 10, 60)]
FORMS = {
    "pairs of points": [(s[:2], s[2:]) for s in BOX],
    "HoughLinesP": np.array(BOX, np.int32).reshape(-1, 1, 4),
    "LSD": np.array(BOX, np.float32).reshape(-1, 1, 4),
    "N by 4": np.array(BOX),
    "N by 2 by 2": np.array(BOX, np.uint8).reshape(-1, 2, 2),
    "a list of arrays": list(np.array(BOX)),
    "NumPy numbers": [tuple(row) for row in np.array(BOX, np.float32)],
    "a generator": (iter(s) for s in BOX),
    "other numbers": [(Fraction(a), Decimal(b), c, d) for a, b, c, d in BOX],
    "tangents": [Tangent(*s) for s in BOX],
    "points and repeats": [*BOX, (5, 5, 5, 5), (5, 0, 5, 1e-300), BOX[0], (70, 10, 10, 10)],
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_is_read_alike(form):
    result = close_segments(FORMS[form])
    assert result.tangents == tuple(Tangent(*s) for s in BOX)
    assert {type(value) for t in result.tangents for value in t[:4]} == {float}
    assert [contour.area for contour in result.contours] == [2400]


@both_methods
def test_gaps_are_bridged(method):
    sides = [(12, 10, 35, 10), (45, 10, 70, 10), *BOX[1:]]
    result = close_segments(sides, (400, 300), method=method)
    assert (result.method, result.width, result.height) == (method, 400, 300)
    assert result.contours[0].area == pytest.approx(2400, rel=0.01)
    assert result.contours[0].seen == pytest.approx(0.94, abs=0.011)


@both_methods
def test_segments_that_overshoot_are_cut_where_they_cross(method):
    result = close_segments(HASH, method=method)
    assert len(result.tangents) == 12
    assert result.contours[0].area == pytest.approx(2400)


def test_a_free_end_cuts_only_the_first_segment_ahead():
    tangents = close_segments([(30, 0, 30, 36), (0, 40, 80, 40), (0, 45, 80, 45)]).tangents
    assert [t[:4] for t in tangents[1:]] == [(0, 40, 30, 40), (30, 40, 80, 40), (0, 45, 80, 45)]


def test_without_cutting_the_tangents_are_the_segments():
    result = close_segments(HASH, parameters=Parameters(m=2), cut=False)
    assert [t[:4] for t in result.tangents] == HASH
    assert {len(links) for links in result.graph.links} == {2}


@both_methods
@pytest.mark.parametrize("angle", [0, 0.4])
@pytest.mark.parametrize("shift", [0.3, 1, 0.3j, 0.3 + 0.3j, 1 + 1j, -1 + 1j])
def test_shifted_copy_of_a_box_gives_the_box(shift, angle, method):
    def transform(segment, offset):
        ends = [
            complex(*p) * cmath.rect(1, angle) + 30 + offset for p in (segment[:2], segment[2:])
        ]
        return [(end.real, end.imag) for end in ends]

    segments = [transform(s, offset) for s in BOX for offset in (0, shift)]
    assert [c.area for c in close_segments(segments, method=method).contours] == [
        pytest.approx(2400)
    ]


def test_overlapping_pieces_of_a_line_are_trimmed():
    tangents = close_segments([(0, 0, 50, 0), (30, 0.5, 70, 0.5), (5, 1, 20, 1)]).tangents
    assert [t[:4] for t in tangents] == [(0, 0, 50, 0), (50, 0.5, 70, 0.5)]


def test_both_sides_of_a_thin_line_are_kept():
    sides = Tangent(0, 0, 50, 0, 200, 50), Tangent(50, 1, 0, 1, 200, 50)
    assert close_segments(sides).tangents == sides


@pytest.mark.parametrize("cut", [True, False])
def test_tangents_keep_their_grey_levels(cut):
    tangents = close_segments([Tangent(*s, 200, 50) for s in HASH], cut=cut).tangents
    assert {(t.bright, t.dark) for t in tangents} == {(200, 50)}


@both_methods
def test_border_closes_cells_only_if_the_size_is_given(method):
    assert [r.area for r in close_segments(HASH, method=method).regions] == pytest.approx([2400])
    assert len(close_segments(HASH, (81, 61), method=method).regions) == 9


def test_objects_method_ignores_the_border_of_a_default_size():
    assert [c.area for c in close_segments(HASH, method="objects").contours] == pytest.approx(
        [2400]
    )


def test_too_many_crossings(monkeypatch):
    monkeypatch.setattr(junctions, "MAX_CROSSINGS", 50)
    grid = [s for k in range(5, 100, 5) for s in [(k, 0, k, 100), (0, k, 100, k)]]
    with pytest.raises(InputError, match="cross each other more than 50 times"):
        close_segments(grid)


@both_methods
@pytest.mark.parametrize("segments", [None, [], np.empty((0, 1, 4)), [(1, 1, 1, 1)], BOX[:1]])
def test_nothing_to_close(segments, method):
    assert close_segments(segments, method=method).contours == ()


@both_methods
@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("shift", [0, -30, -500, None], ids=["in", "partly in", "out", "empty"])
def test_every_output_format(method, suffix, shift):
    segments = [] if shift is None else [[value + shift for value in s] for s in BOX]
    assert render(close_segments(segments, method=method), suffix)


def test_image_shows_the_segments():
    image = close_segments(BOX).image
    assert (image.width, image.height) == (80, 60)
    assert [x for x, value in enumerate(image.get_row(30)) if value == 0] == [10, 70]


@pytest.mark.parametrize(
    ("segment", "message"),
    [
        ((0, 0, math.nan, 1), "a coordinate must be a number .* not nan"),
        ((0, 0, 1, -math.inf), "not -inf"),
        ((0, 0, 1e300, 1), "from -100,000 to 100,000, not 1e\\+300"),
        pytest.param((0, 0, 10**5000, 1), "a coordinate must be", id="5000 digits"),
        ((0, 0, "3", 4), "not '3'"),
        ((0, 0, None, 4), "not None"),
        ((0, 0, True, 4), "not True"),
        ((0, 0, 1j, 4), "not 1j"),
        ((0, 0, Decimal("sNaN"), 4), "sNaN"),
        ((0, 0, np.zeros((2, 2)), 4), "a coordinate must be"),
        (Tangent(0, 0, 1, 1, 300, 0), "a grey level must be from 0 to 255, not 300"),
        ((0, 0, 1), r"must be \(x0, y0, x1, y1\) or .* not \(0, 0, 1\)"),
        ((0, 0, 1, 1, 1), "must be"),
        (((0,), (0, 1, 1)), "must be"),
        ("0011", "not '0011'"),
        (b"0011", "not b'0011'"),
        ({1, 2, 3, 4}, "must be"),
        ({0: 0, 1: 0, 2: 5, 3: 5}, "must be"),
        (7, "not 7"),
        (itertools.count(), "must be"),
    ],
)
def test_a_bad_segment_is_named(segment, message):
    with pytest.raises(InputError, match=f"^segment 4: .*{message}"):
        close_segments([*BOX, segment])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"segments": "lines.csv"}, "segments must be a list or array"),
        ({"segments": np.float64(3)}, "segments must be a list or array"),
        ({"segments": [(0, 0, 90_000, 90_000)]}, "span 90010x90010 pixels"),
        ({"segments": [(0, 0, -90_000, -90_000)], "size": (9, 9)}, "span 90009x90009 pixels"),
        ({"size": (20_000, 20_000)}, "the limit is"),
        *[({"size": size}, "size must be") for size in (5, (0, 5), (5.5, 5), (5, 5, 3), "55")],
        ({"method": "best"}, "method must be paper or objects"),
        ({"parameters": {"m": 3}}, "parameters must be a Parameters, not dict"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(InputError, match=message):
        close_segments(**{"segments": BOX, **arguments})


SMALL = st.integers(-3, 12) | st.floats(-50, 200) | st.sampled_from([1e-300, 0.01, 0.011])
INVALID_VALUES = st.recursive(
    SMALL | st.floats() | st.integers() | st.none() | st.booleans() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=5) | st.tuples(inner, inner, inner, inner),
    max_leaves=16,
)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(INVALID_VALUES | st.lists(INVALID_VALUES, max_size=3), st.none() | INVALID_VALUES)
def test_invalid_values_give_a_result_or_a_one_line_error(segments, size):
    try:
        message = repr(close_segments(segments, size))
    except InputError as error:
        message = str(error)
    assert len(message.splitlines()) == 1


@both_methods
@settings(max_examples=120, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(SMALL, SMALL, SMALL, SMALL), max_size=9), st.sampled_from(list(FORMATS)))
def test_degenerate_geometry(method, segments, suffix):
    whole, result = close_segments(segments, cut=False), close_segments(segments, method=method)
    lengths = [sum(t.length for t in r.tangents) for r in (whole, result)]
    distinct_length = sum(t.length for t in remove_overlaps(whole.tangents))
    assert lengths[1] == pytest.approx(distinct_length)
    assert distinct_length <= lengths[0] + 1e-9
    for contour in result.contours:
        cost = contour.log_likelihood if method == "paper" else contour.boundary_cost
        assert all(map(math.isfinite, (contour.area, contour.salience, cost)))
    assert render(result, suffix)


def test_import_loads_no_optional_packages():
    code = "import sys, reference; reference.find_many; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()
    heavy = {"numpy", "concurrent.futures", "reference.strokes", "reference.objects"}
    assert "reference.batch" in loaded
    assert not heavy & set(loaded)
    assert reference.find_many is reference.batch.find_many
