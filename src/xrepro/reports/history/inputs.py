"""What went into a result, and what came out, in the terms in which two runs are compared."""

import re

from xrepro.model.result import Result


def ran(result: Result) -> bool:
    return result.outcome not in ("skipped", "error")


def signatures(result: Result) -> frozenset[str]:
    """Each way in which the result failed. Empty if it did not."""
    return frozenset(result.failure.parts if result.failure and ran(result) else ())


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


def same_inputs(old: Result, new: Result) -> bool:
    built = "build-failed" not in (old.outcome, new.outcome)
    patched = any(result.build and result.build.patches for result in (old, new))  # only their names are recorded
    return built and not patched and bool(old.case_digest and new.case_digest) and not differences(old, new)


def describe_differences(found: dict[str, tuple[str, str]]) -> list[str]:
    return [f"{name}: {old} -> {new}" for name, (old, new) in found.items()]
