"""One result."""

import re
import shutil
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import cells
import pytest
from page_steps import box, everywhere, in_both_browsers, opened, search, texts
from playwright.sync_api import expect
from unit.reports.sample_runs import (
    ARM,
    ASSERTION,
    SEGFAULT,
    X86,
    crashed,
    every_verdict,
    run_of,
)

from xrepro.model.crash import Frame

pytestmark = pytest.mark.xdist_group("page")
IS_UNCOVERED = """(node) => {
  const { x, y, width, height } = node.getBoundingClientRect();
  return node.contains(document.elementFromPoint(x + width / 2, y + height / 2));
}"""
LAST_LINE_SHOWS = """(pre) => {
  const { x, bottom } = pre.getBoundingClientRect();
  return document.elementFromPoint(x + 20, bottom - 15) === pre && pre.scrollHeight <= pre.clientHeight;
}"""


def test_each_crashed_process_has_its_program_and_pid(visit, real):
    names = [f"{crash['program']} (pid {crash['pid']})" for crash in real.of("two-programs")["crashes"]]
    assert sorted(name.split()[0] for name in names) == ["client", "server"]
    page = visit(real.folder)
    search(page, "two-programs", 1)
    assert texts(page, ".finding .crash h4") == names
    headings = opened(page, "two-programs").locator(".crash h4").all_inner_texts()
    assert headings == [f"{name}: SIGSEGV in field at crash.c:1" for name in names]


@pytest.mark.parametrize("scheme", ["http"])
def test_each_core_downloads_under_a_name_of_its_own(visit, real):
    page = visit(real.folder)
    links = opened(page, "two-programs").get_by_role("link", name="Download the core").all()
    for link, crash in zip(links, real.of("two-programs")["crashes"], strict=True):
        with page.expect_download() as download:
            link.click()
        assert (
            download.value.suggested_filename == f"two-programs-{cells.cell()}-{crash['program']}-{crash['pid']}.core"
        )


def test_from_disk_each_core_is_named_where_it_lies(visit, real):
    paths = opened(visit(real.folder), "two-programs").locator(".core code").all_inner_texts()
    assert [(real.folder / path).read_bytes()[:4] for path in set(paths)] == [b"\x7fELF"] * 2


def test_the_faulting_thread_is_named_and_the_others_say_where_they_stand(visit, real):
    [crash] = real.of("second-thread")["crashes"]
    assert crash["thread_id"] not in (None, crash["pid"])
    panel = opened(visit(real.folder), "second-thread")
    assert panel.locator("h5").all_inner_texts() == [f"Faulting thread {crash['thread_id']} (worker)", "Other threads"]
    expect(panel.locator(".thread > summary")).to_have_text(
        re.compile(rf"Thread {crash['pid']} .* in wait_for main.c:1\d")
    )


def test_a_use_after_free_shows_who_freed_and_who_allocated(visit, real):
    panel = opened(visit(real.folder), "use-after-free")
    assert panel.locator(".thread > summary").all_inner_texts() == [
        "freed by thread T0 in release main.c:5",
        "previously allocated by thread T0 in acquire main.c:3",
    ]
    expect(panel.locator(".thread .here").first).to_contain_text("free(lease)")
    expect(panel).not_to_contain_text("Other threads")


@in_both_browsers
def test_a_long_output_shows_its_end_with_its_bytes_spelled_out(visit, real):
    assert real.of("long-output")["output"].endswith("2000\nFATAL \udcff is no text\n")
    panel = opened(visit(real.folder), "long-output")
    output = panel.locator(".output")
    output.scroll_into_view_if_needed()
    assert output.evaluate("(node) => node.scrollHeight > 3 * node.clientHeight")
    assert output.locator("pre").evaluate(LAST_LINE_SHOWS)
    assert output.inner_text().rstrip().endswith("FATAL \\xff is no text")
    assert "\ufffd" not in panel.inner_text()


@everywhere
@pytest.mark.parametrize("name", ["out.html", "out.xml"])
def test_a_collected_page_shows_as_text(visit, real, name):
    kept = sorted(path.name for path in real.folder.glob("*/web-page/files/*"))
    assert kept == ["out.html.txt", "out.xml.txt", "plain.xml"]
    page = visit(real.folder)
    opened(page, "web-page").get_by_role("link", name=name).click()
    expect(page.locator("body > pre")).to_contain_text("<script>")
    assert page.evaluate("document.documentElement.id") == ""


