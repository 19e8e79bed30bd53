"""Conversion between the reference's data types and their JSON forms in spec/schemas."""

import math
from collections.abc import Sequence

from reference.conformance.messages import Json
from reference.conformance.schema import load_schema
from reference.contours import Contour
from reference.cycles import Cycle
from reference.edges import EdgePoint
from reference.graph import Graph, Link
from reference.grey import Grey
from reference.likelihood import Posterior
from reference.parameters import Parameters
from reference.tangents import Tangent

TANGENT_MEMBERS = ("x0", "y0", "x1", "y1", "bright", "dark")


def encode_parameters(parameters: Parameters) -> dict[str, Json]:
    """Return the parameters that the specification defines, which exclude `budget`."""
    return {name: getattr(parameters, name) for name in load_schema("parameters")["properties"]}


def decode_image(image: Json) -> Grey:
    """Convert rows of integers to a grey image."""
    return Grey(image["width"], image["height"], b"".join(map(bytes, image["pixels"])))


def encode_image(image: Grey) -> Json:
    """Convert a grey image to rows of integers."""
    rows = [list(image.get_row(y)) for y in range(image.height)]
    return {"width": image.width, "height": image.height, "pixels": rows}


def decode_edges(records: Json) -> list[EdgePoint]:
    """Convert records to edge points."""
    return [EdgePoint(**record) for record in records]


def decode_tangent(record: Json) -> Tangent:
    """Convert a record to a tangent without `points`, which no later stage reads."""
    return Tangent(*(record[key] for key in TANGENT_MEMBERS))


def decode_tangents(records: Json) -> list[Tangent]:
    """Convert records to tangents."""
    return [decode_tangent(record) for record in records]


def encode_tangent(tangent: Tangent) -> Json:
    """Convert a tangent to a record that includes `points`."""
    return tangent._asdict() | {"points": list(tangent.points)}


def encode_posterior(posterior: Posterior) -> Json:
    """Flatten the terms of a link into one record. JSON has no −∞, so log 0 becomes null."""
    terms = posterior._asdict()
    terms = terms.pop("observables")._asdict() | terms
    return {key: None if value == -math.inf else value for key, value in terms.items()}


def decode_graph(nodes: Json) -> Graph:
    """Convert a list of nodes to a graph."""
    return Graph(
        tuple(node["heading"] for node in nodes),
        tuple(tuple(Link(**link) for link in node["links"]) for node in nodes),
    )


def encode_graph(graph: Graph) -> Json:
    """Convert a graph to a list of nodes."""
    return [
        {"heading": heading, "links": [link._asdict() for link in links]}
        for heading, links in zip(graph.headings, graph.links, strict=True)
    ]


def decode_cycle(record: Json) -> Cycle:
    """Convert a record to a cycle."""
    return Cycle(tuple(record["nodes"]), record["cost"], record["rotation_index"])


def encode_cycle(cycle: Cycle | None) -> Json:
    """Convert a cycle to a record, and None to null."""
    return cycle and cycle._asdict() | {"nodes": list(cycle.nodes)}


def encode_contour(contour: Contour) -> Json:
    """Convert a contour to a record with the members that the specification defines."""
    names = load_schema("contours", "contour")["properties"]
    return {name: _convert_to_lists(getattr(contour, name)) for name in names}


def _convert_to_lists(value: Json) -> Json:
    return [_convert_to_lists(item) for item in value] if isinstance(value, Sequence) else value
