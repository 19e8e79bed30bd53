"""Labelled images, and the instance-segmentation metrics.

A data set is a directory of images/<id>.* with labels/<id>.png, in which 0 is the background, or
with one masks/<id>_<k>.png for each object.
"""

import hashlib
import pickle
from dataclasses import fields
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from reference import find_contours
from reference.regions.stage import RegionStage


class Metrics(NamedTuple):
    f1: float
    """2 × matches / (true + reported objects), where a match has an IoU over 0.5."""
    f1_strict: float
    """The same with an IoU over 0.8."""
    count_error: float
    """|reported − true| / true."""


def list_images(directory):
    return sorted(Path(directory).glob("images/*"))


def read_labels(image_path):
    """Return the label array of the image at `image_path`."""
    directory = image_path.parent.parent
    if (directory / "labels").exists():
        return np.array(Image.open(directory / "labels" / f"{image_path.stem}.png"), int)
    paths = sorted(directory.glob(f"masks/{image_path.stem}_*.png"))
    return np.max([(np.array(Image.open(p)) > 0) * k for k, p in enumerate(paths, 1)], axis=0)


def load_stage(image_path, method, cache_directory):
    """Return the inputs of the regions stage. Empty `cache_directory` when a method changes."""
    key = hashlib.sha256(image_path.read_bytes()).hexdigest()[:16]
    path = Path(cache_directory, f"{method}-{key}.pickle")
    if not path.exists():
        result = find_contours(image_path, method=method)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(
            pickle.dumps({f.name: getattr(result, f.name) for f in fields(RegionStage)})
        )
    return RegionStage(**pickle.loads(path.read_bytes()))


def paint_labels(regions, shape):
    """Return the label array of `regions`."""
    labels = np.zeros(shape, int)
    for region in regions:
        for y, start, stop in region.spans:
            labels[y, start:stop] = region.label
    return labels


def compare_labels(expected, actual):
    """Return the Metrics of one label array against the true one."""
    counts = np.zeros((expected.max() + 1, actual.max() + 1))
    np.add.at(counts, (expected, actual), 1)
    expected_areas, actual_areas = counts.sum(1), counts.sum(0)
    iou = (counts / np.maximum(1, expected_areas[:, None] + actual_areas - counts))[1:, 1:]
    expected_count, actual_count = map(np.count_nonzero, (expected_areas[1:], actual_areas[1:]))
    total = expected_count + actual_count
    f1, f1_strict = (2 * (iou > limit).sum() / total if total else 1.0 for limit in (0.5, 0.8))
    return Metrics(f1, f1_strict, abs(actual_count - expected_count) / max(1, expected_count))
