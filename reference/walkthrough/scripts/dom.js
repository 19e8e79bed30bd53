// Element construction, and data binding for the text beside the canvas.

const getElement = (id) => document.getElementById(id);

/** Create an element. Strings among `children` become text nodes, never markup. */
function createElement(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Create a button. `bindValues` moves the focus to a replacement that has the same `key`. */
function createButton(key, text, onclick, isCurrent = false) {
  const button = createElement("button", { onclick, ariaCurrent: isCurrent ? "true" : null }, text);
  button.dataset.key = key;
  return button;
}

/** Create a table row that forwards clicks to the button in it. */
function createRow(...cells) {
  const row = createElement("tr", {}, ...cells.map((cell) => createElement("td", {}, cell)));
  row.onclick = (event) => event.target.closest("button") || row.querySelector("button")?.click();
  return row;
}

/**
 * Write each value into its `data-show` element. A `data-if` element is visible only if its value
 * is set, and a `data-unless` element only if it is not.
 */
function bindValues(container, values) {
  const focusedKey = document.activeElement.dataset.key;
  const isSet = (name) => ![undefined, null, false].includes(values[name]);
  for (const element of container.querySelectorAll("[data-show]")) {
    const name = element.dataset.show;
    element.replaceChildren(...(isSet(name) ? [values[name]].flat() : []));
    delete element.dataset.previous;
  }
  for (const element of container.querySelectorAll("[data-if]")) {
    element.hidden = !isSet(element.dataset.if);
  }
  for (const element of container.querySelectorAll("[data-unless]")) {
    element.hidden = isSet(element.dataset.unless);
  }
  container.querySelector(`[data-key="${focusedKey}"]`)?.focus({ preventScroll: true });
}

/** Show the legend. Each entry is [label, color, CSS border style]. */
function showLegend(entries) {
  const items = entries.map(([label, color, lineStyle = "solid"]) => {
    const swatch = createElement("span", {});
    Object.assign(swatch.style, { borderTopColor: color, borderTopStyle: lineStyle });
    return createElement("li", {}, swatch, label);
  });
  getElement("legend").replaceChildren(...items);
}
