"""Print the quality table of docs/regions.md.

    python -m tests.evaluation.tabulate_regions DATA_DIRECTORY

The images of each set are dealt into FOLD_COUNT folds. Each fold is segmented with weights that
were fitted without it. Each peer is given its best setting for the set.
"""

from collections import defaultdict
from itertools import product

import numpy as np
from PIL import Image
from scipy import ndimage
from skimage import filters, morphology, segmentation

from reference.api import METHODS
from reference.support.gc_pause import pause_garbage_collection
from tests.evaluation.datasets import compare_labels, list_images, paint_labels, read_labels
from tests.evaluation.fit_regions import fit_models, load_all_samples, parse_arguments

FOLD_COUNT = 4
TABULATED_SETS = "nuclei", "stained", "particles", "synthetic"
"""The photographs are left out, as only one or two of their objects are labelled."""
PEERS = {"Otsu + watershed": filters.threshold_otsu, "Li + watershed": filters.threshold_li}
PEER_SETTINGS = list(product([1, 2], [0.5, 1.5]))
"""The σ of the blur, and the least height of a marker in the distance transform, in pixels."""


def get_fold(sample):
    return sample.image_index // len(METHODS) % FOLD_COUNT


def cross_validate(samples):
    """Return the list of Metrics for each (set name, method)."""
    metrics = defaultdict(list)
    for fold in range(FOLD_COUNT):
        models = fit_models([s for s in samples if get_fold(s) != fold])
        for sample in samples:
            if get_fold(sample) == fold and sample.set_name in TABULATED_SETS:
                regions = sample.stage.select_regions(sample.descriptions, models).regions
                labels = read_labels(sample.path)
                metrics[sample.set_name, sample.stage.method].append(
                    compare_labels(labels, paint_labels(regions, labels.shape))
                )
    return metrics


def segment_by_watershed(path, find_threshold, sigma, marker_height):
    """Threshold, take the class that holds less of the border, and split it by distance."""
    grey = ndimage.gaussian_filter(np.array(Image.open(path).convert("L"), float), sigma)
    mask = grey > find_threshold(grey)
    if np.r_[mask[0], mask[-1], mask[:, 0], mask[:, -1]].mean() > 0.5:
        mask = ~mask
    mask = ndimage.binary_fill_holes(ndimage.binary_opening(mask, iterations=2))
    distances = ndimage.gaussian_filter(ndimage.distance_transform_edt(mask), 1)
    markers, _ = ndimage.label(morphology.h_maxima(distances, marker_height), np.ones((3, 3)))
    return segmentation.watershed(-distances, markers, mask=mask)


def evaluate_peer(directory, find_threshold):
    """Return the list of Metrics under the setting with the highest mean F1."""
    runs = (
        [
            compare_labels(read_labels(path), segment_by_watershed(path, find_threshold, *setting))
            for path in list_images(directory)
        ]
        for setting in PEER_SETTINGS
    )
    return max(runs, key=lambda run: sum(metrics.f1 for metrics in run))


def format_cell(metrics):
    f1, f1_strict, count_error = np.transpose(metrics)
    return f"{f1.mean():.2f}, {f1_strict.mean():.2f}, {np.median(count_error):.0%}"


if __name__ == "__main__":
    data_directory, cache_directory = parse_arguments(__doc__)
    with pause_garbage_collection():
        results = cross_validate(load_all_samples(data_directory, cache_directory))
    print("| Set |", " | ".join([*METHODS, *PEERS]), "|")
    print("|---|" + "--:|" * (len(METHODS) + len(PEERS)))
    for name in TABULATED_SETS:
        cells = [results[name, method] for method in METHODS]
        cells += [evaluate_peer(data_directory / name, peer) for peer in PEERS.values()]
        print(f"| {name} |", " | ".join(map(format_cell, cells)), "|")
