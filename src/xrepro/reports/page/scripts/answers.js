// What stands above the grid: what never ran, what changed, and what each difference of a preset did.

const DIFFERENCE_COLOURS = {
  exposed: "red solid",
  flagged: "cyan",
  error: "magenta solid",
  pass: "green",
  skipped: "yellow",
  masked: "yellow",
  untouched: "grey",
  "not-covered": "grey",
};

const row = (label, ...children) => element("div", { class: "row" }, element("div", {}, label), element("div", {}, children));

function neverRanView() {
  const total = run.neverRan.reduce((sum, [, cases]) => sum + cases.length, 0);
  const where = run.shard ? ", or are another shard's" : "";
  const line = ([cell, cases]) => element("p", {}, element("b", {}, cell), `: ${cases.join(", ")}`);
  const list = () => stepwise(run.neverRan, 10, line);
  const node = fold(`${plural(total, "planned result")} never ran${where}`, list, total <= 100);
  node.classList.add("note");
  return node;
}

function noticesView() {
  return [run.neverRan && neverRanView(), run.notCompared && note(run.notCompared)];
}

function changesView(results) {
  const was = ({ earlier_failure: text }) => text && element("small", { class: "quiet" }, "was ", element("code", {}, text));
  const links = (some) => stepwise(some, 5, (result) => element("div", {}, resultLink(result), was(result)));
  const failures = (change) =>
    findingsAmong(results.filter((result) => result.change === change)).map((finding) => ({ ...finding, change }));
  const failure = ({ change, headline, results: some }) => {
    const expected = !statuses.get(some[0].status).alarming && quiet(" as expected");
    return row(changeTag(change), element("b", {}, headline), expected, links(some));
  };
  const fresh = [...failures("new"), ...failures("changed-signature")];
  const fixed = results.filter((result) => result.change === "fixed");
  const heading = element("h2", {}, "What changed");
  if (fresh.length + fixed.length === 0) {
    return !run.notCompared && results.length === run.results.length && [heading, element("p", {}, "No failure is new, changed or fixed.")];
  }
  return [heading, stepwise(fresh, 6, failure), fixed.length > 0 && row(changeTag("fixed"), links(fixed))];
}

function differencesView(results) {
  const shown = new Set(results.map(nameOf));
  const isFiltered = results.length < run.results.length;
  function line(difference) {
    const label = element("span", { class: `badge ${DIFFERENCE_COLOURS[difference.result]}` }, difference.words.toLowerCase());
    const where = shown.has(nameOf(difference)) && resultLink(difference, {}, difference.cell);
    const reason = where ? difference.reason?.replace(`, in ${difference.cell}`, "") : difference.reason;
    const details = [difference.factor, reason && [" · ", prose(reason)], where && [" · ", where]];
    return row(label, prose(difference.says), element("small", { class: "quiet" }, details));
  }
  const cases = run.differences
    .map((each) => ({ ...each, rows: each.rows.filter((difference) => !isFiltered || shown.has(nameOf(difference))) }))
    .filter((each) => each.rows.length > 0);
  const isFound = (each) => ["exposed", "flagged"].includes(each.rows[0].result);
  const caseView = (each, number) =>
    fold([element("b", {}, each.case), ": ", prose(each.answer)], () => each.rows.map(line), number === 0 || isFound(each));
  const heading = element("h2", {}, `Linux cells that model ${run.machine ?? "the machine"}`);
  return cases.length > 0 && [heading, stepwise(cases.sort((a, b) => isFound(b) - isFound(a)), 10, caseView)];
}
