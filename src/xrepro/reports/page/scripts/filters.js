// The counts, which are also the filters, and the search.

function tally(names, valueOf) {
  const counts = new Map([...names].map((name) => [name, 0]));
  for (const result of run.results) counts.set(valueOf(result), counts.get(valueOf(result)) + 1);
  return new Map([...counts].filter(([, number]) => number > 0));
}

const verdictOf = (result) => result.status;
const changeOf = (result) => result.change ?? (["skipped", "error"].includes(result.outcome) ? "not-run" : "unchanged");
const FILTERS = [
  { key: "verdict", valueOf: verdictOf, counts: tally(statuses.keys(), verdictOf), label: badge },
  { key: "change", valueOf: changeOf, counts: tally(CHANGES.keys(), changeOf), label: changeTag },
];

const chosen = (view, { key, counts }) => new Set(view[key]?.split(",") ?? counts.keys());

function searchText(result) {
  const crashes = result.crashes ?? [];
  const stacks = [
    result.failure,
    crashes.map((crash) => [crash, crash.related, crash.threads, crash.waiters]),
  ];
  const words = present(stacks).map((stack) => [
    [stack.signature, stack.message, stack.program, stack.name],
    stack.frames?.map((frame) => [frame.function, locate(frame), frame.module]),
  ]);
  const causes = [...(result.headlines ?? [])].map(([finding, headline]) => [headline, finding.signature]);
  const { cell, title, outcome, place, reason, experiment } = result;
  return present([cell, result.case, title, outcome, place, reason, experiment, causes, words]).join("\n").toLowerCase();
}

// The name of a verdict, a change, a system or an architecture means just that, unless it is in quotes.
function searchTests(query = "") {
  const terms = query.toLowerCase().match(/"[^"]*"?|\bstill failing\b|\bchanged signature\b|\S+/g) ?? [];
  return terms.map((term) => {
    const name = term.replace(" ", "-");
    if (statuses.has(name) || (run.baseline && CHANGES.has(name))) {
      return (result) => verdictOf(result) === name || changeOf(result) === name;
    }
    const value = aliases.get(term) ?? term;
    const axis = ["os", "arch"].find((key) => axisValues.get(key).includes(value));
    if (axis) return (result) => axisOf(result, axis) === value;
    const text = term.replace(/^"|"$/g, "");
    return (result) => (result.searchText ??= searchText(result)).includes(text);
  });
}

function matching(view) {
  const exact = FILTERS.map((filter) => {
    const names = chosen(view, filter);
    return (result) => names.has(filter.valueOf(result));
  });
  const axes = [...AXES.keys()].filter((key) => view[key]).map((key) => (result) => axisOf(result, key) === view[key]);
  const tests = [...exact, ...axes, ...searchTests(view.q)];
  return run.results.filter((result) => tests.every((test) => test(result)));
}

// The box adds or removes those results. The count shows them alone.
function countView(filter, name, number) {
  function change(event) {
    const view = currentView();
    const names = chosen(view, filter);
    names[event.target.checked ? "add" : "delete"](name);
    const isAll = [...filter.counts.keys()].every((each) => names.has(each));
    go({ ...view, [filter.key]: isAll ? undefined : [...names].filter(Boolean).join(",") });
  }
  const alone = { [filter.key]: name };
  function toggled() {
    const { verdict, change, ...rest } = currentView();
    return addressOf({ verdict, change }) === addressOf(alone) ? rest : { ...rest, ...alone };
  }
  return element(
    "span",
    { class: "count" },
    element("input", { type: "checkbox", autocomplete: "off", value: name, "aria-label": name, change }),
    viewLink(addressOf(alone), toggled, { title: "Show only these" }, filter.label(name, `${numeral(number)} ${name}`)),
  );
}

const narrow = (key, value) => go({ ...currentView(), [key]: value || undefined });

function axisView([key, noun]) {
  const options = axisValues.get(key).map((value) => element("option", { value }, value));
  const attributes = { name: key, autocomplete: "off", "aria-label": noun, change: (event) => narrow(key, event.target.value) };
  return options.length > 1 && element("select", attributes, element("option", { value: "" }, `any ${noun}`), options);
}

// Each part of the id shows its cells alone. The lists beside the search do that for the keyboard.
function cellName(id) {
  return id.split("-").map((value, number) => {
    const key = [...AXES.keys()][number];
    const click = (event) => event.detail < 2 && narrow(key, currentView()[key] === value ? undefined : value);
    const isChoice = axisValues.get(key)?.length > 1;
    return [number > 0 && "-", isChoice ? element("span", { class: "axis", title: `Show only ${value}`, click }, value) : value];
  });
}

function setUpFilters() {
  fill("axis-filters", [...AXES].map(axisView));
  const counts = (filter) => [...filter.counts].map(([name, number]) => countView(filter, name, number));
  const total = plural(run.results.length, run.explanation ? "experiment" : "result");
  fill("verdict-filter", element("span", { class: "total" }, total, run.took && quiet(` in ${run.took}`)), counts(FILTERS[0]));
  if (run.baseline) {
    const against = `Against ${plural(run.baseline.length, "earlier run")}`;
    fill("change-filter", element("span", { class: "total" }, against), counts(FILTERS[1]));
  }
  byId("show-all").addEventListener("click", () => {
    go({});
    byId("search").focus();
  });
  let pending;
  byId("search").addEventListener("input", (event) => {
    const view = currentView();
    const q = event.target.value || undefined;
    record({ ...view, q }, { replace: Boolean(view.q && q) }); // one step back for a search, not one for each letter
    clearTimeout(pending);
    pending = setTimeout(draw, 120);
  });
  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== byId("search") && !byId("result").open) {
      event.preventDefault();
      byId("search").focus();
    }
  });
}

function setControls(view) {
  if (byId("search").value !== (view.q ?? "")) byId("search").value = view.q ?? "";
  for (const list of byId("axis-filters").children) list.value = view[list.name] ?? "";
  for (const filter of FILTERS) {
    const names = chosen(view, filter);
    for (const input of byId(`${filter.key}-filter`).querySelectorAll("input")) input.checked = names.has(input.value);
  }
}
