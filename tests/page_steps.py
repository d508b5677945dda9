"""What the tests of the report page do in a browser."""

import pytest
from playwright.sync_api import expect

everywhere = pytest.mark.parametrize(
    ("browser", "scheme"),
    [
        ("chromium", "file"),
        pytest.param("chromium", "http", marks=pytest.mark.slow),
        pytest.param("firefox", "file", marks=pytest.mark.slow),
        pytest.param("firefox", "http", marks=pytest.mark.slow),
    ],
)
in_both_browsers = pytest.mark.parametrize("browser", ["chromium", pytest.param("firefox", marks=pytest.mark.slow)])


def texts(page, selector):
    return page.locator(selector).all_inner_texts()


def box(page, case, cell=""):
    return page.locator(f"#grid a[title^='{case} on {cell}']")


def opened(page, case, cell=""):
    box(page, case, cell).click()
    return page.get_by_role("dialog")


def search(page, text, shown):
    """Starts from all results, so that the count can only be this search's."""
    page.fill("#search", "")
    expect(page.locator("#shown")).to_have_text("")
    page.fill("#search", text)
    expect(page.locator("#shown")).to_have_text(f"{shown} result{'s' * (shown != 1)} shown")


def step(page, direction):
    """Playwright's own go_back waits for a load that Firefox does not report."""
    page.evaluate(f"setTimeout(() => history.{direction}())")


def address(page):
    return page.evaluate("location.href")
