// The current step and selection, and the rendering that follows a change of either.
//
// A step is an object with these members. Those in brackets are optional.
//
//   id, title             the id of its section in page.html, and its name
//   imageOpacity          how much of the image shows under its overlay
//   [showsColor()]        whether the image is in color; by default, if the stages use it
//   [isAvailable()]       whether the run had this stage
//   [addListeners()]      connects its controls, once
//   [completeState()]     selects a default, if it needs a selection
//   getValues()           the values to bind to its section
//   getLegend()           the entries of the legend
//   [getTarget()]         what the viewport fits, if not the whole image
//   [isIncomplete()]      whether the page omits data of the selected tangent
//   [getShapes(model)]    the polylines that live mode compares between runs
//   handleClick(point)    selects the item at an image point
//   draw()                paints its overlay

/** Each selection is an integer or null. The value is its exclusive upper bound. */
const getSelectionBounds = () => ({
  x: model.summary.width,
  y: model.summary.height,
  edge: model.edges.length,
  extracted: model.tangents.length + 1,
  tangent: model.tangents.length,
  source: 2 * model.tangents.length,
  target: 2 * model.tangents.length,
  time: Infinity,
  top: model.contours.length + 1,
  rank: model.contours.length + 1,
  region: model.regions.length + 1,
  candidate: model.candidates.length + 1,
  reason: Object.keys(REASONS).length,
});

const createEmptySelection = () =>
  Object.fromEntries(Object.keys(getSelectionBounds()).map((name) => [name, null]));

const state = { step: "image" }; // restoreState adds the selections

const getSteps = () => ALL_STEPS.filter((step) => step.isAvailable?.() ?? true);
const getCurrentStep = () => getSteps().find((step) => step.id === state.step);
const getAdjacentStep = (offset) => getSteps()[getSteps().indexOf(getCurrentStep()) + offset];

/** Return the step's target, or the whole image if fitting that gives a larger zoom. */
function getCurrentTarget() {
  const [target, imageTarget] = [getCurrentStep().getTarget?.(), getImageTarget()];
  const getZoom = (candidate) => viewport.computeFit(candidate)[2];
  return target && getZoom(target) > getZoom(imageTarget) ? target : imageTarget;
}

/** Apply `changes` and render. With `fit`, the viewport moves to the selection. */
function updateState(changes, { fit = false, addHistoryEntry = true } = {}) {
  const isNewStep = "step" in changes && changes.step !== state.step;
  const isNewEntry = isNewStep && addHistoryEntry;
  if (isNewEntry) updateUrl();
  if (isNewStep || "tangent" in changes) player.pause();
  const focusedElement = document.activeElement;
  Object.assign(state, changes);
  const step = getCurrentStep();
  step.completeState?.();
  renderNavigation();
  renderStep(step);
  if (isNewStep) {
    for (const id of ["sidebar", "panel", "parameters"]) getElement(id).scrollTop = 0;
  }
  if (isNewStep || focusedElement !== document.body) restoreFocus(step);
  if (fit) viewport.fitTarget(getCurrentTarget());
  if (isNewEntry) pushHistoryEntry();
  else scheduleUrlUpdate();
  scheduleRedraw();
  if (step.isIncomplete?.()) live?.requestTangent(state.tangent);
}

function selectTangent(tangent, options) {
  updateState({ tangent, time: null }, options);
}

/** The first three steps share the viewport, so that one detail can be compared across them. */
function openStep(step) {
  if (!step) return;
  const sharesViewport = ({ id }) => ["image", "edges", "tangents"].includes(id);
  const fit = !(sharesViewport(step) && sharesViewport(getCurrentStep()));
  updateState({ step: step.id }, { fit });
}

function renderStep(step) {
  const isPaperMethod = model.summary.method === "paper";
  const common = { isPaperMethod, isObjectsMethod: !isPaperMethod, isLive: live !== null };
  bindValues(getElement(step.id), { ...common, ...step.getValues() });
  renderIndexInputs();
  renderParameters(step);
  showLegend([...step.getLegend(), ...comparison.getLegend(step)]);
}

function renderNavigation() {
  for (const step of ALL_STEPS) {
    const [tab, index] = [getElement(`${step.id}-tab`), getSteps().indexOf(step)];
    getElement(step.id).hidden = step.id !== state.step;
    tab.hidden = index < 0;
    tab.ariaCurrent = step.id === state.step ? "step" : null;
    tab.querySelector("b").textContent = index + 1;
  }
  const [previous, next] = [getAdjacentStep(-1), getAdjacentStep(1)];
  Object.assign(getElement("previous"), { hidden: !previous, textContent: `← ${previous?.title}` });
  Object.assign(getElement("next"), { hidden: !next, textContent: `${next?.title} →` });
}

/** Focus the step's heading if the focused element is now hidden or removed, or is another tab. */
function restoreFocus(step) {
  const element = document.activeElement;
  if (element.matches("nav button")) getElement(`${step.id}-tab`).focus();
  else if (element === document.body || element.closest("[hidden]")) {
    getElement(step.id).querySelector("h2").focus({ preventScroll: true });
  }
}

let isRedrawScheduled = false;

function scheduleRedraw() {
  if (isRedrawScheduled) return;
  isRedrawScheduled = true;
  requestAnimationFrame(() => {
    isRedrawScheduled = false;
    const step = getCurrentStep();
    const showsColor = step.showsColor?.() ?? !model.summary.usesGreyOnly;
    painter.beginFrame((showsColor && model.colorImage) || model.image, step.imageOpacity);
    comparison.draw(step);
    step.draw();
  });
}
