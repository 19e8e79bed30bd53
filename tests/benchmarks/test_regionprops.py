"""The measurements against scikit-image's, which only the `bench` extra installs."""

import numpy as np
import pytest
from skimage.measure import regionprops

from tests.test_region_geometry import ANGLES, make_region


@pytest.mark.parametrize("angle", ANGLES)
def test_measurements_agree_with_regionprops(angle):
    region, _ = make_region(angle)
    (expected,) = regionprops(np.asarray(region.mask(), int))
    for name in "area equivalent_diameter_area axis_major_length axis_minor_length".split():  # noqa: SIM905
        assert getattr(region, name) == pytest.approx(expected[name], rel=0.003)
    for name in "orientation", "eccentricity", "solidity":
        assert getattr(region, name) == pytest.approx(expected[name], abs=0.01)
    assert region.centroid == pytest.approx(expected.centroid[::-1], abs=0.2)
    assert region.feret_diameter_max == pytest.approx(expected.feret_diameter_max, abs=1.5)
