// The run's data, and how its verdicts and changes are marked.

const run = JSON.parse(byId("data").textContent);
const statuses = new Map(run.statuses.map((status) => [status.name, status]));
const unlinked = new Set(run.unlinked);
const findings = (run.findings ?? []).map(({ results, headlines = {}, ...finding }) => {
  for (const number of results) (run.results[number].headlines ??= new Map()).set(finding, headlines[number] ?? finding.headline);
  return Object.assign(finding, { results: results.map((number) => run.results[number]) });
});

// Each change, with its sign in the grid.
const CHANGES = new Map([
  ["new", "+"],
  ["changed-signature", "≠"],
  ["fixed", "−"],
  ["flaky", "~"],
  ["still-failing", ""],
  ["unchanged", ""],
  ["not-run", ""],
]);

// The first parts of a cell's id.
const AXES = new Map([
  ["os", "system"],
  ["arch", "architecture"],
  ["toolchain", "toolchain"],
  ["profile", "profile"],
]);
const axisOf = (result, key) => (result.axes ??= result.cell.split("-"))[[...AXES.keys()].indexOf(key)];
const axisValues = new Map([...AXES.keys()].map((key) => [key, distinct(run.results.map((result) => axisOf(result, key)))]));
const aliases = new Map(Object.entries(run.aliases));

const isFresh = (result) => result.change === "new" || result.change === "changed-signature";
const nameOf = (result) => `${result.case} on ${result.cell}`;
const findResult = (name, cell) => run.results.find((result) => result.case === name && result.cell === cell);

function symbol(name) {
  const { mark } = statuses.get(name);
  return mark === "." ? "✓" : mark.toUpperCase();
}

function colours(name) {
  const { colour, alarming } = statuses.get(name);
  return alarming ? `${colour} solid` : colour;
}

// A surprise that the baseline has too is pale, so that only news is solid.
const coloursOf = (result) => (result.known ? statuses.get(result.status).colour : colours(result.status));

const mark = (text) => text && element("span", { class: "mark", "aria-hidden": "true" }, text);

function badge(name, text = name, classes = colours(name)) {
  return element("span", { class: `badge ${classes}` }, mark(symbol(name)), text);
}

const resultBadge = (result) => badge(result.status, result.status, coloursOf(result));

function changeTag(name, text = name) {
  return element("span", { class: "change", "data-change": name }, mark(CHANGES.get(name)), text);
}
