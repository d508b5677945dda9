"""xrepro-tests and xrepro-build, on projects whose tests fail, skip, crash or are absent."""

import cells
import pytest

pytestmark = pytest.mark.xdist_group("own-suites")

CMAKE = "cmake_minimum_required(VERSION 3.16)\nproject(demo NONE)\nenable_testing()\n"
AUTOMAKE = {
    "configure.ac": """
        AC_INIT([demo], [1])
        AM_INIT_AUTOMAKE([foreign no-dependencies])
        AC_PROG_CC
        AC_ARG_WITH([status], [], [AC_DEFINE_UNQUOTED([STATUS], [$withval])])
        AC_CONFIG_FILES([Makefile])
        AC_OUTPUT
    """,
    "Makefile.am": "check_PROGRAMS = good chosen known\nTESTS = $(check_PROGRAMS) bad.sh\nXFAIL_TESTS = known\n",
    "good.c": "int main(void) { return 0; }",
    "chosen.c": "int main(void) { return STATUS; }",
    "known.c": "int main(void) { return 1; }",
    "bad.sh": "#!/bin/sh\necho the cause; exit 1\n",
}
MESON = {
    "meson.build": """
        project('demo')
        test('good', find_program('true'))
        test('chosen', find_program('sh'), args: ['-c', 'exit ' + get_option('status')])
    """,
    "meson_options.txt": "option('status', type: 'string', value: '0')",
}
# Its files and options, then the outcome and the status of each test.
PROJECTS = {
    "automake": (
        AUTOMAKE,
        "--with-status=77",
        "fail",
        {"good": "passed", "chosen": "skipped", "known": "skipped", "bad.sh": "failed"},
    ),
    "cmake": (
        {"CMakeLists.txt": CMAKE + "add_test(good true)\nadd_test(chosen ${PROGRAM})"},
        "-DPROGRAM=false",
        "fail",
        {"good": "passed", "chosen": "failed"},
    ),
    "cmake-none": ({"CMakeLists.txt": CMAKE}, "", "skipped", {}),
    "cmake-all-skip": (
        {"CMakeLists.txt": CMAKE + "add_test(a false)\nset_tests_properties(a PROPERTIES SKIP_RETURN_CODE 1)"},
        "",
        "skipped",
        {"a": "skipped"},
    ),
    "meson": (MESON, "-Dstatus=1", "fail", {"good": "passed", "chosen": "failed"}),
    "meson-none": ({"meson.build": "project('demo')"}, "", "skipped", {}),
    "make-silent": ({"Makefile": "all:\n\ttouch $(X)\ntest:\n\t@test -f x\n"}, "X=x", "pass", {"make test": "passed"}),
    "make-failing": ({"Makefile": "all:\ncheck:\n\tfalse\n"}, "", "fail", {"make check": "failed"}),
    "make-none": ({"Makefile": "all:\n"}, "", "skipped", {}),
    "make-idle": ({"Makefile": "all:\ncheck: all\n"}, "", "skipped", {}),
    "make-crash": (
        {"Makefile": "a: a.c\ncheck:\n\t-./a\n", "a.c": "int main(void) { __builtin_abort(); }"},
        "",
        "crash",
        {"make check": "passed"},
    ),
    "header": ({"Makefile": "a: a.c\n", "a.c": "#include <yaml.h>\n"}, "", "build-failed", {}),
}


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    folder = tmp_path_factory.mktemp("suites")
    for name, (files, options, _, _) in PROJECTS.items():
        for script in cells.write(folder / name, files).glob("*.sh"):
            script.chmod(0o755)
        case = f"""
            project: {{source: {{path: ../../{name}}}, build: xrepro-build {options}}}
            build: xrepro-tests --compile
            run: xrepro-tests
            collect: {{junit: junit.xml, tap: tests.tap}}
        """
        cells.write(folder, {f"repro/{name}/case.yml": case})
    return cells.run(folder, cells.cell())


@pytest.mark.parametrize("name", PROJECTS)
def test_the_outcome_and_each_tests_status(ran, name):
    result = ran.of(name)
    statuses = {test["name"].rpartition(":")[2]: test["status"] for test in result["tests"]}
    assert (result["outcome"], statuses) == PROJECTS[name][2:], (result["reason"], result["output"])


def test_automakes_programs_are_compiled_before_the_run_and_its_log_is_shown(ran):
    folder = ran.folder / cells.cell() / "automake"
    assert "good.c" in (folder / "case-build.log").read_text()
    assert "good.c" not in (folder / "stdout.log").read_text()
    assert "the cause" in ran.of("automake")["output"]


def test_a_failed_build_names_the_missing_package(ran):
    assert "It did not find the header yaml.h. Try adding libyaml-dev to `packages:`." in " ".join(ran.stdout.split())


@pytest.mark.slow
def test_a_guest_that_cannot_run_ctest_skips(tmp_path):
    files = {
        "CMakeLists.txt": CMAKE + "add_test(good true)",
        "matrix.yml": "project: {source: {path: .}}",
        "repro/tests/case.yml": "run: xrepro-tests",
    }
    foreign = "x86_64" if cells.NATIVE == "arm64" else "arm64"
    result = cells.run(cells.write(tmp_path, files), cells.cell(foreign, "gcc", "debug", "vm")).of()
    assert result["outcome"] == "skipped"
    assert "compile: emulated" in result["reason"]
