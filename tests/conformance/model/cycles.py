"""spec/cycles.md, by listing every injective walk that could still beat the best so far."""

from heapq import heappop, heappush
from math import inf, tau


class Cycles:
    def solve_cycles(self, stage_input):
        graph = stage_input["graph"]
        closures = [self.find_closure(graph, tangent) for tangent in range(len(graph) // 2)]
        return {"closures": closures, "cycles": self.remove_duplicates(filter(None, closures))}

    def list_start_nodes(self, tangent):
        return 2 * tangent, 2 * tangent + 1

    def can_visit(self, node, walk):
        return node not in walk and node ^ 1 not in walk

    def can_close(self, walk, index):
        return abs(index) == 1 or not self.p.unit_rotation

    def is_within_bound(self, turn):
        return abs(turn) <= tau * self.p.max_turns

    def get_running_turn(self, walk, node, turn):
        return tau * round(turn / tau) if node == walk[0] else turn

    def get_cycle_key(self, cycle):
        nodes = cycle["nodes"]
        return cycle["cost"], len(nodes), sorted(zip(nodes, [*nodes[1:], nodes[0]], strict=True))

    def find_closure(self, graph, tangent):
        found, limit = [], inf

        def extend(walk, costs, turn, rest):
            nonlocal limit
            onward = []
            for link in graph[walk[-1]]["links"]:
                node, turned = link["target"], turn + link["turn"]
                least = rest.get((node, compute_winding(graph, walk[0], node, turned)), inf)
                if least < inf and self.is_within_bound(self.get_running_turn(walk, node, turned)):
                    onward.append((sum(costs) + link["cost"] + least, node, link["cost"], turned))
            for least, node, cost, turned in sorted(onward):
                index = round(turned / tau)
                if least > limit * (1 + 1e-9):
                    break
                if node == walk[0] and self.can_close(walk, index):
                    total = self.sum_values([*costs, cost])
                    found.append({"nodes": walk, "cost": total, "rotation_index": index})
                    limit = min(limit, total)
                elif node != walk[0] and self.can_visit(node, walk):
                    extend([*walk, node], [*costs, cost], turned, rest)

        for start in self.list_start_nodes(tangent):
            extend([start], [], 0.0, self.compute_lower_bounds(graph, start))
        return min(found, key=self.get_cycle_key, default=None)

    def compute_lower_bounds(self, graph, start):
        """Return a lower bound on the remaining cost of a cycle, for each node and winding."""
        into = [[] for _ in graph]
        for source, node in enumerate(graph):
            for link in node["links"]:
                winding_delta = compute_winding(graph, source, link["target"], link["turn"])
                into[link["target"]].append((source, winding_delta, link["cost"]))
        most = int(self.p.max_turns) + 2
        heap = [(0, start, w) for w in range(-most, most + 1) if self.can_close([0] * 9, w)]
        least = {}
        while heap:
            cost, node, w = heappop(heap)
            if (node, w) not in least and abs(w) <= most:
                least[node, w] = cost
                for source, winding_delta, more in into[node]:
                    heappush(heap, (cost + more, source, w - winding_delta))
        return least

    def should_reverse(self, nodes, index):
        return index < 0 or (index == 0 and min(nodes) % 2)

    def get_first_node(self, nodes):
        return min(nodes)

    def to_canonical(self, cycle):
        nodes, index = cycle["nodes"], cycle["rotation_index"]
        if self.should_reverse(nodes, index):
            nodes, index = [node ^ 1 for node in reversed(nodes)], -index
        first = nodes.index(self.get_first_node(nodes))
        return cycle | {"nodes": nodes[first:] + nodes[:first], "rotation_index": index}

    def remove_duplicates(self, cycles):
        kept = []
        for cycle in map(self.to_canonical, cycles):
            if all(cycle["nodes"] != other["nodes"] for other in kept):
                kept.append(cycle)
        return kept


def compute_winding(graph, start, node, turn):
    return round((turn - graph[node]["heading"] + graph[start]["heading"]) / tau)
