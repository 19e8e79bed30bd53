// Keyboard shortcuts, and start-up.

const ALL_STEPS = [
  imageStep,
  edgesStep,
  tangentsStep,
  linksStep,
  graphStep,
  cyclesStep,
  contoursStep,
  regionsStep,
];

const GLOBAL_SHORTCUTS = {
  PageDown: () => openStep(getAdjacentStep(1)),
  PageUp: () => openStep(getAdjacentStep(-1)),
};

/** These are disabled while an input that takes characters has the focus. */
const CHARACTER_SHORTCUTS = {
  "+": () => viewport.zoomBy(1.6),
  "=": () => viewport.zoomBy(1.6),
  "-": () => viewport.zoomBy(1 / 1.6),
  0: () => viewport.fitTarget(getImageTarget()),
  ...Object.fromEntries(ALL_STEPS.map((_, k) => [k + 1, () => openStep(getSteps()[k])])),
};

const CANVAS_SHORTCUTS = {
  ArrowLeft: () => viewport.panBy(30, 0),
  ArrowRight: () => viewport.panBy(-30, 0),
  ArrowUp: () => viewport.panBy(0, 30),
  ArrowDown: () => viewport.panBy(0, -30),
  Enter: () => getCurrentStep().handleClick([viewport.x, viewport.y]),
};

function handleKeyDown(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const action = {
    ...GLOBAL_SHORTCUTS,
    ...(!event.target.matches("input[type=number], select") && CHARACTER_SHORTCUTS),
    ...(event.target === canvas && CANVAS_SHORTCUTS),
  }[event.key];
  if (!action) return;
  if (event.key in CANVAS_SHORTCUTS) canvas.classList.add("keyboard-focus");
  event.preventDefault();
  action();
}

function renderTitle() {
  getElement("name").textContent = model.name;
  document.title = `${model.name}: computing contour closure`;
}

function createTab(step) {
  const properties = { id: `${step.id}-tab`, title: step.title, onclick: () => openStep(step) };
  return createElement(
    "button",
    properties,
    createElement("b", {}),
    createElement("span", {}, step.title),
  );
}

function initializePage() {
  document.querySelector("nav").append(...ALL_STEPS.map(createTab));
  for (const step of ALL_STEPS) step.addListeners?.();
  addIndexInputListeners();
  addPointerListeners((point) => getCurrentStep().handleClick(point));
  if (live) addLiveListeners();
  getElement("previous").onclick = GLOBAL_SHORTCUTS.PageUp;
  getElement("next").onclick = GLOBAL_SHORTCUTS.PageDown;
  getElement("zoom-in").onclick = CHARACTER_SHORTCUTS["+"];
  getElement("zoom-out").onclick = CHARACTER_SHORTCUTS["-"];
  getElement("zoom-fit").onclick = CHARACTER_SHORTCUTS[0];
  getElement("copy").onclick = copyCommand;
  document.onkeydown = handleKeyDown;
  // The crosshair appears after Tab or an arrow key, but not after a click.
  canvas.onfocus = () =>
    canvas.classList.toggle("keyboard-focus", canvas.matches(":focus-visible"));
  canvas.onclick = () => canvas.classList.remove("keyboard-focus");
  window.onpopstate = (event) => loadUrl({ keepOverrides: event.state?.isOwnEntry });
  for (const element of document.querySelectorAll("footer, #parameters")) element.hidden = false;
  renderNavigation();
  viewport.measureCanvas();
  viewport.onChange = () => {
    scheduleRedraw();
    scheduleUrlUpdate();
  };
  loadUrl();
  new ResizeObserver(() => viewport.measureCanvas()).observe(canvas);
}

initializePage();
