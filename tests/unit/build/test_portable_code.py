"""The rewriting with which `explain` switches off the code for particular machines."""

import pytest

from xrepro.steps.build.portable_code import portable


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.h", "#if defined(__aarch64__) || __SSE4_2__", "#if defined(X_aarch64__) || X_SSE4_2__"),
        ("a.rs", '#[cfg(not(target_arch = "x86_64"))]', "#[cfg(not(any()))]"),
        ("a.go", "//go:build !arm64 && linux\nvar arm64 int", "//go:build !noarch && linux\nvar arm64 int"),
        ("a.py", "name = platform.machine().lower()", 'name = "other".lower()'),
    ],
)
def test_a_condition_on_the_processor_is_false(name, before, after):
    assert portable(name, before.encode()) == after.encode()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.c", "#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ || __LP64__ || __ARMEB__ || __ARM_FEATURE_UNALIGNED"),
        ("a.rs", '#[cfg(any(target_endian = "big", target_pointer_width = "32", target_os = "linux"))]'),
        ("vendor/golang.org/x/sys/unix/ztypes_linux_arm64.go", "//go:build arm64 && linux"),
    ],
)
def test_other_factors_are_left_alone(name, text):
    assert portable(name, text.encode()) == text.encode()


def test_go_files_for_one_processor_are_left_out():
    assert [portable(name, b"") for name in ("sum_arm64.s", "sum_386.go", "swarm.go")] == [None, None, b""]
