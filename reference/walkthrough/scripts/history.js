// The URL fragment, which stores the state, and the browser history, which has an entry per step.

const URL_UPDATE_INTERVAL_MS = 300; // browsers reject more frequent calls of history.replaceState
const OVERRIDE_PREFIX = "set.";

/** Return "x,y,span", or null for the default view. A span in image pixels suits any screen. */
function encodeView() {
  const size = Math.min(viewport.width, viewport.height);
  const format = ([x, y, zoom]) => [x, y, size / zoom].map((n) => Number(n.toFixed(2))).join(",");
  const view = format([viewport.x, viewport.y, viewport.zoom]);
  return view === format(viewport.computeFit(getCurrentTarget())) ? null : view;
}

function encodeUrl() {
  const fields = new URLSearchParams(
    Object.entries({ ...state, view: encodeView() }).filter(([, value]) => value !== null),
  );
  for (const [name, value] of Object.entries(live?.appliedOverrides ?? {})) {
    fields.set(OVERRIDE_PREFIX + name, value);
  }
  return `${location.href.split("#")[0]}#${fields.toString().replaceAll("%2C", ",")}`;
}

const getUrlFields = () => new URLSearchParams(location.hash.slice(1));

/** Return the overrides of live mode in the URL. The server validates them. */
function decodeOverrides() {
  const decodeValue = (text) => {
    try {
      return JSON.parse(text);
    } catch {
      return text;
    }
  };
  return Object.fromEntries(
    [...getUrlFields()]
      .filter(([name]) => name.startsWith(OVERRIDE_PREFIX))
      .map(([name, text]) => [name.slice(OVERRIDE_PREFIX.length), decodeValue(text)]),
  );
}

/** Restore the state and the view from URL `fields`, and ignore any that is invalid. */
function restoreState(fields) {
  const step = getSteps().find(({ id }) => id === fields.get("step")) ?? imageStep;
  const changes = { step: step.id };
  for (const [name, bound] of Object.entries(getSelectionBounds())) {
    const value = /^\d+$/.test(fields.get(name)) ? Number(fields.get(name)) : Infinity;
    changes[name] = value < bound ? value : null;
  }
  updateState(changes, { fit: true, addHistoryEntry: false });
  const [x, y, span] = fields.get("view")?.split(",").map(Number) ?? [];
  if ([x, y, span].every(Number.isFinite) && span > 0) {
    viewport.setView(x, y, Math.min(viewport.width, viewport.height) / span);
  }
}

let urlTimer = null;
let lastUrlUpdateTime = -Infinity;

function cancelUrlUpdate() {
  clearTimeout(urlTimer);
  urlTimer = null;
}

function updateUrl() {
  cancelUrlUpdate();
  lastUrlUpdateTime = performance.now();
  history.replaceState({ isOwnEntry: true }, "", encodeUrl());
}

function scheduleUrlUpdate() {
  urlTimer ??= setTimeout(
    updateUrl,
    lastUrlUpdateTime + URL_UPDATE_INTERVAL_MS - performance.now(),
  );
}

function pushHistoryEntry() {
  history.pushState({ isOwnEntry: true }, "", encodeUrl());
}

/** Load the state from the URL. Back and Forward change the step but keep the parameters. */
async function loadUrl({ keepOverrides = false } = {}) {
  cancelUrlUpdate();
  const [fields, overrides] = [getUrlFields(), decodeOverrides()];
  restoreState(fields);
  if (keepOverrides || !live || live.isApplied(overrides)) return;
  if (await live.applyOverrides(overrides)) restoreState(fields);
}
