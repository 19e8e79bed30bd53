"""The black and white levels of deep data."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reference import InputError, find_contours, read_image

ROWS, COLUMNS = np.mgrid[:60, :90]


def draw_cells(noise=4.0, radius=12):
    """Cells of 400 and 300 on a background of 100."""
    cells = sum(
        contrast * np.clip(radius + 0.5 - np.hypot(COLUMNS - x, ROWS - 30.2), 0, 1)
        for x, contrast in [(24.3, 300), (64.6, 200)]
    )
    return 100 + cells + np.random.default_rng(1).normal(0, noise, cells.shape)


def read_levels(values, **options):
    return np.asarray(read_image(values, **options).grey).astype(int)


def test_clean_data_are_stretched_between_their_extremes():
    values = draw_cells().astype("u2")
    picture = read_image(values)
    assert (picture.black, picture.white) == (values.min(), values.max())


@settings(max_examples=25)
@given(st.floats(-9, 9), st.floats(-1e6, 1e6), st.sampled_from([0, 4]))
def test_a_gain_or_offset_keeps_the_grey_levels_and_the_outlines(exponent, offset, noise):
    values = draw_cells(noise)
    changed = (values + offset) * 10**exponent
    assert abs(read_levels(changed) - read_levels(values)).max() <= 1
    expected, actual = (find_contours(image).contours[:2] for image in (values, changed))
    assert len(expected) == 2
    for first, second in zip(expected, actual, strict=True):
        a, b = (np.asarray(contour.mask(90, 60)) for contour in (first, second))
        assert (a & b).sum() >= 0.98 * (a | b).sum()


@pytest.mark.parametrize(
    ("dtype", "offset"), [("u2", 32768), ("i2", -20000), ("i4", 2**30), ("u8", 2**45), ("f4", 0)]
)
def test_the_container_and_an_integer_offset_change_nothing(dtype, offset):
    values = draw_cells().astype("i8")
    assert (read_levels((values + offset).astype(dtype)) == read_levels(values)).all()


OUTLIERS = {
    "pixel": np.s_[3, 4],
    "cluster": np.s_[3:6, 4:7],
    "scattered": np.s_[1::9, 2::9],
}


@pytest.mark.parametrize("kind", OUTLIERS)
@pytest.mark.parametrize("value", [0, 34000, 65535])
def test_outliers_do_not_move_the_levels(kind, value):
    values = (32768 + draw_cells()).astype("u2")
    expected = read_image(values)
    values[OUTLIERS[kind]] = value
    actual = read_image(values)
    assert (actual.black, actual.white) == pytest.approx((expected.black, expected.white), abs=2)


@pytest.mark.parametrize("value", [0, 65535])
def test_a_saturated_or_no_data_area_leaves_half_the_range_to_the_rest(value):
    values = (32768 + draw_cells()).astype("u2")
    values[:, :8] = value
    levels = read_levels(values)
    assert levels[30, 24] - levels[5, 45] > 100
    assert levels[0, 0] == (255 if value else 0)


@pytest.mark.parametrize("kind", ["spot", "line"])
def test_a_small_object_in_a_large_field_is_not_an_outlier(kind):
    values = np.random.default_rng(1).normal(100, 3, (400, 400))
    values[np.s_[200:204, 200:204] if kind == "spot" else np.s_[7, 100:140]] += 900
    assert read_image(values).white == pytest.approx(values.max())


@pytest.mark.parametrize("factor", [1 / 255, 1.0, 256, 257])
def test_8bit_data_in_a_deep_container_keep_their_grey_levels(factor):
    levels = (draw_cells() / 3).astype("u1")
    assert (read_levels(levels.astype(type(factor)) * factor) == levels).all()


def test_default_integers_from_0_to_255_are_grey_levels():
    for source in [[100, 104]], np.array([[100, 104]]):
        assert read_levels(source).tolist() == [[100, 104]]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"black": 1000, "white": 1510}, [0, 50, 255]),
        ({"black": 980}, [5, 30, 255]),
        ({"white": 2550}, [100, 110, 200]),
    ],
)
def test_the_levels_can_be_given(options, expected):
    assert read_levels([[1000, 1100, 2000]], **options).tolist() == [expected]


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_a_no_data_value_may_fill_most_of_the_image(dtype):
    values = np.pad(draw_cells(), 40, constant_values=np.finfo("f4").min).astype(dtype)
    levels = read_levels(values)[40:-40, 40:-40]
    assert levels[30, 24] - levels[5, 45] > 100


@pytest.mark.parametrize("gain", [1e-60, 1e60])
def test_a_range_beyond_32bit_floats_is_refused(gain):
    for source in draw_cells() * gain, [[0, gain]]:
        with pytest.raises(InputError, match="rescale"):
            read_image(source)


def draw_blob(sigma, size=300):
    """A Gaussian of height 30,000 at the centre of a square field."""
    y, x = np.mgrid[:size, :size] - size / 2
    return 30_000 * np.exp(-(x**2 + y**2) / (2 * sigma**2))


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("sigma", [1.5, 6])
def test_bright_debris_does_not_hide_the_cells(sigma, sign):
    values = np.random.default_rng(2).normal(100, 4, (300, 300)) + draw_blob(sigma)
    values[:60, :90] = draw_cells()
    centroids = [region.centroid for region in find_contours(sign * values).regions]
    for expected in (24.3, 30.2), (64.6, 30.2):
        assert pytest.approx(expected, abs=0.5) in centroids


@pytest.mark.parametrize(("noise", "shading"), [(0, 0), (4, 0), (0, 1), (4, 1)])
@pytest.mark.parametrize("sigma", [3, 10])
def test_a_bright_object_on_noise_or_shading_is_not_clipped(sigma, noise, shading):
    background = np.random.default_rng(2).normal(100, noise, (300, 300)) + shading * np.arange(300)
    values = background + draw_blob(sigma)
    assert read_image(values).white == pytest.approx(values.max())


def test_a_no_data_area_and_a_saturated_area_are_both_clipped():
    values = (32768 + draw_cells()).astype("u2")
    values[:, :8], values[:, -8:] = 0, 65535
    levels = read_levels(values)
    assert levels[30, 24] - levels[5, 45] > 60
