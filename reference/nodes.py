"""The node encoding (the paper's footnote 3; GRAPH-1).

A contour may traverse a tangent in either direction, so each tangent is two nodes of the graph:
node 2t is tangent t as stored, and node 2t + 1 is the same tangent reversed.
"""

from collections.abc import Sequence


def get_node(tangent: int, backward: bool = False) -> int:
    """Return the node that traverses the tangent of index `tangent` in the given direction."""
    return 2 * tangent + backward


def get_nodes(tangent: int) -> tuple[int, int]:
    """Return the forward and the backward node of the tangent of index `tangent`."""
    return get_node(tangent), get_node(tangent, backward=True)


def get_tangent_index(node: int) -> int:
    """Return the index of the tangent that `node` traverses."""
    return node // 2


def is_backward(node: int) -> bool:
    """Return whether `node` traverses its tangent from the end to the start."""
    return node % 2 == 1


def get_opposite(node: int) -> int:
    """Return the node that traverses the same tangent in the other direction."""
    return node ^ 1


def reverse_path(nodes: Sequence[int]) -> tuple[int, ...]:
    """Return the path through the same tangents, from the last to the first."""
    return tuple(map(get_opposite, reversed(nodes)))
