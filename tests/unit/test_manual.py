"""The manual and --help say nothing that the product refuses. test_walkthrough.py runs the first pages."""

import itertools
import re
import shlex
import subprocess
import sys
from functools import cache
from importlib import import_module
from urllib.parse import unquote

import cells
import manual
import pytest
import typer
from ruamel.yaml import YAML

from xrepro.cli.main import build_app
from xrepro.config import load_matrix, parse_cell

each_page = pytest.mark.parametrize("page", manual.PAGES, ids=lambda page: page.name)
tokens = cache(lambda page: list(manual.tokens(page)))
ROOT = typer.main.get_command(build_app())
COMMAND = re.compile(r"(?:^(?:\$ )?|&& |; |\| |bin/)xrepro ([^\n]*)", re.MULTILINE)
CELL_ID = re.compile(r"(debian\d+|macos\d*|host)(-\w+){3,}")
PYTHON_PAGE = cells.REPOSITORY / "docs/python.md"
NUMBERS = {"N": "1", "SECONDS": "1"}


def commands_in(text):
    """The arguments of each xrepro command in some shell text."""
    while match := COMMAND.search(text):
        line = re.match(r"""(?:'[^']*'|"[^"]*"|[^'";&|<>#])*""", match[1])[0]
        yield [NUMBERS.get(word, word) for word in shlex.split(re.sub(r"[][]|\.\.\.|…", "", line))]
        text = text[match.start(1) + len(line) :]


def parse(arguments, *, whole):
    """A mention in a sentence need not be `whole`: it may lack what is required."""
    command, arguments = ROOT, list(arguments)
    while hasattr(command, "commands") and arguments and not arguments[0].startswith("-"):
        command = command.commands[arguments.pop(0)]
    context = command.context_class(command)
    if command is ROOT or "--help" in arguments or not (arguments or whole):  # eager options would act
        known = {name for parameter in command.get_params(context) for name in parameter.opts}
        assert {word for word in arguments if word.startswith("-")} <= known
        return
    try:
        command.make_context("xrepro", arguments)
    except Exception as error:
        if whole or not (type(error).__name__ == "MissingParameter" or "requires an argument" in str(error)):
            raise


@pytest.mark.parametrize("line", ["run --no-such-flag", "rnu", "ci github", "run --via nowhere", "--no-such", "init x"])
def test_the_check_refuses_a_wrong_command(line):
    (arguments,) = commands_in(f"cd project && xrepro {line}  # a remark")
    with pytest.raises(Exception):  # noqa: B017 - the parser's classes are not public
        parse(arguments, whole=True)


@each_page
def test_commands_parse(page):
    for token in tokens(page):
        if token.type == "code_inline" or (token.type == "fence" and token.info in ("sh", "console", "ini", "text")):
            for arguments in commands_in(token.content):
                print("xrepro", *arguments)
                parse(arguments, whole=token.type == "fence")


@each_page
def test_cell_ids_are_cells(page):
    matrix = load_matrix(cells.REPOSITORY)
    for token in tokens(page):
        if token.type in ("code_inline", "fence"):
            for word in filter(CELL_ID.fullmatch, token.content.split()):
                assert parse_cell(word, matrix.catalog).os.name == word.partition("-")[0]


@each_page
def test_yaml_samples_load(page, tmp_path):
    for number, token in enumerate(t for t in tokens(page) if t.type == "fence" and t.info == "yaml"):
        is_case = {"run", "program"} & set(YAML(typ="safe").load(token.content))
        files = {"repro/sample/case.yml" if is_case else "matrix.yml": token.content}
        beside = {"hosts.ini": "", "repro/sample/expected.txt": ""} if is_case else {"hosts.ini": ""}
        matrix = load_matrix(cells.write(tmp_path / str(number), {"matrix.yml": "version: 1\n", **beside, **files}))
        assert matrix.cells
        assert len(matrix.cases) == bool(is_case)


def anchors(page):
    """As GitHub makes them from headings."""
    titles = [after.content for before, after in itertools.pairwise(tokens(page)) if before.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page):
    targets = (t.attrs.get("href") or t.attrs.get("src") for t in tokens(page) if t.type in ("link_open", "image"))
    for target in targets:
        if not re.match(r"\w+:", target):
            name, _, anchor = unquote(target).partition("#")
            yield (page.parent / name).resolve() if name else page, anchor


@each_page
def test_links_resolve(page):
    for file, anchor in links(page):
        assert file.exists()
        assert not anchor or anchor in anchors(file), f"{file.name}#{anchor}"


def test_the_readme_leads_to_every_page():
    readme = cells.REPOSITORY / "README.md"
    assert set(cells.REPOSITORY.glob("docs/*.md")) <= {file for file, _ in links(readme)}


def test_the_manual_stays_short():
    pages = [page for page in cells.REPOSITORY.glob("docs/*.md") if page.name != "commands.md"]
    assert len(pages) <= 30
    assert sum(len(page.read_text(encoding="utf-8").split()) for page in pages) <= 30_000


def test_the_python_page_lists_every_exported_name():
    listed = {
        (module, name)
        for module, names in re.findall(r"^\| `(xrepro[\w.]*)` \|([^|]*)\|", PYTHON_PAGE.read_text(), re.MULTILINE)
        for name in re.findall(r"`(\w+)`", names)
    }
    source = cells.REPOSITORY / "src"
    exporting = (file for file in source.rglob("*.py") if re.search("^__all__", file.read_text(), re.MULTILINE))
    modules = (".".join(file.relative_to(source).with_suffix("").parts).removesuffix(".__init__") for file in exporting)
    assert listed == {(module, name) for module in modules for name in import_module(module).__all__}


def test_the_command_reference_is_current():
    fresh = subprocess.check_output([sys.executable, cells.REPOSITORY / "scripts/command_reference.py"], text=True)
    assert (cells.REPOSITORY / "docs/commands.md").read_text() == fresh, "run: make docs"


def every_command(command=ROOT, path=()):
    yield pytest.param(path, command, id=" ".join(("xrepro", *path)))
    for name, inner in getattr(command, "commands", {}).items():
        yield from every_command(inner, (*path, name))


@pytest.mark.parametrize(("path", "command"), list(every_command()))
def test_help_has_an_example_of_its_own_command(path, command):
    shown = command.get_help(command.context_class(command, terminal_width=500, max_content_width=500))
    examples = list(commands_in(shown.partition("Example: ")[2].partition("\n")[0]))
    assert examples
    assert tuple(examples[0][: len(path)]) == path
    for arguments in examples:
        parse(arguments, whole=True)


def test_a_copy_in_a_project_adds_nothing_to_the_tests_that_pytest_finds():
    """docs/ci.md lets a project keep xrepro's source in its repository."""
    source = cells.REPOSITORY / "src"
    assert [*source.rglob("test_*.py"), *source.rglob("*_test.py")] == []
