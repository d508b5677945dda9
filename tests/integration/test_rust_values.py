"""`diagnose` finds the line that made a wrong value in Rust, and not the panic that follows."""

import json
import shutil

import pytest
from cells import NATIVE, REPOSITORY, cell, write, xrepro

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(NATIVE != "x86_64", reason="the right answers are those of an x86_64 machine"),
]
BUGS = REPOSITORY / "tests/programs/language_bugs"
BIG_ENDIAN = "debian12-s390x-gcc-debug"


def diagnose(folder, name, failing):
    done = xrepro("diagnose", name, "--cell", failing, "--out", "found", cwd=folder)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads((folder / "found/explanation.json").read_text())


def text_of(location):
    return location["source"][str(location["line"])]


@pytest.mark.parametrize(
    ("name", "failing", "factor"),
    [
        ("char_sign.rs", cell("arm64"), "char-signedness"),
        ("native_order.rs", BIG_ENDIAN, "byte-order"),
        ("mixed_record.rs", BIG_ENDIAN, "byte-order"),
        ("byte_view.rs", BIG_ENDIAN, "byte-order"),
        ("hex_dump.rs", BIG_ENDIAN, "byte-order"),
        ("narrow_lanes.rs", cell("arm64"), "platform-code"),
        ("ledger", cell("i386"), "word-size"),
    ],
)
def test_the_fault_comes_first_and_the_panic_after_it(tmp_path, name, failing, factor):
    shutil.copytree(BUGS, tmp_path, dirs_exist_ok=True)
    found = diagnose(tmp_path, name, failing)
    assert [cause["factor"] for cause in found["causes"]] == [factor]
    assert text_of(found["locations"][0]).endswith("// the fault")
    assert "here on" in found["locations"][-1]["evidence"]
    assert len(found["locations"]) == 2 or factor == "platform-code"  # what agrees in the end is not named


def with_dependency(folder, dependency, main):
    manifest = f'[package]\nname = "report"\nversion = "0.1.0"\nedition = "2021"\n[dependencies]\n{dependency}\n'
    write(folder, {"report/Cargo.toml": manifest, "report/src/main.rs": main})
    return diagnose(folder, "report", BIG_ENDIAN)


def test_a_dependencys_cfg_is_not_taken_for_the_byte_order(tmp_path):
    main = "fn main() { assert!(align_of::<crossbeam_utils::CachePadded<u8>>() <= 128); }"
    found = with_dependency(tmp_path, 'crossbeam-utils = "=0.8.21"', main)
    assert [(cause["factor"], cause["confirmed"]) for cause in found["causes"]] == [("platform-code", True)]


def test_a_read_inside_a_dependency(tmp_path):
    main = """
        use std::hash::Hasher;
        fn main() {
            let mut hasher = twox_hash::XxHash64::with_seed(0);
            hasher.write(b"Hello, world!\\0");
            assert_eq!(hasher.finish(), 0x7b06_c531_ea43_e89f);
        }"""
    found = with_dependency(tmp_path, 'twox-hash = { version = "=1.6.2", default-features = false }', main)
    assert [cause["factor"] for cause in found["causes"]] == ["byte-order"]
    first, last = found["locations"][0], found["locations"][-1]
    assert (first["package"]["name"], first["file"], first["line"]) == ("twox-hash", "src/lib.rs", 116)
    assert last["file"] == "src/main.rs"


def test_a_build_that_cannot_be_traced_gets_one_note_and_the_panics_line(tmp_path):
    case = "build: rustc --emit=obj,link bug.rs && readelf -h bug.o\nrun: $UNDER ./bug\n"
    write(tmp_path, {"odd/case.yml": case, "odd/bug.rs": (BUGS / "char_sign.rs").read_text()})
    found = diagnose(tmp_path, "odd", cell("arm64"))
    (note,) = (note for note in found["notes"] if "could not compare values" in note)
    assert "readelf" not in note
    assert "assert_eq!" in text_of(found["locations"][0])
