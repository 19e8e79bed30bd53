// The Cycles step: a recording of Dijkstra's search, and the best cycle of any tangent.

const PLAYBACK_SECONDS = 14; // a long search plays faster, so that it takes about this long

const SINGLE_PATH = "it keeps one path to each state, and that path used a tangent needed later.";
const DISCREPANCIES = {
  tie: "Two cycles have the same cost.",
  worse: `The paper's search missed a better cycle: ${SINGLE_PATH}`,
  missed: `The paper's search missed every cycle: ${SINGLE_PATH}`,
  exhausted: "The paper's search exhausted its budget.",
};

const getSelectedSearch = () => model.searches.get(state.tangent);
const getSearchStep = () => getSelectedSearch().steps[state.time - 1];
const getBestContour = () => model.contours[model.closures[state.tangent]?.contour];
const getRejectedSteps = (search) => search.steps.filter((step) => step.kind === "rejected");
const formatRotationIndex = (step) => formatSigned(Math.round(step.turns));

/** Return the steps from the start of `search` to `step`. */
function reconstructPath(search, step) {
  const path = [];
  for (; step; step = search.steps[step.parent]) path.push(step);
  return path.reverse();
}

function describeSearchStep(search, step) {
  const index = formatRotationIndex(step);
  if (step.kind === "closed")
    return `The path closes with rotation index ${index}. The search stops.`;
  if (step.kind === "rejected")
    return `The path closes, but with rotation index ${index}: rejected.`;
  if (step.parent === null) {
    return `Start along the tangent, ${isReversed(step.node) ? "backwards" : "forwards"}.`;
  }
  if (step === search.steps.at(-1) && search.verdict !== "truncated") {
    return "The search ends without a cycle.";
  }
  return `The cheapest path on the frontier ends at ${formatNode(step.node)}. Settle and extend it.`;
}

/** Describe how the recorded search differs from the exact one, or return null if it does not. */
function describeVerdict({ verdict }) {
  if (verdict === "unproven")
    return "The exact search exhausted its budget, so this is not proven.";
  if (!(verdict in DISCREPANCIES)) return null;
  const cost = formatSignificant(getBestContour().cost);
  const exact = `The results use an exact search, which found the dashed cycle, of cost ${cost}.`;
  return `${DISCREPANCIES[verdict]} ${exact}`;
}

function describeBestCycle() {
  const { rotationIndex, proven } = model.closures[state.tangent];
  const contour = getBestContour();
  if (!contour) {
    return proven ? "It lies on no admissible cycle." : "No cycle was found within the budget.";
  }
  const rank = contour.index + 1;
  const openContour = () => updateState({ step: "contours", rank }, { fit: true });
  return [
    proven ? "Its best cycle is " : "Its cycle, not proven best, is ",
    createButton("best-cycle", `contour ${rank}`, openContour),
    `, with cost ${formatSignificant(contour.cost)}`,
    ` and rotation index ${formatSigned(rotationIndex)}.`,
  ];
}

function renderTurnChart(path) {
  const spacing = 290 / Math.max(path.length - 1, 12);
  const points = path.map((step, k) => [26 + k * spacing, 42 - 18 * clamp(step.turns, -2.4, 2.4)]);
  const [line, marker] = document.querySelectorAll("#turn-chart :is(polyline, circle)");
  line.setAttribute("points", points.join(" "));
  marker.setAttribute("cx", points.at(-1)[0]);
  marker.setAttribute("cy", points.at(-1)[1]);
}

