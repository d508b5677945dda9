"""`--like m1` on models of twenty public reports from Macs. docs/tested.md has the figures."""

import json
import re

import cells
import pytest

pytestmark = [
    pytest.mark.slow,
    pytest.mark.xdist_group("mac-reports"),
    pytest.mark.skipif(cells.NATIVE != "x86_64", reason="the programs pass on x86_64 Linux"),
]
MAC = "macmodel-arm64-clang-debug"
PROGRAMS = cells.REPOSITORY / "tests/programs/mac_reports"
BUILT = "it is built as on a Mac"
# Words of the one difference that is blamed, and of the failure's output.
REPRODUCED = {
    "abstract_socket": ("no abstract socket names", "FileNotFoundError"),
    "bin_true": ("/bin is not /usr/bin", "it did not start"),
    "boolean-order": ("qsort", "list[at - 1].count"),
    "bytes_in_name": ("must be UTF-8", "Illegal byte sequence"),
    "call_numbers": ("arm64's instructions", "asked for stat"),
    "count-processors": ("no /proc", ""),
    "empty-argument": ("getopt stops", "trace.cmd"),
    "fast-integer": (BUILT, "multiply"),
    "if-macos": (BUILT, "__cxx11"),
    "late-watch": (BUILT, "was not seen"),
    "own-clock": (BUILT, "clock_gettime"),
    "private_tmp": ("are in /private", "/private/tmp"),
    "sed-in-place": ("sed is BSD's", "sed:"),
    "server_root": (BUILT, "AssertionError"),
    "stale-message": (BUILT, "want No user found"),
    "throw-prototype": (BUILT, "exception specification"),
    "without-cocoa": (BUILT, "MacSystem"),
}
NEEDS_FRAMEWORK = {"certificate_error": "CoreFoundation", "own-enumerators": "Cocoa"}
NAMES = [*REPRODUCED, *NEEDS_FRAMEWORK, "default-standard"]  # the last needs Apple's clang 16 or older


def with_programs(folder, fixed):
    files = {}
    for path in (path for path in PROGRAMS.rglob("*") if path.is_file() and path.suffix != ".md"):
        name, text = path.relative_to(PROGRAMS), path.read_bytes()
        files[f"repro/{name}"] = re.sub(rb"(FIXED(?:: u8)?[ =]+)0", rb"\g<1>1", text) if fixed else text
    return cells.write(folder, files)


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    return cells.run(with_programs(tmp_path_factory.mktemp("bugs"), fixed=False), "--like", "m1")


def test_each_bug_passes_on_linux(tmp_path):
    ran = cells.run(with_programs(tmp_path, fixed=False), cells.cell())
    assert {result["case"]: result["outcome"] for result in ran.results} == dict.fromkeys(NAMES, "pass")


@pytest.mark.parametrize("name", REPRODUCED)
def test_a_bug_is_blamed_on_its_cause(ran, name):
    cause, printed = REPRODUCED[name]
    found = json.loads((ran.folder / "results.json").read_text())["differences"]
    [blamed] = [each for each in found if each["case"] == name and each["result"] == "exposed"]
    assert cause in blamed["says"]
    assert printed in ran.of(name, MAC)["output"]


@pytest.mark.parametrize("name", NEEDS_FRAMEWORK)
def test_a_bug_that_needs_a_framework_is_skipped_by_name(ran, name):
    assert ran.of(name, MAC)["outcome"] == "skipped"
    assert NEEDS_FRAMEWORK[name] in ran.of(name, MAC)["reason"]


def test_no_fixed_version_fails(tmp_path):
    ran = cells.run(with_programs(tmp_path, fixed=True), MAC)
    expected = dict.fromkeys(NAMES, "pass") | dict.fromkeys(NEEDS_FRAMEWORK, "skipped")
    assert {result["case"]: result["outcome"] for result in ran.results} == expected
