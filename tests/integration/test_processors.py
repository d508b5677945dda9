"""A model of a processor fails what the real one would, and nothing else."""

import shutil

import pytest
from cells import NATIVE, REPOSITORY, cell, functions, run, write

from xrepro.platforms import builtin_catalog

slow = pytest.mark.slow


def run_programs(folder, cells, names):
    shutil.copytree(REPOSITORY / "tests/programs/processors", folder / "repro")
    return run(folder, *cells, *(word for name in names for word in ("--case", name)))


@pytest.mark.parametrize(
    ("arch", "traits", "endings"),
    [
        ("arm64", "cortexa72", {"lse": "SIGILL"}),
        (NATIVE, "manycores", {"pinned-workers": "pass", "openmp": "pass", "per-cpu-table": "SIGABRT"}),
        pytest.param("arm64", "neoversen1", {"lse": "pass", "odd-atomic": "SIGBUS"}, marks=slow),
        pytest.param("arm64", "applecpu", {"odd-atomic": "pass", "sve": "SIGILL"}, marks=slow),
        pytest.param("arm64", "applecpu+page16k", {"odd-atomic": "pass", "short-pointer": "pass"}, marks=slow),
        pytest.param("arm64", "va48", {"short-pointer": "SIGSEGV"}, marks=slow),
        pytest.param("armhf", "cortexa7", {"odd-load": "SIGBUS"}, marks=slow),
        pytest.param("x86_64", "nehalem", {"avx": "SIGILL", "avx-if-present": "pass"}, marks=slow),
    ],
)
def test_programs_end_as_on_the_real_machine(tmp_path, arch, traits, endings):
    ran = run_programs(tmp_path, [cell(arch, "gcc", "debug", *traits.split("+"))], endings)
    assert {r["case"]: r["crashes"][0]["signal"] if r["crashes"] else r["outcome"] for r in ran.results} == endings
    assert all("main" in functions(crash) for result in ran.results for crash in result["crashes"])


@pytest.mark.skipif(NATIVE == "arm64", reason="the model runs in a virtual machine")
def test_a_cleared_environment_keeps_the_processor_and_stays_clear(tmp_path):
    files = {
        "repro/lse/lse.c": (REPOSITORY / "tests/programs/processors/lse.c").read_bytes(),
        "repro/lse/case.yml": "build: $CC $CFLAGS lse.c -o lse\nrun: env -i ./lse $(seq 1000)\n",
        "repro/clear.sh": '[ -z "$(env -i /usr/bin/env)" ] && [ "$(env -i A=1 /usr/bin/env B=2 env)" = "A=1\nB=2" ]',
    }
    ran = run(write(tmp_path, files), cell("arm64", "gcc", "debug", "cortexa72"))
    assert [(crash["signal"], functions(crash)[0]) for crash in ran.of("lse")["crashes"]] == [("SIGILL", "main")]
    assert ran.of("clear")["outcome"] == "pass", ran.stdout


@slow
def test_every_foreign_model_is_what_it_claims(tmp_path):
    models = [trait for trait in builtin_catalog().traits.values() if trait.cpu and NATIVE not in trait.arches]
    ran = run_programs(tmp_path, [cell(m.arches[0], "gcc", "debug", m.name) for m in models], ["nothing"])
    assert [result["outcome"] for result in ran.results] == ["pass"] * len(models)


def test_a_model_that_cannot_hold_is_skipped(tmp_path):
    own = {"x86_64": "nehalem", "arm64": "cortexa72"}[NATIVE]
    native, two = cell(NATIVE, "gcc", "debug", own), cell("arm64", "gcc", "debug", "applecpu", "cortexa72")
    ran = run_programs(tmp_path, [native, two, "--via", "sandbox"], ["nothing"])
    assert ran.of(cell=native)["reason"] == f"{own} needs QEMU, and sandbox would use the real processor"
    assert "applecpu contradicts cortexa72" in ran.of(cell=two)["reason"]
