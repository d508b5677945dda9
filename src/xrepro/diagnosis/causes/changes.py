"""An experiment is the failing cell with some named changes, such as `x86_64+uchar`."""

from dataclasses import replace

from xrepro.config.names import Names
from xrepro.controller.hardware import native_arch, runs_natively
from xrepro.diagnosis.causes.factors import CellChange, factor_table
from xrepro.errors import UsageError, did_you_mean
from xrepro.model.cell import Cell
from xrepro.model.platform import Catalog, Profile, Toolchain, Trait

Changes = tuple[str, ...]
BASELINE = "baseline"
ANY_VERSION = "any_version"  # of Rust, Go or Python: whichever fits the project
WITHOUT = "without_"
NAMED = "named_"  # and an architecture, whose name `uname` then gives


def name_of(changes: Changes) -> str:
    return "+".join(changes) or BASELINE


def parse_changes(text: str) -> Changes:
    return tuple(word for word in map(str.strip, text.lower().split("+")) if word != BASELINE)


def changed(cell: Cell, changes: Changes, catalog: Catalog) -> Cell:
    """Beside those of factors.toml, a change is an axis's value, or starts with `without_`, `named_` or `no_`."""
    for name in changes:
        if name in factor_table().changes:
            cell = _apply(cell, name, factor_table().changes[name], catalog)
        elif (switch := Names(catalog).traits.find(name)) and switch.rule_off:
            cell = cell.without_rules(*cell.rules_off, switch.rule_off)
        elif name in catalog.arches:
            cell = replace(cell, arch=catalog.arches[name])
        elif name in catalog.systems:
            cell = replace(cell, os=catalog.systems[name])
        elif name.removeprefix(WITHOUT) in catalog.traits and name.startswith(WITHOUT):
            cell = replace(cell, traits=tuple(t for t in cell.traits if WITHOUT + t.name != name))
        elif name.startswith(NAMED) and (other := catalog.arches.get(name.removeprefix(NAMED))):
            named = replace(_renaming(name, other.machines[0]), env={"XREPRO_MACHINE_NAME": other.machines[0]})
            cell = replace(cell, traits=(*cell.traits, named))
        elif name == ANY_VERSION:
            cell = replace(cell, toolchain=cell.toolchain.plain or cell.toolchain)
        elif toolchain := Names(catalog).toolchain.find(name):
            cell = _with_toolchain(cell, toolchain)
        else:
            known = [*factor_table().changes, *catalog.arches, *catalog.systems]
            raise UsageError(f"'{name}' is not an experiment.{did_you_mean(name, known)}")
    return cell


def _with_toolchain(cell: Cell, new: Toolchain) -> Cell:
    """Changes either the C compiler or the language's version, since an experiment changes one thing."""
    c_compiler, named = (cell.toolchain.plain or cell.toolchain, new) if new.language else (new, cell.toolchain)
    return replace(cell, toolchain=c_compiler.with_language(named.language, named.language_version))


def _apply(cell: Cell, name: str, change: CellChange, catalog: Catalog) -> Cell:
    if change.arches and cell.arch.name not in change.arches:
        return cell
    if change.at_home:
        cell = replace(cell, arch=native_arch())
    if change.system:
        cell = replace(cell.without_rules(), os=catalog.systems[change.system])
    if change.toolchain:
        cell = _with_toolchain(cell, catalog.toolchains[change.toolchain])
    if change.profile:
        cell = replace(cell, profile=catalog.profiles[change.profile])
    if change.assertions is not None:
        cell = replace(cell, profile=_profile(cell.profile, name, change.assertions, catalog))
    if change.drop:
        cell = replace(cell, traits=_dropped(cell, change.drop, catalog))
    added = [catalog.traits[each] for each in change.trait.split("+")] if change.trait else []
    if change.cflags or change.env:
        added.append(Trait(name=f"x_{name}", cflags=change.cflags, env=change.env))
    if change.portable_code:
        added.append(Trait(name=f"x_{name}", portable_code=True))
    if change.renames:
        added.append(_renaming(name, "aarch64" if cell.arch.name == "x86_64" else "x86_64"))
    if change.cpu:
        added.append(Trait(name=f"x_{name}", cpu=change.cpu, cpu_name=cell.arch.usual_cpu))
    for trait in added:
        if trait not in cell.traits:
            cell = replace(cell, traits=(*(t for t in cell.traits if t.name not in trait.conflicts), trait))
    return cell


def _renaming(name: str, machine: str) -> Trait:
    return Trait(name=f"x_{name}", code=("machine_name",), only_linked=True, claims={"machine": machine})


def _dropped(cell: Cell, what: str, catalog: Catalog) -> tuple[Trait, ...]:
    if what == "all":
        return ()
    kept = tuple(trait for trait in cell.traits if not _is(trait, what))
    if what == "tied":
        return kept
    in_vm = ("vm",) if runs_natively(cell.arch, native_arch()) else ("vm", "kernel")
    # To leave the virtual machine as well would change two things.
    left_vm = any(t.needs in in_vm for t in cell.traits) and not any(t.needs in in_vm for t in kept)
    return (*kept, catalog.traits["vm"]) if left_vm else kept


def _is(trait: Trait, what: str) -> bool:
    kinds = {"tracer": trait.under or trait.attach, "cpu": trait.cpu, "tied": trait.arches}
    return bool(kinds[what]) if what in kinds else what in trait.claims


def _profile(profile: Profile, name: str, assertions: bool, catalog: Catalog) -> Profile:
    wanted = replace(profile, name=f"{profile.name}_{name}", aliases=(), assertions=assertions)
    twins = (p for p in catalog.profiles.values() if replace(p, name=wanted.name, aliases=()) == wanted)
    return next(twins, wanted)
