"""Stage 4 for a link model that the built-in bound does not cover."""

import math
from collections.abc import Iterator
from typing import Protocol, runtime_checkable

from reference.geometry.spatial_index import StripIndex
from reference.graph import Link, select_links
from reference.likelihood import PosteriorModel
from reference.tangents import Tangent

INITIAL_RADIUS = 10.0
"""The first search radius in pixels. It affects only the speed."""


@runtime_checkable
class BoundedModel(PosteriorModel, Protocol):
    """A link model with a bound of its own, which spares it the scoring of all pairs."""

    def get_max_gap(self, source: Tangent, cost: float) -> float:
        """Return a gap in pixels beyond which every link from `source` costs more than `cost`."""
        ...


def iterate_links(
    nodes: list[Tangent], model: PosteriorModel, m: int
) -> Iterator[tuple[Link, ...]]:
    """Yield the `m` cheapest links of each node, from all pairs unless `model` has a bound."""
    if not isinstance(model, BoundedModel):
        for source in range(len(nodes)):
            yield select_links(nodes, source, range(len(nodes)), model, m)
        return
    starts = StripIndex(INITIAL_RADIUS, [(t.x0, t.y0, node) for node, t in enumerate(nodes)])
    for source, tangent in enumerate(nodes):
        radius = INITIAL_RADIUS
        while True:
            targets = starts.query_range(tangent.x1, tangent.y1, radius)
            links = select_links(nodes, source, targets, model, m)
            max_gap = model.get_max_gap(tangent, links[-1].cost) if len(links) == m else math.inf
            if max_gap <= radius or len(targets) == len(nodes):
                break
            radius = min(2 * radius, max_gap)
        yield links
