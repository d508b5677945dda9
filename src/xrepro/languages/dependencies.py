"""The steps with which a language gets a project's dependencies. `steps.build.dependencies` carries them out."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from xrepro.hosts.contract import Share
from xrepro.model.case import Case
from xrepro.model.cell import Cell
from xrepro.model.package import Package
from xrepro.model.project import GitSource

if TYPE_CHECKING:
    from xrepro.languages.contract import Language


class PackageFile(NamedTuple):
    package: Package
    path: str  # within the package


@dataclass(frozen=True)
class Dependencies:
    shares: tuple[Share, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)  # `$TREE` is the tree that they are set up in
    set_up: str = ""  # shell that starts the build of the project that needs them, or else of the case
    for_case: "Dependencies | None" = None  # what the case gets in their place, if it needs more than the project
    upgraded_to: str | None = None  # the version that the case's `upgrade` has brought

    def variables(self, tree: str) -> dict[str, str]:
        return {name: value.replace("$TREE", tree) for name, value in self.env.items()}

    def before(self, command: Sequence[str]) -> Sequence[str]:
        """A build's command, which may be empty, with `set_up` before it."""
        return ("sh", "-ec", f'{self.set_up}\nexec "$@"', "sh", *command) if self.set_up else command


@dataclass(frozen=True, kw_only=True)
class Step:
    """A command that fills the folder $OUT, once for each key."""

    name: str  # of the share that the folder becomes
    key: object  # all that decides the result, such as a lock file's digest. Patches are accounted for.
    command: str  # shell
    what: str  # for messages, such as "the crates"
    env: Mapping[str, str] = field(default_factory=dict)
    shares: Sequence[Share] = ()
    with_source: bool = False  # it starts in $SRC, a patched copy of the source that is then thrown away
    any_cell: bool = False  # a build whose key says all, so that other cells may use it
    complaint: str = r"(?i)^error\b"  # the first line of a failed fetch's output that is worth quoting
    is_source: bool = False  # a fetch of sources, in which an experiment may switch platforms' code off
    seems_empty: bool = False  # a fetch that is tried without any credential first, since it may have nothing to get


@dataclass(frozen=True, kw_only=True)
class Credential:
    """For one host or registry."""

    env: Mapping[str, str] = field(default_factory=dict)
    files: Mapping[str, bytes] = field(default_factory=dict)  # added to the end of the settings' files
    asked_by: str = ""  # a pattern. The fetch gets it only after failing with such output. Empty: from the start.


@dataclass(frozen=True, kw_only=True)
class IndexSettings:
    """How the user has set the language's tool up. Its URLs may hold passwords, so only a fetch sees them."""

    env: Mapping[str, str] = field(default_factory=dict)
    files: Mapping[str, bytes] = field(default_factory=dict)  # by their names in $XREPRO_SETTINGS
    shares: Sequence[Share] = ()  # an index that is a folder of this machine
    credentials: Sequence[Credential] = ()


class Steps(ABC):
    cell: Cell
    case: Case

    @abstractmethod
    def fetch(self, step: Step, settings: Callable[[], IndexSettings]) -> Share:
        """Has the network, so it must run no code of the project or its dependencies.

        All cells of one system share the result, which is read-only.
        """

    @abstractmethod
    def build(self, step: Step) -> Share:
        """Has no network. The result is this cell's own, and each job may write to its copy."""

    @abstractmethod
    def ask(self, command: str) -> str:
        """What a command prints in this cell, such as a tool's version."""

    @abstractmethod
    def within(self, language: "Language", folder: str) -> "Steps":
        """For a part of the source that is in another language. Its steps start in that folder."""

    @abstractmethod
    def on(self, source: Path) -> "Steps":
        """For a dependency's source, in place of the project's."""

    @abstractmethod
    def check_out(self, source: GitSource) -> Share:
        """A dependency's tree, which this machine clones."""

    @abstractmethod
    def describe(self, tree: Path, tags: str) -> str | None:
        """What `git describe` says of the project's source or of a checked-out tree, if a tag matches that glob."""

    @abstractmethod
    def place(self, share: Share) -> str:
        """The share's path as jobs see it."""
