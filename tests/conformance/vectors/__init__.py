"""The recipes for golden/. `python -m tests.conformance.regenerate` writes it from them.

There is a module for each stage, and one for each kind of vector that spans the stages.
"""

from functools import cache

from tests.conformance.vectors import (
    contours,
    cycles,
    edges,
    graph,
    large,
    links,
    mixtures,
    paper,
    pipeline,
    precision,
    ranges,
    tangents,
)


@cache
def load_recipes():
    """Return every recipe by the name of its vector."""
    sources = [
        (module.__name__.rpartition(".")[2], module.iterate_recipes)
        for module in (edges, tangents, links, graph, cycles, contours, pipeline)
    ]
    kinds = precision, ranges, paper, large, mixtures
    sources += [item for kind in kinds for item in kind.SOURCES.items()]
    return {f"{stage}/{recipe.title}": recipe for stage, iterate in sources for recipe in iterate()}
