// Overlays that several steps draw.

const MAX_DRAWN_POINTS = 60_000; // more would be indistinguishable, and would slow panning
const MAX_DRAWN_TANGENTS = 20_000;
const MIN_DASH_ZOOM = 7;

/** Draw edge points as dots or, from MIN_DASH_ZOOM, as dashes along the edge. */
function drawEdges(edges, color) {
  const visible = edges.filter(({ x, y }) => viewport.intersectsBox(x, y, x, y));
  const stride = Math.ceil(visible.length / MAX_DRAWN_POINTS);
  const sampled = visible.filter((_, index) => index % stride === 0);
  if (viewport.zoom < MIN_DASH_ZOOM) {
    const points = sampled.map(({ x, y }) => [x, y]);
    painter.drawPoints(points, color, clamp(0.85 * viewport.zoom, 1.6, 3 * painter.fontScale));
    return;
  }
  const toDash = ({ x, y, normal }) =>
    [-0.36, 0.36].map((distance) => offsetPoint([x, y], toRadians(normal + 90), distance));
  painter.drawLines(sampled.map(toDash), color, clamp(viewport.zoom / 9, 1.5, 3.5));
}

/** Tangents are sorted by decreasing length, so MAX_DRAWN_TANGENTS omits the shortest. */
function getVisibleSegments(tangents) {
  return tangents
    .filter(({ x0, y0, x1, y1 }) => viewport.intersectsBox(x0, y0, x1, y1))
    .slice(0, MAX_DRAWN_TANGENTS)
    .map(({ index }) => getTangentSegment(index));
}

function drawBackgroundTangents() {
  const width = clamp(viewport.zoom / 5, 1, 2);
  painter.drawLines(getVisibleSegments(model.tangents), GREY, width, { alpha: 0.75 });
}

/** Draw a contour's seen sides in `color` and its gaps dotted. */
function drawContour(contour, color, width) {
  const bridgedSides = new Set(contour.bridgedSides);
  const sides = getRingSegments(contour.ring);
  const seen = sides.filter((_, index) => !bridgedSides.has(index));
  const bridged = sides.filter((_, index) => bridgedSides.has(index));
  painter.fillRings([contour.ring], color, 0.14);
  painter.drawLines(seen, color, width, { halo: true });
  painter.drawLines(bridged, WHITE, width, { halo: true, dash: DOTTED });
}

function drawThinOutlines(items, color = "#96cdf0", width = 0.8) {
  const polylines = items.map(({ ring }) => closeRing(ring));
  painter.drawLines(polylines, color, width, { alpha: 0.6 });
}

/** Draw `text` above the highest vertex of `ring` that has space for it. */
function drawRingLabel(text, ring, color) {
  const positions = ring.map(([x, y]) => [x, y - painter.toImageLength(11)]);
  positions.sort((a, b) => a[1] - b[1]);
  painter.drawLabel(text, positions, color);
}
