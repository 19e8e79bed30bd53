// The Tangents step: the extended tangents, which a slider extracts one by one as in Fig. 3.

const getExtractedCount = () => state.extracted ?? model.tangents.length;
const getTangentEdges = (index) => model.edges.filter((edge) => edge.tangent === index);

function drawSelectedTangent(tangent) {
  const segment = getTangentSegment(tangent.index);
  const normal = getHeading(segment) + Math.PI / 2;
  const shiftSegment = (distance) => segment.map((end) => offsetPoint(end, normal, distance));
  const { epsilon } = model.constants;
  if (model.summary.hasEdges) {
    painter.fillRings(
      [[...shiftSegment(epsilon), ...shiftSegment(-epsilon).reverse()]],
      WHITE,
      0.25,
    );
  }
  painter.drawArrow(segment, WHITE, 3);
  if (viewport.zoom >= MIN_DASH_ZOOM) drawEdges(getTangentEdges(tangent.index), YELLOW);
  if (tangent.bright === null) return;
  const offset = epsilon + painter.toImageLength(40);
  painter.drawLabel("bright", [interpolatePoints(...shiftSegment(offset))], WHITE);
  painter.drawLabel("dark", [interpolatePoints(...shiftSegment(-offset))], WHITE);
}

const tangentsStep = {
  id: "tangents",
  title: "Tangents",
  imageOpacity: 0.4,
  getShapes: (run) => run.tangents.map(({ index }) => getNodeSegment(getForwardNode(index), run)),
  getTarget: () =>
    state.tangent !== null && { points: getTangentSegment(state.tangent), fraction: 0.5 },

  getLegend: () => [
    ...(model.tangents.length ? [["tangent", ORANGE]] : []),
    ...(model.edges.length ? [["unassigned edge point", BLUE, "dotted"]] : []),
  ],

  addListeners() {
    getElement("extracted").oninput = ({ target }) =>
      updateState({ extracted: target.valueAsNumber });
  },

  handleClick(point) {
    selectTangent(findTangentAt(point, model.tangents.slice(0, getExtractedCount())));
  },

  getValues() {
    const { tangents, summary } = model;
    const tangent = tangents[state.tangent];
    const isMultiscale = summary.workingSize !== null;
    Object.assign(getElement("extracted"), { max: tangents.length, value: getExtractedCount() });
    return {
      hasTangents: tangents.length > 0,
      isEmpty: tangents.length === 0 && !isMultiscale,
      isMultiscale,
      hasEdges: summary.hasEdges,
      hasSegmentsOnly: !summary.hasEdges && tangents.length > 0 && !isMultiscale,
      lacksIntensities: tangents[0]?.bright === null,
      epsilon: model.constants.epsilon,
      count: formatInteger(tangents.length),
      extracted: formatInteger(getExtractedCount()),
      ...(tangent && {
        from: formatPoint(tangent.x0, tangent.y0),
        to: formatPoint(tangent.x1, tangent.y1),
        length: formatFixed(tangent.length, 1, " px"),
        edgeCount: formatInteger(getTangentEdges(tangent.index).length),
        bright: formatFixed(tangent.bright, 1),
        dark: formatFixed(tangent.dark, 1),
      }),
    };
  },

  draw() {
    const count = getExtractedCount();
    const getGroup = ({ tangent }) =>
      tangent === null || tangent >= count ? "unassigned" : "assigned";
    const { assigned = [], unassigned = [] } = Object.groupBy(model.edges, getGroup);
    drawEdges(unassigned, BLUE);
    if (viewport.zoom >= MIN_DASH_ZOOM) drawEdges(assigned, GREY);
    const segments = getVisibleSegments(model.tangents.slice(0, count));
    painter.drawLines(segments, ORANGE, clamp(viewport.zoom / 2, 1.4, 2.5));
    if (viewport.zoom > 2)
      painter.drawPoints(segments.flat(), WHITE, clamp(0.7 * viewport.zoom, 2, 5));
    if (state.tangent !== null) drawSelectedTangent(model.tangents[state.tangent]);
  },
};
