"""The view lives in the address."""

from urllib.parse import urlsplit

import pytest
from page_steps import address, everywhere, in_both_browsers, opened, search, step, texts
from playwright.sync_api import expect
from unit.reports.sample_runs import (
    ARM,
    X86,
    crashed,
    every_verdict,
    result,
    run_of,
)

pytestmark = pytest.mark.xdist_group("page")


@everywhere
def test_reload_back_and_forward_restore_the_open_result(show):
    page = show(every_verdict())
    start = address(page)
    panel = opened(page, "null-key", X86)
    page.reload()
    expect(panel).to_contain_text(f"null-key on {X86}")
    step(page, "back")
    expect(panel).to_be_hidden()
    assert address(page) == start
    step(page, "forward")
    expect(panel).to_contain_text(f"null-key on {X86}")
    page.keyboard.press("Escape")
    expect(panel).to_be_hidden()
    assert address(page) == start


@everywhere
def test_back_from_a_log_restores_the_filters(show, folder):
    (folder / ARM / "deep-nesting").mkdir(parents=True)
    (folder / ARM / "deep-nesting/output.txt").write_text("the whole log")
    page = show(run_of(result(X86), result(ARM), crashed(X86), crashed(ARM, files=(f"{ARM}/deep-nesting/output.txt",))))
    search(page, "arm64", 2)
    page.get_by_role("checkbox", name="ok").uncheck()
    page.get_by_role("link", name="output.txt").click()
    expect(page.locator("body")).to_have_text("the whole log")
    step(page, "back")
    expect(page.locator("#shown")).to_have_text("1 result shown")
    expect(page.locator("#grid a")).to_have_text(["X unexpected"])
    expect(page.locator("#search")).to_have_value("arm64")
    expect(page.get_by_role("checkbox", name="ok")).not_to_be_checked()
    step(page, "back")
    expect(page.locator("#shown")).to_have_text("2 results shown")
    expect(page.get_by_role("checkbox", name="ok")).to_be_checked()


@in_both_browsers
def test_a_link_holds_after_the_folder_has_moved(show, folder):
    case = "café #1 & 100% a+b=c"
    page = show(run_of(result(), crashed(ARM, case), crashed(X86)))
    search(page, "arm64", 1)
    panel = opened(page, case)
    fragment = urlsplit(address(page)).fragment
    moved = folder.rename(folder.with_name("another place"))
    page.goto(f"{(moved / 'index.html').as_uri()}#{fragment}")
    expect(panel).to_contain_text(f"{case} on {ARM}")
    assert texts(page, "#shown") == ["1 result shown"]
    page.evaluate("location.hash = 'case=gone&cell=nowhere'")
    expect(panel).to_contain_text("This run has no such result")
