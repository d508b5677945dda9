"""Lines in dependencies, and their order on a stack."""

import pytest

from xrepro.diagnosis.lines.sources import Line, Sources
from xrepro.diagnosis.lines.stacks import stack_clues
from xrepro.model.crash import Frame
from xrepro.model.explanation import Explanation, Location
from xrepro.model.failure import Failure
from xrepro.model.package import Package
from xrepro.model.result import Result
from xrepro.reports.explanation import as_markdown, as_summary

SITE = "packages/lib/python3.13/site-packages"
FILES = {
    "case/src/lib.rs": "own",
    "case/bug.py": "clock.at(when)\nclock.at(2045, 'x', zone=None)\n",
    "case/vendor/modules.txt": "# example.com/a v1.0.0\n# example.com/a/b v0.2.0\n# example.com/c v1.0.0 => ./c\n",
    "case/vendor/example.com/a/b/b.go": "vendored",
    "case/vendor/example.com/c/c.go": "replaced",
    "crates/vendor/zip-sys-0.1.0/.cargo-checksum.json": "{}",
    "crates/vendor/zip-sys-0.1.0/Cargo.toml": '[package]\nname = "zip-sys"\nversion = "0.1.0+z"',
    "crates/vendor/zip-sys-0.1.0/src/lib.rs": "crate",
    "crates/vendor/zip-sys-0.1.0/zip/crc.c": "bundled",
    "go-modules/example.com/!big/v2@v2.1.0/x/x.go": "module",
    "go-modules/example.com/testify@v1.0.0/require/require.go": "t.FailNow()",
    f"{SITE}/My_Clock-3.0.dist-info/RECORD": "clock/at.py,sha256=0,1\n",
    f"{SITE}/clock/at.py": "return fromtimestamp(when)\nraise ValueError(when)\nraise NotImplementedError\n",
    f"{SITE}/xrepro_extensions.py": "ours",
    "wheel-0/fast-1.2-cp313-cp313-linux_s390x.whl": "",
    "wheel-0/sdist/src/fast.c": "extension",
}
CRATE, CLOCK = Package("zip-sys", "0.1.0+z"), Package("my-clock", "3.0")


@pytest.fixture
def sources(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    trees = {f"/x/{name}/": tmp_path / name for name in ("case", "crates", "go-modules", "packages", "wheel-0")}
    return Sources(trees, list(trees)[1:])


@pytest.mark.parametrize(
    ("path", "file", "package", "text"),
    [
        ("src/lib.rs", "src/lib.rs", None, "own"),
        ("/x/crates/vendor/zip-sys-0.1.0/src/lib.rs", "src/lib.rs", CRATE, "crate"),
        ("/elsewhere/vendor/zip-sys-0.1.0/src/lib.rs", "src/lib.rs", CRATE, "crate"),
        ("./zip/crc.c", "zip/crc.c", CRATE, "bundled"),
        (
            "/x/go-modules/example.com/!big/v2@v2.1.0/x/x.go",
            "x/x.go",
            Package("example.com/Big/v2", "v2.1.0"),
            "module",
        ),
        ("/x/case/vendor/example.com/a/b/b.go", "b.go", Package("example.com/a/b", "v0.2.0"), "vendored"),
        ("/x/case/vendor/example.com/c/c.go", "vendor/example.com/c/c.go", None, "replaced"),
        (f"/x/{SITE}/clock/at.py", "clock/at.py", CLOCK, "return fromtimestamp(when)"),
        ("/x/wheel-0/sdist/src/fast.c", "src/fast.c", Package("fast", "1.2"), "extension"),
    ],
)
def test_a_path_leads_to_its_package_and_its_text(sources, path, file, package, text):
    assert sources.line(path, 1) == Line(file, 1, package)
    assert sources.text(Line(file, 1, package)) == text


@pytest.mark.parametrize(
    "path", ["/rustc/1a/library/core/src/lib.rs", f"/x/{SITE}/xrepro_extensions.py", "../sysdeps/crc.c"]
)
def test_standard_libraries_and_our_own_files_are_no_dependencies(sources, path):
    assert sources.line(path, 1) is None


@pytest.mark.parametrize(
    ("inner", "number", "own", "files"),
    [
        (f"{SITE}/clock/at.py", 1, 1, ["clock/at.py", "bug.py"]),
        (f"{SITE}/clock/at.py", 2, 1, ["bug.py", "clock/at.py"]),  # it rejects a value
        (f"{SITE}/clock/at.py", 2, 2, ["clock/at.py", "bug.py"]),  # which is the same on every platform
        (f"{SITE}/clock/at.py", 3, 1, ["clock/at.py", "bug.py"]),
        ("go-modules/example.com/testify@v1.0.0/require/require.go", 1, 1, ["bug.py"]),
    ],
)
def test_a_dependency_comes_first_unless_it_only_objects(sources, inner, number, own, files):
    frames = Frame(function="at", path=f"/x/{inner}", line=number), Frame(path="/x/case/bug.py", line=own)
    failure = Failure(kind="panic", signature="panic in at", message="", frames=frames)
    result = Result(cell="cell", case="case", outcome="fail", verdict="fail", failure=failure)
    assert [clue.line.file for clue in stack_clues(result, sources)] == files


def test_the_package_is_shown():
    location = Location(file="clock/at.py", line=1, evidence="It stops.", package=CLOCK)
    found = Explanation(cell="cell", case="case", status="explained", locations=(location,), answer="It fails.")
    assert all("clock/at.py:1 of my-clock 3.0" in show(found) for show in (as_summary, as_markdown))
