"""Gets packages with pip, and builds in the cell those that have no wheel for it."""

import json
import re
import shlex
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path

from packaging.metadata import parse_email

from xrepro.controller.cache import key_of
from xrepro.controller.downloads import public
from xrepro.errors import InfrastructureError
from xrepro.hosts.contract import Share
from xrepro.languages.dependencies import IndexSettings, Step, Steps
from xrepro.languages.python import repositories
from xrepro.languages.python.in_rust import crate_folder, workspace_of
from xrepro.languages.python.index import index_settings
from xrepro.languages.python.installed import WHEEL_SOURCE
from xrepro.languages.python.programs import programs
from xrepro.languages.python.project_files import LEGACY_BACKEND, package_file, strings, table, text_of, toml_of
from xrepro.languages.python.requirements import Metadata, Wishes, name_of
from xrepro.languages.python.scm_version import version_variables
from xrepro.languages.rust.crates import fetch_crates
from xrepro.languages.rust.language import RUST
from xrepro.toolchains.demands import Demand, UnfitCompiler

NATIVE_TOOLS = ("cmake", "ninja")  # the cell has them, and their wheels for the target would be emulated


@dataclass(frozen=True)
class Interpreter:
    """What scripts/xrepro_interpreter.py says."""

    executable: str
    version: str
    platform: str
    packages: list[str]  # the system's
    include: str
    link: str
    uncompiled: str  # the folders of the standard library and of pip, if they have no bytecode


@dataclass
class PythonPackages:
    steps: Steps
    shares: tuple[Share, ...] = ()  # for every step
    built: dict[str, list[Share]] = field(default_factory=dict)  # the wheels that were built for each environment
    _building: list[str] = field(default_factory=list)

    @cached_property
    def python(self) -> Interpreter:
        said = self.steps.ask(
            "prefix=${XREPRO_PYTHON_PREFIX:-/usr}\n"
            'python=python3; [ ! -x /usr/libexec/xrepro/cross-python ] || python="xrepro-native-python $prefix"\n'
            '$python "$(command -v xrepro_interpreter.py)"'
        )
        return Interpreter(**json.loads(said.splitlines()[-1]))

    @property
    def env(self) -> dict[str, str]:
        return {
            "XREPRO_PYTHON": self.python.executable,
            "XREPRO_PYTHON_VERSION": self.python.version.rpartition(".")[0],
        }

    @property
    def _fetch_env(self) -> dict[str, str]:
        """A machine's own packages, such as an old setuptools, count only for a case that asks for some."""
        case = self.steps.case
        asked = case.packages + case.project.packages if case.project else case.packages
        takes_own = any(name.startswith(("python3-", "py3-")) for name in (*asked.apt, *asked.dnf, *asked.apk))
        return {**self.env, "PIP_IGNORE_INSTALLED": "0" if takes_own else "1"}

    def install(self, name: str, what: str, wishes: Wishes) -> Share:
        """A virtual environment. pip stops at each sdist, and starts again once that is built."""
        wheels: dict[str, Share] = {}
        lines = _as_file(wishes.lines)
        for url in dict.fromkeys(repositories.URL.findall(lines)):
            wheels[url] = self._from_git(url, f"wheel-{len(wheels)}")
        lines = repositories.URL.sub(lambda url: self._address(wheels[url[0]]), lines)
        lists = {
            "OVERRIDES": _as_file(wishes.overrides),
            "OWN_PACKAGES": " ".join(wishes.own),
            "CONSTRAINTS": _as_file(wishes.pins),
            "INDEXED": _as_file([f"{url} {line}" for line, url in wishes.indexes.items()]),
            "OTHER_INDEXES": " ".join(wishes.other_indexes),
            **({"PIP_NO_BINARY": ",".join(wishes.from_source)} if wishes.from_source else {}),
        }
        hashes = json.dumps(wishes.hashes)

        def settings() -> IndexSettings:
            users = index_settings(self.steps)
            return replace(users, files={**users.files, "hashes.json": hashes.encode()})  # too long for a variable

        while True:
            lists |= {"REQUIREMENTS": lines, "WHEELS": " ".join(map(self.steps.place, wheels.values()))}
            step = Step(
                name=name,
                key=key_of(self.python, programs(), hashes, [wheel.key for wheel in wheels.values()]) + wishes.as_of,
                command="xrepro-fetch-python",
                what=what,
                env={**self._fetch_env, **lists},
                shares=(*self.shares, *wheels.values()),
                complaint=r"^ERROR: (?!Ignored)",
                seems_empty=not lines,
            )
            found = self.steps.fetch(step, settings)
            if not (found.path / "sdist").is_dir():
                self.built[name] = list(wheels.values())
                return found
            release = _release(found.path / "sdist")
            if release in (*wheels, *self._building):
                why = "pip does not take the wheel that it builds" if release in wheels else "building it needs itself"
                raise InfrastructureError(f"cannot fetch {what}: {release} has no wheel for this cell, and {why}")
            wheels[release] = wheel = self._wheel(found, "sdist", ".", release, f"wheel-{len(wheels)}")
            # For a requirement with a URL, pip would go back to the archive.
            built = name_of(read_metadata(wheel.path).name)
            if wishes.from_source:  # pip then takes a wheel only by its address
                lists["CONSTRAINTS"] += f"\n{built} @ {self._address(wheel)}"
            lines = "\n".join(
                re.sub(r"@ *\S+", f"@ {self._address(wheel)}", line, count=1) if name_of(line) == built else line
                for line in lines.splitlines()
            )

    def backend(self, folder: Path, on_source: Step, tree: Path) -> Step:
        """Gives a step on the source what its build backend needs.

        `folder` has the source's pyproject.toml, and `tree` is the whole source, before any patch.
        """
        system = table(toml_of(folder), "build-system")
        declared = strings(system.get("requires", ["setuptools>=40.8"]))
        backend = {
            "XREPRO_BACKEND": str(system.get("build-backend", LEGACY_BACKEND)),
            "XREPRO_BACKEND_PATH": ":".join(strings(system.get("backend-path"))),
            **version_variables(folder, partial(self.steps.describe, tree)),
        }

        def given(requirements: list[str]) -> Step:
            share = self.install("build-packages", f"the build requirements of {on_source.what}", Wishes(requirements))
            env = {**self.env, **backend, "XREPRO_BUILD_PACKAGES": self.steps.place(share)}
            return replace(on_source, env={**on_source.env, **env}, shares=(*self.shares, *on_source.shares, share))

        wanted = [line for line in declared if name_of(line) not in NATIVE_TOOLS]
        step = given(wanted)
        more = text_of(self.run_hook(step, "requires").path, "requires").splitlines()
        return given([*wanted, *more]) if more else step

    def run_hook(self, step: Step, hook: str) -> Share:
        what = step.what if hook == "wheel" else f"the metadata of {step.what}"
        unwanted = f"{WHEEL_SOURCE}/target" if hook == "wheel" else WHEEL_SOURCE  # cargo's folder is large
        command = f'{step.command}\nxrepro-backend {hook} "$OUT"\nrm -rf "$OUT/{unwanted}"'
        return self.steps.build(replace(step, command=command, what=what))

    def _from_git(self, url: str, name: str) -> Share:
        source = repositories.from_url(url)
        tree, what = self.steps.check_out(replace(source, folder="")), public(source.url)
        folder = (tree.path / source.folder).resolve()
        if not (folder.is_relative_to(tree.path.resolve()) and package_file(folder)):
            raise InfrastructureError(f"{what} has no Python package in {source.folder or 'its top folder'}")
        if what in self._building:
            raise InfrastructureError(f"building {what} needs itself")
        return self._wheel(tree, ".", str(folder.relative_to(tree.path.resolve())), what, name)

    def _wheel(self, fetched: Share, top: str, folder: str, release: str, name: str) -> Share:
        """The source is in `top` of the share, and the package in `folder` of the source."""
        sdist, source = replace(fetched, name="sdist"), fetched.path / top
        if crate_folder(source / folder) and not self.steps.ask("command -v xrepro-cargo-fetch || :"):
            remedy = "It has no wheel here. Use a cell with a Debian release, where xrepro builds it"
            raise UnfitCompiler(Demand("rust", "", release), "none", remedy)
        # It is built beside its wheel and kept, since an extension's frames name these files.
        command = (
            f'SRC="$OUT/{WHEEL_SOURCE}"; cp -pR "{self.steps.place(sdist)}/{top}/." "$SRC"; '
            f'cd "$SRC"/{shlex.quote(folder)}'
        )
        step = Step(name=name, key="", command=command, what=release, shares=[sdist])
        self._building.append(release)
        step = self.backend(source / folder, with_crates(step, source, folder, self.steps.on(source)), fetched.path)
        self._building.pop()
        return replace(self.run_hook(step, "wheel"), mode="read")

    def _address(self, wheel: Share) -> str:
        return Path(self.steps.place(wheel), next(wheel.path.glob("*.whl")).name).as_uri()


