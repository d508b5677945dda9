"""The grid and the causes."""

from dataclasses import replace

import pytest
from page_steps import in_both_browsers, opened, search, texts
from playwright.sync_api import expect
from unit.reports.sample_runs import (
    ARM,
    ASSERTION,
    S390,
    crashed,
    every_verdict,
    large,
    result,
    run_of,
)

from xrepro.reports.page import data

pytestmark = pytest.mark.xdist_group("page")
IS_UNCOVERED = """(node) => {
  const { x, y, width, height } = node.getBoundingClientRect();
  return node.contains(document.elementFromPoint(x + width / 2, y + height / 2));
}"""


def test_the_grid_and_one_entry_for_each_bug(show):
    page = show(every_verdict())
    assert texts(page, "h1") == ["4 surprises"]
    assert texts(page, "#grid tbody th") == ["smoke", "deep-nesting", "null-key", "gpu"]
    assert texts(page, "#grid tbody tr:nth-child(3) a") == ["R reproduced", "N not-reproduced", "F flaky"]
    [entry] = [text for text in texts(page, ".finding") if "SIGABRT" in text]
    for part in (ARM, S390, "assert(s->top < s->size);", "spare", "sandbox, qemu-user", "3 of 20"):
        assert part in entry


def test_an_empty_run(show):
    assert texts(show(run_of()), "h1, #grid p") == ["Nothing ran", "No results."]


@in_both_browsers
@pytest.mark.parametrize(("cell_count", "case_count", "length"), [(12, 1, 6), (12, 14, 54), (3, 2, 54), (12, 2, 54)])
def test_verdicts_can_be_tapped_on_a_phone(page, show, cell_count, case_count, length):
    page.set_viewport_size({"width": 390, "height": 700})
    results = large(cell_count, case_count).results
    show(run_of(*(replace(r, case=r.case.ljust(length, "x"), cell=f"{r.cell}-page16k-uchar") for r in results)))
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    first, last = page.locator("#grid a").first, page.locator("#grid a").last
    page.locator(".scroll").evaluate("(node) => node.scrollIntoView()")
    assert first.evaluate(IS_UNCOVERED)
    assert min(first.bounding_box()["width"], first.bounding_box()["height"]) >= 24
    page.locator(".scroll").evaluate("(node) => (node.scrollTo(1e5, 0), node.scrollIntoView(false))")
    assert last.evaluate(IS_UNCOVERED)
    last.click()
    expect(page.get_by_role("button", name="Close")).to_be_in_viewport()


def test_two_cases_that_hang_in_their_own_main_are_two_causes(visit, real):
    assert real.of("spins")["failure"]["signature"] == real.of("waits")["failure"]["signature"]
    page = visit(real.folder)
    headlines = ["hang (spinning) in main at main.c:2", "hang (blocked) in main at main.c:4"]
    assert [
        text for text in texts(page, ".finding > summary > b") if "in main at" in text and "hang" in text
    ] == headlines
    search(page, "waits", 1)
    assert texts(page, ".finding > summary > b") == headlines[1:]


def test_a_filtered_cause_has_the_headline_of_what_is_left(show):
    moved = replace(ASSERTION, frames=(replace(ASSERTION.frames[2], line=57),))
    page = show(run_of(crashed(ARM, "one"), crashed(S390, "two", moved)))
    assert texts(page, ".finding > summary > b") == ["SIGABRT in push at stack.c:41"]
    search(page, "s390x", 1)
    assert texts(page, ".finding > summary > b") == ["SIGABRT in push at stack.c:57"]


@pytest.mark.slow
def test_five_thousand_results(show):
    run = large(50, 100)
    page = show(run)
    assert page.locator("#grid td a").count() == 5000
    assert page.locator("#grid a.red").count() == sum(each.is_failure for each in run.results)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    search(page, "riscv64 skipped", sum(each.verdict == "skipped" for each in run.results))


@pytest.mark.slow
def test_a_grid_too_large_to_draw_shows_surprises_first_and_the_rest_on_request(show):
    page = show(run_of(*(result(ARM, f"case-{number}") for number in range(6100)), crashed()))
    assert texts(page, "#grid a.red, #grid .more") == ["X unexpected", "Show more (101 cases left)"]
    page.locator("#grid .more").press("Enter")
    assert page.locator("#grid a").count() == 6101
    assert page.evaluate("document.activeElement.title") == f"case-5999 on {ARM}: ok"


def test_past_the_budget_a_result_says_where_its_evidence_is(show, monkeypatch):
    monkeypatch.setattr(data, "EVIDENCE_BUDGET", 1)
    page = show(run_of(result(), crashed()))
    assert "assert(s->top < s->size);" in page.inner_text(".finding")
    expect(opened(page, "smoke")).to_contain_text("results.json has this result's evidence")


def test_a_phone_shows_all_rows_and_a_small_window_says_that_there_are_more(page, show):
    page.set_viewport_size({"width": 390, "height": 600})
    show(large(2, 18))
    assert page.locator(".scroll").evaluate("(node) => node.scrollHeight <= node.clientHeight")
    expect(page.locator(".hint")).to_be_hidden()
    page.set_viewport_size({"width": 900, "height": 400})
    expect(page.locator(".hint")).to_have_text("Scroll the grid down for all 18 cases.")
