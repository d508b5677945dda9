"""`xrepro diagnose`, and the lines that it names. The benchmark `diagnosis` gives the rates."""

import json
import shlex
import shutil
import time

import cells
import pytest
from cells import NATIVE, REPOSITORY, cell, write, xrepro

pytestmark = [
    pytest.mark.xdist_group("diagnose"),
    pytest.mark.skipif(NATIVE != "x86_64", reason="the right answers are those of an x86_64 machine"),
]
PROGRAMS = REPOSITORY / "tests/programs"
REAL_BUGS = json.loads((PROGRAMS / "real_bugs/truth.json").read_text())
# The flag changes the values of all three functions, and only `find` needs it.
TWO_FILES = {
    "matrix.yml": """
        project: {source: {path: my lib}, build: $CC $CFLAGS -c hash.c find.c}
        matrix: {os: debian13, arch: x86_64, toolchain: gcc}
    """,
    "my lib/hash.c": """
        unsigned hash(const char *text) {
            unsigned sum = 0;
            while (*text) sum = sum * 31 + *text++;
            return sum;
        }
    """,
    "my lib/find.c": """
        int weight(const char *text) { return text[0] * 2; }

        int find(const int *items, int count, int wanted) {
            char at = -1;
            while (count--)
                if (items[count] == wanted) at = count;
            return at;
        }
    """,
    "repro/absent/case.yml": 'build: $CC $CFLAGS main.c "$BUILD"/*.o -o main\nrun: ./main\n',
    "repro/absent/main.c": r"""
        unsigned hash(const char *);
        int weight(const char *), find(const int *, int, int);

        int main(void) {
            int items[] = {hash("caf\xe9") | 1, weight("\xe9") | 1};
            return find(items, 2, 0) >= 0;
        }
    """,
}
# Its process id and addresses differ in every run, and it goes through millions of values before the faulty line.
NOISY = """
    #include <stdint.h>
    #include <stdio.h>
    #include <unistd.h>

    static unsigned low_half(uint64_t number) {
        return *(unsigned *)&number;
    }

    int main(void) {
        uint64_t noise = getpid() + (uintptr_t)&noise, sum = 0;
        for (unsigned n = 0; n < 200000; n++) sum += n % 7;
        unsigned low = low_half(sum);
        for (unsigned n = 0; n < 1000; n++) noise = noise * 31 + n;
        printf("%u %d\\n", low, noise == 1);
        return low != sum;
    }
"""
# Both files have one name and one function, and the harmless one runs first.
NAMESAKES = {
    "case.yml": "build: $CC $CFLAGS main.c a/util.c b/util.c -o main\nrun: ./main\n",
    "a/util.c": "static int get(char *s) { return *s; }\nint hash(char *s) { return get(s) & 1; }\n",
    "b/util.c": "static int get(char *s) { return *s; }\nint delta(char *s) { return get(s); }\n",
    "main.c": 'int hash(char *), delta(char *);\nint main(void) { hash("\\xfd"); return delta("\\xfe") != -2; }\n',
}
# Where `char` is unsigned, an optimiser learns what `is_negative` returns, and tells its caller.
FOLDED = """
    static __attribute__((noinline)) int is_negative(const char *text) { return text[0] < 0; }

    int main(int count, char **words) {
        char text[2] = {0xf0 + count};
        return !is_negative(text);
    }
"""
HARMLESS_FIRST = """
    #include <stdio.h>
    int main(void) {
        const char *text = "\\xf0\\xf1";
        printf("%d\\n", text[0]);
        return text[1] >= 0;
    }
"""
KNOWS_MACHINES = """
    #include <string.h>
    #include <sys/utsname.h>
    int main(void) {
        struct utsname names;
        return uname(&names) || !strstr("x86_64 aarch64 i686 armv7l", names.machine);
    }
"""
# It takes a fraction of its limit natively, and more than the limit under an emulator.
NEEDS_SPEED = """
    #include <math.h>
    #include <time.h>
    int main(void) {
        volatile double x = 1.1;
        clock_t start = clock();
        for (int n = 0; n < 3000000; n++) x = sin(x) + 1;
        return clock() - start > CLOCKS_PER_SEC * 0.12;
    }
"""
BY_THE_CLOCK = "#include <time.h>\nint main(void) { return %s; }\n"


