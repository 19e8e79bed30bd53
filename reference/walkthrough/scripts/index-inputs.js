// Number inputs that select an item: <input data-selects="tangent"> sets state.tangent.

const INDEX_INPUTS = {
  tangent: {
    noun: "tangent",
    getRange: () => [0, model.tangents.length - 1],
    select: (tangent) => selectTangent(tangent, { fit: true }),
  },
  region: {
    noun: "region",
    getRange: () => [1, model.regions.length],
    select: (label) => selectRegion(label, { fit: true }),
  },
  candidate: {
    noun: "candidate",
    getRange: () => [1, model.candidates.length],
    select: (candidate) => updateState({ candidate, region: null }, { fit: true }),
  },
  rank: {
    noun: "contour",
    getRange: () => [1, model.contours.length],
    select: (rank) => updateState({ rank }, { fit: true }),
  },
};

const getIndexInputs = () => document.querySelectorAll("input[data-selects]");

function showInputError(input, message) {
  input.ariaInvalid = message ? "true" : null;
  input.parentElement.nextElementSibling.textContent = message;
}

let inputBeingEdited = null;

function renderIndexInputs() {
  for (const input of getIndexInputs()) {
    [input.min, input.max] = INDEX_INPUTS[input.dataset.selects].getRange();
    if (input === inputBeingEdited) continue;
    input.value = state[input.dataset.selects] ?? "";
    input.committedValue = state[input.dataset.selects];
    showInputError(input, "");
  }
}

/** Each prefix of a number is selected as it is typed, so an invalid number undoes that. */
function handleIndexInput({ target: input }) {
  const { noun, select } = INDEX_INPUTS[input.dataset.selects];
  const isValid = input.validity.valid;
  const message = `There is no ${noun} ${input.value}: enter ${input.min} to ${input.max}.`;
  showInputError(input, isValid ? "" : message.replace(" :", " with that number:"));
  const value = isValid && input.value ? input.valueAsNumber : input.committedValue;
  if (value === state[input.dataset.selects]) return;
  inputBeingEdited = input;
  select(value);
  inputBeingEdited = null;
}

function addIndexInputListeners() {
  for (const input of getIndexInputs()) {
    input.parentElement.after(createElement("p", { className: "error", role: "alert" }));
    input.oninput = handleIndexInput;
    input.onchange = () => input.validity.valid && renderIndexInputs();
  }
}
