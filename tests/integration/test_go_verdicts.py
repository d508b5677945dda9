"""A Go suite gets the verdict that `go test` gives it, whatever its tests print or do."""

import cells
import pytest
from cells import cell

ALLOCATES_NOTHING = """
    type box struct{ n int }
    func newBox() *box { return &box{n: 1} }
    var total int
    func TestInlined(t *testing.T) {
        if n := testing.AllocsPerRun(10, func() { total += newBox().n }); n != 0 { t.Fatal(n) }
    }
"""
POSES = r"""
    func TestLogs(t *testing.T) { t.Log("input:\n=== RUN   TestLogs\n--- FAIL: TestLogs (0.00s)\nFAIL") }
    func TestPrints(t *testing.T) { fmt.Print("--- FAIL: TestLogs (0.00s)\n\x16--- FAIL: TestPrints (0.00s)\n") }
"""
LEAVES = """
    func TestA(t *testing.T) { fmt.Println("PASS"); syscall.Exit(0) }
    func TestB(t *testing.T) { t.Fatal("got 3, want 4") }
"""
FLOODS = r"""
    func TestA(t *testing.T) { t.Fail() }
    func TestB(t *testing.T) { os.Stdout.Write(bytes.Repeat([]byte("some log line of a test\n"), 3000000)) }
"""
SLEEPS = """
    func TestSleeps(t *testing.T) { t.Run("long", func(t *testing.T) { time.Sleep(time.Hour) }) }
    func TestChosen(t *testing.T) { t.Run("long", func(t *testing.T) {}); t.Run("other", func(t *testing.T) {}) }
    func TestLeftOut(t *testing.T) { t.Fail() }
"""
FAULTS_IN_C = """
    package p
    // static int load(volatile int *p, int extra) { int sum = extra + 1; return sum + *p; }
    import "C"
    func Load() int { return int(C.load(nil, 41)) }
"""


def source(body, *imports):
    return "package p\n" + "".join(f'import "{name}"\n' for name in ("testing", *imports)) + body


def run(folder, packages, arguments=None, more=None):
    files = {"go.mod": "module example.com/m\n\ngo 1.21\n", "matrix.yml": "project: {source: {path: .}}\n"}
    for name, text in packages.items():
        files[f"{name}/x_test.go"] = text
        build = f"xrepro-tests --compile {(arguments or {}).get(name, '')} ./{name}"
        files[f"repro/{name}/case.yml"] = f"build: {build}\nrun: xrepro-tests\n"
    return cells.run(cells.write(folder, {**files, **(more or {})}), cell())


def verdict(result):
    return result["outcome"], {test["name"]: test["status"] for test in result["tests"]}


def test_nothing_that_a_test_prints_or_does_changes_the_others_results(tmp_path):
    packages = {
        "correct": source(ALLOCATES_NOTHING + POSES, "fmt"),
        "leaves": source(LEAVES, "fmt", "syscall"),
        "sleeps": source(SLEEPS, "time"),
    }
    one_file = {
        "repro/exits_test.go": source("func TestA(t *testing.T) { os.Exit(0) }\nfunc TestB(t *testing.T) {}", "os"),
        "repro/none_test.go": "//go:build ignore\n\n" + source("func testLower(t *testing.T) { t.Fail() }"),
    }
    ran = run(tmp_path, packages, {"sleeps": "-timeout 2s -run 'Sleeps|Chosen/long'"}, one_file)
    assert verdict(ran.of("correct")) == ("pass", dict.fromkeys(("TestInlined", "TestLogs", "TestPrints"), "passed"))
    assert verdict(ran.of("leaves")) == ("fail", {"TestA": "failed", "TestB": "failed"})
    assert "got 3, want 4" in ran.of("leaves")["tests"][1]["message"]
    hung = {"TestSleeps": "error", "TestSleeps/long": "error"}
    chosen = dict.fromkeys(("TestChosen", "TestChosen/long"), "passed")
    assert verdict(ran.of("sleeps")) == ("hang", {**hung, **chosen})
    assert ran.of("sleeps")["failure"]["signature"].startswith("hang in sleeps.TestSleeps")
    assert verdict(ran.of("exits_test")) == ("fail", {"TestA": "failed", "TestB": "passed"})
    assert verdict(ran.of("none_test")) == ("skipped", {})


