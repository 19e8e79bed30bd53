// The Edges step: the edge points, colored by scale.

const SCALE_COLORS = [BLUE, YELLOW, PINK, WHITE, GREEN, ORANGE];

const edgesStep = {
  id: "edges",
  title: "Edges",
  imageOpacity: 0.45,
  isAvailable: () => model.summary.hasEdges,
  getShapes: ({ edges }) => edges.map(({ x, y }) => [[x, y]]),
  handleClick: (point) => updateState({ edge: findEdgeAt(point) }),

  getLegend: () =>
    model.edgesByScale.map(([scale], k) => [`σ = ${formatFixed(scale, 1)}`, SCALE_COLORS[k]]),

  getValues() {
    const edge = model.edges[state.edge];
    return {
      count: formatInteger(model.edges.length),
      scales: model.edgesByScale.map(([scale, edges]) =>
        createRow(formatFixed(scale, 1), formatInteger(edges.length)),
      ),
      ...(edge && {
        position: formatPoint(edge.x, edge.y),
        scale: formatFixed(edge.scale, 1, " px"),
        normal: formatFixed(edge.normal, 0, "°"),
        bright: edge.bright,
        dark: edge.dark,
      }),
    };
  },

  draw() {
    model.edgesByScale.forEach(([, edges], k) => drawEdges(edges, SCALE_COLORS[k]));
    const edge = model.edges[state.edge];
    if (!edge) return;
    const point = [edge.x, edge.y];
    const normal = [point, offsetPoint(point, toRadians(edge.normal), painter.toImageLength(44))];
    painter.drawArc(point, 9, WHITE, 2);
    painter.drawArrow(normal, WHITE, 2);
    painter.drawLabel("bright", [interpolatePoints(...normal, 1.6)], WHITE);
  },
};
