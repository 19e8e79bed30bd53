"""spec/links.md and spec/graph.md, over all pairs."""

HYPOTHESES = ("curvature", "interruption", "corner")


def get_vector(tangent):
    return tangent["x1"] - tangent["x0"], tangent["y1"] - tangent["y0"]


def get_gap(t1, t2):
    return t2["x0"] - t1["x1"], t2["y0"] - t1["y1"]


def compute_cross(u, v):
    return u[0] * v[1] - u[1] * v[0]


def compute_dot(u, v):
    return u[0] * v[0] + u[1] * v[1]


class Links:
    def solve_links(self, stage_input):
        return {
            "links": [
                self.compute_link(pair["t1"], pair["t2"], stage_input)
                for pair in stage_input["pairs"]
            ]
        }

    def compute_turn(self, u, v, sign_of_pi):
        if compute_cross(u, v) == 0 and compute_dot(u, v) < 0:
            return sign_of_pi * self.math.pi
        return self.math.atan2(compute_cross(u, v), compute_dot(u, v))

    def is_short(self, r):
        return r < self.p.short_gap

    def compute_angles(self, a, g, b):
        if self.is_short(self.compute_norm(*g)):
            return (self.compute_turn(a, b, 1 if compute_cross(a, g) >= 0 else -1) / 2,) * 2
        return self.compute_turn(a, g, 1), self.compute_turn(g, b, -1)

    def compute_differences(self, t1, t2):
        if None in (t1["bright"], t2["bright"]):
            return None, None
        return abs(t1["bright"] - t2["bright"]), abs(t1["dark"] - t2["dark"])

    def measure_pair(self, t1, t2):
        a, g, b = get_vector(t1), get_gap(t1, t2), get_vector(t2)
        values = *(self.compute_norm(*v) for v in (a, b, g)), *self.compute_angles(a, g, b)
        names = "l1", "l2", "r", "theta_a", "theta_b", "delta_bright", "delta_dark"
        return dict(zip(names, (*values, *self.compute_differences(t1, t2)), strict=True))

    def clamp_gap(self, r):
        return max(r, self.p.min_gap)

    def compute_log_density(self, o, sigma):
        return self.math.log(2 / (self.math.sqrt(2 * self.math.pi) * sigma)) - (o / sigma) ** 2 / 2

    def get_sigma_r(self, hypothesis, o):
        unit = min(o["l1"], o["l2"]) if hypothesis == "interruption" else 1
        return getattr(self.p, f"sigma_r_{hypothesis}") * unit

    def list_factors(self, hypothesis, o, deltas):
        """Return each observable with its σ."""
        sigma_theta = self.to_radians(getattr(self.p, f"sigma_theta_{hypothesis}"))
        return [
            (self.clamp_gap(o["r"]), self.get_sigma_r(hypothesis, o)),
            (o["theta_a"], sigma_theta),
            (o["theta_b"], sigma_theta),
            *((delta, self.p.sigma_intensity) for delta in deltas),
        ]

    def compute_log_term(self, hypothesis, o, deltas):
        prior = getattr(self.p, f"p_{hypothesis}")
        logs = [
            self.compute_log_density(*factor) for factor in self.list_factors(hypothesis, o, deltas)
        ]
        return self.sum_values([self.math.log(prior), *logs]) if prior else None

    def compute_log_sum(self, logs):
        return max(logs) + self.math.log(
            self.sum_values([self.math.exp(x - max(logs)) for x in logs])
        )

    def compute_no_link_gap(self, r, size):
        return 2 * self.math.pi * r / (size["width"] * size["height"])

    def compute_no_link_grey(self, delta):
        return 2 * max(255 - delta, 1) / 255**2

    def compute_log_prior_ratio(self):
        return self.math.log(self.p.prior_ratio)

    def compute_cost(self, odds):
        return max(odds, 0) + self.math.log1p(self.math.exp(-abs(odds)))

    def compute_link(self, t1, t2, size):
        o = self.measure_pair(t1, t2)
        deltas = [o[key] for key in ("delta_bright", "delta_dark") if o[key] is not None]
        terms = {f"log_{h}": self.compute_log_term(h, o, deltas) for h in HYPOTHESES}
        link = self.compute_log_sum([term for term in terms.values() if term is not None])
        no_link = [self.compute_no_link_gap(self.clamp_gap(o["r"]), size), self.math.pi**-2]
        no_link += map(self.compute_no_link_grey, deltas)
        no_link = self.sum_values([self.math.log(p) for p in no_link])
        odds = self.sum_values([self.compute_log_prior_ratio(), no_link, -link])
        posterior = {"log_link": link, "log_no_link": no_link, "log_odds": odds}
        return o | terms | posterior | {"cost": self.compute_cost(odds)}

    def reverse_tangent(self, t):
        return t | {"x0": t["x1"], "y0": t["y1"], "x1": t["x0"], "y1": t["y0"]}

    def list_nodes(self, tangents):
        return [node for t in tangents for node in (t, self.reverse_tangent(t))]

    def compute_heading(self, node):
        return self.math.atan2(*reversed(get_vector(node)))

    def list_targets(self, source, nodes):
        return [target for target in range(len(nodes)) if target // 2 != source // 2]

    def get_link_turn(self, link):
        return link["theta_a"] + link["theta_b"]

    def select_links(self, links):
        return sorted(links, key=lambda link: (link["cost"], link["target"]))[: self.p.m]

    def solve_graph(self, stage_input):
        nodes, graph = self.list_nodes(stage_input["tangents"]), []
        for source, node in enumerate(nodes):
            scored = {
                t: self.compute_link(node, nodes[t], stage_input)
                for t in self.list_targets(source, nodes)
            }
            links = [
                {"target": target, "cost": link["cost"], "turn": self.get_link_turn(link)}
                for target, link in scored.items()
            ]
            graph.append({"heading": self.compute_heading(node), "links": self.select_links(links)})
        return {"graph": graph}
