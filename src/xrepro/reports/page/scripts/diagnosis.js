// What `explain` or `diagnose` found, and its experiments.

for (const { cell, name } of run.explanation?.experiments ?? []) {
  const result = findResult(run.explanation.case, cell);
  if (result) result.experiment ??= name; // a control repeats a cell
}

function standing(confirmed, doubt) {
  return element("span", { class: `badge ${confirmed ? "green" : "yellow"}` }, confirmed ? "confirmed" : doubt);
}

function cellLink(cell) {
  const result = findResult(run.explanation.case, cell);
  return result ? resultLink(result, {}, cell) : cell;
}

function locationView(place) {
  const owner = place.package && ` of ${place.package.name} ${place.package.version}`;
  const inside = place.function && place.function !== "<module>" ? quiet(` in ${place.function}`) : null;
  const title = [element("code", {}, `${place.file}:${place.line}`), owner, inside];
  return element(
    "div",
    { class: "location" },
    element("h3", {}, title, " ", standing(place.confirmed, "suspected")),
    element("p", {}, prose(place.evidence)),
    sourceView(place),
  );
}

function causeView(cause) {
  const together = cause.together_with && quiet(` together with ${cause.together_with.join(" and ")}`);
  const cells = cause.cells?.map((cell, number) => [number > 0 && ", ", cellLink(cell)]);
  return element(
    "div",
    { class: "cause" },
    element("h3", {}, cause.factor, together, " ", standing(cause.confirmed, "inferred")),
    element("p", {}, prose(cause.text)),
    cells && element("p", { class: "quiet" }, "Evidence: ", cells),
  );
}

function answerView(answer) {
  const shown = answer && element("p", { class: "answer" }, prose(answer));
  const whole = fileLink("explanation.md", "explanation.md");
  return [shown, element("p", { class: "links" }, shown && copyButton(answer, shown, "Copy the answer"), whole)];
}

function diagnosisView(found) {
  const part = (title, ...children) => [element("h2", {}, title), children];
  const [best, ...others] = found.locations ?? [];
  const signature = found.signature && [": ", element("code", {}, found.signature)];
  const onlyChecker = found.reproduced === false && found.signature;
  return [
    element("p", { class: "quiet" }, `${found.case} on `, cellLink(found.cell), signature),
    answerView(found.answer),
    onlyChecker && note("The failure itself was not reproduced. Only a checker objected."),
    best && locationView(best),
    others.length > 0 && fold(plural(others.length, "other place"), () => others.map(locationView), others.length < 3),
    found.causes && part("Why", found.causes.map(causeView)),
    found.remedy && part("What usually mends it", element("p", {}, prose(found.remedy))),
    found.notes?.map((text) => note(prose(text))),
    found.never_run && part("Built only for a Mac, and never run", element("pre", {}, found.never_run.join("\n"))),
    found.on_real_mac && part("To run it on a real M1, push the case and run", copyable(found.on_real_mac.join("\n"))),
    found.matrix_entry && part("To keep this cell in the nightly run, add to matrix.yml", copyable(found.matrix_entry.trimEnd())),
  ];
}

function experimentsView(results) {
  if (results.length === 0) return element("p", {}, "No results.");
  function line(result) {
    const otherCase = result.case !== run.explanation.case && result.case;
    const details = [result.experiment && result.cell, otherCase, result.place].filter(Boolean).join(" · ");
    const link = resultLink(result, {}, result.experiment ?? result.cell);
    return row(resultBadge(result), link, element("small", { class: "quiet" }, details));
  }
  return stepwise(results, 100, line);
}
