// Number formatting. A null value gives null, which hides the field that would show it.

const replaceHyphens = (text) => text.replaceAll("-", "−");
const formatInteger = (value) => value.toLocaleString("en");
const formatSigned = (integer) => (integer > 0 ? `+${integer}` : replaceHyphens(`${integer}`));
const formatPoint = (x, y) => `(${formatFixed(x, 2)}, ${formatFixed(y, 2)})`;
const formatLogarithm = (value) => formatFixed(value, 1) ?? "−∞";
const formatNode = (node) => `${getTangentIndex(node)}${isReversed(node) ? "′" : ""}`;
const formatSearchOption = (tangentIndex) => `--search ${tangentIndex}`;

function formatFixed(value, decimals, unit = "") {
  return value === null ? null : replaceHyphens(value.toFixed(decimals)) + unit;
}

/** Format a value to three significant digits. */
function formatSignificant(value) {
  if (value === null) return null;
  const rounded = Number(value.toPrecision(3));
  const magnitude = Math.abs(rounded);
  if (magnitude === 0 || magnitude >= 100) return replaceHyphens(formatInteger(rounded));
  return replaceHyphens(magnitude < 0.001 ? value.toExponential(2) : value.toPrecision(3));
}

function formatProbability(value) {
  if (value === 0) return "< 0.0001";
  return value === 1 ? "> 0.9999" : formatFixed(value, 4);
}

function formatParameterValue(value) {
  return value === null ? "auto" : `${value}`;
}
