"""Reads the manual's pages as Markdown."""

import cells
from markdown_it import MarkdownIt

PAGES = sorted(page for pattern in ("*.md", "docs/*.md", "repro/*.md") for page in cells.REPOSITORY.glob(pattern))


def tokens(page):
    """Every block and inline token, in order."""
    for block in MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8")):
        yield block
        yield from block.children or ()
