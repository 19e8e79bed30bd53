// Hit testing: which item is under an image point. Radii are in CSS pixels.

const HIT_RADIUS = 24;
const OUTLINE_HIT_RADIUS = 12;
const OUTLINE_STROKE_RADIUS = 2;

function findEdgeAt(point) {
  const measureDistance = ({ x, y }) => getDistance(point, [x, y]);
  return findNearest(model.edges, measureDistance, HIT_RADIUS / viewport.zoom)?.index ?? null;
}

function findTangentAt(point, tangents = model.tangents) {
  const measureDistance = ({ index }) => getSegmentDistance(point, getTangentSegment(index));
  return findNearest(tangents, measureDistance, HIT_RADIUS / viewport.zoom)?.index ?? null;
}

/**
 * Return the item whose `ring` passes nearest the point, or else the smallest one around it.
 * Where rings coincide, the first in `items` wins, because it is drawn on top.
 */
function findOutlineAt(point, items) {
  const distances = items.map(({ ring }) => getRingDistance(point, ring) * viewport.zoom);
  const minDistance = distances.reduce((a, b) => Math.min(a, b), Infinity);
  if (minDistance < OUTLINE_HIT_RADIUS) {
    return items[
      distances.findIndex((distance) => distance <= minDistance + OUTLINE_STROKE_RADIUS)
    ];
  }
  const enclosing = items.filter(({ ring }) => containsPoint(ring, point));
  return findNearest(enclosing, ({ ring }) => getRingArea(ring), Infinity);
}

/** Return the region that contains the point, or else one whose boundary passes near it. */
function findRegionAt(point) {
  const contains = ({ ring, holes }) =>
    containsPoint(ring, point) && !holes.some((hole) => containsPoint(hole, point));
  const measureDistance = ({ ring }) => getRingDistance(point, ring);
  return (
    model.regions.find(contains) ??
    findNearest(model.regions, measureDistance, OUTLINE_HIT_RADIUS / viewport.zoom)
  );
}
