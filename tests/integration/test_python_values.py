"""Python's values, compared between real cells. Each program is one kind of fault, and marks the line to name first."""

import json
from dataclasses import replace

import pytest
from cells import NATIVE, REPOSITORY, cell, write, xrepro

from xrepro.config import parse_cell, single_file_matrix
from xrepro.controller.cache import Cache
from xrepro.diagnosis.lines.clue import Contrast, NoClues
from xrepro.diagnosis.lines.python_values.runs import compare_python_values
from xrepro.diagnosis.lines.sources import Sources
from xrepro.engine.builder import Builder

pytestmark = pytest.mark.skipif(NATIVE != "x86_64", reason="the right answers are those of an x86_64 machine")
SYSTEMS = {"i386": "debian13", "s390x": "debian12"}  # with Python 3.13 and 3.11
QUICK = ("among_noise", "swallowed_error")
TESTS = {"in_a_test": (("in_a_test.py", "test_header"),)}
S390X = "debian12-s390x-gcc-debug"
PURE_PROJECT = {
    "pyproject.toml": '[project]\nname = "frames"\nversion = "1"\n[tool.pytest.ini_options]\n',
    "src/frames/__init__.py": """
        import struct

        HEADER = struct.calcsize("Ll")

        def body(frame):
            return frame[HEADER:]
    """,
    "tests/test_frames.py": """
        import pytest
        from frames import body

        @pytest.mark.parametrize("text", [b"", b"hi"])
        def test_body(text):
            assert body(bytes(16) + text) == text
    """,
}
WITH_EXTENSION = {
    "setup.py": 'from setuptools import *\nsetup(name="delta", ext_modules=[Extension("delta", ["delta.c"])])',
    "delta.c": """
        #include <Python.h>

        static PyObject *delta(PyObject *module, PyObject *bytes) {
            char first = PyBytes_AsString(bytes)[0];
            return PyLong_FromLong(first);
        }
        static PyMethodDef methods[] = {{"delta", delta, METH_O}, {0}};
        static PyModuleDef module = {PyModuleDef_HEAD_INIT, "delta", 0, 0, methods};
        PyMODINIT_FUNC PyInit_delta(void) { return PyModule_Create(&module); }
    """,
    "tests/test_delta.py": "import delta, pytest\ndef test_back(): assert delta.delta(bytes([255])) == -1",
}


def clues(program, arch):
    system = SYSTEMS[arch]
    matrix = single_file_matrix(program, os=[system], arch=[arch], toolchain=["gcc"], profile=["debug"], traits=[])
    failing, passing = (parse_cell(f"{system}-{each}-gcc-debug", matrix.catalog) for each in (arch, NATIVE))
    case = replace(matrix.cases[0], only=())
    with Builder(matrix, Cache()) as builder:
        built = builder.build(builder.prepare_cell(failing, case).environment, case)
        contrast = Contrast(
            builder=builder,
            case=case,
            sources=Sources(built.trees, built.dependencies),
            failing=failing,
            passing=passing,
            runs=1,
            is_late=lambda: False,
            say=print,
            failed_tests=TESTS.get(program.stem, ()),
        )
        return compare_python_values(contrast, "narrowed" if arch == "i386" else "punned")


@pytest.mark.parametrize(
    "program",
    [
        pytest.param(file, id=file.stem, marks=() if file.stem in QUICK else pytest.mark.slow)
        for file in sorted((REPOSITORY / "tests/programs/python_values").glob("*/*.py"))
    ],
)
def test_the_line_that_made_the_value_comes_first(program):
    found, lines = clues(program, program.parent.name), program.read_text().splitlines()
    named = [(lines[clue.line.number - 1].strip(), clue.evidence) for clue in found]
    assert named
    assert named[0][0].endswith("# first"), named
    if program.stem in ("among_noise", "agrees_in_the_end"):
        assert all(line.endswith("# first") or how.does == "follows" for line, how in named), named


