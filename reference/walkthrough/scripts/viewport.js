// The viewport: the part of the image that the canvas shows, and the pointer input that moves it.

const canvas = document.querySelector("canvas");
const MAX_ZOOM = 90;
const MAX_CLICK_TRAVEL = 6; // in CSS pixels; a longer movement is a drag

/** A target is a list of `points` to center, and the `fraction` of the canvas that they fill. */
function getImageTarget() {
  const { width, height } = model.summary;
  const points = [
    [-0.5, -0.5],
    [width - 0.5, height - 0.5],
  ];
  return { points, fraction: 0.96 };
}

const viewport = {
  x: 0, // the image point at the center of the canvas
  y: 0,
  zoom: 1, // CSS pixels per image pixel
  width: 1,
  height: 1,
  target: null, // fitted again on a resize, until the user pans or zooms
  onChange: () => {},

  toScreen([x, y]) {
    return [(x - this.x) * this.zoom + this.width / 2, (y - this.y) * this.zoom + this.height / 2];
  },

  toImage([x, y]) {
    return [(x - this.width / 2) / this.zoom + this.x, (y - this.height / 2) / this.zoom + this.y];
  },

  /** Test whether any part of the box with these opposite corners is visible. */
  intersectsBox(x0, y0, x1, y1) {
    const xLimit = this.width / this.zoom + Math.abs(x1 - x0) + 2;
    const yLimit = this.height / this.zoom + Math.abs(y1 - y0) + 2;
    return Math.abs(x0 + x1 - 2 * this.x) < xLimit && Math.abs(y0 + y1 - 2 * this.y) < yLimit;
  },

  /** Return the [x, y, zoom] that fits a target. */
  computeFit({ points, fraction }) {
    const [left, top, right, bottom] = getBounds(points);
    const zoom = fraction * Math.min(this.width / (right - left), this.height / (bottom - top));
    return this.clampView((left + right) / 2, (top + bottom) / 2, zoom);
  },

  fitTarget(target) {
    [this.x, this.y, this.zoom] = this.computeFit(target);
    this.target = target;
    this.onChange();
  },

  setView(x, y, zoom) {
    [this.x, this.y, this.zoom] = this.clampView(x, y, zoom);
    this.target = null;
    this.onChange();
  },

  clampView(x, y, zoom) {
    const { width, height } = model.summary;
    return [clamp(x, 0, width), clamp(y, 0, height), this.clampZoom(zoom)];
  },

  clampZoom(zoom) {
    const fitZoom = Math.min(this.width / model.summary.width, this.height / model.summary.height);
    return clamp(zoom, fitZoom / 2, Math.max(MAX_ZOOM, fitZoom));
  },

  panBy(dx, dy) {
    this.setView(this.x - dx / this.zoom, this.y - dy / this.zoom, this.zoom);
  },

  /** Multiply the zoom by `factor`, and keep the image point under the screen point `anchor`. */
  zoomBy(factor, anchor = [this.width / 2, this.height / 2]) {
    const [x, y] = this.toImage(anchor);
    const zoom = this.clampZoom(this.zoom * factor);
    const ratio = this.zoom / zoom;
    this.setView(x + (this.x - x) * ratio, y + (this.y - y) * ratio, zoom);
  },

  measureCanvas() {
    ({ width: this.width, height: this.height } = canvas.getBoundingClientRect());
    canvas.width = Math.round(this.width * devicePixelRatio);
    canvas.height = Math.round(this.height * devicePixelRatio);
    if (this.target) this.fitTarget(this.target);
    else this.onChange();
  },
};

/** Pan with one pointer, pinch with two, and call `onClick` with the image point of a click. */
function addPointerListeners(onClick) {
  const positions = new Map();
  let travel = 0;
  const getPosition = (event) => [event.offsetX, event.offsetY];
  canvas.onpointerdown = (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    travel = positions.size ? Infinity : 0;
    positions.set(event.pointerId, getPosition(event));
  };
  canvas.onpointermove = (event) => {
    if (!positions.has(event.pointerId)) return;
    const [from, to] = [positions.get(event.pointerId), getPosition(event)];
    const other = [...positions].find(([id]) => id !== event.pointerId)?.[1];
    positions.set(event.pointerId, to);
    travel += getDistance(from, to);
    viewport.panBy((to[0] - from[0]) / positions.size, (to[1] - from[1]) / positions.size);
    if (!other) return;
    const factor = getDistance(to, other) / getDistance(from, other) || 1;
    viewport.zoomBy(factor, interpolatePoints(to, other));
  };
  canvas.onpointerup = (event) => {
    if (positions.delete(event.pointerId) && travel < MAX_CLICK_TRAVEL) {
      onClick(viewport.toImage(getPosition(event)));
    }
  };
  canvas.onpointercancel = (event) => positions.delete(event.pointerId);
  canvas.onwheel = (event) => {
    event.preventDefault();
    const exponent = -clamp(event.deltaY, -120, 120) / (event.ctrlKey ? 80 : 300);
    viewport.zoomBy(2 ** exponent, getPosition(event));
  };
}
