"""Code that only one target has, and faults whose effects show far from their lines."""

import json

import pytest
from cells import NATIVE, REPOSITORY, cell, xrepro

pytestmark = [
    pytest.mark.xdist_group("diagnose"),
    pytest.mark.skipif(NATIVE != "x86_64", reason="the right answers are those of an x86_64 machine"),
]
PROGRAMS = REPOSITORY / "tests/programs"


def slow(*row):
    return pytest.param(*row, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("program", "arch", "factor", "confirmed", "place"),
    [
        ("platform_code/x86-header.c", "arm64", "platform-code", False, "x86-header.c:2"),
        slow("platform_code/neon-sum.c", "arm64", "platform-code", True, "neon-sum.c:15"),
        slow("platform_code/fallback.c", "arm64", "platform-code", True, "fallback.c:15"),
        slow("platform_code/cfg.rs", "arm64", "platform-code", True, "cfg.rs:4"),
        slow("platform_code/tagged", "arm64", "platform-code", True, "sum_arm64.go:5"),
        slow("platform_code/branch.py", "arm64", "platform-code", True, "branch.py:7"),
        slow("platform_code/chosen", "arm64", "platform-code", False, "scale_arm.c:4"),
        slow("platform_code/beside-harmless.c", "armhf", "word-size", False, "beside-harmless.c:20"),
        slow("platform_code/gated-check.c", "s390x", "byte-order", False, "gated-check.c:8"),
        slow("platform_code/gated-size.c", "arm64", "platform-code", False, "gated-size.c:5"),
        slow("platform_code/gated.py", "s390x", "byte-order", False, "gated.py:5"),
        slow("platform_code/gated-alone.py", "s390x", "byte-order", False, "gated-alone.py:5"),
        slow("platform_code/gated-elsewhere.py", "s390x", "byte-order", False, "gated-elsewhere.py:5"),
        slow("platform_code/concept", "armhf", "word-size", False, "main.cpp:5"),
        slow("platform_code/gated-test", "s390x", "byte-order", False, "frame.go:6"),
        slow("explain/miscall.c", "armhf", "calling-convention", False, "miscall.c:20"),
        slow("explain/short-argument.c", "i386", "calling-convention", False, "short-argument.c:12"),
        slow("explain/stream.c", "i386", "word-size", False, "stream.c:18"),
        slow("explain/padded-header.c", "i386", "struct-layout", True, "padded-header.c:15"),
        slow("explain/late-time.c", "armhf", "word-size", False, "late-time.c:14"),
    ],
)
def test_the_factor_and_the_first_line(tmp_path, program, arch, factor, confirmed, place):
    found = json.loads(xrepro("diagnose", PROGRAMS / program, "--cell", cell(arch), "--json", cwd=tmp_path).stdout)
    assert [(each["factor"], each["confirmed"]) for each in found["causes"]] == [(factor, confirmed)], found["answer"]
    assert "{file}:{line}".format_map(found["locations"][0]) == place, found["answer"]
    assert found["remedy"]
    assert "<module>" not in found["answer"]
