// Everything that is known of one result, and the panel that shows it.

function failureView(failure) {
  return element(
    "section",
    { class: "crash" },
    element("h4", {}, element("code", {}, failure.signature)),
    failure.message && element("pre", { class: "message" }, failure.message),
    stackView(failure),
    threadsView("Other threads", failure.threads, (each) => `Thread${threadName(each)}`),
  );
}

function testsView(tests) {
  const bad = (test) => test.status === "failed" || test.status === "error";
  const failed = tests.filter(bad);
  const line = (test) =>
    element(
      "div",
      {},
      element(bad(test) ? "b" : "span", {}, `${test.status}: `),
      [test.suite, test.name].filter(Boolean).join(" / "),
      test.message && element("pre", {}, test.message),
    );
  const list = () => stepwise([...failed, ...tests.filter((test) => !bad(test))], 50, line);
  return fold(`${plural(tests.length, "project test")}, ${failed.length} failed`, list, failed.length > 0);
}

function environmentView({ platform = {}, build }) {
  const built = build && [
    ["build", build.cached ? "cached" : `${build.seconds.toFixed(1)} s`],
    ["forced flags", build.flags],
    ["compiled by", build.producers?.join("\n")],
    ["patches", build.patches?.join("\n")],
    ...Object.entries(build.source ?? {}).map(([name, value]) => [`source ${name}`, value]),
  ];
  return facts([...Object.entries(platform), ...(built ?? [])]);
}

// One mark for each run of the baseline, oldest first, and then this run's.
function recentView(result) {
  const ids = [...run.baseline, "this run"];
  const marks = [...result.recent, result.status].map((name, number) => {
    const title = `${ids[number]}: ${name ?? "no result"}`;
    const known = statuses.has(name);
    return element("span", { class: known && colours(name), role: "img", title, "aria-label": title }, known ? symbol(name) : "-");
  });
  return element("span", { class: "strip" }, marks);
}

function outputView(output) {
  return element("div", { class: "output", tabindex: 0 }, element("pre", {}, output));
}

// Each is named from the folder that they all share, so that files of one name can be told apart.
function fileLinks(paths) {
  const folders = paths[0].split("/").slice(0, -1);
  while (!paths.every((path) => path.startsWith(folders.map((name) => `${name}/`).join("")))) folders.pop();
  return paths.map((path) => fileLink(path, path.split("/").slice(folders.length).join("/")));
}

// With a signature, only those crashes are shown, as their group already names them.
function resultView(result, signature) {
  const all = result.crashes ?? [];
  const crashes = signature ? all.filter((crash) => crash.signature === signature) : all;
  const counts = Object.entries(result.counts ?? {}).map(([outcome, number]) => `${number} ${outcome}`);
  const status = result.exit_code ? `, exit status ${result.exit_code}` : "";
  return [
    facts([
      ["Case", result.title],
      ["Link", result.link && webLink(result.link)],
      ["Experiment", result.experiment],
      ["Outcome", result.outcome + status + (result.took ? `, in ${result.took}` : "")],
      ["Expected", run.explanation ? undefined : result.expected],
      ["Reason", result.reason && element("span", {}, prose(result.reason))],
      ["Change", result.change],
      ["Failed before with", result.earlier_failure && element("code", {}, result.earlier_failure)],
      ["Recent runs", run.baseline && result.recent && recentView(result)],
      ["Ran via", result.place],
      ["Repeats", [counts.join(", "), ...(result.rates ?? [])].join("\n").trim()],
    ]),
    result.rerun && copyable(result.rerun),
    result.notes?.map((text) => note("Note: ", prose(text))),
    result.cut && note("This run is too large for one page. results.json has this result's evidence."),
    crashes.map((crash) => crashView(crash, result, !signature)),
    result.failure && failureView(result.failure),
    result.tests && testsView(result.tests),
    result.output && fold("The end of the output", () => outputView(result.output), all.length === 0),
    (result.platform || result.build) && fold("Platform and build", () => environmentView(result)),
    result.files && element("p", { class: "links" }, fileLinks(result.files)),
  ];
}

const panel = byId("result");
const closePanel = () => go({ ...currentView(), case: undefined, cell: undefined });

function drawPanel(view) {
  if (view.case === undefined || view.cell === undefined) return panel.close();
  const result = findResult(view.case, view.cell);
  const title = element("h3", { id: "result-title" }, result && resultBadge(result), ` ${nameOf(view)}`);
  const close = element("button", { click: (event) => event.detail < 2 && closePanel() }, "Close");
  const body = result ? resultView(result) : note("This run has no such result. The link may be from another run.");
  panel.replaceChildren(element("header", {}, title, close), element("div", {}, body));
  if (!panel.open) panel.showModal();
  panel.scrollTop = 0;
  close.focus();
}

function setUpPanel() {
  function isOutside({ target, clientX, clientY }) {
    const { left, right, top, bottom } = panel.getBoundingClientRect();
    return target === panel && (clientX < left || clientX > right || clientY < top || clientY > bottom);
  }
  // A drag that selects text also ends in a click, and so does the double click that opened the panel.
  let pressedOutside = false;
  panel.addEventListener("pointerdown", (event) => (pressedOutside = isOutside(event)));
  panel.addEventListener("click", (event) => pressedOutside && event.detail < 2 && isOutside(event) && closePanel());
  panel.addEventListener("cancel", closePanel);
}
