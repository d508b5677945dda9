// Draws the view that the address names.

const drawn = {};

// Drawing a part again would lose its open folds, its scrolling and the keyboard's place.
function ifChanged(part, inputs, drawPart) {
  if (drawn[part] === JSON.stringify(inputs)) return;
  drawn[part] = JSON.stringify(inputs);
  drawPart();
}

function drawResults(view) {
  const results = matching(view);
  const isFiltered = results.length < run.results.length;
  byId("shown").textContent = isFiltered ? `${plural(results.length, "result")} shown` : "";
  byId("show-all").hidden = !isFiltered;
  fill("changes", run.baseline && changesView(results));
  fill("differences", run.differences && differencesView(results));
  const [title, list] = run.explanation ? ["Experiments", experimentsView] : ["Results", gridView];
  fill("grid", element("h2", {}, title), list(results));
  fill("findings", findingsView(results));
}

function draw() {
  const view = currentView();
  setControls(view);
  ifChanged("results", ["q", "verdict", "change", ...AXES.keys()].map((key) => view[key]), () => drawResults(view));
  ifChanged("panel", [view.case, view.cell], () => drawPanel(view));
}

fill("diagnosis", run.explanation && diagnosisView(run.explanation));
fill("notices", noticesView());
setUpFilters();
setUpPanel();
byId("without-script").remove();
document.querySelector("main").hidden = false;
draw();
addEventListener("hashchange", draw);
addEventListener("pageshow", draw);
