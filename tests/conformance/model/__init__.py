"""A second implementation, which follows spec/ rule by rule and shares no code with the reference.

Each rule is one small method, so a port that gets one rule wrong, or rounds in its own way, is a
subclass of a few lines.
"""

import math

from tests.conformance.model.contours import Contours
from tests.conformance.model.cycles import Cycles
from tests.conformance.model.edges import Edges
from tests.conformance.model.links import Links
from tests.conformance.model.tangents import Tangents


class Model(Edges, Tangents, Links, Cycles, Contours):
    math = math
    level = "exact"

    def solve_case(self, case):
        self.p = case.parameters
        return self.solve_stage(case.stage, case.input)

    def solve_stage(self, stage, stage_input):
        return getattr(self, f"solve_{stage}")(stage_input)

    def solve_pipeline(self, stage_input):
        output, domain = {}, self.get_domain(stage_input["image"])
        for stage in ("edges", "tangents", "graph", "cycles", "contours"):
            output |= self.solve_stage(stage, stage_input | domain | output)
        return output

    def get_domain(self, image):
        return {"width": min(image["width"] * image["height"], self.p.max_domain_area), "height": 1}

    def sum_values(self, numbers):
        total = 0
        for number in numbers:
            total += number
        return total

    def compute_mean(self, numbers):
        return self.sum_values(numbers) / len(numbers)

    def compute_norm(self, x, y):
        return self.math.sqrt(x * x + y * y)

    def to_radians(self, degrees):
        return degrees * self.math.pi / 180
