"""Files as people write them."""

import pytest

CLEAN = """\
version: 1
project:
  source: {git: "https://example.org/é.git", ref: v1}
  build: |
    ./configure
    make
matrix:
  arch: [x86_64, arm64]
  toolchain:
    - clang
network: true
"""


@pytest.mark.parametrize(
    "written",
    [
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        CLEAN.encode("utf-16-be"),
        f"---\n{CLEAN}---\n",
        CLEAN.replace("arm64", "AArch64").replace("clang", "Clang").replace("true", "Yes"),
        CLEAN.replace("\n    - clang", " clang"),
        CLEAN.replace("[x86_64, arm64]", "x86_64, arm64"),
        CLEAN.replace("- clang", "-\n    - clang\n  profile:\n  exclude: ~") + "suites:\nci: ''\n",
        CLEAN.replace("network: true", "\t\nnetwork:\ttrue\t# why\n\t# more").replace("clang", "clang\t"),
        "x-a: &a {arch: s390x, toolchain: gcc}\n.b: &b {profile: debug}\n"
        + CLEAN.replace("matrix:", "matrix:\n  <<: [*a, *b]"),
    ],
    ids="crlf bom utf16 utf16-no-bom markers case single commas blanks tabs merge".split(),  # noqa: SIM905
)
def test_variant_equals_clean_file(load, written):
    clean = load(CLEAN)
    assert clean.project.build == "./configure\nmake\n"
    assert load(written) == clean


CASE = """\
title: été
only: {arch: [arm64]}
timeout: 120
run: |
  one
  two
expect:
  - {outcome: crash, signal: SIGABRT}
"""


@pytest.mark.parametrize(
    "written",
    [
        CASE.replace("\n", "\r\n").encode(),
        CASE.encode("utf-8-sig"),
        CASE.replace("\n", "\r\n").encode("utf-16"),
        CASE.replace("[arm64]", "ARM64").replace("crash", "Crash").replace("SIGABRT", "sigabrt").replace("  - ", "  "),
        CASE.replace("120", "2m") + "link:\npackages:\n",
        "x-a: &a {outcome: crash}\n" + CASE.replace("outcome: crash", "<<: *a"),
    ],
    ids=["crlf", "bom", "utf16", "case-and-single", "minutes-and-blanks", "merge"],
)
def test_variant_equals_clean_case(load, written):
    (clean,) = load(case=CASE).cases
    assert (clean.title, clean.run, clean.timeout) == ("été", "one\ntwo\n", 120)
    assert load(case=written).cases == (clean,)


@pytest.mark.parametrize("ref", ["1.10", "0123456", "no", "1e3", "0x1F", "2024-01-02", "True", "1_000"])
def test_values_stay_as_typed(load, ref):
    assert load(f"project: {{source: {{git: 'h:r', ref: {ref}}}}}").project.source.ref == ref


def test_merged_value_is_blamed_where_it_was_written(refusal):
    assert refusal("x-a: &a\n  arch: arm46\nmatrix:\n  <<: *a\n").startswith("matrix.yml:2: ")


BOMB = "x-0: &a0 [x, x]\n" + "".join(f"x-{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("written", "line", "cause"),
    [
        ("network: true\nversion: 1\nnetwork: false", 3, "duplicate key 'network', first given on line 1"),
        ("matrix:\n\tarch: arm64", 2, "indented with a tab"),
        ("matrix:\n  os: debian13\n  \tarch: arm64", 3, "indented with a tab"),
        ("project:\n  build: make\tall", 2, "holds a tab"),
        ("version:\xa01\nnetwork: true", 1, "no-break space"),
        ("version: 1\n# caf\xe9".encode("latin-1"), 2, "Save the file as UTF-8"),
        ("version: 1\n# \x07", 2, "U+0007"),
        ('project: {build: "a\\0"}', 1, "NUL"),
        ('project: {build: "\\ud800"}', 1, "not a character"),
        ("matrix:\n  arch: [arm64\nnetwork: true", 3, "starts on line 2"),
        ("suites:\n  a: {cells: *-arm64-*}", 2, "quotes"),
        ("project:\n  build: ! grep x y", 2, "quotes"),
        ("project:\n  build: echo a: b", 2, "quotes"),
        ("version: 1\n---\nversion: 1", 2, "second YAML document"),
        ('version: 1\ninventory: "\\U99999999"', 2, "escape"),
        ("%YAML 1.3\n---\nversion: 1", 1, "%YAML version"),
        ("- a", 1, "expected a map"),
        ("# nothing\n", 1, "empty"),
        ("x-a: &a [*a]", 1, "no earlier anchor"),
        ("x-a: " + "[" * 5000, 1, "limit of 32 levels"),
        (BOMB, 12, "aliases expand past"),
        ("#" * (2 << 20), 1, "limit of 1 MiB"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusal_names_line_and_cause(refusal, written, line, cause):
    message = refusal(written)
    assert message.startswith(f"matrix.yml:{line}: ")
    assert cause in message