def with_crates(step: Step, source: Path, folder: str, steps: Steps) -> Step:
    """Gives a step the crates that the package in that folder needs, if a part of it is in Rust."""
    if not (crate := crate_folder(source / folder)):
        return step
    workspace = workspace_of(source, f"{folder}/{crate}")
    crates = fetch_crates(source / workspace, steps.within(RUST, workspace))
    return replace(step, env=crates.env, shares=(*step.shares, *crates.shares))


def read_metadata(place: Path) -> Metadata:
    """Of a wheel, or of a folder with what the `metadata` hook made. That is a wheel, if it has no quicker way."""
    wheel = place if place.is_file() else next(place.glob("*.whl"), None)
    try:
        texts: list[str] = [text_of(place, f"{each.name}/METADATA") for each in place.glob("*.dist-info")]
        for each in zipfile.Path(wheel).iterdir() if wheel else ():
            texts += [(each / "METADATA").read_text("utf-8", "replace")] if each.name.endswith(".dist-info") else []
        fields, _ = parse_email("".join(texts))
    except (zipfile.BadZipFile, KeyError, OSError):
        raise InfrastructureError(f"{place.name} is neither a package's folder nor a wheel") from None
    return Metadata(fields.get("name", ""), fields.get("requires_python", ""), fields.get("requires_dist", []))


def _as_file(requirements: Sequence[str]) -> str:
    """Without options, by which a project could choose the index."""
    lines = (" ".join(line.split()).partition(" -")[0] for line in requirements if line.strip()[:1].isalnum())
    text = "\n".join(sorted(set(lines)))
    if asks := re.search(r".*\$\{.*", text):  # pip would fill it in, and could send an index's password to a URL
        raise InfrastructureError(f"cannot fetch `{asks[0]}`: a requirement may not name a variable")
    if asks := re.search(r".*\b(git\+(?!https://)|(hg|svn|bzr)\+\w+:).*", text):
        remedy = "xrepro clones only with git over https, so give a path or an archive for a repository like this"
        raise InfrastructureError(f"cannot fetch `{public(asks[0], text)}`: {remedy}")
    return text


def _release(sdist: Path) -> str:
    """Its name and version."""
    found = re.findall(r"(?m)^(?:Name|Version): (\S+)", text_of(sdist, "PKG-INFO"))
    return " ".join(found[:2]) or str(table(toml_of(sdist), "project").get("name", "a source archive"))
