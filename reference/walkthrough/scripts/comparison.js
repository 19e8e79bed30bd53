// Live mode: what differs between two runs on the same image.

const MATCH_TOLERANCE = 4; // in image pixels, for each coordinate of an item

const COUNTS = {
  "edge points": (run) => run.edges.length,
  tangents: (run) => run.tangents.length,
  links: (run) => run.summary.linkCount,
  contours: (run) => run.contours.length,
  regions: (run) => run.regions.length,
};

/** Return the polylines of `step` that `run` has and `otherRun` lacks. */
function subtractShapes(step, run, otherRun) {
  const keys = new Set(step.getShapes(otherRun).map(String));
  return step.getShapes(run).filter((shape) => !keys.has(String(shape)));
}

const comparison = {
  previousModel: null,
  removedShapes: new Map(), // by step, computed on first use

  setPreviousModel(previousModel) {
    this.previousModel = previousModel;
    this.removedShapes.clear();
  },

  getRemovedShapes(step) {
    if (!this.previousModel || !step.getShapes) return [];
    if (!this.removedShapes.has(step)) {
      this.removedShapes.set(step, subtractShapes(step, this.previousModel, model));
    }
    return this.removedShapes.get(step);
  },

  getLegend(step) {
    return this.getRemovedShapes(step).length ? [["previous run only", MAGENTA, "dashed"]] : [];
  },

  draw(step) {
    const shapes = this.getRemovedShapes(step).slice(0, MAX_DRAWN_POINTS);
    const points = shapes.filter((shape) => shape.length === 1).flat();
    painter.drawPoints(points, MAGENTA, clamp(0.5 * viewport.zoom, 1.4, 3));
    painter.drawLines(shapes, MAGENTA, 1.3, { dash: [3, 2.5] });
  },
};

/** Summarize the changed parameters and counts: "m 6 → 3: links 3,780 → 1,890". */
function describeChanges(previous, current) {
  const parameters = current.parameters.flatMap(({ name, value }) => {
    const old = previous.parameters.find((parameter) => parameter.name === name);
    if (!old || old.value === value) return [];
    return `${name} ${formatParameterValue(old.value)} → ${formatParameterValue(value)}`;
  });
  const counts = Object.entries(COUNTS).flatMap(([noun, getCount]) => {
    const [before, after] = [getCount(previous), getCount(current)];
    return before === after ? [] : `${noun} ${formatInteger(before)} → ${formatInteger(after)}`;
  });
  return `${parameters.join(", ") || "Same parameters"}: ${counts.join(", ") || "same counts"}.`;
}

/** Return the text of each bound element in the current section, for `markChangedValues`. */
function captureValues() {
  const elements = getElement(state.step).querySelectorAll(":is(dd, td, b)[data-show]");
  return new Map([...elements].map((element) => [element, element.textContent]));
}

function markChangedValues(previousValues) {
  for (const [element, text] of previousValues) {
    if (text && text !== element.textContent) element.dataset.previous = text;
  }
}

/** Return the selection for `current` that has the geometry selected in `previous`. */
function transferSelection(previous, current) {
  const matchIndex = (index, getCoordinates, count) => {
    if (index === null) return null;
    const expected = getCoordinates(index, previous);
    const measureDistance = (candidate) =>
      getCoordinates(candidate, current).reduce((sum, n, k) => sum + Math.abs(n - expected[k]), 0);
    return (
      findNearest(Array(count).keys(), measureDistance, MATCH_TOLERANCE * expected.length) ?? null
    );
  };
  const getNodeCoordinates = (node, run) => getNodeSegment(node, run).flat();
  const getTangentCoordinates = (index, run) => getNodeCoordinates(getForwardNode(index), run);
  const getEdgeCoordinates = (index, { edges }) => [edges[index].x, edges[index].y];
  const matchPolygon = (table, number) => {
    const getRingBounds = (index, run) => getBounds(run[table][index].ring);
    const index = matchIndex(number ? number - 1 : null, getRingBounds, current[table].length);
    return index === null ? null : index + 1;
  };
  const tangentCount = current.tangents.length;
  return {
    edge: matchIndex(state.edge, getEdgeCoordinates, current.edges.length),
    extracted: state.extracted < tangentCount ? state.extracted : null,
    tangent: matchIndex(state.tangent, getTangentCoordinates, tangentCount),
    source: matchIndex(state.source, getNodeCoordinates, 2 * tangentCount),
    target: matchIndex(state.target, getNodeCoordinates, 2 * tangentCount),
    top: state.top <= current.contours.length ? state.top : null,
    rank: matchPolygon("contours", state.rank),
    candidate: matchPolygon("candidates", state.candidate),
    region: matchPolygon("regions", state.region),
  };
}