def test_a_page_that_0_2_0_collected_gets_no_link(show, folder):
    shutil.copytree(cells.REPOSITORY / "tests/programs/page/web-page", folder / "files")
    page = show(run_of(crashed(files=("files/out.html", "files/out.xml", "files/plain.xml"))))
    assert texts(page, ".finding > div > .links > span") == ["files/out.html", "files/out.xml"]
    assert texts(page, ".finding .links > a") == ["plain.xml"]


def test_links_reach_the_files_whatever_their_names(show, folder):
    case = "café #1 100%"
    page = show(run_of(crashed(ARM, case, files=(f"{ARM}/{case}/output.log", "../outside", "//host/a"))))
    links = page.locator(".finding a").evaluate_all("(links) => links.map((link) => link.href)")
    paths = [Path(url2pathname(urlsplit(link).path)) for link in links]
    assert paths == [folder / ARM / case / "output.log"]


@in_both_browsers
def test_only_a_whole_click_outside_closes_the_panel(show):
    page = show(every_verdict())
    panel = opened(page, "deep-nesting", ARM)
    message = panel.locator(".message").bounding_box()
    page.mouse.move(message["x"] + 200, message["y"] + 15)
    page.mouse.down()
    page.mouse.move(message["x"] + 20, message["y"] + 15)
    assert page.evaluate("getSelection().toString()")
    page.mouse.move(5, message["y"] + 15)
    page.mouse.up()
    expect(panel).to_be_visible()
    page.mouse.click(5, 5)
    expect(panel).to_be_hidden()


@in_both_browsers
def test_close_stays_in_view_and_the_last_show_more_keeps_the_focus(show):
    frames = tuple(Frame(function=f"level{number}", file="deep.c") for number in range(60))
    page = show(run_of(crashed(crash=replace(ASSERTION, frames=frames))))
    panel = opened(page, "deep-nesting")
    for _ in range(2):
        panel.locator(".more").press("Enter")
    expect(panel.locator(".more")).to_have_count(0)
    assert "level40" in page.evaluate("document.activeElement.closest('.frame').textContent")
    assert panel.evaluate("(node) => (node.scrollTop = 1e5, node.scrollTop)") > 300
    assert panel.get_by_role("button", name="Close").evaluate(IS_UNCOVERED)


def test_by_keyboard_alone(show):
    page = show(every_verdict())
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    for key in ("/", "Tab", "Tab", "ArrowRight", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("dialog")).to_contain_text(f"deep-nesting on {ARM}")
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("button", name="Copied")).to_be_focused()
    assert page.evaluate("navigator.clipboard.readText()") == f"xrepro run {ARM} --case deep-nesting"
    page.keyboard.press("Escape")
    expect(box(page, "deep-nesting", ARM)).to_be_focused()


def test_another_thread_has_its_source_and_a_long_stack_says_that_it_was_cut(visit, real):
    panel = opened(visit(real.folder), "second-thread")
    panel.locator(".thread > summary").click()
    expect(panel.locator(".thread .source")).to_contain_text("pthread_join(thread, 0);")
    expect(panel).not_to_contain_text("cut here")
    panel.get_by_role("button", name="Close").click()
    expect(opened(panel.page, "deep")).to_contain_text("The stack is cut here, after its innermost 64 frames.")


def test_a_hung_tool_is_named_and_files_of_one_name_differ(visit, real):
    page = visit(real.folder)
    assert "hang (blocked) in sleep" in texts(page, ".finding > summary b")
    assert not re.search(r"#\d+ +0x", real.stdout)
    links = opened(page, "sleeps").locator(".links").last.locator("a").all_inner_texts()
    assert [text[-9:] for text in links if text.endswith("/out.txt")] == ["a/out.txt", "b/out.txt"]


def test_a_double_click_leaves_it_open_and_notes_have_no_backticks(page, show):
    """Not in Firefox, to which Playwright sends a double click as two single ones."""
    show(run_of(crashed(X86, notes=("give `--repeat`",)), crashed(X86, "other", SEGFAULT, "reproduced")))
    closed = page.locator(".finding").last
    closed.locator("> summary").dblclick()
    expect(closed).to_have_attribute("open", "")
    page.set_viewport_size({"width": 2400, "height": 900})  # so that the second click is beside the panel
    box(page, "deep-nesting").dblclick()
    expect(page.locator("dialog .note")).to_have_text("Note: give --repeat")
    expect(page.get_by_role("dialog")).to_be_visible()
