"""The manual's pages, and the pieces of Markdown that generators write."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from xpsim.engine.table import PrintedTable
from xpsim.reports.manual import markdown

DOCS = Path(__file__).resolve().parents[1]
CHECKOUT = DOCS.parent

BLOCK = re.compile(r'(?ms)^```(\w*)(?: (?:file=|title=")([^\s"]+))?[^\n]*\n(.*?)^```$')
"""A block of code: its language, the file that it stands for, and its text."""


def pages() -> list[Path]:
    """The README, and every page of the site."""
    return [CHECKOUT / "README.md", *sorted(DOCS.rglob("*.md"))]


def table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A bar in code would end its cell, and renderers differ on how to escape one there."""

    def cell(text: str) -> str:
        def code(match: re.Match[str]) -> str:
            return (
                f"<code>{match[1].replace('|', '&#124;')}</code>" if "|" in match[1] else match[0]
            )

        return re.sub("`(.*?)`", code, " ".join(text.split())).replace("|", r"\|")

    return markdown(PrintedTable("", columns, [list(map(cell, row)) for row in rows]))


def listed(names: Iterable[str]) -> str:
    """Names as code, joined by commas."""
    return ", ".join(f"`{name}`" for name in names)
