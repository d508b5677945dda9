"""The requirements that a project declares, in any of the usual places, as lines for pip."""

import configparser
import posixpath
import re
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from packaging.dependency_groups import resolve_dependency_groups
from packaging.utils import canonicalize_name

from xrepro.errors import InfrastructureError
from xrepro.languages.python import poetry
from xrepro.languages.python.lone_files import runner_of
from xrepro.languages.python.project_files import is_built, listed, strings, table, text_of, toml_of

UNNAMED = "a-folder"  # the name of a requirement that is only a path
_FOR_TESTS = ("test", "tests", "testing")
_FOR_DEVELOPMENT = ("dev", "develop")
_FILES = ("requirements?{}.txt", "{}?requirements.txt", "requirements/{}.txt", "{}/requirements.txt")
_MODULES = {
    "attrs": "attr",
    "beautifulsoup4": "bs4",
    "opencv-python": "cv2",
    "pillow": "pil",
    "scikit-learn": "sklearn",
}
# No test needs these unless it imports them, and many would take long to build where they have no wheel.
_TOOLS = re.compile(
    r"(ruff|black|isort|flake8|pylint|mypy|(based)?pyright|pyrefly|ty|types|pre-commit|prek|tox|nox|uv|twine|maturin"
    r"|sphinx\w*|furo|myst|mkdocs\w*|zensical|jupyter\w*|notebook|ipython|ipykernel|codespell|typos|zizmor)(-.*)?"
)


@dataclass(frozen=True)
class Metadata:
    name: str
    python: str  # its requires-python
    requirements: list[str]  # those of an extra have a marker that says so


@dataclass(frozen=True)
class Wishes:
    """What pip is asked for."""

    lines: list[str]
    pins: list[str] = field(default_factory=list)
    indexes: dict[str, str] = field(default_factory=dict)  # for the lines that must come from a certain one
    other_indexes: list[str] = field(default_factory=list)  # beside the user's
    overrides: list[str] = field(default_factory=list)  # in place of what any package requires under that name
    own: list[str] = field(default_factory=list)  # names that the project's build installs, whoever requires them
    from_source: list[str] = field(default_factory=list)  # names, or `:all:`, whose wheels the user refuses
    hashes: list[tuple[str, str]] = field(default_factory=list)  # as in hashes.py
    as_of: str = ""  # a day, where an earlier fetch would not do


def name_of(requirement: str) -> str:
    return canonicalize_name(re.split(r"[^\w.-]", requirement.strip())[0])


def static_metadata(folder: Path) -> Metadata | None:
    """None if only the build backend can tell."""
    document = toml_of(folder)
    project, of_poetry = table(document, "project"), table(document, "tool", "poetry", "dependencies")
    is_dynamic = {"dependencies", "optional-dependencies"} & set(strings(project.get("dynamic")))
    if (not project or is_dynamic or of_poetry) and is_built(folder):
        return None
    lines = [*(strings(project.get("dependencies")) or poetry.requirements(of_poetry))]
    for extra, more in table(project, "optional-dependencies").items():
        for wanted, _, marker in (line.partition(";") for line in strings(more)):
            lines.append(f'{wanted} ; extra == "{extra}"' + f" and ({marker})" * bool(marker))
    return Metadata(str(project.get("name", UNNAMED)), str(project.get("requires-python", "")), lines)


def requirements_file(folder: Path, name: str) -> Iterator[str]:
    """Its options are left out, since the user's settings choose the index."""
    return (line for line in _lines(folder, name) if line[:1].isalnum())


def from_source(folder: Path) -> list[str]:
    """The packages that the folder's own files tell pip or uv to build, though they have wheels."""
    options = (re.fullmatch(r"--no-binary[ =]+([\w.,:-]+)", line) for line in _lines(folder, "requirements.txt"))
    uv = table(toml_of(folder), "tool", "uv")
    of_uv = [":all:"] if uv.get("no-binary") is True else strings(uv.get("no-binary-package"))
    return [option[1] for option in options if option] + of_uv


def all_lines(folder: Path) -> Iterator[str]:
    """Of each file that requirements or pins may come from, with their options."""
    for name in ("requirements.txt", "constraints.txt", *_files(folder, *_FOR_TESTS, *_FOR_DEVELOPMENT)):
        yield from _whole_lines(folder, name)


def _files(folder: Path, *names: str) -> list[str]:
    paths = (path for name in names for pattern in _FILES for path in folder.glob(pattern.format(name)))
    return [str(path.relative_to(folder)) for path in sorted(paths)]


def _lines(folder: Path, name: str) -> Iterator[str]:
    return (_plain(re.sub(r"\s+--\w.*", "", line)) for line in _whole_lines(folder, name))


def _whole_lines(folder: Path, name: str, seen: tuple[str, ...] = ()) -> Iterator[str]:
    for raw in text_of(folder, name).replace("\\\n", " ").splitlines() if name not in seen else ():
        line = re.sub(r"(^|\s)#.*", "", raw).strip()
        if other := re.match(r"(?:-r|--requirement)[ =]*(\S+)", line):
            path = posixpath.normpath(posixpath.join(posixpath.dirname(name), other[1]))
            yield from _whole_lines(folder, path, (*seen, name))
        else:
            yield line


def _plain(line: str) -> str:
    """pip and PDM also take a path with no name, and `-e`."""
    line = re.sub(r"^(-e|--editable)[ =]*", "", line)
    path = re.fullmatch(r"((?:\.|file:|[\w-]+/)[^\s#\[]*)(?:#[^\s\[]*)?(\[.*?\])?(.*)", line)
    return f"{UNNAMED}{path[2] or ''} @ {path[1]}{path[3]}" if path else line