const player = {
  timer: null,

  /** Play until the next path closes. */
  play() {
    const { steps } = getSelectedSearch();
    const stepsPerSecond = Math.max(3, steps.length / PLAYBACK_SECONDS);
    const stride = Math.ceil(stepsPerSecond / 20);
    const advance = () => {
      const endTime = this.findNextClosure();
      const time = Math.min(state.time + stride, endTime);
      if (time === endTime) this.pause();
      updateState({ time });
    };
    this.timer = setInterval(advance, (1000 * stride) / stepsPerSecond);
    updateState({ time: state.time === steps.length ? 1 : state.time });
  },

  pause() {
    clearInterval(this.timer);
    this.timer = null;
  },

  seek(time) {
    this.pause();
    updateState({ time });
  },

  /** Return the time of the next closed path, or of the last step. */
  findNextClosure() {
    const { steps } = getSelectedSearch();
    const closure = steps.slice(state.time).find((step) => step.kind !== "settled");
    return (closure ?? steps.at(-1)).index + 1;
  },
};

function getSearchValues(search) {
  const step = getSearchStep();
  const isLastStep = step === search.steps.at(-1);
  Object.assign(getElement("time"), { max: search.steps.length, value: state.time });
  getElement("play").textContent = player.timer ? "Pause" : isLastStep ? "Replay" : "Play";
  renderTurnChart(reconstructPath(search, step));
  const rejected = getRejectedSteps(search)
    .filter(({ index }) => index <= step.index)
    .map((other) =>
      createButton(
        `step-${other.index}`,
        `index ${formatRotationIndex(other)}`,
        () => player.seek(other.index + 1),
        other === step,
      ),
    );
  return {
    description: describeSearchStep(search, step),
    time: formatInteger(state.time),
    stepCount: formatInteger(search.steps.length),
    cost: formatSignificant(step.cost),
    frontierSize: formatInteger(step.frontierSize),
    turns: formatFixed(step.turns, 2),
    rejected: rejected.length > 0 && rejected,
    isTruncated: !live && search.verdict === "truncated",
    verdict: isLastStep && describeVerdict(search),
  };
}

function drawPath(path, color, width) {
  const gaps = path.slice(1).map((step, k) => getGapSegment(path[k].node, step.node));
  painter.drawLines(gaps, color, 1.2 * width, { dash: [0.2, 1.6], halo: true });
  for (const { node } of path) painter.drawArrow(getNodeSegment(node), color, width);
}

function drawSearch(search) {
  const step = getSearchStep();
  const getGap = ({ parent, node }) => getGapSegment(search.steps[parent].node, node);
  const getSegment = ({ node }) => getNodeSegment(node);
  const settled = search.steps.slice(0, state.time).filter(({ parent }) => parent !== null);
  const frontier = search.frontier.filter(
    ({ parent, removedAt }) => parent <= step.index && (removedAt ?? Infinity) > step.index,
  );
  painter.drawLines(frontier.map(getGap), PINK, 1, { dash: [3, 4], alpha: 0.65 });
  painter.drawLines(frontier.map(getSegment), PINK, 2.2, { dash: DASHED });
  painter.drawLines(settled.map(getGap), BLUE, 1);
  painter.drawLines(settled.map(getSegment), BLUE, 2.5);
  const path = reconstructPath(search, step);
  const ring = path.flatMap(getSegment);
  const color = step.kind === "rejected" ? RED : YELLOW;
  if (step.kind !== "settled") painter.fillRings([ring], color, 0.2);
  drawPath(path, color, 3);
  const showsBestCycle = search.verdict in DISCREPANCIES || search.verdict === "truncated";
  if (step === search.steps.at(-1) && showsBestCycle && getBestContour()) {
    painter.drawLines([closeRing(getBestContour().ring)], WHITE, 2, { dash: DASHED, halo: true });
  }
  painter.drawArrow(getSegment(path[0]), WHITE, 4.5);
  if (step.kind === "settled") return;
  const text = `${step.kind === "closed" ? "✓" : "✗"} index ${formatRotationIndex(step)}`;
  const [left, top, right, bottom] = getBounds(ring);
  const [x, margin] = [(left + right) / 2, painter.toImageLength(24)];
  const positions = [top - margin, bottom + margin].map((y) => [x, y]);
  painter.drawLabel(text, positions, color, 20);
}

