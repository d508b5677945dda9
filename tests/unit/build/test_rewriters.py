"""The awk programs of the compiler's hooks, against golden outputs. XREPRO_UPDATE_GOLDEN=1 writes those anew."""

import os
import re
import subprocess

import pytest
from cells import REPOSITORY

from xrepro.steps.build.trait_library import TRAIT_CODE

GOLDEN = REPOSITORY / "tests/fixtures/rewriters"
UNIT = ["-v", "unit=sign.c 1"]
PASSES = ["pass=1", "plain.s", "pass=2", "cured.s", "pass=3", "plain.s", "pass=4", "cured.s"]
# By the golden file, whose name up to the first dot is the program's: awk's options, and its inputs.
CALLS = {
    "one_function/differences.out": ([*UNIT, "-v", "folder=/src"], ["plain.s", "cured.s"]),
    "one_function/splice.out": (UNIT, ["chosen", *PASSES]),
    "rust_values/rust.out": ([], ["-f", TRAIT_CODE / "value_trace/instrument.awk", "plain.ll", "plain.ll"]),
    "value_trace/instrument.out": ([], ["plain.ll", "plain.ll"]),
}


def program_of(name):
    return TRAIT_CODE / f"{name.partition('.')[0]}.awk"


@pytest.mark.parametrize("name", CALLS)
def test_a_rewriter_gives_its_golden_output(name):
    (options, inputs), golden = CALLS[name], GOLDEN / name
    env = {"PATH": os.environ["PATH"], "LC_ALL": "C", "XREPRO_TRAITS": "/traits"}
    command = ["awk", *options, "-f", program_of(name), *inputs]
    lines = subprocess.check_output(command, cwd=golden.parent, env=env, text=True).splitlines(keepends=True)
    if os.environ.get("XREPRO_UPDATE_GOLDEN"):
        golden.write_text("".join(lines))
    assert "".join(lines) == golden.read_text()


def test_every_rewriter_has_a_golden_output():
    assert set(TRAIT_CODE.rglob("*.awk")) == set(map(program_of, CALLS))


def test_every_hook_has_a_place_in_the_order():
    order = re.search(r"^hooks='(.*)'", (TRAIT_CODE / "hooks.sh").read_text(), re.MULTILINE)[1].split()
    assert sorted(order) == sorted(hook.parent.name for hook in TRAIT_CODE.glob("*/hook.sh"))
