// A crash or hang: its process, its threads and their frames.

const locate = (frame) => (frame.file ? frame.file + (frame.line ? `:${frame.line}` : "") : frame.module);

function frameTitle(frame) {
  const name = element("b", {}, frame.function ?? frame.address ?? "??");
  return [name, " ", element("span", { class: "quiet", title: frame.path }, locate(frame))];
}

function frameView(frame, number, own) {
  const title = [element("span", { class: "number" }, `#${number}`), frameTitle(frame)];
  const variables = (heading, values) => values && [element("h6", {}, heading), facts(Object.entries(values))];
  const body = () => [sourceView(frame), variables("Arguments", frame.arguments), variables("Locals", frame.locals)];
  const node =
    frame.source || frame.arguments || frame.locals
      ? fold(title, body, number === own)
      : element("div", { class: "bare" }, title);
  node.classList.add("frame");
  node.classList.toggle("library", number < own);
  return node;
}

// The way down through abort or a sanitizer is the same in every crash, so a long one is folded.
function stackView({ frames = [], own = 0, frames_cut: isCut }) {
  const start = own > 3 ? own : 0;
  const inner = () => frames.slice(0, start).map((frame, number) => frameView(frame, number, own));
  return [
    start > 0 && fold(quiet(`${start} frames in system libraries`), inner),
    stepwise(frames.slice(start), 20, (frame, number) => frameView(frame, start + number, own)),
    isCut && element("p", { class: "quiet" }, `The stack is cut here, after its innermost ${frames.length} frames.`),
  ];
}

// Even when it is closed, it says where the thread stands.
function threadView(thread, name, open = false) {
  const frame = thread.frames?.[thread.own ?? 0];
  const node = fold([name, frame && [" in ", element("code", {}, frameTitle(frame))]], () => stackView(thread), open);
  node.classList.add("thread");
  return node;
}

function threadName({ id, name, state }) {
  const about = [name, state].filter(Boolean).join(", ");
  return (id === undefined ? "" : ` ${id}`) + (about && ` (${about})`);
}

function threadsView(heading, threads, name) {
  return threads && [element("h5", {}, heading), stepwise(threads, 8, (thread) => threadView(thread, name(thread)))];
}

// From disk, a browser would save every core as `core`, and gdb can open it where it lies.
function coreView(crash, result) {
  if (location.protocol === "file:") return element("span", { class: "core" }, "Core: ", element("code", {}, crash.core));
  const name = [result.case, result.cell, crash.program, crash.pid].filter(Boolean).join("-");
  return fileLink(crash.core, "Download the core", `${name}.core`);
}

function crashLinks(crash, result) {
  return [
    crash.core && coreView(crash, result),
    crash.executable && fileLink(crash.executable, "Executable", true),
    crash.report && fileLink(crash.report, "Raw report"),
  ];
}

function crashView(crash, result, titled) {
  const process = [crash.program, crash.pid && `(pid ${crash.pid})`].filter(Boolean).join(" ");
  const thread = threadName({ id: crash.thread_id, name: crash.thread_name, state: crash.state });
  return element(
    "section",
    { class: "crash" },
    (process || titled) && element("h4", {}, [process, titled && crash.headline].filter(Boolean).join(": ")),
    titled && crash.signature && element("p", { class: "quiet" }, element("code", {}, crash.signature)),
    crash.message && element("pre", { class: "message" }, crash.message),
    crash.deadlock && element("pre", { class: "message" }, crash.deadlock),
    crash.operands && facts(Object.entries(crash.operands)),
    crash.notes?.map((text) => note("Note: ", prose(text))),
    crash.frames && element("h5", {}, (crash.signal || crash.kind ? "Faulting thread" : "Hung thread") + thread),
    stackView(crash),
    crash.related?.map((stack, number) => threadView(stack, element("b", {}, stack.name), number < 2)),
    threadsView("Other threads", crash.threads, (each) => `Thread${threadName(each)}`),
    threadsView("Waiting for it", crash.waiters, (each) => `${each.name ?? "a process"} (pid ${each.id})`),
    crash.warnings && fold(plural(crash.warnings.length, "warning"), () => element("pre", {}, crash.warnings.join("\n"))),
    element("p", { class: "links" }, crashLinks(crash, result)),
  );
}
