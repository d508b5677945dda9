"""Carries out the steps with which a language gets its dependencies."""

import os
import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from xrepro.controller.cache import Cache, key_of
from xrepro.controller.downloads import proxy_variables, redacted
from xrepro.controller.file_trees import copy_tree, file_digest, open_up, read_tail, remove_tree
from xrepro.errors import InfrastructureError, UsageError
from xrepro.hosts.contract import Share
from xrepro.languages.contract import Language
from xrepro.languages.dependencies import IndexSettings, Step, Steps
from xrepro.model.case import Case
from xrepro.model.project import GitSource
from xrepro.steps.build import portable_code
from xrepro.steps.build.cached_build import build_once
from xrepro.steps.build.environment import CellEnvironment
from xrepro.steps.build.fetch_settings import anonymous, with_credentials, write_settings
from xrepro.steps.build.job_budget import JobBudget
from xrepro.steps.build.project import copy_patches
from xrepro.steps.build.sources import SourceTree, fetch_source

_DEADLINE = 3600
_QUOTED_LINES = 8
_WITHHELD = (
    "An ssh host gets none of your credentials, unless its rule under `hosts` in matrix.yml has `credentials: true`."
)


@dataclass
class CellSteps(Steps):
    cache: Cache
    budget: JobBudget
    environment: CellEnvironment
    language: Language
    source: Path | None
    patches: Sequence[Path]
    case: Case
    folder: str = "."  # of the source, where steps start
    trees: list[SourceTree] = field(default_factory=list)  # the project's, and those that have been checked out

    def __post_init__(self) -> None:
        self.cell = self.environment.cell

    def within(self, language: Language, folder: str) -> Steps:
        return replace(self, language=language, folder=os.path.normpath(folder))

    def on(self, source: Path) -> Steps:
        return replace(self, source=source, patches=(), folder=".")

    def check_out(self, source: GitSource) -> Share:
        try:
            tree = fetch_source(self.cache, source, suite="")
        except UsageError as error:  # such as a missing revision, which is no fault of the command line
            raise InfrastructureError(str(error)) from error
        self.trees.append(tree)
        return Share("checkout", tree.path, "read", tree.digest)

    def describe(self, tree: Path, tags: str) -> str | None:
        return next((each.describe(tags) for each in self.trees if each.path == tree and each.describe), None)

    def place(self, share: Share) -> str:
        return self.environment.place(share)

    def fetch(self, step: Step, settings: Callable[[], IndexSettings]) -> Share:
        trusted = self.environment.runner.gets_credentials
        key = self._key(step, self.cell.os.name, trusted)

        def make(draft: Path) -> None:
            out, chosen = Share(step.name, draft, "write", key), settings()
            chosen = replace(chosen, env={**proxy_variables(), **chosen.env})
            given, refusals = (
                with_credentials(chosen, "") if trusted and not step.seems_empty else anonymous(chosen),
                "",
            )
            while (said := self._attempt(step, out, given)) is not None:
                refusals += said
                wanted = with_credentials(chosen, refusals)
                if wanted == given or not trusted:
                    advice = "" if wanted == given else f"\n{_WITHHELD}"
                    complaint = _complaint(said, step.complaint, chosen)
                    raise InfrastructureError(f"cannot fetch {step.what}: {complaint}{advice}")
                given = wanted
                remove_tree(draft)
                draft.mkdir()
            open_up(draft)

        fetched = Share(step.name, self.cache.entry("dependencies", key, make, f"fetching {step.what}"), "read", key)
        return self._portable(fetched) if step.is_source and self.cell.is_portable else fetched

    def _portable(self, fetched: Share) -> Share:
        def make(draft: Path) -> None:
            copy_tree(fetched.path, draft)
            portable_code.make_portable(draft, self.cell)

        key = key_of(fetched.key, file_digest(Path(portable_code.__file__)))
        return replace(fetched, path=self.cache.entry("dependencies", key, make), key=key)

    def _attempt(self, step: Step, out: Share, settings: IndexSettings) -> str | None:
        """The end of its output, if it fails."""
        with self.cache.scratch() as scratch:
            # An ssh machine would keep a `read` share, where the project's build could find it.
            private = Share("settings", write_settings(settings, scratch / "settings"), "write", scratch.name)
            shares, env = self._inputs(step, out, scratch / "source")
            self._copy_source(step, scratch / "source")
            status = self.environment.run(
                ["project.sh", "command", f'. "$XREPRO_SETTINGS/.variables"\n{self._command(step)}'],
                phase="build",
                shares=(out, private, *settings.shares, *shares),
                cwd=env["SRC"],
                env={**env, "XREPRO_SETTINGS": self.place(private)},
                timeout=_DEADLINE,
                log=scratch / "log",
                network=True,
            )
            if status is None:
                raise InfrastructureError(f"cannot fetch {step.what}: it took over an hour")
            return read_tail(scratch / "log", 1 << 16) if status else None

    def build(self, step: Step) -> Share:
        key = self._key(step, step.any_cell or self.environment.key, [share.key for share in step.shares])
        with self.cache.scratch() as scratch:
            shares, env = self._inputs(step, Share(step.name, Path(), "write", key), scratch / "source")
            return build_once(
                self.cache,
                self.budget,
                self.environment,
                step.name,
                key,
                fill=lambda _: self._copy_source(step, scratch / "source"),
                argv=["sh", "-ec", 'cd "$SRC"; exec project.sh command "$1"', "sh", self._command(step)],
                shares=shares,
                env=env,
                what=step.what,
            ).share

    def ask(self, command: str) -> str:
        return self.environment.ask(self.cache, command)

    def _command(self, step: Step) -> str:
        is_inner = step.with_source and self.folder != "."
        return f"cd ./{shlex.quote(self.folder)}; SRC=$PWD\n" * is_inner + step.command

    def _key(self, step: Step, *where: object) -> str:
        scripts = self.language.builds.programs(self.cell)
        called = [text for name, text in scripts.items() if name in step.command]
        return key_of(
            where, step.name, step.key, self._command(step), called, step.env, *map(file_digest, self.patches)
        )

    def _inputs(self, step: Step, out: Share, folder: Path) -> tuple[list[Share], dict[str, str]]:
        source = Share("source", folder, "private", key_of(str(folder)))
        return [source, *step.shares], {**step.env, "OUT": self.place(out), "SRC": f"{self.place(source)}/src"}

    def _copy_source(self, step: Step, folder: Path) -> None:
        folder.mkdir()
        if step.with_source and self.source:
            copy_tree(self.source, folder / "src")
            copy_patches(self.patches, folder / "patches")
        else:
            (folder / "src").mkdir()


def _complaint(said: str, start: str, settings: IndexSettings) -> str:
    indexes = "\n".join((*settings.env.values(), *map(os.fsdecode, settings.files.values())))
    lines = [line.strip() for line in said.splitlines() if line.strip()]
    first = next((index for index, line in enumerate(lines) if re.search(start, line)), -_QUOTED_LINES)
    return "\n".join(redacted(line, indexes)[:500] for line in lines[first:][:_QUOTED_LINES])
