"""A run as people and CI services read it."""

import os
from pathlib import Path

from xrepro.controller.activities import doing
from xrepro.controller.file_trees import inside
from xrepro.model.result import Run
from xrepro.reports.explanation import as_markdown
from xrepro.reports.junit import junit_pieces
from xrepro.reports.markdown import markdown
from xrepro.reports.page import page_pieces
from xrepro.steps.evidence.web_content import can_run_script
from xrepro.store.atomic import write_atomically
from xrepro.store.explanation import load_explanation


@doing("writing the reports")
def write_reports(run: Run, folder: Path) -> None:
    """Writes junit.xml, summary.md and index.html. The folder's explanation.json, if it has one, leads the last two."""
    write_atomically(folder / "junit.xml", junit_pieces(run, _attachment_base(folder)))
    explanation = load_explanation(folder)  # whose experiments are meant to fail, and are no surprises
    write_atomically(folder / "summary.md", [as_markdown(explanation) if explanation else markdown(run)])
    write_atomically(folder / "index.html", page_pieces(run, explanation, _web_pages(run, folder)))


def _attachment_base(folder: Path) -> Path:
    """Jenkins looks for attachments beside the report, and GitLab only in the checkout."""
    checkout = os.environ.get("CI_PROJECT_DIR")
    if checkout and folder.resolve().is_relative_to(Path(checkout).resolve()):
        return folder.resolve().relative_to(Path(checkout).resolve())
    return Path()


def _web_pages(run: Run, folder: Path) -> list[str]:
    """xrepro 0.2.0 kept collected pages under their own names. Logs are too many to open."""
    names = [name for result in run.results for name in result.files if not name.endswith((".log", ".txt"))]
    names += [crash.executable for result in run.results for crash in result.crashes if crash.executable]
    return [name for name in names if (path := inside(folder, name)) and can_run_script(path)]
