"""Disjoint sets."""


class UnionFind:
    """A disjoint-set forest over the integers from 0, with path halving."""

    def __init__(self, count: int) -> None:
        self._parents = list(range(count))

    def find_root(self, element: int) -> int:
        """Return the representative of the set that contains `element`."""
        parents = self._parents
        while parents[element] != element:
            parents[element] = parents[parents[element]]
            element = parents[element]
        return element

    def merge(self, source: int, target: int) -> None:
        """Merge the set of `source` into that of `target`, whose representative stays."""
        self._parents[self.find_root(source)] = self.find_root(target)
