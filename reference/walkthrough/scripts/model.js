// The model: the tables that tables.py wrote, decoded into rows, and the image.

function decodeBase64(text) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = characters.charCodeAt(index);
  return new Blob([bytes]);
}

/** A column is a list of values, or fixed-point integers with their `scale`. */
function decodeColumn(column) {
  if (Array.isArray(column)) return column;
  return column.values.map((value) => (value === null ? null : value / column.scale));
}

/** Convert a table of columns to rows. Each row also gets its `index`. */
function decodeTable(table) {
  const columns = Object.entries(table).map(([name, column]) => [name, decodeColumn(column)]);
  return Array.from(columns[0]?.[1] ?? [], (_, index) => {
    const row = { index };
    for (const [name, values] of columns) row[name] = values[index];
    return row;
  });
}

/** Decode x, y, x, y, … in hundredths of a pixel, each relative to the previous vertex. */
function decodeRing(deltas) {
  let [x, y] = [0, 0];
  return Array.from({ length: deltas.length / 2 }, (_, k) => {
    [x, y] = [x + deltas[2 * k], y + deltas[2 * k + 1]];
    return [x / 100, y / 100];
  });
}

/** Decode a table whose rows have a `ring`, and optionally `holes`. */
function decodePolygons(table) {
  return decodeTable(table).map((row) => ({
    ...row,
    ring: decodeRing(row.ring),
    holes: row.holes?.map(decodeRing),
  }));
}

function decodeSearch(search) {
  return { ...search, steps: decodeTable(search.steps), frontier: decodeTable(search.frontier) };
}

/** Decode a payload: `tables` is gzipped JSON, and the others are image files, all in base64. */
async function decodeModel(payload) {
  const stream = decodeBase64(payload.tables).stream().pipeThrough(new DecompressionStream("gzip"));
  const tables = await new Response(stream).json();
  const edges = decodeTable(tables.edges);
  const links = decodeTable(tables.links);
  return {
    ...tables,
    image: await createImageBitmap(decodeBase64(payload.image)),
    colorImage: payload.colorImage && (await createImageBitmap(decodeBase64(payload.colorImage))),
    edges,
    edgesByScale: [...Map.groupBy(edges, (edge) => edge.scale)].sort(([a], [b]) => a - b),
    tangents: decodeTable(tables.tangents),
    links,
    linksBySource: Map.groupBy(links, (link) => link.source),
    closures: decodeTable(tables.closures),
    searches: new Map(tables.searches.map((search) => [search.tangent, decodeSearch(search)])),
    contours: decodePolygons(tables.contours),
    regions: decodePolygons(tables.regions),
    candidates: decodePolygons(tables.candidates),
  };
}

const initialPayload = JSON.parse(document.getElementById("payload").textContent);
let model = await decodeModel(initialPayload); // live.js replaces it after each run

// Node 2t is tangent t traversed forwards, and node 2t + 1 is the same traversed backwards.
const getTangentIndex = (node) => node >> 1;
const getForwardNode = (tangentIndex) => 2 * tangentIndex;
const reverseNode = (node) => node ^ 1;
const isReversed = (node) => node % 2 === 1;
const getNodeTangent = (node) => model.tangents[getTangentIndex(node)];

function getNodeSegment(node, { tangents } = model) {
  const { x0, y0, x1, y1 } = tangents[getTangentIndex(node)];
  const segment = [
    [x0, y0],
    [x1, y1],
  ];
  return isReversed(node) ? segment.reverse() : segment;
}

const getTangentSegment = (tangentIndex) => getNodeSegment(getForwardNode(tangentIndex));
const getGapSegment = (source, target) => [getNodeSegment(source)[1], getNodeSegment(target)[0]];
const getLinks = (source) => model.linksBySource.get(source) ?? [];
const findLink = (source, target) => getLinks(source).find((link) => link.target === target);

/** Test whether the page omits a tangent's links to limit its size. */
function areLinksOmitted(tangentIndex) {
  if (tangentIndex === null || model.summary.linkCount === 0) return false;
  return !model.linksBySource.has(getForwardNode(tangentIndex));
}
