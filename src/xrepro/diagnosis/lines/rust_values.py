"""Traces the values of Rust. traits/rust_values brings rustc's output to the instrumenter that C uses."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from xrepro.diagnosis.lines.clue import Contrast
from xrepro.diagnosis.lines.origins import lineage
from xrepro.diagnosis.lines.trace_file import Flag, Kind, Site, Trace
from xrepro.diagnosis.lines.value_trace import compare_runs
from xrepro.diagnosis.lines.variant import build_variant
from xrepro.languages.rust.frames import bare_name
from xrepro.model.cell import Cell
from xrepro.model.platform import Trait

_TRAIT = Trait(name="x_values", code=("value_trace", "rust_values"), only_linked=True)
_LONG_AGO = -1 << 62


def trace_rust(contrast: Contrast, suspects: str) -> tuple[Trace, Trace]:
    """Of a suite, only the first test that failed is run."""
    cells = _with_same_rustc(contrast), contrast.failing
    contrast.say(f"comparing the values in {cells[0].id} and {cells[1].id}")
    with ThreadPoolExecutor() as pool:
        builds = list(pool.map(lambda cell: build_variant(contrast, cell, _TRAIT), cells))
    passing, failing = compare_runs(contrast, builds[0], builds[1], suspects, contrast.failed_tests[:1])
    failing = failing if suspects == "own" else _by_the_panic(_without_aftermath(failing), suspects)
    named = {n: replace(site, function=bare_name(site.function.partition("<")[0])) for n, site in failing.sites.items()}
    return passing, replace(failing, sites=named)


def _with_same_rustc(contrast: Contrast) -> Cell:
    """Two versions give other columns to the same code, so their traces would have little in common."""
    cell = contrast.passing
    own, wanted = (contrast.builder.prepare_cell(c, contrast.case).facts["rust"] for c in (cell, contrast.failing))
    if own == wanted or cell.arch == contrast.failing.arch:
        return cell
    plain = cell.toolchain.plain or cell.toolchain
    return replace(cell, toolchain=plain.with_language("rust", str(wanted).partition("-")[0]))


def _without_aftermath(trace: Trace) -> Trace:
    """Code that runs only since a branch differed, as the way to a panic does, counts for that branch's origin."""
    sites = dict(trace.sites)
    numbers = {site.label: number for number, site in sites.items() if site.label}
    heirs: dict[int, int] = {}
    for number in sorted(numbers.values(), key=lambda number: sites[number].began):
        site = sites[number] = replace(sites[number], parent=heirs.get(sites[number].parent, sites[number].parent))
        if site.parent in numbers and not site.flags & (Flag.KNOWN | Flag.NARROWED | Flag.PUNNED):
            heirs[site.label], parent = site.parent, sites[numbers[site.parent]]
            flags, last = parent.flags | site.flags & Flag.PRINTED, max(parent.last, site.last)
            sites[numbers[site.parent]] = replace(parent, flags=flags, last=last)
            sites[number] = replace(site, label=0)
    return replace(trace, sites=sites)


def _by_the_panic(trace: Trace, suspects: str) -> Trace:
    """A panic shows which differences it came from, so it says nothing that another was there shortly before."""
    origins = {site.label: site for site in trace.sites.values() if site.label}
    shown = (site for site in origins.values() if site.flags & Flag.PRINTED)
    leading = {each.label for site in shown for each in lineage(site, origins)}
    is_settled = any(origins[label].flags & (Flag.PUNNED | Flag.NARROWED) for label in leading)

    def is_harmless(site: Site) -> bool:
        is_plain_view = suspects == "punned" and site.kind == Kind.COPY and not site.flags & Flag.PUNNED
        heals = any(each.flags & Flag.HEALED and not each.last_turn for each in lineage(site, origins))
        return site.label not in leading and (is_settled or is_plain_view or heals)

    harmless = {label for label, site in origins.items() if is_harmless(site)}
    sites = {
        number: replace(
            site, label=0 if site.label in harmless else site.label, last=_LONG_AGO if leading else site.last
        )
        for number, site in trace.sites.items()
    }
    return replace(trace, sites=sites)
