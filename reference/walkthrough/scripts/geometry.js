// Plane geometry for drawing and hit testing. A point is [x, y] and a segment is two points.

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const toRadians = (degrees) => (degrees * Math.PI) / 180;
const getDistance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
const getHeading = ([a, b]) => Math.atan2(b[1] - a[1], b[0] - a[0]);
const closeRing = (ring) => [...ring, ring[0]];
const getRingSegments = (ring) => ring.map((point, k) => [point, ring[(k + 1) % ring.length]]);

function interpolatePoints(a, b, fraction = 0.5) {
  return [a[0] + fraction * (b[0] - a[0]), a[1] + fraction * (b[1] - a[1])];
}

function offsetPoint([x, y], angle, distance) {
  return [x + distance * Math.cos(angle), y + distance * Math.sin(angle)];
}

/** Return the point at `distance` from `start` towards `end`, or `end` if that is closer. */
function advancePoint(start, end, distance) {
  return interpolatePoints(start, end, Math.min(1, distance / getDistance(start, end)));
}

/** Return the bounding box of `points` as [left, top, right, bottom]. */
function getBounds(points) {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const [x, y] of points) {
    [left, right] = [Math.min(left, x), Math.max(right, x)];
    [top, bottom] = [Math.min(top, y), Math.max(bottom, y)];
  }
  return [left, top, right, bottom];
}

function getCenter(points) {
  const [left, top, right, bottom] = getBounds(points);
  return [(left + right) / 2, (top + bottom) / 2];
}

function getSegmentDistance(point, [a, b]) {
  const dot = (point[0] - a[0]) * (b[0] - a[0]) + (point[1] - a[1]) * (b[1] - a[1]);
  return getDistance(
    point,
    interpolatePoints(a, b, clamp(dot / getDistance(a, b) ** 2 || 0, 0, 1)),
  );
}

function getRingDistance(point, ring) {
  return getRingSegments(ring).reduce(
    (minimum, segment) => Math.min(minimum, getSegmentDistance(point, segment)),
    Infinity,
  );
}

function getRingArea(ring) {
  const terms = getRingSegments(ring).map(([a, b]) => a[0] * b[1] - a[1] * b[0]);
  return Math.abs(terms.reduce((sum, term) => sum + term, 0)) / 2;
}

/** Test whether `ring` encloses the point, by the even-odd rule. */
function containsPoint(ring, [x, y]) {
  const crossesRay = ([[x0, y0], [x1, y1]]) =>
    y0 > y !== y1 > y && x < x0 + ((y - y0) * (x1 - x0)) / (y1 - y0);
  return getRingSegments(ring).filter(crossesRay).length % 2 === 1;
}

/** Return the first item that minimizes `measureDistance`, if that is below `maxDistance`. */
function findNearest(items, measureDistance, maxDistance) {
  let [nearest, minDistance] = [undefined, maxDistance];
  for (const item of items) {
    const distance = measureDistance(item);
    if (distance < minDistance) [nearest, minDistance] = [item, distance];
  }
  return nearest;
}
