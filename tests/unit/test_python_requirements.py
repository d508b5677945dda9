"""What a Python project's files ask for, on a given target."""

from dataclasses import replace

import cells
import pytest

from xrepro.errors import InfrastructureError
from xrepro.languages.python import poetry, requirements
from xrepro.languages.python.packages import read_metadata
from xrepro.languages.python.resolution import Resolution, marker_values
from xrepro.model.target import Target
from xrepro.platforms import builtin_catalog

LINUX = Target(
    operating_system="linux",
    arch=builtin_catalog().arches["arm64"],
    libc="glibc",
    triplet="",
    binary_format="elf",
    processor="",
)
MAC = replace(LINUX, libc="libSystem")
INNER = {"libs/b/pyproject.toml": 'project = {name = "b", dependencies = ["c"], optional-dependencies.x = ["d"]}'}


def resolved(folder, files, tests="", target=LINUX):
    def metadata(path):
        return requirements.static_metadata(folder / path) or requirements.Metadata("app", "", [])

    found = Resolution(cells.write(folder, files), marker_values(target, "3.13.5"), metadata)
    found.add(["app @ .", *requirements.for_tests(folder, metadata("."), tests)])
    return found


def test_the_tests_requirements_come_from_every_usual_place(tmp_path):
    files = {
        "pyproject.toml": """
            [project]
            name = "My_App"
            optional-dependencies = {test = ["my-app[fast]", "a"], fast = ["b"], docs = ["sphinx"]}
            [dependency-groups]
            tests = ["c", {include-group = "more"}]
            more = ["d"]
            dev = ["unused", "imported"]
            odd = ["needed", "optional"]
            """,
        "requirements/test.txt": "-r ../base.txt\n--index-url http://127.0.0.1:1\n-e .\ne==1 \\\n  --hash=sha256:0 # x",
        "base.txt": "f; os_name == 'nt'\n-r base.txt",
    }
    assert sorted(resolved(tmp_path, files, "import needed\ntry:\n import imported\n import optional").lines) == [
        *"abcd",
        "e==1",
        "imported",
        "needed",
    ]


@pytest.mark.parametrize(("target", "lines"), [(LINUX, ["arm"]), (MAC, ["apple", "arm"])])
def test_markers_are_the_targets_even_on_the_projects_own_extras(tmp_path, target, lines):
    settings = """
        project.name = "app"
        [project.optional-dependencies]
        windows = ["pywin32"]
        mac = ["apple; platform_machine == 'arm64'"]
        test = [
            "app[windows]; sys_platform == 'win32'", "app[mac]; platform_system == 'Darwin'",
            "arm; platform_machine != 'x86_64'", "old; python_version < '3.13'",
        ]
        """
    assert sorted(resolved(tmp_path, {"pyproject.toml": settings}, target=target).lines) == lines


def test_a_list_for_development_gives_only_what_the_tests_use(tmp_path):
    files = {"requirements-dev.txt": "ruff\npytest-mock\nPyYAML>=6\nPillow\nnumpy"}
    assert resolved(tmp_path, files, "import yaml\nfrom PIL import a").lines == ["pytest-mock", "PyYAML>=6", "Pillow"]


@pytest.mark.parametrize(
    ("name", "text", "tests"),
    [
        ("pyproject.toml", '[tool.hatch.envs.test]\ndependencies = ["mock", "b=={env:B}"]', ""),
        ("pyproject.toml", '[tool.hatch.envs.hatch-test]\nextra-dependencies = ["mock"]', ""),
        ("pyproject.toml", '[tool.hatch.envs.default]\ndependencies = ["ruff", "mock"]', "import mock"),
        ("pyproject.toml", '[tool.pdm.dev-dependencies]\nchecks = ["mock"]\nlint = ["ruff"]', ""),
        ("pyproject.toml", '[tool.uv]\ndev-dependencies = ["ruff", "mock"]', ""),
        ("pyproject.toml", 'tool.uv.default-groups = ["a"]\ndependency-groups = {a = ["mock"], b = ["c"]}', ""),
        ("pyproject.toml", '[tool.poetry.dev-dependencies]\nruff = "*"\nmock = "*"', ""),
        (
            "pyproject.toml",
            'tool.poetry.group = {a.dependencies.mock = "*", b = {optional = true, dependencies.c = "*"}}',
            "",
        ),
        ("setup.py", "setup(tests_require=['nose[x]',\n  \"mock\"], packages=['mock'])", "import mock"),
        ("setup.py", "TEST_REQUIRES = ['mock']\nsetup(tests_require=TEST_REQUIRES)", "import mock"),
        ("setup.cfg", "[options]\ntests_require =\n  nose\n  mock", "import mock"),
        ("tox.ini", "[testenv]\ndeps =\n  mock\n  py27: mock<4", "import mock"),
    ],
)
def test_each_tools_own_list_of_test_requirements_is_read(tmp_path, name, text, tests):
    assert resolved(tmp_path, {name: text}, tests).lines == ["mock"]


