// The Contours step: the ranked contours.

const RANK_COLORS = [ORANGE, BLUE, YELLOW, GREEN, PINK]; // as in the other output formats
const MAX_LABELED_CONTOURS = 30; // the others are drawn as thin outlines
const ROWS_PER_PAGE = 10;

const getSelectedContour = () => model.contours[state.rank - 1];
const getRankColor = ({ index }) => RANK_COLORS[index % RANK_COLORS.length];
const getShownContours = (run = model) => run.contours.slice(0, state.top || run.top);

function createWeakestLinkButton({ weakestLink: [source, target] }) {
  const name = `${formatNode(source)} → ${formatNode(target)}`;
  const link = findLink(source, target);
  return link ? createButton("weakest", name, () => openLink(link)) : name;
}

/** Return a tangent whose best cycle is `contour`, and whose search can be played. */
function findSearchTangent(contour) {
  const tangents = [...model.searches.keys(), ...(live ? model.closures.keys() : [])];
  return tangents.find((tangent) => model.closures[tangent].contour === contour.index);
}

function getContourValues(contour) {
  const tangent = findSearchTangent(contour);
  const openSearch = () => updateState({ step: "cycles", tangent, time: null }, { fit: true });
  const candidate = model.candidates.find((other) => other.contour === contour.index);
  const remarks = [
    contour.selfCrossing && "It crosses itself.",
    contour.proven === false && "It is not proven best.",
    contour.nearCopy && "It is a near-copy of a more salient contour.",
  ];
  return {
    area: `${formatInteger(contour.area)} px²`,
    perimeter: formatFixed(contour.perimeter, 1, " px"),
    seen: `${contour.seenPercent}%`,
    gapCount: contour.gapCount,
    tangentCount: contour.tangentCount,
    cost: formatSignificant(contour.cost),
    weakestLink: contour.weakestLink && createWeakestLinkButton(contour),
    weakestCost: formatSignificant(contour.weakestCost),
    search: tangent !== undefined && createButton("search", "Watch the search", openSearch),
    decision:
      candidate &&
      createButton("decision", REASONS[candidate.reason].name, () => openCandidate(candidate)),
    remarks: remarks.filter(Boolean).join(" ") || null,
  };
}

function createContourRow(contour) {
  const isSelected = contour === getSelectedContour();
  const toggleSelection = () =>
    updateState({ rank: isSelected ? null : contour.index + 1 }, { fit: true });
  const row = createRow(
    createButton(`rank-${contour.index}`, contour.index + 1, toggleSelection, isSelected),
    formatSignificant(contour.salience),
    formatInteger(contour.area),
    `${contour.seenPercent}%`,
    ...(model.summary.method === "paper" ? [formatSignificant(contour.cost)] : []),
  );
  if (contour.nearCopy) row.cells[0].append(createElement("small", {}, "≈ near-copy"));
  return row;
}

/** Return the page of `items` that contains `selectedItem`, or the first page. */
function getTablePage(items, selectedItem) {
  const start =
    Math.floor(Math.max(0, items.indexOf(selectedItem)) / ROWS_PER_PAGE) * ROWS_PER_PAGE;
  return items.slice(start, start + ROWS_PER_PAGE);
}

function drawRanking(contours) {
  const labeled = contours.slice(0, MAX_LABELED_CONTOURS);
  drawThinOutlines(contours.slice(MAX_LABELED_CONTOURS));
  for (const contour of labeled.toReversed()) drawContour(contour, getRankColor(contour), 2.2);
  for (const contour of labeled) {
    const text = `${contour.nearCopy ? "≈" : ""}${contour.index + 1}`;
    drawRingLabel(text, contour.ring, getRankColor(contour));
  }
}

function drawSelectedContour(contour) {
  drawContour(contour, ORANGE, 3.5);
  if (!contour.weakestLink) return;
  const [x, y] = interpolatePoints(...getGapSegment(...contour.weakestLink));
  painter.drawArc([x, y], 16, BLUE, 2.5);
  const angle = getHeading([getCenter(contour.ring), [x, y]]);
  // The offset is elliptical because the label is wide. Outside the contour is preferred.
  const positions = [1, -1].map((sign) => [
    x + sign * painter.toImageLength(88) * Math.cos(angle),
    y + sign * painter.toImageLength(40) * Math.sin(angle),
  ]);
  painter.drawLabel("weakest link", positions, BLUE, 17);
}

const contoursStep = {
  id: "contours",
  title: "Contours",
  imageOpacity: 0.6,
  getShapes: (run) => getShownContours(run).map(({ ring }) => closeRing(ring)),
  getTarget: () => getSelectedContour() && { points: getSelectedContour().ring, fraction: 0.68 },

  getLegend: () => [
    ["seen", ORANGE],
    ["bridged", WHITE, "dotted"],
  ],

  addListeners() {
    getElement("top").oninput = ({ target }) =>
      updateState({ top: target.valueAsNumber, rank: null }, { fit: state.rank !== null });
  },

  handleClick(point) {
    const selected = getSelectedContour();
    const contour = findOutlineAt(point, [...(selected ? [selected] : []), ...getShownContours()]);
    updateState({ rank: contour ? contour.index + 1 : null }, { fit: contour !== selected });
  },

  getValues() {
    const { contours, tangents, summary } = model;
    const selected = getSelectedContour();
    const top = getShownContours().length;
    Object.assign(getElement("top"), { max: contours.length, value: top });
    return {
      hasContours: contours.length > 0,
      lacksTangents: summary.method === "paper" && tangents.length < 2,
      count: formatInteger(contours.length),
      nearCopyCount: formatInteger(contours.filter((contour) => contour.nearCopy).length),
      top: formatInteger(top),
      ranking: getTablePage(contours, selected).map(createContourRow),
      ...(selected && getContourValues(selected)),
    };
  },

  draw() {
    if (!getSelectedContour()) return drawRanking(getShownContours());
    drawThinOutlines(getShownContours());
    drawSelectedContour(getSelectedContour());
  },
};
