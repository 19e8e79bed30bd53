"""Elder and Zucker, "Computing Contour Closure" (ECCV 1996).

    image → edges → tangents → likelihood → graph → cycles → contours

`find_contours` runs every stage. Each module of one of those names is the plain method, written to
be read beside the paper; IDs such as EDGE-7 refer to the rules in `spec/`. The `detect_edges`,
`extend_tangents`, `build_graph` and `find_cycles` exported here are the ones in `optimized/`.
"""

# The imports are lazy, so that the command handles Ctrl-C before any of them runs.
lazy import reference.dijkstra as dijkstra
lazy import reference.output as output
lazy import reference.rotation as rotation
lazy from reference.api import Result, close_segments, detect_edges, find_contours
lazy from reference.batch import find_many
lazy from reference.contours import Contour, rank_cycles
lazy from reference.cycles import Closure, Cycle, Cycles
lazy from reference.edges import EdgePoint
lazy from reference.errors import InputError
lazy from reference.graph import Graph, Link
lazy from reference.grey import Grey
lazy from reference.image import read_image
lazy from reference.likelihood import LinkModel, Posterior, link_posterior
lazy from reference.optimized import build_graph, extend_tangents, find_cycles
lazy from reference.parameters import Parameters
lazy from reference.regions.region import Region
lazy from reference.tangents import Tangent
lazy from reference.version import SPEC_VERSION, __version__

__all__ = [
    "SPEC_VERSION",
    "Closure",
    "Contour",
    "Cycle",
    "Cycles",
    "EdgePoint",
    "Graph",
    "Grey",
    "InputError",
    "Link",
    "LinkModel",
    "Parameters",
    "Posterior",
    "Region",
    "Result",
    "Tangent",
    "__version__",
    "build_graph",
    "close_segments",
    "detect_edges",
    "dijkstra",
    "extend_tangents",
    "find_contours",
    "find_cycles",
    "find_many",
    "link_posterior",
    "output",
    "rank_cycles",
    "read_image",
    "rotation",
]
