"""spec/tangents.md, as the literal greedy loop."""


class Tangents:
    def solve_tangents(self, stage_input):
        free, found = dict(enumerate(stage_input["edges"])), []
        while True:
            at = {(point["row"], point["column"]): n for n, point in free.items()}
            candidates = [(seed, self.grow_candidate(seed, free, at)) for seed in free]
            candidates = [
                (self.compute_extent(free[s], [free[n] for n in m]), s, m) for s, m in candidates
            ]
            candidates = [
                candidate for candidate in candidates if self.is_long_enough(candidate[0])
            ]
            if not candidates:
                return {"tangents": found}
            _, seed, members = min(
                candidates, key=lambda candidate: self.get_candidate_key(*candidate)
            )
            points = [free[n] for n in members]
            found.append(self.fit_tangent(free[seed], points) | {"points": members})
            for member in members:
                del free[member]

    def project_point(self, s, p):
        dx, dy = p["x"] - s["x"], p["y"] - s["y"]
        return dx * s["ny"] - dy * s["nx"], dx * s["nx"] + dy * s["ny"]

    def is_near(self, v):
        return abs(v) <= self.p.epsilon

    def is_aligned(self, cosine):
        return cosine >= self.math.cos(self.to_radians(self.p.max_deviation))

    def list_neighbours(self, row, column):
        return [(row + down, column + right) for down in (-1, 0, 1) for right in (-1, 0, 1)]

    def grow_candidate(self, seed, free, at):
        s, members = free[seed], [seed]
        for member in members:
            for n in map(at.get, self.list_neighbours(free[member]["row"], free[member]["column"])):
                if n is not None and n not in members:
                    p = free[n]
                    cosine = p["nx"] * s["nx"] + p["ny"] * s["ny"]
                    if self.is_near(self.project_point(s, p)[1]) and self.is_aligned(cosine):
                        members.append(n)
        return sorted(members)

    def compute_extent(self, s, points):
        us = [self.project_point(s, p)[0] for p in points]
        return max(us) - min(us)

    def is_long_enough(self, extent):
        return extent >= self.p.min_length

    def get_candidate_key(self, extent, seed, members):
        return -min(extent, self.p.long_enough), seed

    def compute_weight(self, u, first, last):
        return ((u - first + 0.5) * (last - u + 0.5)) ** 4

    def compute_direction(self, spread, normal):
        return spread[0] + normal[1], spread[1] - normal[0]

    def get_end_coordinates(self, us):
        return min(us), max(us)

    def compute_grey_level(self, s, points, side):
        return self.compute_mean([p[side] for p in points])

    def fit_tangent(self, s, points):
        us = [self.project_point(s, p)[0] for p in points]
        weights = [self.compute_weight(u, min(us), max(us)) for u in us]

        def compute_mean(values):
            weighted = [w * value for w, value in zip(weights, values, strict=True)]
            return self.sum_values(weighted) / self.sum_values(weights)

        middle = compute_mean(us)
        at = {key: compute_mean(p[key] for p in points) for key in ("x", "y", "nx", "ny")}
        spread = [
            compute_mean((u - middle) * (p[key] - at[key]) for u, p in zip(us, points, strict=True))
            for key in "xy"
        ]
        dx, dy = self.compute_direction(spread, (at["nx"], at["ny"]))
        tangent = {side: self.compute_grey_level(s, points, side) for side in ("bright", "dark")}
        for i, u in enumerate(self.get_end_coordinates(us)):
            tangent[f"x{i}"] = at["x"] + (u - middle) * dx / self.compute_norm(dx, dy)
            tangent[f"y{i}"] = at["y"] + (u - middle) * dy / self.compute_norm(dx, dy)
        return tangent
