"""Ports that are correct, yet do not compute what the reference computes."""

import math
import struct
from heapq import heappop, heappush
from types import SimpleNamespace
from zlib import crc32

from reference import Parameters
from reference.conformance.checkers.rounding import is_exact_dyadic, perturb_parameter
from reference.conformance.records import decode_graph, encode_cycle, encode_parameters
from reference.cycles import to_cycle
from reference.dijkstra import label_setting
from reference.rotation import StateGraph
from tests.conformance.model import Model
from tests.conformance.model.cycles import compute_winding


def perturb_number(number, salt, ulps=3):
    """Return `number` moved by up to `ulps` units in the last place, deterministically."""
    steps = crc32(struct.pack("dq", number + 0.0, salt)) % (2 * ulps + 1) - ulps
    return number + steps * math.ulp(number) if number else number


def make_noisy(function, salt):
    return lambda *arguments: perturb_number(function(*arguments), salt)


class NoisyLibrary(Model):
    """Its exp, log, atan2 and the like are off by up to 3 ulps."""

    def __init__(self, salt=0):
        inexact = ("exp", "log", "log1p", "atan2", "cos")
        changed = {name: make_noisy(getattr(math, name), salt) for name in inexact}
        self.math = SimpleNamespace(**vars(math) | changed)


class OtherArithmetic(Model):
    """Sums in reverse order, and uses other formulas for the same real numbers."""

    def sum_values(self, numbers):
        return super().sum_values(numbers[::-1])

    def compute_mean(self, numbers):
        return self.sum_values([number / len(numbers) for number in numbers])

    def compute_norm(self, x, y):
        big, small = max(abs(x), abs(y)), min(abs(x), abs(y))
        return big and big * math.sqrt(1 + (small / big) ** 2)

    def compute_turn(self, u, v, sign_of_pi):
        if u[0] * v[1] == u[1] * v[0]:
            return super().compute_turn(u, v, sign_of_pi)
        return math.remainder(math.atan2(v[1], v[0]) - math.atan2(u[1], u[0]), math.tau)

    def compute_corner(self, a, b):
        return super().compute_corner(self.reverse_tangent(b), self.reverse_tangent(a))

    def exceeds_iou(self, one, other):
        return bool(one) and len(one & other) / len(one | other) > self.p.copy_overlap


class PerturbedInput(NoisyLibrary):
    """Perturbs its input by a rounding error, which flips near ties at random."""

    def __init__(self, salt=0):
        super().__init__(salt)
        self.salt = salt

    def solve_case(self, case):
        self.p = case.parameters
        for name, value in encode_parameters(case.parameters).items():
            if isinstance(value, float):
                self.p = perturb_parameter(self.p, name, self.perturb_value(value) - value)
        return self.solve_stage(case.stage, case.input)

    def solve_stage(self, stage, stage_input):
        return super().solve_stage(stage, self.perturb_value(stage_input))

    def perturb_value(self, value):
        if isinstance(value, dict):
            return {key: self.perturb_value(member) for key, member in value.items()}
        if isinstance(value, list):
            return [self.perturb_value(item) for item in value]
        return (
            perturb_number(value, self.salt)
            if isinstance(value, float) and not is_exact_dyadic(value)
            else value
        )


class ReversedNearTies(Model):
    """Selects the worse of any two candidates that differ only by rounding."""

    def get_candidate_key(self, extent, seed, members):
        extent = min(extent, self.p.long_enough)
        return -round(extent, 11), extent, seed

    def select_links(self, links):
        return sorted(links, key=lambda x: (round_coarsely(x["cost"]), -x["cost"], x["target"]))[
            : self.p.m
        ]

    def get_cycle_key(self, cycle):
        return round_coarsely(cycle["cost"]), -cycle["cost"], super().get_cycle_key(cycle)

    def get_contour_key(self, contour):
        return -round_coarsely(contour["salience"]), contour["salience"], contour["nodes"]


def round_coarsely(number):
    return float(f"{number:.11e}")


class LabelSetting(Model):
    """The paper's search, as the reference has it."""

    level = "core"

    def find_closure(self, graph, tangent):
        states = StateGraph(decode_graph(graph), self.p)
        if not (found := label_setting(states, tangent, Parameters().budget)):
            return None
        return encode_cycle(to_cycle(states, found))


class TextbookDijkstra(Model):
    """The paper's search in textbook form: float costs, and arbitrary tie-breaking."""

    level = "core"

    def find_closure(self, graph, tangent):
        found = filter(
            None, (self.search_from(graph, start) for start in self.list_start_nodes(tangent)[::-1])
        )
        return min(found, key=lambda cycle: cycle["cost"], default=None)

    def search_from(self, graph, start):
        heap, settled, pushed = [(0.0, 0, [start], 0.0)], set(), 0
        while heap:
            cost, _, walk, turn = heappop(heap)
            node, whole = state = walk[-1], compute_winding(graph, start, walk[-1], turn)
            if node == start and len(walk) > 1:
                if self.can_close(walk, whole):
                    return {"nodes": walk[:-1], "cost": cost, "rotation_index": whole}
            elif state not in settled:
                settled.add(state)
                for link in graph[node]["links"]:
                    target, turned = link["target"], turn + link["turn"]
                    fresh = target == start or self.can_visit(target, walk)
                    if fresh and self.is_within_bound(self.get_running_turn(walk, target, turned)):
                        pushed -= 1
                        heappush(heap, (cost + link["cost"], pushed, [*walk, target], turned))
        return None


CORRECT_PORTS = {
    "model": Model(),
    "noisy-library": NoisyLibrary(),
    "other-arithmetic": OtherArithmetic(),
    "jolted": PerturbedInput(1),
    "contrary": ReversedNearTies(),
    "label-setting": LabelSetting(),
    "textbook-dijkstra": TextbookDijkstra(),
}
