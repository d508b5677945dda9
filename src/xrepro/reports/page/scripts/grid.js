// The grid of cases and cells.

const GRID_STEP = 6000; // places drawn at once
const MAX_COLUMNS = 120;
const MAX_WORDED_COLUMNS = 7;

// Where names must be left out, news and whatever needs attention stay.
function limited(results, axis, limit) {
  const names = distinct(results.map((result) => result[axis]));
  const urgent = [...results.filter(isFresh), ...results.filter((result) => statuses.get(result.status).alarming)];
  const kept = new Set(distinct([...urgent.map((result) => result[axis]), ...names]).slice(0, limit));
  return { names: names.filter((name) => kept.has(name)), lost: names.length - kept.size };
}

function gridView(results, size = GRID_STEP) {
  if (results.length === 0) return element("p", {}, "No results.");
  const count = (axis) => new Set(results.map((result) => result[axis])).size;
  const byCase = count("cell") <= Math.max(MAX_WORDED_COLUMNS, count("case"));
  const [down, across] = byCase ? ["case", "cell"] : ["cell", "case"];
  const columns = limited(results, across, (MAX_COLUMNS * size) / GRID_STEP);
  const rows = limited(results, down, Math.ceil(size / Math.min(columns.names.length, MAX_COLUMNS)));
  const worded = columns.names.length <= MAX_WORDED_COLUMNS;
  const places = new Map();
  const lookup = new Map(rows.names.map((name) => [name, new Map()]));
  for (const result of results) {
    lookup.get(result[down])?.set(result[across], result);
    if (result.place) places.set(result.cell, result.place);
  }
  const heading = (name, axis, scope) => {
    const place = axis === "cell" && (worded || scope === "row") && element("small", { class: "quiet" }, places.get(name));
    return element("th", { scope, title: axis === "cell" && places.get(name) }, element("span", {}, axis === "cell" ? cellName(name) : name, " ", place));
  };
  const line = (row) => {
    const boxes = columns.names.map((column) => element("td", {}, box(lookup.get(row).get(column), worded)));
    return element("tr", {}, heading(row, down, "row"), boxes);
  };
  const table = element(
    "table",
    { class: worded ? "worded" : "marks", keydown: moveFocus },
    element("thead", {}, element("tr", {}, element("td", {}), columns.names.map((n) => heading(n, across, "col")))),
    element("tbody", {}, rows.names.map(line)),
  );
  table.querySelector("a")?.setAttribute("tabindex", 0);
  const lost = [rows.lost && plural(rows.lost, down), columns.lost && plural(columns.lost, across)].filter(Boolean);
  const more = element("button", { class: "more", click: grow }, `Show more (${lost.join(" and ")} left)`);
  const scroller = element("div", { class: "scroll" }, table);
  const hint = scrollHint(scroller, plural(rows.names.length, down), plural(columns.names.length, across));
  const node = element("div", {}, hint, scroller, lost.length > 0 && more);
  function grow() {
    const old = new Set([...table.querySelectorAll("a")].map((link) => link.title));
    const larger = gridView(results, size * 2);
    node.replaceWith(larger);
    focusBox([...larger.querySelectorAll("a")].find((link) => !old.has(link.title)) ?? larger.querySelector("a"));
  }
  return node;
}

// Phones and Macs show no scroll bar until it moves.
function scrollHint(scroller, rows, columns) {
  const hint = element("p", { class: "quiet hint", hidden: true });
  new ResizeObserver(() => {
    const down = scroller.scrollHeight > scroller.clientHeight + 1 && `down for all ${rows}`;
    const across = scroller.scrollWidth > scroller.clientWidth + 1 && `sideways for all ${columns}`;
    hint.textContent = `Scroll the grid ${present([down, across]).join(", and ")}.`;
    hint.hidden = !down && !across;
  }).observe(scroller);
  return hint;
}

function box(result, worded) {
  if (!result) return null;
  const title = `${nameOf(result)}: ${[result.status, result.change].filter(Boolean).join(", ")}`;
  const attributes = { class: coloursOf(result), "data-change": result.change, title, "aria-label": title, tabindex: -1 };
  const sign = CHANGES.get(result.change);
  const words = worded && element("span", { class: "words" }, ` ${result.status}`, sign && `, ${result.change}`);
  return resultLink(result, attributes, [symbol(result.status), sign && element("sup", {}, sign), words]);
}

function focusBox(link) {
  link.closest("table").querySelector("[tabindex='0']").setAttribute("tabindex", -1);
  link.setAttribute("tabindex", 0);
  link.focus();
}

// The grid is one tab stop. Arrows skip empty places, and up and down reach every row.
function moveFocus(event) {
  const step = { ArrowUp: -1, ArrowDown: 1, ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const here = event.target.closest("td");
  if (!step || !here || event.altKey || event.metaKey) return; // those are Back and Forward
  event.preventDefault();
  const table = event.currentTarget;
  let next;
  if (event.key === "ArrowUp" || event.key === "ArrowDown") {
    const distance = (link) => Math.abs(link.parentElement.cellIndex - here.cellIndex);
    for (let row = here.parentElement.rowIndex + step; !next && table.rows[row]; row += step) {
      next = [...table.rows[row].querySelectorAll("a")].sort((a, b) => distance(a) - distance(b))[0];
    }
  } else {
    const links = [...here.parentElement.querySelectorAll("a")];
    next = links[links.indexOf(event.target) + step];
  }
  if (next) focusBox(next);
}
