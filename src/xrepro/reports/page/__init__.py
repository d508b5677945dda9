"""index.html: a static page whose own script draws the data that is embedded in it."""

import base64
import hashlib
from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path
from string import Template

from xrepro.model.explanation import Explanation
from xrepro.model.result import Run
from xrepro.reports.findings import findings
from xrepro.reports.page.data import data_pieces
from xrepro.reports.page.heading import heading
from xrepro.reports.page.without_script import without_script
from xrepro.reports.text import for_script, visible

_ASSETS = Path(__file__).parent
_SCRIPTS = (
    "elements",
    "run",
    "address",
    "filters",
    "crash",
    "result",
    "grid",
    "findings",
    "answers",
    "diagnosis",
    "start",
)


def page_pieces(run: Run, explanation: Explanation | None = None, unlinked: Sequence[str] = ()) -> Iterator[str]:
    """`unlinked` are files that the page may name but must not open."""
    script = "\n".join(_asset(f"scripts/{name}.js") for name in _SCRIPTS)
    style = _asset("page.css")
    found = findings(run)
    title, tone = heading(run, explanation)
    started = run.started.replace("T", " ").replace("+00:00", " UTC")
    about = " · ".join(filter(None, (f"xrepro {run.xrepro}", run.id and f"run {run.id}", started)))
    values = {
        "script": script,
        "style": style,
        "script_hash": _hash(script),
        "style_hash": _hash(style),
        "title": escape(visible(title.replace("`", ""))),
        "tone": tone,
        "about": escape(visible(about)),
        "summary": "explanation.md" if explanation else "summary.md",
        "without_script": without_script(run, found, explanation),
    }
    before, after = _asset("page.html").split("$data")
    yield Template(before).substitute(values)
    yield from map(for_script, data_pieces(run, found, explanation, unlinked))
    yield Template(after).substitute(values)


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    """For the content security policy, under which nothing but the page's own script can run."""
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
