// The Regions step: the final regions, and the decision on each candidate.

const REASONS = {
  selected: { name: "selected", color: GREEN },
  hole: { name: "hole", color: BLUE },
  overlap: { name: "overlap", color: ORANGE },
  marking: { name: "marking", color: YELLOW },
  low_score: { name: "low score", color: PINK },
};

const MAX_LABELED_REGIONS = 200;

const SOURCES = {
  contour: "contour",
  proposal: "proposal",
  chroma: "colour contour",
  level_line: "level line",
  split: "split clump",
};

const getSelectedRegion = () => model.regions[state.region - 1];
const getSelectedCandidate = () => model.candidates[state.candidate - 1];
const getReasonFilter = () => Object.keys(REASONS)[state.reason];
const getRegionRings = ({ ring, holes }) => [ring, ...holes];

/** Return the candidates that pass the filter, or else those related to the selected region. */
function getListedCandidates() {
  const filter = getReasonFilter();
  if (filter) return model.candidates.filter(({ reason }) => reason === filter);
  return model.candidates.filter(({ label }) => state.region === null || label === state.region);
}

function selectRegion(region, options) {
  const candidate = model.candidates.find(
    ({ reason, label }) => reason === "selected" && label === region,
  );
  updateState({ region, candidate: candidate ? candidate.index + 1 : null, reason: null }, options);
}

function openCandidate({ index, label }, options = { fit: true }) {
  updateState({ step: "regions", candidate: index + 1, region: label }, options);
}

function explainDecision({ reason, label, score }) {
  if (reason === "selected" && label === null)
    return "Selected, but no area remained after refinement.";
  const openRegion = () => selectRegion(label, { fit: true });
  const region =
    label === null ? "another candidate" : createButton("region", `region ${label}`, openRegion);
  return {
    selected: ["Selected, and refined into ", region, "."],
    hole: ["Selected as a hole in ", region, ": it lies inside, and resembles the background."],
    overlap: ["Rejected: it overlaps ", region, ", which was preferred."],
    marking: ["Rejected: it lies inside ", region, ", as a marking on that object."],
    low_score: [`Rejected: its score, ${formatFixed(score, 3)}, is below the threshold.`],
  }[reason];
}

function getCandidateValues(candidate) {
  const rank = candidate.contour + 1;
  const openContour = () => updateState({ step: "contours", rank }, { fit: true });
  return {
    candidate: candidate.index + 1,
    source:
      candidate.contour === null
        ? SOURCES[candidate.source]
        : createButton("source", `contour ${rank}`, openContour),
    score: formatFixed(candidate.score, 3),
    decision: explainDecision(candidate),
  };
}

function getRegionValues(region) {
  return {
    label: region.index + 1,
    area: `${region.area.toLocaleString("en", { minimumFractionDigits: 1 })} px²`,
    perimeter: formatFixed(region.perimeter, 1, " px"),
    holeCount: region.holes.length,
    touchesBorder: region.touchesBorder ? "yes" : "no",
  };
}

function createReasonButtons() {
  return Object.entries(REASONS).flatMap(([reason, { name }], index) => {
    const count = model.reasonCounts[reason];
    const isCurrent = index === state.reason;
    const changes = { reason: isCurrent ? null : index, candidate: null, region: null };
    const toggleFilter = () => updateState(changes, { fit: true });
    return count
      ? createButton(reason, `${name}: ${formatInteger(count)}`, toggleFilter, isCurrent)
      : [];
  });
}

function createCandidateRow(candidate) {
  const { index, source, score, reason } = candidate;
  const isSelected = candidate === getSelectedCandidate();
  return createRow(
    createButton(`candidate-${index}`, index + 1, () => openCandidate(candidate), isSelected),
    SOURCES[source],
    formatFixed(score, 2),
    REASONS[reason].name,
  );
}

function drawRegion(region, color, width) {
  painter.fillRings(getRegionRings(region), color, 0.22);
  painter.drawLines(getRegionRings(region).map(closeRing), color, width, { halo: true });
}

function drawAllRegions() {
  const visible = model.regions.filter(({ ring }) => viewport.intersectsBox(...getBounds(ring)));
  for (const region of visible) drawRegion(region, GREEN, 1.8);
  if (visible.length > MAX_LABELED_REGIONS) return;
  for (const { index, labelPosition } of visible) {
    painter.drawLabel(`${index + 1}`, [labelPosition], WHITE);
  }
}

const regionsStep = {
  id: "regions",
  title: "Regions",
  imageOpacity: 0.7,
  showsColor: () => true,
  getShapes: ({ regions }) => regions.flatMap(getRegionRings).map(closeRing),

  completeState() {
    if (getSelectedCandidate()) state.region = getSelectedCandidate().label;
  },

  getLegend() {
    const filter = REASONS[getReasonFilter()];
    return [
      ["region", GREEN],
      ...(filter ? [[`candidates: ${filter.name}`, filter.color]] : []),
      ...(getSelectedCandidate() ? [["this candidate", WHITE, "dashed"]] : []),
    ];
  },

  getTarget() {
    const points = [getSelectedCandidate(), getSelectedRegion()].flatMap(
      (item) => item?.ring ?? [],
    );
    return points.length > 0 && { points, fraction: 0.6 };
  },

  /** Select the region at `point`. Where there is none, select the best rejected candidate. */
  handleClick(point) {
    const candidates = getReasonFilter() ? getListedCandidates() : model.candidates;
    const region = getReasonFilter() ? undefined : findRegionAt(point);
    const candidate = getReasonFilter()
      ? findOutlineAt(point, candidates)
      : candidates.find(({ ring }) => containsPoint(ring, point));
    if (region) selectRegion(region.index + 1);
    else if (candidate) openCandidate(candidate, {});
    else updateState({ region: null, candidate: null });
  },

  getValues() {
    const [region, candidate] = [getSelectedRegion(), getSelectedCandidate()];
    const candidateCount = Object.values(model.reasonCounts).reduce((a, b) => a + b, 0);
    return {
      count: formatInteger(model.regions.length),
      hasRegions: model.regions.length > 0,
      isDrawing: model.summary.isDrawing,
      hasPrompts: model.summary.hasPrompts,
      lacksDecisions:
        !model.summary.isDrawing &&
        !model.summary.hasPrompts &&
        candidateCount === 0 &&
        model.regions.length > 0,
      candidateCount: candidateCount > 0 && formatInteger(candidateCount),
      includedCount:
        model.candidates.length < candidateCount && formatInteger(model.candidates.length),
      reasons: createReasonButtons(),
      candidates: getTablePage(getListedCandidates(), candidate).map(createCandidateRow),
      ...(candidate && getCandidateValues(candidate)),
      ...(region && getRegionValues(region)),
    };
  },

  draw() {
    const [region, candidate] = [getSelectedRegion(), getSelectedCandidate()];
    if (region || candidate || getReasonFilter()) drawThinOutlines(model.regions, GREEN, 1.5);
    else drawAllRegions();
    if (getReasonFilter())
      drawThinOutlines(getListedCandidates(), REASONS[getReasonFilter()].color, 1.2);
    if (region) drawRegion(region, GREEN, 3);
    if (candidate)
      painter.drawLines([closeRing(candidate.ring)], WHITE, 2, { dash: DASHED, halo: true });
  },
};