@pytest.mark.slow
def test_a_failure_that_the_recorder_hides_gives_a_reason(tmp_path):
    hides = "import sys\nassert sys.maxsize > 2**32 or 'usercustomize' in sys.modules"
    write(tmp_path, {"shy.py": hides})
    with pytest.raises(NoClues, match="while its values are recorded, it passes on i386"):
        clues(tmp_path / "shy.py", "i386")


@pytest.mark.slow
def test_values_that_differ_only_beyond_what_is_shown_are_not_quoted(tmp_path):
    write(tmp_path, {"long.py": "import struct\nassert struct.pack('99xI', 1).endswith(bytes(3))"})
    assert clues(tmp_path / "long.py", "s390x")[0].evidence.does == "differs-later"


def diagnose(folder, *arguments):
    done = xrepro("diagnose", *arguments, "--out", "found", cwd=folder)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads((folder / "found/explanation.json").read_text())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("release", "check", "failing", "factor", "file", "text"),
    [
        (
            "dpkt==1.9.4",
            "import dpkt; assert dpkt.in_cksum(b'abc') == 15261",
            S390X,
            "byte-order",
            "dpkt/dpkt.py",
            "array",
        ),
        # Only the cell that passes has a wheel of this one, and both have a wheel of the next.
        (
            "mmh3==3.1.0",
            "import mmh3; assert mmh3.hash('hello world') == 1586663183",
            S390X,
            "byte-order",
            "MurmurHash3.cpp",
            "p[i]",
        ),
        (
            "lru-dict==1.3.0",
            "import lru; lru.LRU(2**33)",
            "debian12-i386-gcc-debug",
            "word-size",
            "src/lru/_lru.c",
            "PyArg_Parse",
        ),
    ],
    ids=["python", "extension", "prebuilt"],
)
def test_diagnose_looks_inside_a_dependency(tmp_path, release, check, failing, factor, file, text):
    write(tmp_path, {"bug.py": f'# /// script\n# dependencies = ["{release}"]\n# ///\n{check}\n'})
    found = diagnose(tmp_path, "bug.py", "--cell", failing)
    first = found["locations"][0]
    assert [cause["factor"] for cause in found["causes"]] == [factor]
    assert (first["file"], "==".join(first["package"].values())) == (file, release)
    assert text in first["source"][str(first["line"])]
    assert found["locations"][-1]["file"] == "bug.py"


@pytest.mark.slow
def test_a_flag_finds_the_function_in_a_projects_extension(tmp_path):
    found = diagnose(write(tmp_path, WITH_EXTENSION), ".", "--cell", cell("arm64"))
    assert [(cause["factor"], cause["confirmed"]) for cause in found["causes"]] == [("char-signedness", True)]
    first = found["locations"][0]
    assert (first["file"], first["function"], first["confirmed"]) == ("delta.c", "delta", True)


@pytest.mark.slow
def test_a_projects_failed_test_leads_to_its_line(tmp_path):
    found = diagnose(write(tmp_path, PURE_PROJECT), ".", "--cell", cell("i386"))
    assert [cause["factor"] for cause in found["causes"]] == ["word-size"]
    first = found["locations"][0]
    assert (first["file"], first["line"]) == ("src/frames/__init__.py", 3)
    assert not [note for note in found["notes"] if "could not" in note]
    assert not [each["name"] for each in found["experiments"] if "wrapv" in each["name"]]  # nothing is compiled


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arch", "names"), [("arm64", "x86_64"), ("s390x", "x86_64 i686 aarch64 armv7l ppc64le riscv64")]
)
def test_a_table_that_lacks_the_machines_name(tmp_path, arch, names):
    program = f'import os\nmachine = os.uname()\nprint(dict.fromkeys("{names}".split())[machine.machine])'
    found = diagnose(write(tmp_path, {"bug.py": program}), "bug.py", "--cell", cell(arch))
    assert [(cause["factor"], cause["confirmed"]) for cause in found["causes"]] == [("machine-name", True)]
    assert found["locations"][0]["line"] in (2, 3)
