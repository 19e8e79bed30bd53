// Canvas primitives. Positions are in image pixels; sizes are in CSS pixels and scale with the font.

// Okabe and Ito's palette, lightened for a dark background. No meaning depends on color alone.
const ORANGE = "#f0a500";
const BLUE = "#56b4e9";
const YELLOW = "#f0e442";
const GREEN = "#00b282";
const PINK = "#e085b8";
const RED = "#ff6a2b";
const MAGENTA = "#ff2bd6";
const WHITE = "#ffffff";
const GREY = "#9aa3b0";
const BLACK = "#101216";

const DOTTED = [0, 2];
const DASHED = [2, 2.2];

const FONT = getComputedStyle(canvas).fontFamily;
const context = canvas.getContext("2d");

const painter = {
  fontScale: 1,
  labelBoxes: [], // the areas that a new label must avoid

  /** Clear the canvas and draw the image with this `opacity`. */
  beginFrame(image, opacity) {
    this.fontScale = parseFloat(getComputedStyle(canvas).fontSize) / 16;
    const { offsetLeft, offsetTop, offsetWidth: width, offsetHeight: height } = getElement("zoom");
    this.labelBoxes = [{ x: offsetLeft + width / 2, y: offsetTop + height / 2, width, height }];
    context.reset();
    context.scale(canvas.width / viewport.width, canvas.height / viewport.height);
    context.lineCap = context.lineJoin = "round";
    context.imageSmoothingEnabled = viewport.zoom < 4;
    context.globalAlpha = opacity;
    const size = [model.summary.width * viewport.zoom, model.summary.height * viewport.zoom];
    context.drawImage(image, ...viewport.toScreen([-0.5, -0.5]), ...size);
    context.globalAlpha = 1;
  },

  /** Draw polylines. With `halo`, a dark stroke under them separates them from the image. */
  drawLines(polylines, color, width, { dash = [], alpha = 1, halo = false } = {}) {
    const path = new Path2D();
    for (const polyline of polylines) {
      polyline.forEach((point, k) => path[k ? "lineTo" : "moveTo"](...viewport.toScreen(point)));
    }
    if (halo) this.strokePath(path, BLACK, width + 2.5, [], 0.7 * alpha);
    this.strokePath(path, color, width, dash, alpha);
  },

  strokePath(path, color, width, dash = [], alpha = 1) {
    context.save();
    context.strokeStyle = color;
    context.lineWidth = width * this.fontScale;
    context.globalAlpha = alpha;
    context.setLineDash(dash.map((length) => length * context.lineWidth));
    context.stroke(path);
    context.restore();
  },

  /** Fill the area that `rings` bound, by the even-odd rule. */
  fillRings(rings, color, alpha) {
    context.beginPath();
    for (const ring of rings) {
      ring.forEach((point, k) => context[k ? "lineTo" : "moveTo"](...viewport.toScreen(point)));
    }
    Object.assign(context, { fillStyle: color, globalAlpha: alpha });
    context.fill("evenodd");
    context.globalAlpha = 1;
  },

  /** Draw each point as a square, which is the fastest primitive. */
  drawPoints(points, color, size) {
    context.fillStyle = color;
    for (const point of points) {
      const [x, y] = viewport.toScreen(point);
      context.fillRect(x - size / 2, y - size / 2, size, size);
    }
  },

  drawArc(center, radius, color, width, start = 0, sweep = 2 * Math.PI) {
    const path = new Path2D();
    path.arc(
      ...viewport.toScreen(center),
      radius * this.fontScale,
      start,
      start + sweep,
      sweep < 0,
    );
    this.strokePath(path, BLACK, width + 2, [], 0.6);
    this.strokePath(path, color, width);
  },

  drawArrow(segment, color, width) {
    const [tip, angle] = [segment[1], getHeading(segment) + Math.PI];
    const size = Math.min(this.toImageLength(4 + 2.4 * width), 0.6 * getDistance(...segment));
    const head = [offsetPoint(tip, angle - 0.45, size), tip, offsetPoint(tip, angle + 0.45, size)];
    this.drawLines([segment, head], color, width, { halo: true });
  },

  toImageLength(size) {
    return (size * this.fontScale) / viewport.zoom;
  },

  /** Draw `text` at the first of `positions` that overlaps no label, unclipped if possible. */
  drawLabel(text, positions, color, fontSize = 15) {
    context.font = `600 ${fontSize * this.fontScale}px ${FONT}`;
    const [width, height] = [context.measureText(text).width + 4, 1.1 * fontSize * this.fontScale];
    const isFree = ([x, y]) =>
      this.labelBoxes.every(
        (box) =>
          2 * Math.abs(x - box.x) > width + box.width ||
          2 * Math.abs(y - box.y) > height + box.height,
      );
    const isUnclipped = ([x, y]) =>
      2 * Math.min(x, viewport.width - x) > width && 2 * Math.min(y, viewport.height - y) > height;
    const freePositions = positions.map((point) => viewport.toScreen(point)).filter(isFree);
    if (freePositions.length === 0) return;
    const [x, y] = freePositions.find(isUnclipped) ?? freePositions[0];
    this.labelBoxes.push({ x, y, width, height });
    Object.assign(context, { textAlign: "center", textBaseline: "middle", fillStyle: color });
    Object.assign(context, { strokeStyle: BLACK, lineWidth: 4 * this.fontScale });
    context.strokeText(text, x, y);
    context.fillText(text, x, y);
  },

  /** Return label positions on both sides of a segment, the right side first. */
  getLabelPositions(segment, offset = 16) {
    const normal = getHeading(segment) + Math.PI / 2;
    return [0.5, 0.8, 0.2].flatMap((fraction) =>
      [1, -1, 2, -2].map((k) =>
        offsetPoint(
          interpolatePoints(...segment, fraction),
          normal,
          this.toImageLength(k * offset),
        ),
      ),
    );
  },
};
