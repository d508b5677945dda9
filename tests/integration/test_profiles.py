"""Each profile and flag trait takes effect, in a project that hard-codes the opposite."""

import re

import cells
import pytest

FILES = {
    "matrix.yml": """
        project: {source: {path: project}}
        profiles:
          size: {cflags: -Os -g, assertions: true}
    """,
    "project/Makefile": "demo: demo.c\n\tgcc -O3 -D NDEBUG -g0 demo.c -Wl,-O1,--strip-all -o demo\n\tstrip demo\n",
    "project/demo.c": """
        #include <assert.h>
        #include <stdio.h>
        int main(void) {
            int assertions = 0;
            assert((assertions = 1));
            printf("assertions=%d signed=%d ", assertions, (char)-1 < 0);
            return 0;
        }
    """,
    "repro/demo.sh": '"$BUILD/demo" && echo "variable=$XREPRO_ASSERTIONS."\n',
    "repro/overrun/case.yml": "project: {}\nonly: {profile: asan}\nprogram: main.c\n",
    "repro/overrun/main.c": "#include <stdlib.h>\nint main(int n, char **v) { return ((char *)malloc(4))[3 + n]; }\n",
    "repro/overflow/case.yml": "project: {}\nonly: {profile: ubsan}\nprogram: main.c\n",
    "repro/overflow/main.c": "int main(int n, char **v) { volatile int x = 2147483647; x += n; return 0; }\n",
}
# The one optimisation level in the DWARF, whether assert() runs, and XREPRO_ASSERTIONS.
PROFILES = {
    "debug": ("-O0", 1, "1"),
    "release": ("-O2", 0, "0"),
    "optdebug": ("-O2", 1, "1"),
    "asan": ("-O0", 1, "1"),
    "ubsan": ("-O0", 1, "1"),
    "asis": ("-O3", 0, ""),
    "size": ("-Os", 1, "1"),
}
SANITIZED = [(cells.NATIVE, "gcc"), (cells.NATIVE, "clang"), ("arm64", "gcc")]
TRAITS = {
    cells.cell("arm64", "gcc", "debug", "schar", "nofma"): ("signed=1", "-ffp-contract=off"),
    cells.cell(cells.NATIVE, "gcc", "debug", "uchar", "wrapv"): ("signed=0", "-fwrapv"),
}
pytestmark = pytest.mark.xdist_group("profiles")


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    chosen = {cells.cell(profile=profile) for profile in PROFILES}
    chosen |= {cells.cell(*pair, profile) for pair in SANITIZED for profile in ("asan", "ubsan")}
    return cells.run(cells.write(tmp_path_factory.mktemp("profiles"), FILES), *sorted(chosen), *TRAITS)


def flags_of(result):
    assert result["outcome"] == "pass", (result["reason"], result["output"])
    return result["build"]["producers"][0].split()


@pytest.mark.parametrize("profile", PROFILES)
def test_profile(ran, profile):
    level, assertions, variable = PROFILES[profile]
    result = ran.of("demo", cells.cell(profile=profile))
    assert [flag for flag in flags_of(result) if flag.startswith("-O")] == [level]
    assert f"assertions={assertions} " in result["output"]
    assert f"variable={variable}." in result["output"]


@pytest.mark.parametrize("cell", TRAITS)
def test_flag_traits(ran, cell):
    output, flag = TRAITS[cell]
    result = ran.of("demo", cell)
    assert flag in flags_of(result)
    assert output in result["output"]


@pytest.mark.parametrize(("arch", "toolchain"), SANITIZED)
@pytest.mark.parametrize(("profile", "case"), [("asan", "overrun"), ("ubsan", "overflow")])
def test_a_sanitizer_stops_the_fault_and_only_that(ran, arch, toolchain, profile, case):
    cell = cells.cell(arch, toolchain, profile)
    assert any(flag.startswith("-fsanitize=") for flag in flags_of(ran.of("demo", cell)))
    result = ran.of(case, cell)
    assert result["outcome"] == "crash", (result["reason"], result["output"])
    assert "main" in cells.functions(result["crashes"][0])


def test_a_sanitizer_is_heard_when_a_script_sets_its_options_and_drops_its_status(tmp_path):
    source = """
        #include <stdlib.h>
        int main(int n, char **v) {
            volatile int x = 2147483645;
            if (n == 2) return ((char *)malloc(4))[4];
            return x += n, n == 4;
        }
    """
    old_report = "./t 1 2>log; sed s/==[0-9]*==/==99999==/ log >&2"
    own_flag = "$CC -g -fsanitize=address t.c -o t"
    table = {  # the profile, the build, the rest of case.yml, and the kind of crash
        "replaced": ("asan", "", "run: ASAN_OPTIONS=detect_leaks=0 ./t 1; true", "heap-buffer-overflow"),
        "cleared": ("ubsan", "", "run: env -i ./t 1 2; true", "signed-integer-overflow"),
        "own": ("debug", own_flag, "run: env -i ./t 1; true", "heap-buffer-overflow"),
        "ignored": ("asan", "", "run: env -i ./t 1; true\nignore_crashes: [t]", None),
        "quoted": ("asan", "", f"run: unset ASAN_OPTIONS; {old_report}", None),
        "recovered": (
            "debug",
            f"{own_flag} -fsanitize=undefined",
            "run: env -i ASAN_OPTIONS=detect_leaks=0 ./t 1 2 3; true",
            None,
        ),
    }
    for name, (profile, build, rest, _) in table.items():
        case = f"only: {{profile: {profile}}}\nbuild: {build or '$CC $CFLAGS t.c -o t'}\n{rest}\n"
        cells.write(tmp_path / "repro" / name, {"case.yml": case, "t.c": source})
    ran = cells.run(tmp_path, *(cells.cell(profile=profile) for profile in ("asan", "ubsan", "debug")))
    for name, (profile, _, _, kind) in table.items():
        result = ran.of(name, cells.cell(profile=profile))
        assert result["outcome"] == ("crash" if kind else "pass"), (name, result["output"])
        assert [crash["kind"] for crash in result["crashes"]] == [kind] * bool(kind)
        assert re.search("AddressSanitizer|runtime error", result["output"]), name


def test_a_compiler_that_is_named_by_its_path_and_version_gets_the_profile(tmp_path):
    files = {
        "repro/a/case.yml": "build: /usr/bin/gcc-14 -O2 -DNDEBUG a.c -o a\nrun: ./a",
        "repro/a/a.c": "#include <assert.h>\nint main(void) { assert(0); }",
    }
    ran = cells.run(cells.write(tmp_path, files), cells.cell("x86_64"), cells.cell("arm64"))
    assert [result["outcome"] for result in ran.results] == ["crash", "crash"]