def of_script(text: str) -> Metadata:
    """Its inline metadata, with pytest for a file of tests."""
    block = re.search(r"(?m)^# /// script\r?\n((?:#.*\n)+?)# ///", text)
    try:
        declared = tomllib.loads(re.sub(r"(?m)^# ?", "", block[1])) if block else {}
    except tomllib.TOMLDecodeError as error:
        raise InfrastructureError(f"the script's inline metadata is not TOML: {error}") from None
    lines = strings(declared.get("dependencies")) + ["pytest"] * (runner_of(text) or "").endswith("pytest")
    return Metadata(UNNAMED, str(declared.get("requires-python", "")), lines)


def for_tests(folder: Path, metadata: Metadata, tests: str) -> list[str]:
    """`tests` is their source. A list for development also has linters, so only a part of it is taken."""
    document, tool = toml_of(folder), table(toml_of(folder), "tool")

    def imported(lines: Iterable[str], indent: str) -> Iterator[str]:
        modules = set(map(name_of, re.findall(rf"(?m)^{indent}(?:from|import) (\w+)", tests)))
        for line in lines:
            if {name := name_of(line), re.sub("^py(thon-)?", "", name), _MODULES.get(name)} & modules:
                yield line

    found = list(_named(folder, metadata, _FOR_TESTS))
    installed = [
        *_groups(document, *_default_groups(document)),
        *poetry.requirements(table(tool, "poetry", "dev-dependencies")),
    ]
    if not found:
        found = [line for line in installed if not _TOOLS.fullmatch(name_of(line))]
        installed += (*_named(folder, metadata, _FOR_DEVELOPMENT), *_hatch(tool, "default"), *_older_lists(folder))
    words = table(tool, "cibuildwheel").get("test-requires")
    words = words.split() if isinstance(words, str) else strings(words)
    found += [] if any(word.startswith("-") for word in words) else words
    plugins = [line for line in installed if name_of(line).startswith("pytest")]
    others = _groups(document, *table(document, "dependency-groups"))  # for what a test cannot even load without
    for more in (plugins, imported(installed, r"\s*"), imported(others, "")):
        names = set(map(name_of, found))
        found += [line for line in more if name_of(line) not in names]
    return [*found, *(line for name in (*_FOR_TESTS, "hatch-test") for line in _hatch(tool, name))]


def _named(folder: Path, metadata: Metadata, names: tuple[str, ...]) -> Iterator[str]:
    yield from _groups(toml_of(folder), *names)
    for name in names:
        extra = rf"""\bextra\s*==\s*["']{name}["']"""
        yield from (re.sub(extra, 'os_name != ""', line) for line in metadata.requirements if re.search(extra, line))
        for file in _files(folder, name):
            yield from requirements_file(folder, file)


def _default_groups(document: dict[str, Any]) -> list[str]:
    """Those that `uv sync`, `poetry install` or `pdm install` would install."""
    tool, standard = table(document, "tool"), list(table(document, "dependency-groups"))
    if "poetry" in tool or "pdm" in tool:
        names = [*standard, *table(tool, "poetry", "group"), *table(tool, "pdm", "dev-dependencies")]
        return [name for name in names if not table(tool, "poetry", "group", name).get("optional")]
    chosen = table(tool, "uv").get("default-groups", ["dev"])
    return standard if chosen == "all" else strings(chosen)


def _groups(document: dict[str, Any], *names: str) -> Iterator[str]:
    tool = table(document, "tool")
    standard = {
        group: [_plain(entry) if isinstance(entry, str) else entry for entry in listed(entries)]
        for group, entries in table(document, "dependency-groups").items()
    }
    for name in names:
        try:
            yield from resolve_dependency_groups(standard, name) if name in standard else ()
        except (ExceptionGroup, ValueError) as error:
            cause = getattr(error, "exceptions", [error])[0]
            raise InfrastructureError(f"cannot read the dependency group {name}: {cause}") from None
        yield from map(_plain, strings(table(tool, "pdm", "dev-dependencies").get(name)))
        yield from poetry.requirements(table(tool, "poetry", "group", name, "dependencies"))
        yield from strings(table(tool, "uv").get(f"{name}-dependencies"))


def _hatch(tool: dict[str, Any], name: str) -> list[str]:
    environment = table(tool, "hatch", "envs", name)
    lines = (line for key in ("dependencies", "extra-dependencies") for line in strings(environment.get(key)))
    return [line for line in lines if "{" not in line.replace("{root:uri}", "")]


def _older_lists(folder: Path) -> Iterator[str]:
    """setuptools no longer reads `tests_require`, so no metadata has it."""
    for text in re.findall(r"(?is)\btests?_requires?\s*=\s*\[(.*?)\]\s*[,)\n]", text_of(folder, "setup.py")):
        yield from (line for _, line in re.findall(r"""(["'])(.*?)\1""", text))
    for name, section, key in (("setup.cfg", "options", "tests_require"), ("tox.ini", "testenv", "deps")):
        parser = configparser.ConfigParser(interpolation=None, strict=False)
        with suppress(configparser.Error):
            parser.read_string(text_of(folder, name))
        yield from (line for line in parser.get(section, key, fallback="").splitlines() if not re.search("[:{#]", line))
    yield from requirements_file(folder, "requirements.txt")