def diagnose(folder, *arguments):
    done = xrepro("diagnose", *arguments, "--out", "out", cwd=folder)
    assert "Traceback" not in done.stderr, done.stderr
    return done, json.loads((folder / "out/explanation.json").read_text())


def factors(found):
    return [cause["factor"] for cause in found["causes"]]


def places(found):
    return [(each["file"], each["line"]) for each in found["locations"]]


def test_a_flag_confirms_the_one_function_that_needs_it_and_the_offered_cell_keeps_the_bug(tmp_path):
    done, found = diagnose(write(tmp_path, TWO_FILES), "absent", "--cell", cell("arm64"))
    [location] = found["locations"]
    assert (done.returncode, found["reproduced"], factors(found)) == (0, True, ["char-signedness"])
    assert (*places(found)[0], location["function"], location["confirmed"]) == ("find.c", 7, "find", True)
    assert "-1 with `-fsigned-char` and 255 on arm64" in location["evidence"]
    for shown in (done.stdout, (tmp_path / "out/explanation.md").read_text()):
        assert "> 7 |     return at;" in shown
        assert "`signed char`" in shown

    again = xrepro(*shlex.split(found["experiments"][1]["rerun"])[1:], "--json", cwd=tmp_path)
    assert json.loads(again.stdout)["results"][0]["cell"] == found["experiments"][1]["cell"]
    project = TWO_FILES["matrix.yml"].strip().partition("\n")[0]
    write(tmp_path, {"matrix.yml": f"{project}\n{found['matrix_entry']}\n"})
    assert cells.run(tmp_path, out="nightly").of(cell=cell("arm64"))["outcome"] == "fail"


@pytest.mark.slow
def test_a_namesake_in_another_folder_is_not_blamed(tmp_path):
    write(tmp_path / "both", NAMESAKES)
    _, found = diagnose(tmp_path, "./both", "--cell", cell("arm64"))
    assert places(found) == [("b/util.c", 1)]


@pytest.mark.slow
@pytest.mark.parametrize("toolchain", ["gcc", "clang"])
def test_a_caller_is_not_blamed_for_what_the_optimiser_told_it(tmp_path, toolchain):
    start = f"debian13-arm64-{toolchain}-release"
    _, found = diagnose(write(tmp_path, {"folded.c": FOLDED}), "folded.c", "--cell", start)
    assert [each["function"] for each in found["locations"] if each["confirmed"]] == ["is_negative"]


@pytest.mark.slow
def test_the_other_lines_of_a_confirmed_function_are_shown(tmp_path):
    _, found = diagnose(write(tmp_path, {"two.c": HARMLESS_FIRST}), "two.c", "--cell", cell("arm64"))
    assert sorted(places(found)) == [("two.c", 4), ("two.c", 5)]
    assert "Look first at" in found["answer"]


@pytest.mark.slow
def test_a_build_that_fails_gets_the_line_of_its_error(tmp_path):
    source = 'int main(void) { return 0; }\n_Static_assert(sizeof(long) == 8, "wide");\n'
    _, found = diagnose(write(tmp_path, {"wide.c": source}), "wide.c", "--cell", cell("i386"))
    assert (factors(found), places(found), found["notes"]) == (["word-size"], [("wide.c", 2)], [])
    assert found["answer"].startswith("It does not build for i386 Linux.")


def test_values_are_compared_where_no_flag_helps(tmp_path):
    _, found = diagnose(write(tmp_path, {"noisy.c": NOISY}), "noisy.c", "--like", "ibm-z")
    assert (factors(found), places(found)) == (["byte-order"], [("noisy.c", 6)])
    assert not found["locations"][0]["confirmed"]
    assert "with shifts" in found["remedy"]
    assert "0x927ba on x86_64 and 0 on s390x" in found["locations"][0]["evidence"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "arch", "cause", "remedy"),
    [
        (KNOWS_MACHINES, "s390x", ("machine-name", True), "name"),
        (NEEDS_SPEED, "arm64", ("timing", False), "time limits"),
    ],
    ids=["name", "speed"],
)
def test_the_machines_name_and_the_emulators_speed_are_called_that(tmp_path, source, arch, cause, remedy):
    _, found = diagnose(write(tmp_path, {"bug.c": source}), "bug.c", "--cell", cell(arch))
    assert [(each["factor"], each["confirmed"]) for each in found["causes"]] == [cause]
    assert remedy in found["remedy"]
    assert bool(found["matrix_entry"]) == (cause[0] != "timing")


