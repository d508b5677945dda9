// The view lives in the address's fragment, so links, reloads, Back and Forward all restore it.
// A view has any of: `q` (the search), `verdict` and `change` (those shown), a value for each of AXES, and `case` with `cell` (the open result).

const currentView = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

function addressOf(view) {
  const fragment = new URLSearchParams(Object.entries(view).filter(([, value]) => value !== undefined));
  return `#${fragment}`.replaceAll("%2C", ",");
}

function record(view, { replace = false } = {}) {
  const address = location.href.split("#")[0] + addressOf(view).replace(/^#$/, "");
  if (address !== location.href) history[replace ? "replaceState" : "pushState"](null, "", address);
}

function go(view) {
  record(view);
  draw();
}

// A real link, which can be copied or opened in a tab. A click asks for its view afresh.
function viewLink(href, view, attributes, ...children) {
  function click(event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(view());
  }
  return element("a", { ...attributes, href, click }, children);
}

function resultLink(result, attributes = {}, text = nameOf(result)) {
  const names = { case: result.case, cell: result.cell };
  return viewLink(addressOf(names), () => ({ ...currentView(), ...names }), attributes, text);
}
