// The parameters of the current step: a list on the offline page, and controls in live mode.

const SLIDER_STEPS = 100;
const PRIOR_NAMES = ["p_curvature", "p_interruption", "p_corner"];

/** Return the scale of a slider: linear for a short range, else logarithmic around the default. */
function createSliderScale({ type, low, high, default: defaultValue }) {
  if (high <= 10 && (defaultValue >= 0.01 || low === 0)) {
    const step = type === "int" ? 1 : 0.01;
    return { min: low, max: high, step, toValue: Number, toPosition: Number };
  }
  const center = defaultValue ?? 5;
  const [min, max] = [Math.max(low, center / 30), Math.min(high, center * 30)];
  return {
    min: 0,
    max: SLIDER_STEPS,
    step: 1,
    toValue(position) {
      const value = Number((min * (max / min) ** (position / SLIDER_STEPS)).toPrecision(2));
      return clamp(type === "int" ? Math.round(value) : value, low, high);
    },
    toPosition: (value) => (SLIDER_STEPS * Math.log((value || min) / min)) / Math.log(max / min),
  };
}

/** Return the three priors with `name` set to `value`, and the others scaled to sum to 1. */
function normalizePriors(name, value) {
  const [first, second] = PRIOR_NAMES.filter((other) => other !== name);
  const [a, b] = [first, second].map((other) => live.getRequestedValue(other));
  const round = (prior) => Math.max(0, Number(prior.toFixed(12)));
  const firstValue = Math.min(
    round(1 - value),
    Number(((1 - value) * (a + b ? a / (a + b) : 0.5)).toFixed(4)),
  );
  return { [name]: value, [first]: firstValue, [second]: round(1 - value - firstValue) };
}

function setParameter(name, value) {
  const isValidPrior =
    PRIOR_NAMES.includes(name) && Number.isFinite(value) && value >= 0 && value <= 1;
  live.changeOverrides(isValidPrior ? normalizePriors(name, value) : { [name]: value });
}

// Each function returns the control's `elements`, and `showValue`, which updates them.

function createCheckbox({ name }) {
  const input = createElement("input", { type: "checkbox" });
  input.onchange = () => setParameter(name, input.checked);
  return { elements: [input], showValue: (value) => (input.checked = value) };
}

function createSelect({ name, choices }) {
  const select = createElement("select", {}, ...choices.map((choice) => new Option(choice)));
  select.onchange = () => setParameter(name, select.value);
  return { elements: [select], showValue: (value) => (select.value = value) };
}

/** An empty input means the default. The server validates everything else. */
function createNumberControl(parameter) {
  const { name, type, low, high } = parameter;
  const { toValue, toPosition, ...range } = createSliderScale(parameter);
  const placeholder = formatParameterValue(parameter.default);
  const step = type === "int" ? 1 : "any";
  const input = createElement("input", { type: "number", min: low, max: high, step, placeholder });
  const slider = createElement("input", { type: "range", ...range, ariaLabel: `${name} slider` });
  input.onchange = () => {
    if (input.validity.badInput) live.rejectChange(`${name} must be a number`);
    else setParameter(name, input.value ? input.valueAsNumber : parameter.default);
  };
  slider.oninput = () => (input.value = slider.ariaValueText = toValue(slider.valueAsNumber));
  slider.onchange = input.onchange;
  const showValue = (value) => {
    input.value = value ?? "";
    slider.ariaValueText = formatParameterValue(value);
    if (toValue(slider.valueAsNumber) !== value) slider.value = toPosition(value);
  };
  return { elements: [input, slider], showValue };
}

function createReadOnlyControl() {
  const output = createElement("span", { className: "value" });
  return {
    elements: [output],
    showValue: (value) => (output.textContent = formatParameterValue(value)),
  };
}

function createParameterRow(parameter) {
  const factories = { bool: createCheckbox, choice: createSelect };
  const createControl = live
    ? (factories[parameter.type] ?? createNumberControl)
    : createReadOnlyControl;
  const { elements, showValue } = createControl(parameter);
  elements[0].id = `parameter-${parameter.name}`;
  const label = createElement("label", { htmlFor: elements[0].id }, parameter.name);
  const help = `${parameter.help} (default: ${formatParameterValue(parameter.default)})`;
  const row = createElement("li", {}, label, ...elements, createElement("small", {}, help));
  return Object.assign(row, { showValue, parameterName: parameter.name });
}

/** Show the parameters of `step`. Unchanged rows are kept, with their focus and unsent input. */
function renderParameters(step, { resetInputs = false } = {}) {
  const list = getElement("parameter-list");
  const parameters = model.parameters.filter((parameter) => parameter.step === step.id);
  const rows = new Map([...list.children].map((row) => [row.parameterName, row]));
  if ([...rows.keys()].join() !== parameters.map(({ name }) => name).join()) {
    list.replaceChildren(...parameters.map(createParameterRow));
  }
  parameters.forEach((parameter, index) => {
    const row = list.children[index];
    const value = live ? live.getRequestedValue(parameter.name) : parameter.value;
    if (resetInputs || row.shownValue !== value) row.showValue(value);
    row.shownValue = value;
    row.classList.toggle("modified", value !== parameter.default);
  });
  const modified = parameters.filter((parameter) => parameter.value !== parameter.default);
  bindValues(getElement("parameters"), {
    isLive: live !== null,
    isEmpty: parameters.length === 0,
    modifiedCount: modified.length > 0 && `${modified.length} changed`,
    isShellCommand: model.command.language === "shell",
    canServe: model.command.language === "shell" && !live,
    isPythonCommand: model.command.language === "python",
  });
  if (getElement("command").textContent !== model.command.text) {
    getElement("command").textContent = model.command.text;
    getElement("copy").textContent = "Copy";
  }
}

/** Copy the command. It is also selected, for browsers that deny access to the clipboard. */
async function copyCommand() {
  getSelection().selectAllChildren(getElement("command"));
  try {
    await navigator.clipboard.writeText(model.command.text);
    getElement("copy").textContent = "Copied";
  } catch {
    getElement("copy").textContent = "Selected";
  }
}