@pytest.mark.slow
@pytest.mark.parametrize("start", [("--cell", cell()), ("--like", "m1")], ids=["cell", "m1"])
@pytest.mark.parametrize("fails", ["time(0) < {soon}", "time(0) / 8 % 2"], ids=["once", "recurring"])
def test_a_failure_that_follows_the_clock_has_no_cause(tmp_path, fails, start):
    source = BY_THE_CLOCK % fails.format(soon=int(time.time()) + 8)
    _, found = diagnose(write(tmp_path, {"clock.c": source}), "clock.c", *start)
    assert factors(found) in ([], ["none"])
    assert (found["locations"], found["remedy"]) == ([], None)
    assert "exposed" not in [each["result"] for each in found["differences"]]


def test_a_report_names_the_machine_and_a_correct_program_lists_what_was_tried(tmp_path):
    report = "==7==ERROR: AddressSanitizer: SEGV on unknown address 0x0 (pc 0x1 bp 0x2 sp 0x3 T0)\n"
    report += "    #0 0x1 in main /src/fine.c:1\n    #1 0x2 in __libc_start_main (/lib/s390x-linux-gnu/libc.so.6+0x2)\n"
    write(tmp_path, {"fine.c": "int main(void) { return 0; }\n", "report.txt": report})
    done, found = diagnose(tmp_path, "fine.c", "--report", "report.txt")
    assert "--like ibm-z" in done.stderr
    assert (done.returncode, found["reproduced"], found["causes"], found["locations"]) == (1, False, [], [])
    results = {each["factor"]: each["result"] for each in found["differences"]}
    assert results["architecture"] == "pass"
    assert "not-covered" in results.values()
    assert found["answer"].startswith("Not reproduced")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["fine.c", "--like", "m1", "--cell", cell()], "give only one"),
        (["fine.c", "--like", "gravitron"], "graviton"),
        (["gone.c", "--like", "m1"], "gone.c"),
        (["fine.c", "--report", "fine.c"], "fine.c"),
    ],
)
def test_bad_input_names_its_cause(tmp_path, arguments, cause):
    done = xrepro("diagnose", *arguments, cwd=write(tmp_path, {"fine.c": "int main(void) { return 0; }\n"}))
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr


def test_a_named_cell_need_not_be_in_the_matrix(tmp_path):
    files = {
        "matrix.yml": "matrix: {arch: s390x}",
        "repro/a/case.yml": "run: exit 0\nonly: {os: debian13, traits: uchar}",
    }
    _, found = diagnose(write(tmp_path, files), "a", "--cell", cell(NATIVE, "gcc", "debug", "uchar"))
    assert found["status"] == "does-not-fail"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["libb64-newline", "pycryptodome-sha3", "duktape-bytecode", "siphashc-offset"])
def test_a_real_bug(tmp_path, name):
    truth = REAL_BUGS[name]
    shutil.copytree(PROGRAMS / "real_bugs", tmp_path, dirs_exist_ok=True)
    _, found = diagnose(tmp_path, name)
    assert factors(found) == truth["factors"]
    assert places(found)[0] in [(truth["file"], line) for line in truth["lines"]]


@pytest.mark.slow
def test_the_size_of_time_t_in_a_packaged_library_is_not_put_down_to_the_release(tmp_path):
    shutil.copytree(PROGRAMS / "real_bugs", tmp_path, dirs_exist_ok=True)
    _, found = diagnose(tmp_path, "softflowd-expire", "--cell", cell("armhf"))
    assert factors(found) == ["time-size"]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["off-by-one.c", "wrong-rounding.c"])
def test_a_failure_that_shows_everywhere_has_no_line(tmp_path, name):
    _, found = diagnose(tmp_path, PROGRAMS / "everywhere" / name, "--like", "rpi32")
    assert (factors(found), found["locations"], found["matrix_entry"]) == (["none"], [], None)
