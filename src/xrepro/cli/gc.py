"""`xrepro gc`."""

import re
from typing import Annotated

import typer

from xrepro.cli.options import Json, MatrixFile
from xrepro.cli.report import reports_near
from xrepro.commands.housekeeping.cache import DAY, trim_cache
from xrepro.commands.housekeeping.runs import trim_runs
from xrepro.controller.cache import Cache
from xrepro.errors import InfrastructureError, UsageError
from xrepro.reports.history.compare import WINDOW
from xrepro.reports.wording import count
from xrepro.store.codec import encode


def gc(
    days: Annotated[int, typer.Option(min=0, metavar="N", help="Remove cache entries unused for N days.")] = 30,
    max_size: Annotated[
        str | None, typer.Option(metavar="SIZE", help="Then the least recently used, down to a size such as 10G.")
    ] = None,
    keep_runs: Annotated[
        int, typer.Option(min=0, metavar="N", help="Keep the newest N runs of each command.")
    ] = WINDOW,
    recent: Annotated[bool, typer.Option("--recent", help="Let entries used in the last day go too.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", "-n", help="Remove nothing.")] = False,
    file: MatrixFile = None,
    as_json: Json = False,
) -> None:
    """Trim the cache and old runs. Safe while other runs are going.

    Example: xrepro gc --max-size 10G --keep-runs 14
    """
    limit, reports = _size(max_size) if max_size else None, reports_near(file)
    try:
        removed, stayed = trim_runs(reports, keep=keep_runs, dry_run=dry_run)
        cache = trim_cache(Cache(), days=days, max_size=limit, grace=0 if recent else DAY, dry_run=dry_run)
    except OSError as error:
        raise InfrastructureError(f"cannot remove {error.filename}: {error.strerror}") from error
    if as_json:
        print(encode({"dry_run": dry_run, "cache": cache, "runs": {"removed": removed, "stayed": stayed}}))
        return
    verb = "would remove" if dry_run else "removed"
    print(f"Runs: {verb} {count(len(removed), 'run')}")
    for name, why in stayed.items():
        print(f"  {name} stays: {why}")
    freed, left = (f"{size / 2**30:.2f} GiB" for size in (cache.freed, cache.left))
    print(f"Cache: {verb} {count(cache.entries, 'item')} ({freed}), leaving {left}")
    if cache.spared:
        why = "a run may be using them" if recent else "they were used in the last day (see --recent)"
        print(f"  {cache.spared:,} more stay: {why}")


def _size(text: str) -> int:
    found = re.fullmatch(r"\s*(?:([0-9]{1,15}(?:\.[0-9]+)?)\s*([kmgt])(?:i?b)?|0)\s*", text, re.IGNORECASE | re.ASCII)
    if not found:
        raise UsageError(f"--max-size takes a number with a unit, such as 500M or 10G, not '{text}'")
    return int(float(found[1]) * 1024 ** ("kmgt".index(found[2].lower()) + 1)) if found[1] else 0
