"""The counts, the lists and the search."""

from dataclasses import replace

import pytest
from page_runs import red_night
from page_steps import address, everywhere, search, texts
from playwright.sync_api import expect
from unit.reports.sample_runs import (
    ARM,
    ASSERTION,
    S390,
    X86,
    crashed,
    result,
    run_of,
)

from xrepro.model.crash import Frame

pytestmark = pytest.mark.xdist_group("page")


@everywhere
def test_the_names_of_changes_and_verdicts_are_searched_exactly(show):
    page = show(red_night())
    for text, shown in {
        "new": 2,
        "fixed": 2,
        "still-failing": 11,
        "still failing": 11,
        "NEW arm64": 1,
        "ok": 3,
    }.items():
        search(page, text, shown)
    search(page, '"new"', 2)
    assert texts(page, "#grid tbody th") == ["renew-lease"]


def test_each_count_shows_just_its_results(show):
    page = show(red_night())
    counts = page.locator(".count a")
    assert [text.lstrip("X✓+\u2212") for text in counts.all_inner_texts()] == [
        "13 unexpected",
        "3 ok",
        "2 new",
        "2 fixed",
        "11 still-failing",
        "1 unchanged",
    ]
    for count, number in zip(counts.all(), (13, 3, 2, 2, 11, 1), strict=True):
        count.click()
        expect(page.locator("#grid a")).to_have_count(number)
    page.get_by_role("checkbox", name="new").check()
    expect(page.locator("#grid a")).to_have_count(3)
    page.get_by_role("button", name="Show all").click()
    expect(page.locator("#grid a")).to_have_count(16)


def test_free_text_finds_titles_and_every_frame(show):
    deep = replace(ASSERTION, frames=(*ASSERTION.frames[:4] * 10, Frame(function="outermost", file="start.c")))
    page = show(run_of(result(title="Leap seconds"), crashed(ARM), crashed(S390, crash=deep)))
    for text, shown in {"leap": 1, "OUTERMOST": 1, "parse.c:120": 2, "drain": 2, "nothing-like-it": 0}.items():
        search(page, text, shown)
    assert texts(page, "#grid p") == ["No results."]


def test_a_count_keeps_the_search(show):
    page = show(red_night())
    search(page, "arm64", 8)
    count = page.get_by_role("link", name="13 unexpected")
    count.click()
    expect(page.locator("#shown")).to_have_text("6 results shown")
    assert page.input_value("#search") == "arm64"
    count.click()
    expect(page.locator("#shown")).to_have_text("8 results shown")


def test_an_architecture_or_a_system_is_an_exact_filter(show):
    old = ARM.replace("debian13", "debian12")
    page = show(run_of(result(X86, "arm64-only", title="aarch64"), result(ARM), result(old), result(S390)))
    for text, shown in {"arm64": 2, "aarch64": 2, "debian12": 1, '"arm64"': 3}.items():
        search(page, text, shown)
    page.get_by_role("button", name="Show all").click()
    page.get_by_title("Show only arm64").first.click()
    expect(page.locator("#grid a")).to_have_count(2)
    expect(page.get_by_label("architecture")).to_have_value("arm64")
    page.get_by_label("system").select_option("debian12")
    expect(page.locator("#grid a")).to_have_count(1)
    assert address(page).endswith("#arch=arm64&os=debian12")