@pytest.mark.parametrize(
    ("given", "line"),
    [
        ("^1.2.3", "a>=1.2.3,<2"),
        ("^0.2.3", "a>=0.2.3,<0.3"),
        ("^0.0", "a>=0.0,<0.1"),
        ("~1.2.3", "a>=1.2.3,<1.3"),
        ("~1", "a>=1,<2"),
        ("^1.2 || ^2", "a<3"),
        ("1.2.*", "a==1.2.*"),
        (">= 1.2, < 1.5", "a>=1.2,<1.5"),
        ({"version": "1", "extras": ["x"], "python": "<3.11"}, "a[x]==1; (python_version < '3.11')"),
    ],
)
def test_poetrys_constraints_become_pips(given, line):
    assert list(poetry.requirements({"a": given})) == [line]


@pytest.mark.parametrize(
    "text",
    [
        'dependency-groups.test = ["b[x]"]\ntool.uv.sources.B.path = "libs/b"',
        'dependency-groups.test = ["b[x]"]\ntool.uv = {sources.b.workspace = true, workspace.members = ["libs/*"]}',
        'dependency-groups.test = ["b[x]"]\n'
        'tool.uv.sources.b = [{git = "x", marker = "os_name == \'nt\'"}, {path = "libs/b"}]',
        'tool.poetry.group.test.dependencies.b = {path = "libs/b", extras = ["x"]}',
        'tool.pdm.dev-dependencies.test = ["-e file:///${PROJECT_ROOT}/libs/b#egg=b[x]"]',
        'dependency-groups.test = ["-e b[x] @ file:///${PROJECT_ROOT}/libs/b"]',
        'tool.hatch.envs.test.dependencies = ["b[x] @ {root:uri}/libs/b"]',
    ],
)
def test_a_folder_of_the_project_is_never_asked_of_an_index(tmp_path, text):
    found = resolved(tmp_path, {"pyproject.toml": text, **INNER})
    assert (found.lines, {path for path, _ in found.local}) == (["c", "d"], {".", "libs/b"})


def test_a_name_means_the_folder_whichever_comes_first(tmp_path):
    assert resolved(tmp_path, {"requirements-test.txt": "b\n-e ./libs/b", **INNER}).lines == ["c"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (
            'dependency-groups.test = ["b"]\ntool.uv.sources.b.path = "../b"',
            "takes b from ../b, which is not in its source",
        ),
        ('dependency-groups.test = [{include-group = "test"}]', "dependency group test: Cyclic"),
    ],
)
def test_what_cannot_be_had_is_named(tmp_path, text, said):
    (tmp_path / "b").mkdir()
    with pytest.raises(InfrastructureError, match=said):
        resolved(tmp_path / "app", {"pyproject.toml": text})


def test_an_sdist_takes_the_rest_of_its_workspace_from_the_index(tmp_path):
    settings = 'dependency-groups.test = ["b"]\ntool.uv.sources.b.workspace = true'
    assert resolved(tmp_path, {"pyproject.toml": settings, "PKG-INFO": ""}).lines == ["b"]


