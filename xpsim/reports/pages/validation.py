"""Writes a validation as one self-contained page."""

from pathlib import Path

import jinja2

from xpsim._version import __version__
from xpsim.formats.files import write_text
from xpsim.reports import tables
from xpsim.reports.plots import curves
from xpsim.studies.validate.report import Validation


def write(validation: Validation, path: Path) -> None:
    """The tables, then the charts of each machine's families."""
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    pages.filters["cell"] = lambda value: f"{value:.4g}" if isinstance(value, float) else value
    pages.filters["percent"] = tables.percent
    machines = {
        machine: [
            (family, len(rows), rows["error_percent"].abs().mean(), list(curves.charts(rows)))
            for family, rows in part.groupby("family")
        ]
        for machine, part in validation.rows.groupby("machine")
    }
    text = pages.get_template("validation.html").render(
        validation=validation,
        tables=tables.of_validation(validation)[::-1],
        targets=tables.TARGETS,
        machines=machines,
        area=curves,
        version=__version__,
    )
    write_text(path, text.encode(errors="replace").decode())
