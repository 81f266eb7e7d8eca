"""The findings with their verdicts in validation/findings/held.json, and the papers' figures."""

from docs.generate.pages import listed, table
from xpsim.engine.table import grouped
from xpsim.reports.findings import fitted_word, tally
from xpsim.studies.findings import catalogue
from xpsim.studies.findings.excerpt import load_figure
from xpsim.studies.findings.record import read_record
from xpsim.studies.findings.running import load_findings, shipped_directory


def results() -> str:
    record, rows, failures = read_record(), [], []
    for finding in load_findings():
        entry, document = record.findings[finding.name], finding.document
        own = [figure.fitted for figure in document.figures if figure.fitted is not None]
        rows.append(
            [
                f"`{finding.name}`",
                document.title,
                entry.verdict,
                f"{entry.figures_met} of {entry.figures}" if entry.figures else "",
                fitted_word([document.fitted, *own]),
                "yes" if document.hypothesis else "no",
            ]
        )
        if rules := [*entry.failed_rules, *(f"Unclear: {rule}" for rule in entry.unclear_rules)]:
            failures.append([f"`{finding.name}`", "<br>".join(rules)])
    entries = record.findings.values()
    unclear = sum(bool(entry.unclear_rules and not entry.failed_rules) for entry in entries)
    return "\n".join(
        [
            tally((entry.verdict for entry in entries), unclear) + "\n",
            table(["Finding", "Claim", "Verdict", "Figures met", "Fitted", "Hypothesis"], rows),
            "### Rules that fail or are unclear\n",
            table(["Finding", "Rules"], failures),
        ]
    )


def figures() -> str:
    sections = []
    for paper in filter(None, map(catalogue.find_paper, catalogue.paper_names())):
        drawn = [
            [f"`{figure.name}`", figure.document.title]
            for key in catalogue.in_order(paper.named)
            for figure in load_figure(paper, key, shipped_directory())
        ]
        reasons = grouped(catalogue.in_order(paper.not_reproduced), paper.not_reproduced.get)
        sections += [
            f"### {paper.name}\n\n{paper.citation}\n",
            table(["Figure", "Shows"], drawn),
            table(
                ["Not reproduced", "Why"], ([listed(keys), why] for why, keys in reasons.items())
            ),
        ]
    return "\n".join(sections)
