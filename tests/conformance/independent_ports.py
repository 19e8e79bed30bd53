"""Ports that do not follow the whole specification: their own detector, or the paper alone."""

import math

import numpy as np

from reference.conformance.stages import solve_stage
from tests.conformance.correct_ports import LabelSetting, TextbookDijkstra
from tests.conformance.model import Model
from tests.conformance.model.links import compute_cross, compute_dot, get_gap, get_vector


class SobelPort(Model):
    """Sobel's operator with one threshold and non-maximum suppression, then the specification."""

    threshold = 100

    def solve_edges(self, stage_input):
        image = np.pad(np.array(stage_input["image"]["pixels"], float), 2, "edge")
        smoothed = [
            np.roll(image, 1, axis) + 2 * image + np.roll(image, -1, axis) for axis in (0, 1)
        ]
        gx = np.roll(smoothed[0], -1, 1) - np.roll(smoothed[0], 1, 1)
        gy = np.roll(smoothed[1], -1, 0) - np.roll(smoothed[1], 1, 0)
        magnitude, points = np.hypot(gx, gy), []
        for row, column in np.argwhere(magnitude[2:-2, 2:-2] > self.threshold).tolist():
            y, x = row + 2, column + 2
            nx, ny = float(gx[y, x] / magnitude[y, x]), float(gy[y, x] / magnitude[y, x])
            dx, dy = round(nx), round(ny)
            if magnitude[y - dy, x - dx] < magnitude[y, x] >= magnitude[y + dy, x + dx]:
                bright, dark = (float(image[y + k * dy, x + k * dx]) for k in (2, -2))
                position = {"row": row, "column": column, "x": column, "y": row}
                points.append(position | {"nx": nx, "ny": ny, "bright": bright, "dark": dark})
        return {"edges": points}

    def solve_cycles(self, stage_input):
        """Use the reference's search, as enumeration is too slow for this many tangents."""
        return solve_stage("cycles", stage_input, self.p)


class SobelWithOneDirection(SobelPort, TextbookDijkstra):
    """Has a bug in its search, which starts from the forward node only."""

    solve_cycles = Model.solve_cycles

    def list_start_nodes(self, tangent):
        return (2 * tangent,)


class OwnTangents(SobelPort):
    """Fits tangents by ordinary least squares, and reports neither edges nor `points`."""

    def compute_weight(self, u, first, last):
        return 1

    def solve_pipeline(self, stage_input):
        output = super().solve_pipeline(stage_input)
        del output["edges"]
        for tangent in output["tangents"]:
            del tangent["points"]
        return output


class BlindDetector(SobelPort):
    threshold = math.inf


class PaperReader(TextbookDijkstra):
    """Written from the paper, with other readings than the specification's wherever it can be."""

    prior_ratio = 50

    def compute_link(self, t1, t2, size):
        a, g, b = get_vector(t1), get_gap(t1, t2), get_vector(t2)
        r, shorter = math.hypot(*g), min(math.hypot(*a), math.hypot(*b))
        angles = [math.atan2(compute_cross(u, v), compute_dot(u, v)) for u, v in ((a, g), (g, b))]
        deltas = [abs(t1[side] - t2[side]) for side in ("bright", "dark")]

        def compute_density(value, sigma):
            return math.sqrt(2 / math.pi) / sigma * math.exp(-((value / sigma) ** 2) / 2)

        link = math.prod(compute_density(delta, 20) for delta in deltas) * sum(
            prior
            * compute_density(gap, sigma_r)
            * math.prod(compute_density(angle, math.radians(degrees)) for angle in angles)
            for prior, gap, sigma_r, degrees in [
                (0.9, r, 2, 10),
                (0.05, r / shorter, 0.5, 10),
                (0.05, r, 2, 90),
            ]
        )
        no_link = 2 * math.pi * r / size["width"] ** 2 / math.pi**2
        no_link *= math.prod(2 / 255 * (1 - delta / 255) for delta in deltas)
        return {"cost": math.log1p(self.prior_ratio * no_link / link) if link else math.inf}

    def get_link_turn(self, link):
        return None

    def is_within_bound(self, turn):
        return abs(turn) <= 2 * math.tau

    def list_start_nodes(self, tangent):
        return (2 * tangent + 1,)

    def can_close(self, walk, index):
        return abs(index) == 1

    def remove_duplicates(self, cycles):
        return None


class PaperReaderWithInvertedPrior(PaperReader):
    prior_ratio = 1 / 50


class HonestLabelSetting(LabelSetting):
    """Claims the exact level, and lists every tangent as unproven."""

    level = "exact"

    def solve_cycles(self, stage_input):
        output = super().solve_cycles(stage_input)
        return output | {"unproven": list(range(len(output["closures"])))}


INDEPENDENT_PORTS = {
    "sobel": SobelPort(),
    "sobel-one-direction": SobelWithOneDirection(),
    "own-tangents": OwnTangents(),
    "blind-detector": BlindDetector(),
    "paper-reader": PaperReader(),
    "paper-reader-inverted-prior": PaperReaderWithInvertedPrior(),
    "gives-up": HonestLabelSetting(),
}