@pytest.mark.slow
def test_floods_vet_coverage_messages_and_variables(tmp_path):
    packages = {
        "floods": source(FLOODS, "os", "bytes"),
        "vetted": source('func TestA(t *testing.T) { t.Logf("%d", "text") }'),
        "covered": source("func TestA(t *testing.T) {}"),
        "plain": source('func TestSum(t *testing.T) { t.Fatal("got 3, want 4") }'),
        "faults": source("func TestLoad(t *testing.T) { Load() }"),
    }
    more = {"faults/p.go": FAULTS_IN_C, "covered/p.go": "package p\nfunc F() {}\n"}
    ran = run(tmp_path, packages, {"covered": "-coverprofile=c.out"}, more)
    assert verdict(ran.of("floods")) == ("fail", {"TestA": "failed", "TestB": "passed"})
    assert ran.of("vetted")["outcome"] == "build-failed"
    assert verdict(ran.of("covered")) == ("pass", {"TestA": "passed"})
    assert "got 3, want 4" in ran.of("plain")["output"]
    assert ran.of("plain")["failure"]["frames"][0]["source"]
    fault = ran.of("faults")["failure"]["frames"][0]
    assert (fault["function"], fault["arguments"]["extra"], fault["locals"]["sum"]) == ("load", "41", "42")


@pytest.mark.slow
def test_a_crash_shows_the_variables_that_gos_optimiser_removes(tmp_path):
    walks = """
        type node struct{ v int; next *node }
        func walk(n *node, steps int) int {
            total := steps * 2
            for i := 0; i < steps; i++ { total += n.v; n = n.next }
            return total
        }
        func TestWalk(t *testing.T) { debug.SetTraceback("crash"); t.Log(walk(&node{v: 7}, 3)) }
    """
    result = run(tmp_path, {"walks": source(ALLOCATES_NOTHING + walks, "runtime/debug")}).of()
    assert verdict(result) == ("crash", {"TestInlined": "passed", "TestWalk": "failed"})
    (walk,) = (frame for frame in result["crashes"][0]["frames"] if str(frame["function"]).endswith(".walk"))
    assert (walk["arguments"]["steps"], walk["locals"]) == ("3", {"i": "1", "total": "13"})


@pytest.mark.slow
def test_the_files_that_flags_ask_for_are_kept(tmp_path):
    function = "package p\nfunc F() int {\n\treturn 1\n}\n"
    fuzz = "func FuzzF(f *testing.F) { f.Fuzz(func(t *testing.T, b []byte) { if len(b) > 0 { t.Fail() } }) }"
    across = "-coverpkg=./... -coverprofile $XREPRO_LOGS/c.out"
    profiles = "-cpuprofile cpu.out -memprofile=mem.out -trace trace.out -coverprofile c.out"
    files = {
        "go.mod": "module example.com/m\n\ngo 1.21\n",
        "matrix.yml": "project: {source: {path: .}}\n",
        **{f"{name}/p.go": function for name in ("one", "two", "untested")},
        "one/p_test.go": source("func TestF(t *testing.T) { F() }"),
        "two/p_test.go": source(f"func TestF(t *testing.T) {{ F() }}\n{fuzz}"),
        "repro/all/case.yml": "build: xrepro-tests --compile -coverprofile=c.out\nrun: xrepro-tests\n",
        "repro/across/case.yml": f"run: xrepro-tests {across} ./one ./untested\n",
        "repro/profiles/case.yml": f"build: xrepro-tests --compile {profiles} ./one\nrun: xrepro-tests\n",
        "repro/fuzz/case.yml": "build: xrepro-tests --compile -fuzz FuzzF ./two\nrun: xrepro-tests\n",
    }
    ran = cells.run(cells.write(tmp_path, files), cell("arm64"))

    def kept(case, pattern):
        (found,) = (path for path in ran.folder.rglob(pattern) if case in path.parts and "logs" in path.parts)
        return found.read_bytes()

    def counts(case):
        first, *blocks = kept(case, "c.out").decode().splitlines()
        assert first == "mode: set"
        return sorted((block.split("/")[2], block.split()[-1]) for block in blocks)

    assert [ran.of(case)["outcome"] for case in ("all", "across", "profiles", "fuzz")] == [*["pass"] * 3, "fail"]
    assert counts("all") == [("one", "1"), ("two", "1"), ("untested", "0")]
    assert counts("across") == [("one", "1"), ("untested", "0"), ("untested", "0")]  # as `go test` has it
    assert counts("profiles") == [("one", "1")]
    assert kept("profiles", "cpu.out")[:2] == kept("profiles", "mem.out")[:2] == b"\x1f\x8b"
    assert kept("profiles", "trace.out").startswith(b"go 1.")
    assert kept("fuzz", "FuzzF/*").startswith(b"go test fuzz v1")
