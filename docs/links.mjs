// A port of one stage, spec/links.md. Try it with:
//     python -m reference.conformance run -- node docs/links.mjs
import { createInterface } from "node:readline";

const { PI, abs, atan2, exp, log, log1p, max, min, sqrt } = Math;
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const dot = (u, v) => u[0] * v[0] + u[1] * v[1];
const cross = (u, v) => u[0] * v[1] - u[1] * v[0];
const computeTurn = (u, v, ifOpposite) => // LINK-2, LINK-4
  cross(u, v) === 0 && dot(u, v) < 0 ? ifOpposite : atan2(cross(u, v), dot(u, v));
const computeLogDensity = (o, sigma) => // LINK-8
  log(2 / (sqrt(2 * PI) * sigma)) - (o / sigma) ** 2 / 2;

function computeLink(t1, t2, area, p) {
  const a = [t1.x1 - t1.x0, t1.y1 - t1.y0];
  const b = [t2.x1 - t2.x0, t2.y1 - t2.y0];
  const g = [t2.x0 - t1.x1, t2.y0 - t1.y1];
  const [l1, l2, r] = [a, b, g].map((v) => sqrt(dot(v, v))); // LINK-1
  const half = computeTurn(a, b, cross(a, g) >= 0 ? PI : -PI) / 2; // LINK-3
  const angles =
    r < p.short_gap ? [half, half] : [computeTurn(a, g, PI), computeTurn(g, b, -PI)];
  const lacksGreys = t1.bright === null || t2.bright === null; // LINK-6
  const deltas = // LINK-5
    lacksGreys ? [] : [abs(t1.bright - t2.bright), abs(t1.dark - t2.dark)];
  const rho = max(r, p.min_gap); // LINK-7

  const computeLogTerm = (name, unit) => // LINK-9
    log(p[`p_${name}`]) +
    computeLogDensity(rho, p[`sigma_r_${name}`] * unit) +
    sum(angles.map((theta) => computeLogDensity(theta, (p[`sigma_theta_${name}`] * PI) / 180))) +
    sum(deltas.map((delta) => computeLogDensity(delta, p.sigma_intensity)));
  const units = { curvature: 1, interruption: min(l1, l2), corner: 1 };
  const terms = Object.entries(units).map(([name, unit]) => computeLogTerm(name, unit));
  const top = max(...terms);
  const log_link = top + log(sum(terms.map((t) => exp(t - top))));
  const log_no_link = // LINK-10
    log((2 * PI * rho) / area / PI / PI) +
    sum(deltas.map((delta) => log((2 / 255) * max(1 - delta / 255, 1 / 255))));
  const log_odds = log_no_link - log_link + log(p.prior_ratio); // LINK-11

  const [theta_a, theta_b] = angles;
  const [delta_bright = null, delta_dark = null] = deltas;
  const [log_curvature, log_interruption, log_corner] = terms; // JSON.stringify makes −∞ null
  return {
    l1, l2, r, theta_a, theta_b, delta_bright, delta_dark,
    log_curvature, log_interruption, log_corner, log_link, log_no_link, log_odds,
    cost: max(log_odds, 0) + log1p(exp(-abs(log_odds))), // LINK-12
  };
}

function makeReply({ spec, id, input, parameters }) {
  if (spec) return { spec: "2.0", name: "links.mjs", stages: ["links"] }; // PROTO-2
  const area = input.width * input.height;
  const links = input.pairs.map(({ t1, t2 }) => computeLink(t1, t2, area, parameters));
  return { id, output: { links } };
}

for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(makeReply(JSON.parse(line))));
}
