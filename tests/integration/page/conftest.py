"""One browser and one real run for all the tests of the page."""

import shutil
from contextlib import ExitStack
from functools import cache

import cells
import pytest
from browsers import PLAIN_HOST, launch, serving
from playwright.sync_api import expect, sync_playwright

from xrepro.reports import write_reports
from xrepro.store.codec import encode

expect.set_options(timeout=60_000)


@pytest.fixture(scope="package")
def tabs():
    """Starts each browser when it is first asked for. The tests share its tab, since a new one is a new process."""
    with sync_playwright() as playwright:
        yield cache(lambda name: launch(playwright, name).new_page())


@pytest.fixture
def browser():
    return "chromium"


@pytest.fixture
def scheme():
    return "file"


@pytest.fixture
def page(tabs, browser):
    """It must raise no error, and ask for nothing beyond this machine."""
    page = tabs(browser)
    page.set_default_timeout(60_000)
    page.set_viewport_size({"width": 1300, "height": 900})
    errors, requests = [], []
    listeners = {"pageerror": lambda error: errors.append(error), "request": lambda sent: requests.append(sent.url)}
    for event, listener in listeners.items():
        page.on(event, listener)
    yield page
    for event, listener in listeners.items():
        page.remove_listener(event, listener)
    assert [error for error in errors if "settings blocked" not in error.message] == []  # Firefox, of JENKINS_POLICY
    assert [
        url
        for url in requests
        if not url.startswith(("file:", "http://127.0.0.1:", f"http://{PLAIN_HOST}:", "resource:", "chrome:"))
    ] == []


@pytest.fixture
def visit(page, scheme):
    with ExitStack() as servers:

        def open_page(folder, policy=None):
            base = servers.enter_context(serving(folder, policy)) if scheme == "http" else folder.as_uri()
            page.goto(f"{base}/index.html")
            return page

        yield open_page


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "run").mkdir()
    return tmp_path / "run"


@pytest.fixture
def show(visit, folder):
    def write_and_open(run, explanation=None, policy=None):
        if explanation:
            (folder / "explanation.json").write_text(encode(explanation))
        write_reports(run, folder)
        return visit(folder, policy)

    return write_and_open


@pytest.fixture(scope="package")
def real(tmp_path_factory):
    project = tmp_path_factory.mktemp("page")
    shutil.copytree(cells.REPOSITORY / "tests/programs/page", project / "repro")
    return cells.run(project, cells.cell(), cells.cell(profile="asan"))
