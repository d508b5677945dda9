"""The places of a compiler's first error."""

import pytest

from xrepro.readers.compiler_errors import CompilerError, first_error

GCC = """\
In file included from /usr/include/immintrin.h:47,
                 from my sum.c:1:
/usr/include/avx2intrin.h: In function 'sum':
/usr/include/avx2intrin.h:119:1: error: inlining failed in call to 'always_inline'
  119 | _mm256_add_epi32 (__m256i __A, __m256i __B)
      | ^~~~~~~~~~~~~~~~
my sum.c:5:12: note: called from here
other.c:2:1: error: a later one
"""
RUSTC = """\
warning: unused variable: `a`
 --> src/main.rs:1:9

error[E0308]: mismatched types
  --> /x/crates/vendor/a-1.0.0/lib.rs:39:34
   |
39 |     libc::puts(text as *const i8);
   |     ---------- ^^^^^^^^^^^^^^^^^ expected `*const u8`, found `*const i8`

error: could not compile `a` (lib) due to 1 previous error
"""
PYTHON = """\
Traceback (most recent call last):
  File "/x/case/bug.py", line 1, in <module>
    import new
  File "/x/case/new.py", line 3
    type Pair = tuple[int, int]
         ^^^^
SyntaxError: invalid syntax
"""


@pytest.mark.parametrize(
    ("log", "text", "places"),
    [
        (GCC, "inlining failed in call to 'always_inline'", [("/usr/include/avx2intrin.h", 119), ("my sum.c", 5)]),
        (
            "/usr/bin/ld: /x/a.c:7:(.text+0x9): undefined reference to `f'",
            "undefined reference to `f'",
            [("/x/a.c", 7)],
        ),
        ("  cargo:warning=zip/crc.c:4:2: error: #error x86 only", "#error x86 only", [("zip/crc.c", 4)]),
        (RUSTC, "mismatched types: expected `*const u8`, found `*const i8`", [("/x/crates/vendor/a-1.0.0/lib.rs", 39)]),
        ("# a\n../a@v1/b.go:8:5: undefined: F\n../a@v1/c.go:1:1: later", "undefined: F", [("../a@v1/b.go", 8)]),
        (PYTHON, "SyntaxError: invalid syntax", [("/x/case/new.py", 3)]),
    ],
)
def test_the_first_error_has_its_places(log, text, places):
    error = first_error(log)
    assert (error.text, list(error.places[: len(places)])) == (text, places)


def test_an_error_that_the_build_survived_is_passed_over():
    fatal = "b.c:2:1: error: fatal"
    assert first_error(f"a.c:1:1: error: a probe\n{fatal}", fatal) == CompilerError("fatal", (("b.c", 2),))


@pytest.mark.parametrize("log", ["    sum_test.go:12: got 3", "a.c:1:2: warning: unused", "error: linking failed", ""])
def test_other_output_names_no_place(log):
    assert first_error(log) is None
