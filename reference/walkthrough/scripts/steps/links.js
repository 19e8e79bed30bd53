// The Links step: Fig. 4 drawn on a pair of tangents, with every factor of its posterior.

const HYPOTHESES = ["curvature", "interruption", "corner"];
const BAR_RANGE = 25; // a log density this far below the maximum has no bar

const getSelectedLink = () => findLink(state.source, state.target);

function openLink({ source, target }) {
  const changes = { step: "links", tangent: getTangentIndex(source), source, target };
  updateState(changes.tangent === state.tangent ? changes : { ...changes, time: null }, {
    fit: true,
  });
}

/** Draw an angle of `degrees` at `vertex`, measured from a dashed ray at `start` radians. */
function drawAngle(name, vertex, start, degrees, color) {
  const [sweep, side] = [toRadians(degrees), Math.sign(degrees) || 1];
  const ray = [vertex, offsetPoint(vertex, start, painter.toImageLength(84))];
  painter.drawLines([ray], color, 1.5, { dash: [3, 3] });
  painter.drawArc(vertex, 60, color, 2.5, start, sweep);
  const angles = Math.abs(sweep) > 0.7 ? [start + sweep / 2] : [];
  angles.push(start - side * 0.35, start + sweep + side * 0.4, start - side * 0.9);
  const positions = angles.flatMap((angle) =>
    [104, 134, 84].map((radius) => offsetPoint(vertex, angle, painter.toImageLength(radius))),
  );
  painter.drawLabel(`${name} ${formatFixed(degrees, 1, "°")}`, positions, color, 17);
}

function drawLink(link) {
  const [t1, t2] = [getNodeSegment(link.source), getNodeSegment(link.target)];
  const gap = getGapSegment(link.source, link.target);
  const side = Math.sign(link.thetaA + link.thetaB) || 1;
  painter.drawArrow(t1, ORANGE, 4);
  painter.drawArrow(t2, BLUE, 4);
  painter.drawLines([gap], WHITE, 3.5, { dash: DOTTED, halo: true });
  const normal = getHeading(gap) + (side * Math.PI) / 2;
  const position = offsetPoint(interpolatePoints(...gap), normal, painter.toImageLength(46));
  painter.drawLabel(`r ${formatFixed(link.r, 1)}`, [position], WHITE, 17);
  drawAngle("θa", gap[0], getHeading(t1), link.thetaA, YELLOW);
  drawAngle("θb", gap[1], getHeading(t2) - toRadians(link.thetaB), link.thetaB, PINK);
  const length = painter.toImageLength(320);
  const [end1, start2] = [
    [advancePoint(t1[1], t1[0], length), t1[1]],
    [t2[0], advancePoint(t2[0], t2[1], length)],
  ];
  painter.drawLabel("t₁", painter.getLabelPositions(end1, 22 * side), ORANGE, 22);
  painter.drawLabel("t₂", painter.getLabelPositions(start2, 22 * side), BLUE, 22);
}

function renderBars(link) {
  const maximum = Math.max(link.link, link.noLink);
  for (const row of document.querySelectorAll("[data-bar]")) {
    const value = link[row.dataset.bar] ?? -Infinity;
    row.style.setProperty(
      "--bar-width",
      `${100 * clamp(1 - (maximum - value) / BAR_RANGE, 0, 1)}%`,
    );
    row.classList.toggle("winner", row.dataset.bar === HYPOTHESES[link.winner]);
  }
}

function getFactorValues(link) {
  const values = {};
  for (const name of [...HYPOTHESES, "noLink"]) {
    const isNoLink = name === "noLink";
    values[name] = formatLogarithm(link[name]);
    values[`${name}Prior`] = formatLogarithm(model.constants.logPriors[name] ?? null);
    values[`${name}Gap`] = formatLogarithm(link[`${name}Gap`]);
    values[`${name}Angles`] = formatLogarithm(
      isNoLink ? model.constants.noLinkAngles : link[`${name}Angles`],
    );
    values[`${name}Intensity`] = formatFixed(isNoLink ? link.noLinkIntensity : link.intensity, 1);
  }
  return values;
}

function getLinkValues(link) {
  const createButtons = (source) =>
    getLinks(source).map((other) =>
      createButton(
        `link-${source}-${other.target}`,
        formatNode(other.target),
        () => openLink(other),
        other === link,
      ),
    );
  const { priorRatio, logPriorRatio, shortGap } = model.constants;
  return {
    ahead: createButtons(getForwardNode(state.tangent)),
    behind: createButtons(reverseNode(getForwardNode(state.tangent))),
    l1: formatFixed(getNodeTangent(link.source).length, 1, " px"),
    l2: formatFixed(getNodeTangent(link.target).length, 1, " px"),
    r: formatFixed(link.r, 1, " px"),
    thetaA: formatFixed(link.thetaA, 1, "°"),
    thetaB: formatFixed(link.thetaB, 1, "°"),
    deltaBright: formatFixed(link.deltaBright, 1),
    deltaDark: formatFixed(link.deltaDark, 1),
    ...getFactorValues(link),
    winner: HYPOTHESES[link.winner],
    winnerPercent: `${link.winnerPercent}%`,
    link: formatLogarithm(link.link),
    priorRatio,
    logPriorRatio: formatLogarithm(logPriorRatio),
    odds: formatLogarithm(link.odds),
    probability: formatProbability(link.probability),
    cost: formatSignificant(link.cost),
    shortGap: link.r <= shortGap && link.thetaA === link.thetaB && shortGap,
  };
}

const linksStep = {
  id: "links",
  title: "Links",
  imageOpacity: 0.45,
  isAvailable: () => model.summary.hasGraph,
  isIncomplete: () => areLinksOmitted(state.tangent),

  getLegend: () => [
    ["t₁", ORANGE],
    ["t₂", BLUE],
    ["gap", WHITE, "dotted"],
    ["other tangents", GREY],
  ],

  /** Select the example link if no tangent is selected, or else the tangent's best link. */
  completeState() {
    if (state.tangent === null) {
      [state.source, state.target] = model.exampleLink ?? [null, null];
      state.tangent = model.exampleLink && getTangentIndex(state.source);
    } else if (!getSelectedLink() || getTangentIndex(state.source) !== state.tangent) {
      state.source = getForwardNode(state.tangent);
      state.target = getLinks(state.source)[0]?.target ?? null;
    }
  },

  getTarget() {
    if (state.tangent === null) return null;
    if (!getSelectedLink()) return { points: getTangentSegment(state.tangent), fraction: 0.3 };
    const [[a, b], [c, d]] = [getNodeSegment(state.source), getNodeSegment(state.target)];
    const length = Math.max(9, 2 * getDistance(b, c));
    return {
      points: [advancePoint(b, a, length), b, c, advancePoint(c, d, length)],
      fraction: 0.62,
    };
  },

  handleClick(point) {
    const tangent = findTangentAt(point);
    if (tangent !== null) selectTangent(tangent, { fit: true });
  },

  getValues() {
    const link = getSelectedLink();
    if (link) renderBars(link);
    return {
      isEmpty: model.summary.linkCount === 0,
      searchOption: !live && this.isIncomplete() && formatSearchOption(state.tangent),
      ...(link && getLinkValues(link)),
    };
  },

  draw() {
    drawBackgroundTangents();
    if (getSelectedLink()) drawLink(getSelectedLink());
    else if (state.tangent !== null) painter.drawArrow(getTangentSegment(state.tangent), ORANGE, 4);
  },
};