function describeSearch(search) {
  const { contour } = model.closures[search.tangent];
  const rejectedCount = getRejectedSteps(search).length;
  const notes = [contour === null ? "no cycle" : `contour ${contour + 1}`];
  if (rejectedCount) notes.push(`rejects ${rejectedCount}`);
  if (search.verdict in DISCREPANCIES) notes.push("exact search differs");
  if (search.verdict === "truncated" && !live) notes.push("start only");
  return `tangent ${search.tangent}: ${notes.join(", ")}`;
}

function renderSearchOptions() {
  const select = getElement("recorded");
  if (select.searches !== model.searches) {
    const options = [...model.searches.values()].map(
      (search) => new Option(describeSearch(search), search.tangent),
    );
    const placeholder = createElement(
      "option",
      { value: "", hidden: true },
      "choose a recorded search",
    );
    select.replaceChildren(placeholder, ...options);
    select.searches = model.searches;
  }
  select.value = getSelectedSearch() ? state.tangent : "";
}

const cyclesStep = {
  id: "cycles",
  title: "Cycles",
  imageOpacity: 0.35,
  isAvailable: () => model.summary.hasGraph,
  isIncomplete: () =>
    state.tangent !== null && (getSelectedSearch()?.verdict ?? "truncated") === "truncated",

  getLegend: () =>
    getSelectedSearch()
      ? [
          ["start", WHITE],
          ["this path", YELLOW],
          ["settled", BLUE],
          ["frontier", PINK, "dashed"],
        ]
      : [
          ["selected", WHITE],
          ["its best cycle", YELLOW],
          ["bridged", WHITE, "dotted"],
        ],

  addListeners() {
    getElement("recorded").onchange = ({ target }) =>
      selectTangent(Number(target.value), { fit: true });
    getElement("play").onclick = () => (player.timer ? player.seek(state.time) : player.play());
    getElement("back").onclick = () => player.seek(state.time - 1);
    getElement("forward").onclick = () => player.seek(state.time + 1);
    getElement("skip").onclick = () => player.seek(player.findNextClosure());
    getElement("time").oninput = ({ target }) => player.seek(target.valueAsNumber);
  },

  /** Select the first recorded search if no tangent is selected. */
  completeState() {
    state.tangent ??= model.searches.keys().next().value ?? null;
    state.time = clamp(state.time ?? 1, 1, getSelectedSearch()?.steps.length ?? Infinity);
  },

  getTarget() {
    if (!getBestContour()) return null;
    const search = getSelectedSearch();
    const closures = search?.steps.filter((step) => step.kind !== "settled") ?? [];
    const nodes = closures
      .flatMap((step) => reconstructPath(search, step))
      .map((step) => step.node);
    const points = [...nodes.flatMap((node) => getNodeSegment(node)), ...getBestContour().ring];
    return { points, fraction: 0.68 };
  },

  handleClick(point) {
    const tangent = findTangentAt(point);
    if (tangent !== null) selectTangent(tangent, { fit: true });
  },

  getValues() {
    const search = getSelectedSearch();
    const { closedCount, unprovenCount } = model.summary;
    renderSearchOptions();
    return {
      unitRotation: model.constants.unitRotation,
      closedCount: formatInteger(closedCount),
      tangentCount: formatInteger(model.tangents.length),
      contourCount: formatInteger(model.contours.length),
      unprovenCount: unprovenCount > 0 && formatInteger(unprovenCount),
      ...(state.tangent !== null && {
        searchOption: formatSearchOption(state.tangent),
        isUnrecorded: !live && !search,
        bestCycle: describeBestCycle(),
      }),
      ...(search && getSearchValues(search)),
    };
  },

  draw() {
    drawBackgroundTangents();
    if (getSelectedSearch()) return drawSearch(getSelectedSearch());
    if (getBestContour()) drawContour(getBestContour(), YELLOW, 3);
    if (state.tangent !== null) painter.drawArrow(getTangentSegment(state.tangent), WHITE, 4.5);
  },
};
