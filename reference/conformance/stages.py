"""The reference's stages, from JSON to JSON.

Each stage reads some members of one document, and adds others (PIPE-1):

    image → noise, edges → tangents → graph → closures, cycles → contours
"""

from dataclasses import dataclass

from reference.conformance import records
from reference.conformance.messages import Json
from reference.contours import rank_cycles
from reference.cycles import Cycles
from reference.grey import Grey
from reference.likelihood import LinkModel, get_link_domain
from reference.noise import summarize_noise
from reference.parameters import Parameters
from reference.pipeline import OPTIMIZED, Stages
from reference.support.progress import Progress

CHAIN = ("edges", "tangents", "graph", "cycles", "contours")
STAGES = ("edges", "tangents", "links", "graph", "cycles", "contours", "pipeline")


def solve_stage(stage: str, stage_input: Json, parameters: Parameters) -> Json:
    """Return the output of `stage` for a valid input."""
    return Solver(parameters).solve_stage(stage, stage_input)


def add_domain(stage_input: Json, parameters: Parameters) -> Json:
    """Return a pipeline's input with the `width` and `height` that its graph stage reads."""
    size = Grey(stage_input["image"]["width"], stage_input["image"]["height"], b"")
    width, height = get_link_domain(size, parameters)
    return stage_input | {"width": width, "height": height}


@dataclass(frozen=True)
class Solver:
    """The stages of one implementation, with one set of parameters."""

    parameters: Parameters
    stages: Stages = OPTIMIZED
    progress: Progress | None = None

    def solve_stage(self, stage: str, stage_input: Json) -> Json:
        """Return the output of the stage named `stage`."""
        return getattr(self, f"solve_{stage}")(stage_input)

    def solve_edges(self, stage_input: Json) -> Json:
        """Return `noise` and `edges` (spec/edges.md)."""
        image = records.decode_image(stage_input["image"])
        noise = self.stages.estimate_noise_map(image, self.parameters)
        points = self.stages.detect_edges(image, self.parameters, self.progress, noise)
        return {
            "noise": summarize_noise(noise),
            "edges": [point._asdict() for point in points],
        }

    def solve_tangents(self, stage_input: Json) -> Json:
        """Return `tangents` (spec/tangents.md)."""
        points = records.decode_edges(stage_input["edges"])
        segments = self.stages.extend_tangents(points, self.parameters, self.progress)
        return {"tangents": [records.encode_tangent(tangent) for tangent in segments]}

    def solve_links(self, stage_input: Json) -> Json:
        """Return `links` (spec/links.md)."""
        model = LinkModel(stage_input["width"], stage_input["height"], self.parameters)
        pairs = (records.decode_tangents([pair["t1"], pair["t2"]]) for pair in stage_input["pairs"])
        return {"links": [records.encode_posterior(model.posterior(t1, t2)) for t1, t2 in pairs]}

    def solve_graph(self, stage_input: Json) -> Json:
        """Return `graph` (spec/graph.md)."""
        segments = records.decode_tangents(stage_input["tangents"])
        width, height = stage_input["width"], stage_input["height"]
        result = self.stages.build_graph(segments, width, height, self.parameters, self.progress)
        return {"graph": records.encode_graph(result)}

    def solve_cycles(self, stage_input: Json) -> Json:
        """Return `closures` and `cycles`, and `unproven` if there are any (spec/cycles.md)."""
        graph = records.decode_graph(stage_input["graph"])
        result = self.stages.find_cycles(graph, self.parameters, self.progress)
        unproven = [index for index, closure in enumerate(result.closures) if not closure.proven]
        return {
            "closures": [records.encode_cycle(closure.cycle) for closure in result.closures],
            "cycles": [records.encode_cycle(cycle) for cycle in result.distinct],
        } | ({"unproven": unproven} if unproven else {})

    def solve_contours(self, stage_input: Json) -> Json:
        """Return `contours` (spec/contours.md)."""
        segments = records.decode_tangents(stage_input["tangents"])
        distinct = Cycles((), tuple(map(records.decode_cycle, stage_input["cycles"])))
        ranked = rank_cycles(distinct, segments, self.parameters, self.progress)
        return {"contours": [records.encode_contour(contour) for contour in ranked]}

    def solve_pipeline(self, stage_input: Json) -> Json:
        """Return the output of every stage in CHAIN (spec/pipeline.md)."""
        document, output = add_domain(stage_input, self.parameters), dict[str, Json]()
        for stage in CHAIN:
            output |= self.solve_stage(stage, document | output)
        return output
