"""The founding bugs' cases in repro/ give the results that repro/README.md states."""

import re

import pytest
from cells import NATIVE, REPOSITORY, cell, functions, run

pytestmark = pytest.mark.skipif(NATIVE != "x86_64", reason="the table was made on x86_64")
slow = pytest.mark.slow


def results(tmp_path, cases, *cells):
    ran = run(REPOSITORY, *cells, f"--case={cases}", out=tmp_path)
    assert ran.status == 0, ran.stdout
    return ran


def outcomes(ran):
    return {(result["case"], result["cell"]): result["outcome"] for result in ran.results}


@slow
@pytest.mark.parametrize(("arch", "traits"), [("x86_64", ["wx"]), ("arm64", ["page16k", "schar", "wx"])])
def test_the_small_jit_shows_three_symptoms_and_a_fix(tmp_path, arch, traits):
    debug, release = (cell(arch, "gcc", profile, *traits) for profile in ("debug", "release"))
    ran = results(tmp_path, "small-jit*", cell(arch), debug, release)
    assert outcomes(ran) == {
        ("small-jit", cell(arch)): "pass",
        ("small-jit", release): "hang",
        ("small-jit", debug): "crash",
        ("small-jit-no-write", debug): "crash",
        ("small-jit-fixed", debug): "pass",
    }
    assert "bytes" in str(ran.of("small-jit-no-write")["crashes"][0]["frames"][0])  # a local


@slow
def test_jemalloc_needs_a_real_16k_kernel_to_fail(tmp_path):
    plain, large = cell("arm64"), cell("arm64", "gcc", "debug", "page16k")
    assert outcomes(results(tmp_path, "jemalloc*", plain, large)) == {
        ("jemalloc-4k", plain): "pass",
        ("jemalloc-4k", large): "crash",
        ("jemalloc-16k", large): "pass",
    }


@slow
def test_a_library_traps_only_under_valgrind(tmp_path):
    traced = [cell("x86_64", "gcc", "debug", tool) for tool in ("valgrind", "callgrind")]
    ran = results(tmp_path, "valgrind-trap", cell(), *traced)
    assert [ran.of(cell=name)["verdict"] for name in (cell(), *traced)] == ["ok", "reproduced", "reproduced"]


@slow
def test_the_signal_race_shows_a_rate(tmp_path):
    result = results(tmp_path, "signal-race", cell()).of()
    assert 0 < result["failures"] < result["runs"]
    assert {"take_sample", "call"} <= set(functions(result["crashes"][0]))


@slow
def test_the_jvms_own_report_is_read(tmp_path):
    result = results(tmp_path, "jvm-overrun", cell("x86_64", "openjdk", "asis")).of()
    assert any("Overrun.main" in function for function in functions(result["crashes"][0]))
    assert any("hs_err_pid" in name for name in result["files"])


@slow
def test_r_profiles_with_other_threads_alive(tmp_path):
    result = results(tmp_path, "r-profiling", cell("x86_64", "r", "asis")).of()
    assert (result["runs"], result["failures"]) == (30, 0)


@slow
@pytest.mark.parametrize("system", ["debian12", "debian13"])
def test_ghc_survives_its_probes(tmp_path, system):
    ran = results(tmp_path, "ghc-*", f"{system}-x86_64-ghc-asis-uprobes")
    for case in ("ghc-launched", "ghc-attached"):
        (log,) = (name for name in ran.of(case)["files"] if "uprobes." in name)
        assert re.search(r"@entries: [1-9].*@returns: [1-9]", (ran.folder / log).read_text(), re.DOTALL)
        assert ran.of(case)["platform"]["ghc"] == "8.2.2"


@slow
def test_snappys_assembly_fails_on_arm64_until_it_is_fixed(tmp_path):
    ran = results(tmp_path, "snappy-*", cell(), cell("arm64"))
    assert [key for key, outcome in outcomes(ran).items() if outcome != "pass"] == [("snappy-0.0.2", cell("arm64"))]
    assert ran.of("snappy-0.0.2", cell("arm64"))["failure"]["frames"][0]["file"] == "encode_arm64.s"
