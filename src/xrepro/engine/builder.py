"""Everything up to the moment of running: hosts, sources, builds and probes, each made once in a run."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

from xrepro.controller.activities import doing
from xrepro.controller.cache import Cache
from xrepro.controller.file_trees import regular_files
from xrepro.controller.hardware import cpu_count, native_arch
from xrepro.controller.once import Once
from xrepro.distributions.table import has_roots
from xrepro.engine.compilers import Choice, check_versions, choose_compilers
from xrepro.engine.debug_tools import CachedDebugTools
from xrepro.engine.prepared_cell import PreparedCell, prepare_cell
from xrepro.errors import InfrastructureError, Unavailable
from xrepro.hosts.choose import Hosts
from xrepro.hosts.contract import Needs
from xrepro.languages.contract import BuildPlan, Language
from xrepro.languages.dependencies import Dependencies
from xrepro.languages.logins import credential_files
from xrepro.languages.table import (
    LANGUAGES,
    C,
    language_of_project,
    languages_with,
    program_suffixes,
    toolchains_called,
)
from xrepro.model.case import Case
from xrepro.model.cell import Cell
from xrepro.model.hosting import HOST_KINDS, Via
from xrepro.model.matrix import Matrix
from xrepro.model.platform import Packages
from xrepro.model.project import DebianSource, Project
from xrepro.steps.build.cached_build import BuildFailed
from xrepro.steps.build.case import BuiltCase, build_case, shell_text
from xrepro.steps.build.dependencies import CellSteps
from xrepro.steps.build.environment import CellEnvironment
from xrepro.steps.build.job_budget import JobBudget
from xrepro.steps.build.project import BuiltProject, build_project
from xrepro.steps.build.sources import SourceTree, fetch_source
from xrepro.steps.execute.reproducer import Reproducer
from xrepro.toolchains.choose import demands_in
from xrepro.toolchains.demands import Demand, UnfitCompiler


class Builder:
    def __init__(
        self,
        matrix: Matrix,
        cache: Cache,
        *,
        via: Via | None = None,
        outputs: Sequence[Path] = (),
        jobs: int | None = None,
    ) -> None:
        """`outputs` are folders that runs write, which are no part of a project's source."""
        self.cache = cache
        self.hosts = Hosts(matrix, cache, via)
        self.debug_tools = CachedDebugTools(cache)
        self._once = Once()
        self._builder = None if matrix.compile == "emulated" else native_arch()
        self.budget = JobBudget(jobs or cpu_count())
        self._not_source = (*filter(None, [matrix.path]), *outputs, *credential_files(os.environ))
        self._cases = [case.path for case in matrix.cases if matrix.path]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.hosts.close()

    def prepare_cell(self, cell: Cell, case: Case) -> PreparedCell:
        self.hosts.choose(cell, declared_needs(cell, case))  # before anything is downloaded for it
        language = self.language(cell, case)
        language.settings.check(cell)
        if refusal := language.refusal(cell):
            raise Unavailable("impossible", refusal)
        return self._fitted(cell, case)[0]

    def root_needs(self, cell: Cell, case: Case) -> Needs:
        """What the host was asked for, which leaves out the compilers that came from elsewhere."""
        return self._fitted(cell, case)[1].needs

    def _fitted(self, cell: Cell, case: Case, learnt: tuple[Demand, ...] = ()) -> tuple[PreparedCell, Choice]:
        """`learnt` are the demands of dependencies, which only a compiler can fetch."""
        needs = self.needs(cell, case)
        needs = replace(needs, tools=tuple(sorted({*needs.tools, *(demand.toolchain for demand in learnt)})))
        demands = self._demands(cell, case, needs, learnt)
        can_choose = has_roots(cell.os) and HOST_KINDS[self.hosts.choose(cell, needs)[0]].isolates
        choice = Choice(needs)
        if can_choose:
            choice = choose_compilers(self.cache, cell, self._builder or cell.arch, needs, demands)
        prepared = self._once(
            ("cell", cell, needs, choice),
            lambda: prepare_cell(self.cache, self.hosts.prepare(cell, choice.needs), needs, choice.offers),
        )
        notes = check_versions(demands, prepared.facts)
        prepared = replace(prepared, notes=notes if can_choose else ())  # a machine's rustup may follow the pin
        if can_choose and self.language(cell, case).toolchain:
            try:
                self.dependencies(prepared.environment, case)
            except UnfitCompiler as unfit:
                if unfit.demand not in learnt:
                    return self._fitted(cell, case, (*learnt, unfit.demand))
            except (BuildFailed, InfrastructureError, Unavailable):
                pass  # `build` raises it again, when the result can say where it ran
        return prepared, choice

    def _demands(self, cell: Cell, case: Case, needs: Needs, learnt: Sequence[Demand]) -> dict[str, tuple[Demand, ...]]:
        """By toolchain. A project's count for its own language, and for those that its build needs."""
        sources, found = {self.language(cell, case): self._own_source(cell, case)}, list(learnt)
        if case.project:
            for language in languages_with(self._plan(cell, case.project).tools):
                sources.setdefault(language, self.source(cell, case.project).path)
        for language, source in sources.items():
            found += language.builds.demands(source)
            if language.toolchain and cell.target.is_apple:  # the release's own may not serve such a target
                found.append(Demand(language.toolchain, "", "the case"))
        names = (each.toolchain for each in languages_with(needs.tools) if each.toolchain)
        return {name: demands_in(cell, name, [each for each in found if each.toolchain == name]) for name in names}

    def _own_source(self, cell: Cell, case: Case) -> Path | None:
        """The project, or else a case's folder that is a project itself, if it is in the case's language."""
        language = self.language(cell, case)
        if case.project and self._project_language(cell, case.project) is language:
            return self.source(cell, case.project).path
        return case.path if language.detection.build_file(case.path) else None

    def build(self, environment: CellEnvironment, case: Case) -> BuiltCase:
        """The dependencies, the project, and then the case. Raises BuildFailed."""

        language, dependencies = self.language(environment.cell, case), self.dependencies(environment, case)
        project = None
        if case.project and self._project_language(environment.cell, case.project) is language:
            project = self._build_project(environment, case.project, dependencies)
            dependencies = replace(dependencies.for_case or dependencies, set_up="")
        elif case.project:
            project = self._build_project(environment, case.project, Dependencies())
        return build_case(self.cache, self.budget, environment, case, project, language, dependencies)

    def reproducer(self, cell: Cell, case: Case) -> Reproducer:
        """The case, built and ready to run in the cell. Raises BuildFailed."""
        prepared = self.prepare_cell(cell, case)
        built = self.build(prepared.environment, case)
        return Reproducer(self.cache, prepared.environment, prepared.supervisor, case, built, self.budget)

    def language(self, cell: Cell, case: Case) -> Language:
        """That of the project, unless the project is in C and the case is in another."""
        language = self._project_language(cell, case.project)
        return language_of_case(case) if language is C else language

    def _project_language(self, cell: Cell, project: Project | None) -> Language:
        if not project:
            return C
        folder = self.source(cell, project).path
        return self._once(("language", folder, project), lambda: language_of_project(folder, project))

    def _plan(self, cell: Cell, project: Project) -> BuildPlan:
        folder, language = self.source(cell, project).path, self._project_language(cell, project)
        return language.builds.plan_build(folder, project.build, patched=bool(project.patches))

    def needs(self, cell: Cell, case: Case) -> Needs:
        declared = declared_needs(cell, case)
        shell, listed = shell_text(case), declared.packages.apt
        tools = C.detection.tools_named(f"{shell}\n{' '.join(listed)}") | toolchains_called(shell, listed)
        tools.update(filter(None, (self.language(cell, case).toolchain, language_of_case(case).toolchain)))
        tools.update(filter(None, [cell.toolchain.language]))
        if case.project:
            tools.update(self._plan(cell, case.project).tools)
        return replace(declared, tools=tuple(sorted(tools)))

    @doing("reading the project's source")
    def source(self, cell: Cell, project: Project) -> SourceTree:
        source = project.source
        suite = (isinstance(source, DebianSource) and source.suite_in(cell.os)) or "trixie"
        return self._once(
            ("source", source, suite),
            lambda: fetch_source(self.cache, source, suite=suite, leave_out=self._not_source, cases=self._cases),
        )

    def dependencies(self, environment: CellEnvironment, case: Case) -> Dependencies:
        """Those of the project, or of a case's folder that is a project itself."""
        cell = environment.cell
        language, source = self.language(cell, case), self._own_source(cell, case)
        patches = (
            case.project.patches if case.project and self._project_language(cell, case.project) is language else ()
        )
        trees = [self.source(cell, case.project)] if case.project else []
        steps = CellSteps(self.cache, self.budget, environment, language, source, patches, case, trees=trees)
        # A case may add its own.
        key = ("dependencies", environment.key, language, source, patches, case.path, case.upgrade, case.from_source)
        return self._once(key, lambda: language.builds.dependencies(source, steps))

    def _build_project(
        self, environment: CellEnvironment, project: Project, dependencies: Dependencies
    ) -> BuiltProject:
        def build() -> BuiltProject:
            source, plan = self.source(environment.cell, project), self._plan(environment.cell, project)
            return build_project(self.cache, self.budget, environment, project, source, plan, dependencies)

        return self._once(("project", environment.key, project, dependencies.shares), build)


def language_of_case(case: Case) -> Language:
    if case.program:
        return program_suffixes()[Path(case.program).suffix]
    called = toolchains_called(shell_text(case), case.packages.apt)
    files = [] if case.project or not called else regular_files(case.path)
    written_in = {language for name in files if (language := program_suffixes().get(Path(name).suffix))}
    candidates = (each for each in LANGUAGES.values() if each.toolchain in called)
    return next((each for each in candidates if each.detection.build_file(case.path) or written_in == {each}), C)


def declared_needs(cell: Cell, case: Case) -> Needs:
    """What is known without the project's source."""
    wanted = [case.packages, cell.toolchain.packages, *(trait.packages for trait in cell.traits)]
    return Needs(packages=sum(wanted, case.project.packages if case.project else Packages()), labels=case.needs)
