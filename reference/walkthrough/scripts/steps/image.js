// The Image step: the grey levels.

const MIN_GREY_LABEL_ZOOM = 28;

/** Return the grey levels of a block of pixels, in row-major order. */
function readGreyLevels(left, top, width, height) {
  const block = new OffscreenCanvas(width, height).getContext("2d");
  block.drawImage(model.image, -left, -top);
  return block.getImageData(0, 0, width, height).data.filter((_, index) => index % 4 === 0);
}

function drawGreyLevels() {
  const [left, top] = viewport.toImage([0, 0]).map((value) => Math.max(0, Math.round(value)));
  const width = Math.min(Math.ceil(viewport.width / viewport.zoom) + 1, model.summary.width - left);
  const height = Math.min(
    Math.ceil(viewport.height / viewport.zoom) + 1,
    model.summary.height - top,
  );
  context.font = `${0.36 * viewport.zoom}px ${FONT}`;
  Object.assign(context, { textAlign: "center", textBaseline: "middle" });
  readGreyLevels(left, top, width, height).forEach((level, index) => {
    const pixel = [left + (index % width), top + Math.floor(index / width)];
    context.fillStyle = level < 120 ? WHITE : BLACK;
    context.fillText(level, ...viewport.toScreen(pixel));
  });
}

const getSelectedPixel = () => (state.x === null || state.y === null ? null : [state.x, state.y]);

const imageStep = {
  id: "image",
  title: "Image",
  imageOpacity: 1,
  showsColor: () => viewport.zoom < MIN_GREY_LABEL_ZOOM,
  getLegend: () => [],

  handleClick(point) {
    const [x, y] = point.map((value) => Math.floor(value + 0.5));
    const isInside = x >= 0 && y >= 0 && x < model.summary.width && y < model.summary.height;
    updateState(isInside ? { x, y } : { x: null, y: null });
  },

  getValues() {
    const { width, height, method, hasGraph, workingSize, noise } = model.summary;
    const pixel = getSelectedPixel();
    return {
      size: `${width} × ${height} px`,
      usesGreyOnly: model.summary.usesGreyOnly,
      hasColor: Boolean(model.colorImage),
      stepCount: getSteps().length,
      lacksStages: method === "paper" && !hasGraph,
      workingSize: workingSize && `${workingSize.join(" × ")} px`,
      noise: formatFixed(noise, 2),
      pixel: pixel && `(${pixel.join(", ")})`,
      grey: pixel && readGreyLevels(...pixel, 1, 1)[0],
    };
  },

  draw() {
    if (viewport.zoom >= MIN_GREY_LABEL_ZOOM) drawGreyLevels();
    const radius = Math.max(8, (0.7 * viewport.zoom) / painter.fontScale);
    if (getSelectedPixel()) painter.drawArc(getSelectedPixel(), radius, YELLOW, 2.5);
  },
};
