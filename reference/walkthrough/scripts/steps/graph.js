// The Graph step: the whole graph, or one tangent with its continuations.

const MIN_LIKELY_PROBABILITY = 0.5;

/** Return the links of the selected tangent: ahead, labeled 1, 2, …, and behind, labeled a, b, … */
function getContinuations() {
  if (state.tangent === null) return [];
  const node = getForwardNode(state.tangent);
  const toLetter = (index) => (index < 26 ? String.fromCharCode(97 + index) : `z${index - 25}`);
  return [
    { links: getLinks(node), color: ORANGE, getLabel: (index) => `${index + 1}` },
    { links: getLinks(reverseNode(node)), color: BLUE, getLabel: toLetter },
  ];
}

function drawWholeGraph() {
  const getGaps = (isLikely) =>
    model.links
      .filter((link) => link.probability >= MIN_LIKELY_PROBABILITY === isLikely)
      .map((link) => getGapSegment(link.source, link.target))
      .filter(([a, b]) => viewport.intersectsBox(...a, ...b));
  painter.drawLines(getGaps(false), BLUE, 0.6, { alpha: 0.45 });
  painter.drawLines(getVisibleSegments(model.tangents), WHITE, clamp(viewport.zoom / 3, 1, 2));
  painter.drawLines(getGaps(true), ORANGE, clamp(viewport.zoom / 2, 1, 2.5));
}

/** Return the first `length` pixels of a link's target. */
function getTargetPrefix({ target }, length) {
  const [start, end] = getNodeSegment(target);
  return [start, advancePoint(start, end, length)];
}

function drawContinuations() {
  drawBackgroundTangents();
  for (const { links, color } of getContinuations()) {
    const gaps = links.map((link) => getGapSegment(link.source, link.target));
    painter.drawLines(gaps, color, 2, { dash: DOTTED });
    links.forEach((link, k) => painter.drawArrow(getNodeSegment(link.target), color, k ? 2 : 4));
  }
  painter.drawArrow(getTangentSegment(state.tangent), WHITE, 4.5);
  for (const { links, color, getLabel } of getContinuations()) {
    links.forEach((link, index) => {
      const prefix = getTargetPrefix(link, painter.toImageLength(90));
      painter.drawLabel(getLabel(index), painter.getLabelPositions(prefix), color, 18);
    });
  }
}

function createContinuationRows({ links, getLabel }) {
  return links.map((link, index) =>
    createRow(
      createButton(`row-${link.source}-${link.target}`, getLabel(index), () => openLink(link)),
      formatNode(link.target),
      formatFixed(link.r, 1),
      formatProbability(link.probability),
      formatSignificant(link.cost),
    ),
  );
}

const graphStep = {
  id: "graph",
  title: "Graph",
  imageOpacity: 0.35,
  isAvailable: () => model.summary.hasGraph,
  isIncomplete: () => areLinksOmitted(state.tangent),

  getLegend: () =>
    state.tangent === null
      ? [
          ["tangent", WHITE],
          ["link, p ≥ ½", ORANGE],
          ["less likely link", BLUE],
        ]
      : [
          ["selected", WHITE],
          ["ahead: 1, 2, …", ORANGE],
          ["behind: a, b, …", BLUE],
          ["link", WHITE, "dotted"],
        ],

  getTarget() {
    if (state.tangent === null) return null;
    const links = getContinuations().flatMap((direction) => direction.links);
    const prefixes = links.flatMap((link) => getTargetPrefix(link, 12));
    return { points: [...getTangentSegment(state.tangent), ...prefixes], fraction: 0.8 };
  },

  addListeners() {
    getElement("whole-graph").onclick = () => selectTangent(null, { fit: true });
  },

  handleClick(point) {
    const tangent = findTangentAt(point);
    selectTangent(tangent, { fit: tangent !== null });
  },

  getValues() {
    const [ahead, behind] = getContinuations().map(createContinuationRows);
    const { linkCount, includedTangentCount } = model.summary;
    return {
      m: model.constants.m,
      count: formatInteger(linkCount),
      includedTangentCount:
        includedTangentCount < model.tangents.length && formatInteger(includedTangentCount),
      searchOption: !live && this.isIncomplete() && formatSearchOption(state.tangent),
      hasTangents: model.tangents.length > 0,
      hasSelection: state.tangent !== null,
      ...(ahead?.length && { ahead, behind }),
    };
  },

  draw: () => (state.tangent === null ? drawWholeGraph() : drawContinuations()),
};
