"""spec/contours.md, with regions as sets of pixels."""

from itertools import combinations
from math import ceil

from tests.conformance.model.links import compute_cross, compute_dot, get_gap, get_vector


def list_cyclic_pairs(items):
    return list(zip(items, [*items[1:], items[0]], strict=True))


def subtract_points(p, q):
    return p[0] - q[0], p[1] - q[1]


class Contours:
    def solve_contours(self, stage_input):
        nodes = self.list_nodes(stage_input["tangents"])
        traced = sorted(
            (self.build_contour(cycle, nodes) for cycle in stage_input["cycles"]),
            key=self.get_contour_key,
        )
        regions = []
        for contour in traced:
            region = self.rasterize_region(contour["points"])
            contour["near_copy"] = any(self.exceeds_iou(region, other) for other in regions)
            if self.can_suppress(contour):
                regions.append(region)
        return {"contours": self.move_copies_last(traced)}

    def should_merge(self, a, b, count):
        g = get_gap(a, b)
        advances = compute_dot(g, get_vector(a)) > 0 and compute_dot(g, get_vector(b)) > 0
        return g == (0, 0) or (count > 2 and self.is_short(self.compute_norm(*g)) and not advances)

    def is_steep(self, u, v):
        return 2 * abs(compute_cross(u, v)) > abs(compute_dot(u, v))

    def compute_corner(self, a, b):
        u, v = get_vector(a), get_vector(b)
        beyond = compute_cross(get_gap(a, b), v) / compute_cross(u, v)
        return [a["x1"] + beyond * u[0], a["y1"] + beyond * u[1]]

    def is_close(self, corner, halfway):
        return self.compute_norm(*subtract_points(corner, halfway)) < self.p.short_gap

    def merge_ends(self, a, b):
        halfway = [(a["x1"] + b["x0"]) / 2, (a["y1"] + b["y0"]) / 2]
        if self.is_steep(get_vector(a), get_vector(b)) and self.is_close(
            self.compute_corner(a, b), halfway
        ):
            return self.compute_corner(a, b)
        return halfway

    def is_bridged(self, a, b):
        return not self.is_short(self.compute_norm(*get_gap(a, b)))

    def build_polygon(self, segments):
        points, bridged = [], []
        for a, b in list_cyclic_pairs(segments):
            if self.should_merge(a, b, len(segments)):
                points.append(self.merge_ends(a, b))
            else:
                points += [a["x1"], a["y1"]], [b["x0"], b["y0"]]
                bridged.append(self.is_bridged(a, b))
            bridged.append(False)
        return points, bridged

    def compute_area(self, points):
        return self.sum_values([compute_cross(p, q) for p, q in list_cyclic_pairs(points)]) / 2

    def is_anticlockwise(self, points):
        return self.compute_area(points) < 0

    def is_separating(self, side, other):
        along = subtract_points(side[1], side[0])
        return (
            compute_cross(along, subtract_points(other[0], side[0]))
            * compute_cross(along, subtract_points(other[1], side[0]))
            < 0
        )

    def compute_cost_penalty(self, cost):
        return self.math.exp(0.15 * self.math.log1p(cost))

    def compute_size(self, area, seen):
        return self.math.sqrt(area * seen)

    def compute_salience(self, segments, size, perimeter, cost):
        contrasts = [1 if t["bright"] is None else t["bright"] - t["dark"] for t in segments]
        steps = [
            self.compute_norm(*get_vector(t)) * c for t, c in zip(segments, contrasts, strict=True)
        ]
        contrast = self.sum_values(steps) / perimeter if perimeter else 0
        return size * contrast / self.compute_cost_penalty(cost)

    def build_contour(self, cycle, nodes):
        order = cycle["nodes"]
        if self.is_anticlockwise(self.build_polygon([nodes[n] for n in order])[0]):
            order = [order[-i] ^ 1 for i in range(len(order))]
        segments = [nodes[n] for n in order]
        points, bridged = self.build_polygon(segments)
        lengths = [self.compute_norm(*subtract_points(q, p)) for p, q in list_cyclic_pairs(points)]
        area, perimeter = abs(self.compute_area(points)), self.sum_values(lengths)
        seen = self.sum_values([x for x, over in zip(lengths, bridged, strict=True) if not over])
        seen = seen / perimeter if perimeter else 0
        return {
            "nodes": order,
            "points": points,
            "bridged": bridged,
            "log_likelihood": -cycle["cost"],
            "area": area,
            "perimeter": perimeter,
            "seen": seen,
            "self_crossing": any(
                self.is_separating(one, other) and self.is_separating(other, one)
                for one, other in combinations(list_cyclic_pairs(points), 2)
            ),
            "salience": self.compute_salience(
                segments, self.compute_size(area, seen), perimeter, cycle["cost"]
            ),
        }

    def get_contour_key(self, contour):
        return -contour["salience"], contour["nodes"]

    def is_inside(self, winding):
        return winding != 0

    def is_left(self, crossing, x):
        return crossing <= x

    def rasterize_region(self, points):
        xs, ys = zip(*points, strict=True)
        pixels = set()
        for y in range(ceil(min(ys)), ceil(max(ys))):
            crossings = [
                (x0 + (y - y0) * (x1 - x0) / (y1 - y0), 1 if y0 < y1 else -1)
                for (x0, y0), (x1, y1) in list_cyclic_pairs(points)
                if min(y0, y1) <= y < max(y0, y1)
            ]
            for x in range(ceil(min(xs)) - 1, ceil(max(xs)) + 1):
                if self.is_inside(sum(way for at, way in crossings if self.is_left(at, x))):
                    pixels.add((x, y))
        return pixels

    def exceeds_iou(self, one, other):
        return len(one & other) > self.p.copy_overlap * len(one | other)

    def can_suppress(self, contour):
        """Return whether later contours can be near-copies of this one."""
        return not contour["near_copy"]

    def move_copies_last(self, contours):
        return sorted(contours, key=lambda contour: contour["near_copy"])
