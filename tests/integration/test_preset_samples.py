"""The built-in presets on models of public bugs, on correct programs and on real projects.

docs/tested.md has the figures that these tests hold.
"""

import json
import shutil
from functools import cache

import cells
import pytest

from xrepro.config.preset_cells import cells_like
from xrepro.platforms import builtin_catalog

pytestmark = [
    pytest.mark.slow,
    pytest.mark.xdist_group("preset-samples"),
    pytest.mark.skipif(cells.NATIVE != "x86_64", reason="a preset lists the differences from x86_64"),
]
CATALOG = builtin_catalog()
PROGRAMS = cells.REPOSITORY / "tests/programs"
# Each program's preset, and every difference that is blamed.
KNOWN_BUGS = {
    "fixed-prototype": ("m1", {"calling-convention": "exposed"}),
    "long-double-key": ("m1", {"platform-code": "exposed"}),
    "big-frame": ("m1", {"thread-stack": "exposed"}),
    "unnamed-semaphore": ("m1", {"libc": "exposed"}),
    "platform-register": ("m1", {"reserved-register": "exposed"}),
    "relaxed-unlock": ("asahi", {"memory-ordering": "flagged"}),
    "map-order": ("m1", {"platform-code": "exposed"}),
    "jit-left-writable": ("m1", {"jit-write-protect": "exposed"}),
    "negative-to-unsigned": ("m1", {"architecture": "exposed"}),
    "stale-code": ("graviton", {"instruction-cache": "exposed"}),
    "boxed-pointer": ("graviton", {"address-width": "exposed"}),
    "unaligned-atomic": ("graviton", {"alignment": "exposed"}),
    "new-atomics": ("rpi4", {"cpu-features": "exposed"}),
    "unaligned-load": ("rpi32", {"architecture": "exposed", "alignment": "flagged"}),
}
REPORTS = {
    "jit-never-unlocked": ("m1", {"jit-write-protect": "exposed"}),
    "mac-means-intel": ("m1", {"platform-code": "exposed"}),
    "packed-stack-arguments": ("m1", {"platform-code": "exposed"}),
    "mac-means-big-endian": ("m1", {"platform-code": "exposed"}),
    "fused-multiply": ("m1", {"architecture": "exposed"}),
    "end-on-the-stack": ("m1", {}),  # missed: no cell has its heap above its stack
    "char-table": ("graviton", {"char-signedness": "exposed"}),
    "disk-size": ("rpi32", {"word-size": "exposed"}),
    "size-through-int": ("ibm-z", {"architecture": "exposed"}),
    "decoder-buffer": ("alpine", {}),  # missed: the buffer just fits the stack of today's musl
}
MAC_ONLY = {
    "constant-page": ("m1", {"page-size": "exposed"}),
    "unguarded-jit": ("m1", {"jit-write-protect": "exposed"}),
}
BUGS = KNOWN_BUGS | REPORTS | MAC_ONLY


def differences(ran, case):
    found = json.loads((ran.folder / "results.json").read_text())["differences"]
    return [each for each in found if each["case"] == case]


def blamed(ran, case):
    found = differences(ran, case)
    return {each["factor"]: each["result"] for each in found if each["result"] in ("exposed", "flagged", "error")}


@pytest.fixture(scope="module")
def bugs_like(tmp_path_factory):
    """One run for each preset, of its bugs and their fixed versions."""

    @cache
    def run(preset):
        folder, files = tmp_path_factory.mktemp(preset), {}
        for source in (
            path for kind in ("known_bugs", "reports", "mac_only") for path in PROGRAMS.glob(f"{kind}/*.c*")
        ):
            if BUGS[source.stem][0] == preset:
                files[f"repro/{source.name}"] = source.read_bytes()
                files[f"repro/fixed-{source.name}"] = b"#define FIXED\n" + source.read_bytes()
        return cells.run(cells.write(folder, files), "--like", preset)

    return run


@pytest.mark.parametrize("name", BUGS)
def test_a_bug_is_blamed_on_its_cause(bugs_like, name):
    preset, causes = BUGS[name]
    ran = bugs_like(preset)
    assert blamed(ran, name) == causes, differences(ran, name)


@pytest.mark.parametrize("name", BUGS)
def test_its_fixed_version_passes(bugs_like, name):
    ran, case = bugs_like(BUGS[name][0]), f"fixed-{name}"
    found = differences(ran, case)
    others = {
        each["factor"]: each["result"] for each in found if each["result"] not in ("pass", "not-covered", "untouched")
    }
    # It rewrites one page 1,999 times, and so outlasts the checks.
    assert others == ({"instruction-cache": "skipped"} if name == "stale-code" else {}), found
    assert "pass" in {each["result"] for each in found}
    assert {result["outcome"] for result in ran.results if result["case"] == case} == {"pass"}


PRESETS = {name: [cell.id for cell in cells_like(name, CATALOG).combined] for name in CATALOG.presets}
CELLS = sorted({cell for joined in PRESETS.values() for cell in joined})
CORRECT = [source.stem for source in sorted(PROGRAMS.glob("correct/*.c*"))]
# The cases that a cell may skip: the case, a part of the cell's id, and a part of the reason.
SKIPS = [
    ("fences", "-tsan", "fence"),
    ("containers", "-musl-", "C++"),
]


def assert_no_alarm(result):
    if result["outcome"] == "skipped":
        case, cell, reason = result["case"], result["cell"], result["reason"]
        assert any(case == name and part in cell and why in reason for name, part, why in SKIPS), (cell, reason)
    else:
        assert result["outcome"] == "pass", (result["cell"], result["reason"], result["output"])


@pytest.fixture(scope="module")
def correct(tmp_path_factory):
    """Presets share cells, and a program that passes in a preset's joined cells runs in no others."""
    folder = tmp_path_factory.mktemp("correct")
    shutil.copytree(PROGRAMS / "correct", folder / "repro")
    return cells.run(folder, *CELLS)


@pytest.mark.parametrize("name", CORRECT)
def test_a_correct_program_raises_no_alarm(correct, name):
    for cell in CELLS:
        assert_no_alarm(correct.of(name, cell))


@pytest.mark.parametrize("project", ["libinih", "libyaml", "tinyxml2", "cjson"])
def test_a_real_projects_tests_pass(tmp_path, project):
    """Each cell gets three: cJSON stands in for TinyXML-2 with musl, which has no C++."""
    musl = PRESETS["alpine"]
    chosen = {"cjson": musl, "tinyxml2": [cell for cell in CELLS if cell not in musl]}.get(project, CELLS)
    shutil.copytree(PROGRAMS / "debian_projects" / project, tmp_path / "repro" / project)
    ran = cells.run(tmp_path, *chosen)
    for cell in chosen:
        assert_no_alarm(ran.of(project, cell))
