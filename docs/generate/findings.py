"""Writes the table of results in findings.md from the record, validation/findings/held.json."""

import re
from pathlib import Path

from xpsim.engine.table import PrintedTable
from xpsim.formats.files import read_text, write_text
from xpsim.reports.findings import fitted_word, tally
from xpsim.reports.manual import markdown
from xpsim.studies.findings.record import read_record
from xpsim.studies.findings.running import load_findings

PAGE = Path(__file__).with_suffix(".md")


def results() -> str:
    """What stands between the page's markers."""
    record, rows = read_record(), []
    for finding in load_findings():
        entry, document = record.findings[finding.name], finding.document
        own = [figure.fitted for figure in document.figures if figure.fitted is not None]
        rows.append(
            [
                f"`{finding.name}`",
                entry.verdict,
                f"{entry.figures_met} of {entry.figures}" if entry.figures else "",
                fitted_word([document.fitted, *own]),
                "yes" if document.hypothesis else "no",
                "<br>".join([*entry.failed_rules, *(f"Unclear: {x}" for x in entry.unclear_rules)]),
            ]
        )
    columns = [
        "Finding",
        "Verdict",
        "Figures met",
        "Fitted",
        "Hypothesis",
        "Rules that fail or are unclear",
    ]
    entries = record.findings.values()
    unclear = sum(bool(entry.unclear_rules and not entry.failed_rules) for entry in entries)
    counts = tally((entry.verdict for entry in entries), unclear)
    papers = ", ".join(f"{met} of {paper}" for paper, met in record.bandwidths_met.items())
    counts += f" Printed bandwidths that are met: {papers}."
    return f"{counts}\n\n{markdown(PrintedTable('', columns, rows))}"


def page() -> str:
    """The text of findings.md."""
    markers = r"(?s)(<!-- results -->\n).*?(<!-- end -->)"
    return re.sub(markers, lambda match: f"{match[1]}\n{results()}\n{match[2]}", read_text(PAGE))


if __name__ == "__main__":
    write_text(PAGE, page())
