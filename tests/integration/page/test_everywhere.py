"""What holds everywhere on the page."""

from dataclasses import replace

import pytest
from browsers import JENKINS_POLICY
from page_runs import diagnosis, red_night
from page_steps import in_both_browsers, texts
from playwright.sync_api import expect
from unit.reports.sample_runs import (
    ARM,
    AWKWARD,
    X86,
    every_verdict,
    saying,
)

from xrepro.model.explanation import Cause, Location

pytestmark = pytest.mark.xdist_group("page")
COLOURS = """[...document.querySelectorAll("#grid a, h1, .quiet, a, .badge, .change")].map((node) => {
  let under = node;
  while (getComputedStyle(under).backgroundColor === "rgba(0, 0, 0, 0)") under = under.parentElement;
  const pair = [getComputedStyle(node).color, getComputedStyle(under).backgroundColor];
  return pair.map((colour) => colour.match(/\\d+/g).map(Number));
})"""


@pytest.mark.parametrize("scheme", ["http"])
@in_both_browsers
def test_where_scripts_are_blocked_it_still_says_what_failed(show):
    page = show(red_night(), policy=JENKINS_POLICY)
    assert page.locator("#search").is_hidden()
    assert texts(page, "h1, h2")[:2] == ["13 surprises, 2 new or changed", "UNEXPECTED: SIGABRT in push at stack.c:41"]
    for part in (f"new (2): merge on {ARM}", f"fixed (2): trim on {X86}", f"rerun: xrepro run {ARM} --case merge"):
        assert part in page.inner_text("body")
    page = show(*diagnosis(), policy=JENKINS_POLICY)
    assert page.locator("#search").is_hidden()
    for part in (">    15    if (value < 0) return -1;", "Reproduced by: char is unsigned"):
        assert part in page.inner_text("body")


def open_every_fold(page):
    while page.locator("details:not([open])").count():
        page.evaluate("document.querySelectorAll('details').forEach((node) => (node.open = true))")
        expect(page.locator("details[open]:not(:has(> div))")).to_have_count(0)


def explanation_saying(text):
    place = Location(file=text, line=1, function=text, evidence=text, source={1: text})
    cause = Cause(factor=text, confirmed=True, text=text, cells=(text,), together_with=(text,))
    words = dict.fromkeys(("case", "signature", "answer", "remedy", "machine", "matrix_entry"), text)
    return replace(diagnosis()[1], causes=(cause,), locations=(place,), notes=(text,), **words)


@pytest.mark.parametrize("text", [AWKWARD, "javascript:alert(1)", "</title><!--<script>"], ids=range(3))
@pytest.mark.parametrize("is_diagnosis", [False, True], ids=["run", "diagnosis"])
def test_foreign_text_stays_text(show, folder, text, is_diagnosis):
    page = show(saying(text), explanation_saying(text) if is_diagnosis else None)
    page.locator("#grid a").first.click()
    open_every_fold(page)
    assert page.evaluate("[document.scripts.length, document.getElementById('injected')]") == [2, None]
    assert set(page.evaluate("[...document.links].map((link) => link.protocol)")) == {"file:"}
    assert text.partition("\n")[0] in texts(page, "dialog .message")[0]
    # The script removes the summary for blocked scripts, so look at that as it is written.
    parse = "(html) => new DOMParser().parseFromString(html, 'text/html').querySelector('#without-script')"
    summary = page.evaluate(
        f"(html) => [...({parse})(html).querySelectorAll('*')].map((node) => [node.localName, node.textContent])",
        (folder / "index.html").read_text(),
    )
    assert {tag for tag, _ in summary} == {"p", "h2", "pre"}
    assert any(text.partition("\n")[0] in shown for _, shown in summary)


def luminance(colour):
    linear = [c / 255 / 12.92 if c <= 10 else ((c / 255 + 0.055) / 1.055) ** 2.4 for c in colour]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("colours", ["light", "dark"])
def test_text_has_wcag_contrast(page, show, colours):
    page.emulate_media(color_scheme=colours)
    shown = ([every_verdict()], [red_night()], diagnosis())
    pairs = [pair for arguments in shown for pair in show(*arguments).evaluate(COLOURS)]
    assert (luminance(pairs[0][1]) > 0.5) == (colours == "light")
    for pair in pairs:
        darker, lighter = sorted(map(luminance, pair))
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, pair
