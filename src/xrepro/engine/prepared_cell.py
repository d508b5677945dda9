"""Makes a cell ready for builds and runs, and checks that it is what it claims to be."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from xrepro.controller.cache import Cache
from xrepro.hosts.contract import JobRunner, Needs
from xrepro.languages.contract import Language
from xrepro.languages.table import languages_with
from xrepro.model.result import Facts
from xrepro.operating_systems.contract import OperatingSystem
from xrepro.operating_systems.table import operating_system
from xrepro.steps.build.environment import CellEnvironment, make_environment
from xrepro.steps.execute.cell_probe import probe
from xrepro.steps.execute.supervisor import Supervisor
from xrepro.toolchains.contract import Offer
from xrepro.toolchains.table import SOURCES


@dataclass(frozen=True)
class PreparedCell:
    runner: JobRunner
    system: OperatingSystem
    environment: CellEnvironment
    supervisor: Supervisor
    facts: Facts
    notes: tuple[str, ...] = ()  # for each result


def prepare_cell(
    cache: Cache, runner: JobRunner, needs: Needs, offers: Sequence[tuple[str, Offer]] = ()
) -> PreparedCell:
    """`offers` are the compilers that the runner itself lacks, by toolchain."""
    system, languages = operating_system(runner.cell.target.operating_system), languages_with(needs.tools)
    installed = [offer.install(runner) for _, offer in offers if offer.install]
    installed += filter(None, (source.defined(cache, runner) for source in SOURCES))
    additions = system.job_additions(cache, runner, needs.packages)
    environment = make_environment(cache, runner, additions, languages, installed)
    supervisor = system.build_supervisor(cache, runner)
    facts = {name: value for each in installed for name, value in each.facts.items()}
    facts |= {each.toolchain: _version(cache, environment, each) for each in languages if each.toolchain}
    facts |= {f"{name}_from": offer.origin for name, offer in offers}
    return PreparedCell(runner, system, environment, supervisor, facts | probe(cache, environment, supervisor))


def _version(cache: Cache, environment: CellEnvironment, language: Language) -> str:
    """As the compiler itself says, on the last line, since a machine's rustup may say more first."""
    said = environment.ask(cache, language.version_command).rpartition("\n")[2]
    return found[0] if (found := re.search(r"\d+\.\d[\w.-]*", said)) else "unknown"
