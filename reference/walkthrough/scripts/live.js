// Live mode: the client of server.py. Overrides are the settings that differ from its start-up.

function showStatus(message, className = "") {
  Object.assign(getElement("status"), { hidden: !message, className });
  getElement("status-text").textContent = message;
}

/** Yield each JSON line of a response. */
async function* readMessages(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let buffer = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = chunk.value.split("\n");
    lines[0] = buffer + lines[0];
    buffer = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}

/** POST `body`, show the progress messages, and return the last message. Throw its `error`. */
async function sendRequest(path, body, signal) {
  let reply = { error: "The server does not answer. Is the command still running?" };
  try {
    for await (const message of readMessages(await fetch(path, { method: "POST", body, signal }))) {
      signal.throwIfAborted();
      if (message.stage) showStatus(`Running: ${message.stage}, ${message.percent}%`, "busy");
      else reply = message;
    }
  } catch {
    signal.throwIfAborted();
  }
  if (reply.error) throw new Error(reply.error);
  return reply;
}

class LiveClient {
  appliedOverrides = {}; // those of the model
  requestedOverrides = {}; // those of the pending request, if there is one
  #initialValues; // by parameter name, at start-up
  #controller = null;

  constructor({ maxUploadBytes, initialValues }) {
    this.maxUploadBytes = maxUploadBytes;
    this.#initialValues = new Map(Object.entries(initialValues));
  }

  isApplied(overrides) {
    return JSON.stringify(overrides) === JSON.stringify(this.appliedOverrides);
  }

  getRequestedValue(name) {
    return name in this.requestedOverrides
      ? this.requestedOverrides[name]
      : this.#initialValues.get(name);
  }

  changeOverrides(changes) {
    const entries = Object.entries({ ...this.requestedOverrides, ...changes });
    const differs = ([name, value]) => value !== this.#initialValues.get(name);
    return this.applyOverrides(Object.fromEntries(entries.filter(differs)));
  }

  /** Run the stages and show the result. Resolve to false on an error or if superseded. */
  applyOverrides(overrides) {
    this.requestedOverrides = overrides;
    renderParameters(getCurrentStep());
    return this.#runExclusively("Running…", (signal) => this.#loadRun(overrides, signal));
  }

  /** Fetch the links and the search of a tangent, unless a run is pending. */
  requestTangent(tangent) {
    if (this.#controller) return;
    const { hidden, className } = getElement("status");
    const status = hidden ? [""] : [getElement("status-text").textContent, className];
    this.#runExclusively(null, async (signal) => {
      model = await this.#fetchModel(this.appliedOverrides, [tangent], signal);
      showStatus(...status);
      updateState({});
    });
  }

  uploadImage(file) {
    return this.#runExclusively(`Reading ${file.name}…`, async (signal) => {
      if (file.size > this.maxUploadBytes) {
        throw new Error(
          `${file.name}: over the limit of ${formatInteger(this.maxUploadBytes)} bytes`,
        );
      }
      const query = new URLSearchParams({ name: file.name });
      const { image } = await sendRequest(`image?${query}`, file, signal);
      this.requestedOverrides = { ...this.requestedOverrides, image };
      await this.#loadRun(this.requestedOverrides, signal);
    });
  }

  /** Download the offline page of the result that is shown. */
  savePage() {
    const searches = model.summary.hasGraph && state.tangent !== null ? [state.tangent] : [];
    const body = JSON.stringify({ overrides: this.appliedOverrides, searches });
    this.requestedOverrides = this.appliedOverrides;
    renderParameters(getCurrentStep());
    return this.#runExclusively("Saving…", async (signal) => {
      const { page, fileName } = await sendRequest("page", body, signal);
      const href = URL.createObjectURL(new Blob([page], { type: "text/html" }));
      createElement("a", { href, download: fileName }).click();
      URL.revokeObjectURL(href);
      showStatus(`Downloaded ${fileName}.`);
    });
  }

  /** Show an error, and return the controls to the values of the model. */
  rejectChange(message) {
    if (!this.#controller) this.requestedOverrides = this.appliedOverrides;
    renderParameters(getCurrentStep(), { resetInputs: true });
    showStatus(message, "failed");
  }

  /** Abort the pending request, which stops its run on the server, and run `task` instead. */
  async #runExclusively(message, task) {
    this.#controller?.abort();
    const { signal } = (this.#controller = new AbortController());
    if (message) showStatus(message, "busy");
    try {
      await task(signal);
    } catch (error) {
      if (signal.aborted) return false;
      this.#controller = null;
      this.rejectChange(error.message);
      return false;
    }
    this.#controller = null;
    if (getCurrentStep().isIncomplete?.()) this.requestTangent(state.tangent);
    return true;
  }

  async #fetchModel(overrides, searches, signal) {
    const payload = await sendRequest("run", JSON.stringify({ overrides, searches }), signal);
    const fetchedModel = await decodeModel(payload);
    signal.throwIfAborted();
    return fetchedModel;
  }

  async #loadRun(overrides, signal) {
    const current = await this.#fetchModel(overrides, [], signal);
    const [previous, previousValues] = [model, captureValues()];
    const isSameImage = overrides.image === this.appliedOverrides.image;
    const selection = isSameImage ? transferSelection(previous, current) : createEmptySelection();
    model = current;
    this.appliedOverrides = overrides;
    comparison.setPreviousModel(isSameImage ? previous : null);
    const step = getCurrentStep() ? state.step : imageStep.id;
    updateState({ ...selection, step }, { fit: !isSameImage, addHistoryEntry: false });
    renderTitle();
    if (isSameImage) markChangedValues(previousValues);
    showStatus(isSameImage ? describeChanges(previous, current) : `Showing ${model.name}.`);
  }
}

const live = initialPayload.live ? new LiveClient(initialPayload.live) : null;

function addLiveListeners() {
  const fileInput = getElement("file");
  document.body.classList.add("live");
  getElement("parameter-details").open = true;
  getElement("open").onclick = () => fileInput.click();
  getElement("reset").onclick = () => live.applyOverrides({});
  getElement("save").onclick = () => live.savePage();
  getElement("dismiss").onclick = () => {
    comparison.setPreviousModel(null);
    showStatus("");
    updateState({});
  };
  fileInput.onchange = () => {
    if (fileInput.files.length) live.uploadImage(fileInput.files[0]);
    fileInput.value = "";
  };
  document.ondragover = (event) => event.preventDefault();
  document.ondrop = (event) => {
    event.preventDefault();
    if (event.dataTransfer.files.length) live.uploadImage(event.dataTransfer.files[0]);
  };
}
