"use strict";
// Building blocks. Data only ever becomes text nodes and attribute values, never markup.

const byId = (id) => document.getElementById(id);
const distinct = (values) => [...new Set(values)];
const numeral = (number) => number.toLocaleString("en");
const plural = (number, noun) => `${numeral(number)} ${noun}${number === 1 ? "" : "s"}`;
const present = (children) => children.flat(Infinity).filter(Boolean);

function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== false && value !== undefined) node.setAttribute(name, value === true ? "" : value);
  }
  for (const child of present(children)) node.append(child);
  return node;
}

// A part of the page is hidden while it has nothing to show.
function fill(id, ...children) {
  byId(id).replaceChildren(...present(children));
  byId(id).hidden = !byId(id).firstChild;
}

const quiet = (...children) => element("span", { class: "quiet" }, children);
const note = (...children) => element("p", { class: "note" }, children);

// Sentences with `code` between backticks.
function prose(text) {
  return text.split(/`([^`]+)`/).map((part, number) => (number % 2 ? element("code", { class: "term" }, part) : part));
}

// The second click of a double click would undo the first.
const onlyOnce = (event) => event.detail > 1 && event.preventDefault();

// A section whose content is built when it is first opened.
function fold(title, build, open = false) {
  const node = element("details", { open }, element("summary", { click: onlyOnce }, title));
  const complete = () => node.open && node.children.length === 1 && node.append(element("div", {}, build()));
  node.addEventListener("toggle", complete);
  complete();
  return node;
}

// A long list, a step at a time.
function stepwise(items, step, build) {
  const more = element("button", { class: "more", click: () => focusOn(showStep()[0]) });
  const node = element("div", {}, more);
  let count = 0;
  function showStep() {
    const added = items.slice(count, count + step).map((item, offset) => build(item, count + offset));
    count += added.length;
    more.before(...added);
    more.textContent = `Show more (${numeral(items.length - count)} left)`;
    if (count === items.length) more.remove();
    return added;
  }
  showStep();
  return node;
}

function focusOn(node) {
  const control = node.querySelector("summary, button, a");
  if (!control) node.tabIndex = -1;
  (control ?? node).focus();
}

function facts(pairs) {
  const known = pairs.filter(([, value]) => value !== undefined && value !== "");
  const rows = known.map(([name, value]) => [
    element("dt", {}, name),
    element("dd", {}, value instanceof Node ? value : String(value)),
  ]);
  return rows.length > 0 && element("dl", {}, rows);
}

// Without the indentation that the lines share, which would fill a phone's width.
function sourceView({ source = {}, line }) {
  const written = Object.values(source).filter((text) => text.trim());
  let shared = written[0]?.match(/^\s*/)[0] ?? "";
  while (!written.every((text) => text.startsWith(shared))) shared = shared.slice(0, -1);
  const lines = Object.entries(source).map(([number, indented]) => {
    const here = Number(number) === line;
    const text = indented.slice(shared.length);
    return element("span", { class: here && "here" }, `${here ? ">" : " "} ${number.padStart(4)}  ${text}\n`);
  });
  return lines.length > 0 && element("pre", { class: "source", tabindex: 0 }, element("code", {}, lines));
}

// Only files inside the run's folder get a link.
function fileLink(path, text, download = false) {
  const parts = path.split("/");
  if (parts.includes("") || parts.includes("..") || unlinked.has(path)) return element("span", {}, path);
  const href = "./" + parts.map(encodeURIComponent).join("/");
  return element("a", { href, title: path, download }, text);
}

function webLink(address) {
  if (!/^https?:\/\//i.test(address)) return address;
  return element("a", { href: address, rel: "noreferrer" }, address);
}

function copyable(text) {
  const code = element("code", {}, text);
  return element("div", { class: "command" }, code, copyButton(text, code));
}

// `shown` is where the page shows the text, perhaps without its backticks.
function copyButton(text, shown, label = "Copy") {
  const button = element("button", { "aria-live": "polite", click: copy }, label);
  function supply(event) {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  }
  async function copy() {
    getSelection().selectAllChildren(shown);
    let copied = true;
    try {
      await navigator.clipboard.writeText(text);
    } catch {
      document.addEventListener("copy", supply); // plain http has no clipboard API
      copied = document.execCommand("copy");
      document.removeEventListener("copy", supply);
    }
    button.textContent = copied ? "Copied" : "Selected";
    setTimeout(() => (button.textContent = label), 2000);
  }
  return button;
}
