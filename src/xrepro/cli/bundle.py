"""`xrepro bundle` and `xrepro replay`."""

from pathlib import Path
from typing import Annotated

import typer

from xrepro.cli import options
from xrepro.commands.bundle.archive import check_bundle
from xrepro.commands.bundle.create import BundleOptions, make_bundle
from xrepro.commands.bundle.manifest import SOURCE, Manifest
from xrepro.commands.bundle.replay import Replay, ReplayPermissions, replay_bundle
from xrepro.controller.cache import Cache
from xrepro.controller.leases import lease
from xrepro.engine.project_version import Version, flags_for
from xrepro.engine.schedule import stopping_on_signals
from xrepro.engine.selection import select_task, with_seeds
from xrepro.errors import UsageError
from xrepro.reports.text import for_terminal, one_line
from xrepro.reports.wording import count
from xrepro.store.codec import encode

_MOST_SOURCE_FILES = 200
_MOST_CHANGES = 25


def bundle(
    cell: options.FailingCell,
    case: options.OneCase,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The file to write.")],
    include: Annotated[
        list[str] | None, typer.Option(metavar="GLOB", help="Keep this file or variable though it looks secret.")
    ] = None,
    with_source: Annotated[bool, typer.Option("--with-source", help="Hold the source, not a reference.")] = False,
    cores: Annotated[bool, typer.Option("--cores", help="Hold the cores and their binaries too.")] = False,
    repeat: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Look for a rare failure in this many runs.")
    ] = None,
    seed: options.Seeds = None,
    via: options.ViaOption = None,
    ref: options.Ref = None,
    source: options.SourcePath = None,
    patch: options.Patches = None,
    inventory: options.Inventory = None,
    file: options.MatrixFile = None,
    as_json: options.Json = False,
) -> None:
    """Write one failure as one file, which `xrepro replay` reruns anywhere.

    Example: xrepro bundle debian13-arm64-gcc-debug lua-5.4.4 -o lua.xrepro
    """
    matrix = options.open_matrix(file, inventory)
    [task] = Version(ref, source, tuple(patch or ())).apply([select_task(matrix, cell, case, repeat)])
    [task] = with_seeds([task], seed or ())
    if not output.absolute().parent.is_dir():
        raise UsageError(f"cannot write {output}: there is no folder {output.parent}")
    if output.exists():
        try:
            check_bundle(output)
        except UsageError:
            raise UsageError(f"{output} exists and is not a bundle. Move it, or choose another name.") from None
    choices = BundleOptions(via=via, include=include or (), with_source=with_source, cores=cores)
    with stopping_on_signals(), lease(Cache()):
        manifest = make_bundle(matrix, task, Cache(), output, choices)
    size = count(output.stat().st_size, "byte")
    print(
        encode(manifest) if as_json else _shown([*_contents(manifest, _MOST_SOURCE_FILES), f"Wrote {output}, {size}"])
    )


def replay(
    bundle_file: Annotated[Path, typer.Argument(metavar="FILE", help="A file that `xrepro bundle` wrote.")],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to write. Default: a new folder in reports/replay/.")
    ] = None,
    trust: Annotated[
        bool, typer.Option("--trust", help="Allow it a host without isolation, the network and your git credentials.")
    ] = False,
    only_list: Annotated[bool, typer.Option("--list", help="Check it and list what it holds; run nothing.")] = False,
    repeat: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Give up after this many runs. Default: by the rate.")
    ] = None,
    via: options.ViaOption = None,
    inventory: options.Inventory = None,
    file: options.UnusedFile = None,
    as_json: options.Json = False,
) -> None:
    """Rerun a bundle, with no matrix.yml, and say whether it fails in the same way.

    Example: xrepro replay lua.xrepro
    """
    if only_list:
        manifest = check_bundle(bundle_file)
        print(encode(manifest) if as_json else _shown(_contents(manifest, len(manifest.files))))
        return
    if inventory and not inventory.exists():
        raise UsageError(f"{inventory}: no such inventory")
    flags = flags_for(via=via, inventory=inventory) + ["--trust"] * trust
    permissions = ReplayPermissions(
        trust=trust, via=via, inventory=inventory and inventory.absolute(), repeat=repeat, flags=flags
    )
    with stopping_on_signals():
        found, folder = replay_bundle(bundle_file, Cache(), out, Path("reports/replay"), permissions)
    print(encode(found) if as_json else _shown([*_comparison(found), f"Reports: {folder / 'index.html'}"]))
    raise typer.Exit(found.exit_code)


def _contents(manifest: Manifest, most_source_files: int) -> list[str]:
    observed = manifest.sighting
    names = [name for name, kind in manifest.files.items() if kind != "folder"]
    source = [name for name in names if name.startswith(f"{SOURCE}/")]
    if len(source) > most_source_files:
        names = [name for name in names if not name.startswith(f"{SOURCE}/")]
        names.append(f"{SOURCE}/: {count(len(source), 'file')}, which `xrepro replay --list` names")
    packages = sum(name.startswith("package ") for name in manifest.environment)
    return [
        f"{manifest.case} on {manifest.cell}: {observed.failure.signature} ({observed.count} of {observed.runs} runs)",
        "It holds:",
        *(f"  {name}" for name in names),
        *([f"  the versions of {count(packages, 'package')}"] if packages else []),
        *(f"  {name}: {value}" for name, value in manifest.environment.items() if not name.startswith("package ")),
        *(f"Left out: {name}, since {why}" for name, why in manifest.left_out.items()),
    ]


def _comparison(found: Replay) -> list[str]:
    title = f"{found.case} on {found.cell}"
    if found.match == "untried":
        private = "could not read Username" in found.seen
        advice = ["Its source is private. With --trust, git uses your credentials."] if private else []
        return [title, f"It could not be run here: {found.seen}", *advice]
    here = f"passes {count(found.runs, 'run')}" if found.match == "pass" else found.seen
    verdict = [f"The signature matches: {found.signature}"]
    if not found.matches:
        verdict = ["The signature does not match.", f"  bundled: {found.signature}", f"  here: {here}"]
    changes = [f"  {d.what}: {d.bundled or 'absent'} -> {d.here or 'absent'}" for d in found.differences]
    if len(changes) > _MOST_CHANGES:  # the packages come last
        changes[_MOST_CHANGES:] = [f"  and {len(changes) - _MOST_CHANGES} more, which replay.json lists"]
    heading = "Differences in the environment (bundled -> here):" if changes else "No difference in the environment."
    return [title, *verdict, heading, *changes]


def _shown(lines: list[str]) -> str:
    return for_terminal("\n".join("  " * line.startswith(" ") + one_line(line, 1000) for line in lines))