def test_a_backends_metadata_is_read(tmp_path):
    text = "Name: a\nRequires-Python: >=3\nRequires-Dist: b\nRequires-Dist: c; extra == 'test'"
    found = read_metadata(cells.write(tmp_path, {"a-1.dist-info/METADATA": text}))
    assert found == requirements.Metadata("a", ">=3", ["b", "c; extra == 'test'"])


def test_a_lock_goes_before_the_pins_of_a_requirements_file_unless_it_is_out_of_date(tmp_path):
    assert resolved(tmp_path, {"requirements.txt": "a[x]==1\nb>=2"}).pins() == ["a==1"]
    lock = """
        package = [
            {name = "app", version = "1", source = {editable = "."}},
            {name = "a", version = "2"},
            {name = "b", version = "3", resolution-markers = ["python_version < '3.12'"]},
            {name = "b", version = "4", resolution-markers = ["python_version >= '3.12'"]},
            {name = "c", version = "1"},
        ]
        """
    assert resolved(tmp_path, {"uv.lock": lock, "requirements-test.txt": "c>1"}).pins() == ["a==2", "b==4"]


@pytest.mark.parametrize(
    "settings",
    [
        'uv.override-dependencies = ["a==1", "b; os_name == \'nt\'", "C==3"]',
        'uv = {override-dependencies = ["a==1", "C==3"], exclude-dependencies = ["b"]}',
        'pdm.resolution = {overrides = {a = "1", C = "==3"}, excludes = ["b"]}',
    ],
)
def test_overrides_replace_requirements_and_add_none(tmp_path, settings):
    files = {"pyproject.toml": f"tool.{settings}", "requirements-test.txt": "a>1\nb", "constraints.txt": "c==4"}
    wishes = resolved(tmp_path, files).for_pip()
    assert (wishes.lines, wishes.pins, "C==3" in wishes.overrides) == (["a==1"], [], True)


@pytest.mark.parametrize(
    ("name", "entry", "ref"),
    [
        ("uv.lock", 'source.git = "https://h/a?tag=v1#abc"', "abc"),
        ("uv.lock", 'source.git = "https://h/a?tag=v0#abc"', "v1"),
        ("poetry.lock", 'source = {type = "git", reference = "v1", resolved_reference = "abc"}', "abc"),
        ("pdm.lock", 'git = "https://h/a", ref = "v1", revision = "abc"', "abc"),
        ("pylock.toml", 'vcs = {requested-revision = "v1", commit-id = "abc"}', "abc"),
    ],
)
def test_a_repository_is_taken_at_the_locks_commit_unless_that_is_out_of_date(tmp_path, name, entry, ref):
    lock = f'package = [{{name = "a", version = "1", {entry}}}]'
    wishes = resolved(tmp_path, {"requirements-test.txt": "a @ git+https://h/a@v1", name: lock}).for_pip()
    assert (wishes.lines, wishes.pins) == ([f"a @ git+https://h/a@{ref}#subdirectory="], [])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("uv.lock", 'package = [{name = "a", sdist = {url = "https://h/a-1%2Bb.zip?x", hash = "sha256:0f"}}]'),
        ("uv.lock", 'package = [{name = "a", source.url = "https://h/a-1+b.zip", sdist.hash = "sha256:0f"}]'),
        ("poetry.lock", 'package = [{name = "a", files = [{file = "a-1+b.zip", hash = "sha256:0f"}, {file = "c"}]}]'),
        ("poetry.lock", 'metadata.files.a = [{file = "a-1+b.zip", hash = "sha256:0f"}]'),
        ("pdm.lock", 'package = [{name = "a", files = [{url = "https://h/a-1+b.zip", hash = "sha256:0f"}]}]'),
        ("pylock.toml", 'packages = [{name = "a", sdist = {name = "a-1+b.zip", url = "x", hashes.sha256 = "0f"}}]'),
        ("requirements-test.txt", "a @ https://h/a-1+b.zip \\\n  --hash=sha256:0f\nb==1 # --hash=sha256:1f"),
    ],
)
def test_each_kind_of_lock_gives_the_hashes_of_its_files(tmp_path, name, text):
    assert resolved(tmp_path, {name: text}).for_pip().hashes == [("a-1+b.zip", "sha256:0f")]
