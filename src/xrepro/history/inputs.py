"""What went into a result, and what came out, in the terms in which two runs are compared."""

import re
from collections.abc import Sequence
from dataclasses import replace

from xrepro.model.result import Result, Run

_ADDRESS = r"0x[0-9a-fA-F]{6,}"
# The most telling first. A compiler's error comes before the driver's and make's complaints about it.
_CAUSES = (
    r"(?i)undefined (reference|symbol)|multiple definition|cannot find -l|(?<!collect2: )\berror:",
    r"(?i)not found|no such file|no rule to make|\bhunk .* failed",
    r"(?i)\berror\b",
)
# Line numbers, offsets, temporary objects and the folders of files.
_MOVING = r"(?<=\S):\d+\b|\+0x[0-9a-f]+|\bcc\w{6}(?=\.\w\b)|-[0-9a-f]{6}(?=\.o\b)|(?<![\w.])/(?:[\w.+-]+/)+"


def ran(result: Result) -> bool:
    return result.outcome not in ("skipped", "error")


def signatures(result: Result) -> frozenset[str]:
    """Each way in which the result failed. Empty if it did not."""
    if result.outcome == "pass" or not ran(result):
        return frozenset()
    found = {crash.signature for crash in result.crashes if crash.signature} | set(result.signature_rates)
    found |= {f"test {test.name} failed" for test in result.tests if test.status in ("failed", "error")}
    if result.outcome == "fail":
        found.add(f"exit status {result.exit_code}" if result.exit_code else _wrong_output(result.reason or ""))
    if result.outcome == "build-failed" and (error := first_error(result.output)):
        found.add(f"build-failed: {error}")
    return frozenset(found or [result.outcome])


def first_error(output: str) -> str:
    """The line that a build failed with, without what an edit elsewhere would move. Empty if there is none."""
    lines = [line[:1000].strip() for line in output.splitlines() if line.strip()]
    found = (line for cause in _CAUSES for line in lines if re.search(cause, line))
    return re.sub(_MOVING, "", next(found, lines[-1] if lines else ""))[:300].strip()


def lost_its_error(result: Result) -> bool:
    """Older histories of `ci remember` kept nothing of a failed build's output."""
    return result.outcome == "build-failed" and not (result.output or result.files)


def with_lost_errors(runs: Sequence[Run]) -> list[Run]:
    """Such a build is taken to have failed as the next one did. The runs are oldest first."""
    lost = {(result.cell, result.case) for run in runs for result in run.results if lost_its_error(result)}
    later: dict[tuple[str, str], str] = {}

    def mended(result: Result) -> Result:
        key = result.cell, result.case
        if lost_its_error(result):
            return replace(result, output=later.get(key, ""))
        if key in lost and ran(result):
            later[key] = result.output if result.outcome == "build-failed" else ""
        return result

    return [replace(run, results=tuple(map(mended, run.results))) if lost else run for run in reversed(runs)][::-1]


def _wrong_output(reason: str) -> str:
    found = re.match(r"(line \d+) of the output is (.*), and in ", reason, re.DOTALL)
    return f"wrong output: {found[1]} is {re.sub(_ADDRESS, '0x...', found[2])}" if found else "wrong output"


def inputs(result: Result) -> dict[str, str]:
    """Only what the result recorded: a failed build has no source or compiler."""
    found = {name: str(value) for name, value in result.platform.items()}
    found |= {"case": result.case_digest, "host": ", ".join(filter(None, (result.via, result.execution)))}
    if build := result.build:
        found["flags"] = build.flags or "none"
        if build.source:
            found["source"] = _source(build.source)
            found["patches"] = ", ".join(build.patches) or "none"
        compilers = {re.split(r" -", producer)[0] for producer in build.producers}
        found.setdefault("compiler", ", ".join(sorted(compilers)))
    return {name: value for name, value in found.items() if value}


def _source(record: dict[str, str]) -> str:
    if "commit" in record:
        edits = f" with uncommitted changes ({record.get('digest', '')[:12]})" if "changes" in record else ""
        return record["commit"][:12] + edits
    return record.get("tarball") or record.get("sha256", record.get("digest", ""))[:12]


def differences(old: Result, new: Result) -> dict[str, tuple[str, str]]:
    before, after = inputs(old), inputs(new)
    found = {name: (value, after[name]) for name, value in before.items() if after.get(name, value) != value}
    digests = [(result.build.source.get("digest") or "")[:12] if result.build else "" for result in (old, new)]
    if all(digests) and digests[0] != digests[1]:  # files that git does not track yet
        found.setdefault("source", (digests[0], digests[1]))
    return found


def describe_differences(found: dict[str, tuple[str, str]]) -> list[str]:
    return [f"{name}: {old} -> {new}" for name, (old, new) in found.items()]
