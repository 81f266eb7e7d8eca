"""Writes the figures into docs/reference/speed.md."""

import os
import platform
import re
from collections.abc import Sequence
from pathlib import Path

from bench.measure import CHECKOUT, Report
from xpsim.cli.output import figure
from xpsim.formats.files import read_text, write_text
from xpsim.reports.blocks import with_blocks

PAGE = CHECKOUT / "docs" / "reference" / "speed.md"


def conditions() -> str:
    """The computer, and how busy it has just been."""
    cpuinfo = Path("/proc/cpuinfo")
    names = re.findall(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else []
    return (
        f"Measured on {os.cpu_count()} cores of {names[0] if names else platform.machine()}, with "
        f"Python {platform.python_version()}, at a load average of {os.getloadavg()[0]:.1f}."
    )


def update(name: str, report: Report, remark: str, page: Path = PAGE) -> None:
    """Replaces one benchmark's table."""
    header = [_line(report.columns), "|" + "---|" * len(report.columns)]
    table = "\n".join([*header, *map(_line, report.rows), "", remark])
    write_text(page, with_blocks(read_text(page), {name: table}))


def _line(cells: Sequence[object]) -> str:
    return "| " + " | ".join(map(figure, cells)) + " |"
