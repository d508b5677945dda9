"""How earlier releases told failures apart, for what they stored. The results of 0.2.0 have no `failure`."""

import re
from collections.abc import Sequence
from dataclasses import replace

from xrepro.languages.table import LANGUAGES
from xrepro.model.crash import Crash
from xrepro.model.failure import Failure
from xrepro.model.result import Result, Run
from xrepro.readers.signatures.crash_signature import function_name
from xrepro.readers.signatures.crash_signature import signature as crash_signature

_ADDRESS = r"0x[0-9a-fA-F]{6,}"
_CAUSES = (
    r"(?i)undefined (reference|symbol)|multiple definition|cannot find -l|(?<!collect2: )\berror:",
    r"(?i)not found|no such file|no rule to make|\bhunk .* failed",
    r"(?i)\berror\b",
)
_MOVING = r"(?<=\S):\d+\b|\+0x[0-9a-f]+|\bcc\w{6}(?=\.\w\b)|-[0-9a-f]{6}(?=\.o\b)|(?<![\w.])/(?:[\w.+-]+/)+"


def shows(result: Result, signature: str) -> bool:
    """Whether this is the failure that a bundle of 0.2.0 gave that signature."""
    return signature in _bundled_signatures(result) or any(_was_called(c, signature) for c in result.crashes)


def names_main_thread(result: Result, signature: str) -> bool:
    """Up to 0.3.0, a blocked hang was named by its main thread, even if that only joined the stuck one."""
    mains = (hang.on(each) for hang in result.crashes if hang.state for each in hang.threads if each.id == hang.pid)
    return signature in map(crash_signature, mains)


def _bundled_signatures(result: Result) -> set[str]:
    reason = result.reason or ""
    if result.outcome in ("crash", "hang"):
        return set() if result.crashes else {result.outcome}
    if result.outcome == "build-failed":
        first = re.search(r"\berror: (.{1,100})", result.output)
        return {"a failed build" + (f": {first[1]}" if first else "")}
    if result.outcome != "fail" or not result.failure:
        return {result.failure.signature} if result.failure else set()
    if result.exit_code:
        return {f"exit status {result.exit_code}"}
    failed = [f"a failure of the test {test.name}" for test in result.tests if test.has_failed]
    return {result.failure.signature, reason, *failed[:1]}


def with_failures(runs: Sequence[Run]) -> list[Run]:
    """Gives each old failed result a `failure`. Where the old rules cannot tell it from the first later result that
    has one, it is taken to have failed as that did. The runs are oldest first."""
    later: dict[tuple[str, str], Result] = {}
    errors: dict[tuple[str, str], str] = {}

    def mended(result: Result) -> Result:
        key = result.cell, result.case
        if result.outcome in ("skipped", "error"):
            return result
        if lost_its_error(result):
            result = replace(result, output=errors.get(key, ""))
        errors[key] = result.output if result.outcome == "build-failed" else ""
        if result.failure:
            later[key] = result
        if result.failure or result.outcome == "pass":
            return result
        parts = tuple(sorted(_carried_over(_signatures(result), later.get(key))))
        return replace(result, failure=Failure(signature=parts[0], parts=parts))

    return [replace(run, results=tuple(map(mended, run.results))) for run in reversed(runs)][::-1]


def lost_its_error(result: Result) -> bool:
    """`ci remember` of 0.1.0 kept nothing of a failed build's output."""
    return result.outcome == "build-failed" and not (result.output or result.files or result.failure)


def last_error(output: str) -> str:
    """The error among a failed build's last lines. Empty if there is none."""
    lines = [line[:1000].strip() for line in output.splitlines() if line.strip()]
    found = (line for cause in _CAUSES for line in lines if re.search(cause, line))
    return re.sub(_MOVING, "", next(found, lines[-1] if lines else ""))[:300].strip()


def _carried_over(old: set[str], new: Result | None) -> set[str]:
    if not new or not new.failure:
        return old
    now = _signatures(replace(new, signature_rates={}))
    old = {
        name if name in now else next((c.signature for c in new.crashes if _was_called(c, name)), name) for name in old
    }
    return (old - now) | set(new.failure.parts) if now <= old else old


def _was_called(crash: Crash, signature: str) -> bool:
    """0.2.0 named a crash by its program where it found no stack. It also took frames of runtimes and of Apple's
    frameworks for the project's, and could name a loop by the function that it happened to be in."""
    what, _, where = signature.partition(" in ")
    if what != (crash.kind or crash.signal or "hang"):
        return False
    if where == crash.program or (where == "main" and crash.signature == f"{what} in {crash.program}"):
        return True
    names = where.partition(" [")[0].split(" < ")
    for waiter in crash.waiters:  # each was a hang of its own
        if where == waiter.name or set(names) <= set(map(function_name, waiter.frames)):
            return True
    was_misread = crash.reader == "jvm" or crash.origin.get("os") == "macOS" or _has_runtime_frames(crash)
    if was_misread:
        return set(names) <= set(map(function_name, crash.frames))
    return (
        crash.state == "spinning" and crash.signature.startswith(f"hang in {' < '.join(names[1:])}") and bool(names[1:])
    )


def _has_runtime_frames(crash: Crash) -> bool:
    others = [language for language in LANGUAGES.values() if language.toolchain]
    return any(
        language.runtime.is_runtime(frame, function_name(frame)) for frame in crash.frames for language in others
    )


def _signatures(result: Result) -> set[str]:
    found = {crash.signature for crash in result.crashes if crash.signature} | set(result.signature_rates)
    found |= {f"test {test.name} failed" for test in result.tests if test.has_failed}
    if result.outcome == "fail":
        found.add(f"exit status {result.exit_code}" if result.exit_code else _wrong_output(result.reason or ""))
    if result.outcome == "build-failed" and (error := last_error(result.output)):
        found.add(f"build-failed: {error}")
    return found or {result.outcome}


def _wrong_output(reason: str) -> str:
    found = re.match(r"(line \d+) of the output is (.*), and in ", reason, re.DOTALL)
    return f"wrong output: {found[1]} is {re.sub(_ADDRESS, '0x...', found[2])}" if found else "wrong output"
