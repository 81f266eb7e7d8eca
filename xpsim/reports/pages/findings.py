"""Writes verdicts as one self-contained page, and each plot as a file beside it."""

import base64
import math
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from xpsim.formats.files import write_text
from xpsim.reports import findings as words
from xpsim.studies.findings.file import TOLERANCE
from xpsim.studies.findings.quantity import rounded
from xpsim.studies.findings.record import bandwidths_met
from xpsim.studies.findings.verdict import Verdict


def write_findings(
    verdicts: Sequence[Verdict], directory: str | PathLike[str], *, remark: str = ""
) -> Path:
    """Writes NAME.png for each verdict and index.html for all, and returns the page's path."""
    import jinja2

    images = {}
    for verdict in verdicts:
        path = Path(directory, f"{verdict.name}.png")
        verdict.plot(path)
        images[verdict.name] = base64.b64encode(path.read_bytes()).decode()
    source = Path(__file__).with_suffix(".html").read_text(encoding="utf-8")
    template = jinja2.Template(
        source, autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined
    )
    text = template.render(
        verdicts=verdicts,
        images=images,
        remark=remark,
        bandwidths=bandwidths_met(verdicts),
        tolerance=f"{TOLERANCE:.0%}",
        words=words,
        cell=_cell,
    )
    page = Path(directory, "index.html")
    write_text(page, text)
    return page


def _cell(value: float | str) -> str:
    if isinstance(value, str):
        return value
    return rounded(value) if math.isfinite(value) else "-"
