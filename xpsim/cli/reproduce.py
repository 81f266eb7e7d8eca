"""`xpsim reproduce`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from xpsim.cli import output
from xpsim.cli.arguments import option
from xpsim.cli.options import JsonFile, Options, StoreDirectory, simulating
from xpsim.formats.errors import InputError
from xpsim.formats.units import quoted
from xpsim.formats.writers import write_json

if TYPE_CHECKING:
    from xpsim.studies.findings.verdict import Verdict

_MOST_IN_FULL = 3
"""More findings than this are only summarised; the page has the rest."""


@simulating
def command(
    options: Options,
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[NAME]...",
            help="Findings, a paper such as benson2022, or finding files.  [default: all]",
        ),
    ] = None,
    only_list: Annotated[bool, typer.Option("--list", help="List findings; run none.")] = False,
    out: Annotated[
        Path, typer.Option(metavar="DIR", file_okay=False, help="Where the page and plots go.")
    ] = Path("xpsim-findings"),
    json: JsonFile = None,
    price: Annotated[
        list[str] | None, option("NAME=PRICE", "Replace a price per GB. Repeatable.")
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Exit 1 if a finding on record as holding is missed.")
    ] = False,
    update: Annotated[
        bool, typer.Option("--update-record", help="Run all, and record what holds.")
    ] = False,
    store: StoreDirectory = None,
) -> None:
    """Simulate published findings beside the printed figures.

    Each finding has its own machine, which --machine replaces.
    """
    from xpsim.reports.pages import findings as page
    from xpsim.studies.findings import record, running

    if only_list:
        findings = running.load_findings(names or ())
        output.table(["finding", "claim"], [(each.name, each.document.title) for each in findings])
        return
    departures = _departures(options, price or [])
    if update and (names or departures or check):
        raise InputError("--update-record runs all findings as they stand; drop the other options")
    with options.runner(store=store) as runner:
        verdicts = running.reproduce(
            *names or (),
            machine=options.machine_name,
            changes=options.changes(),
            prices=dict(map(_price, price or [])),
            runner=runner,
        )
    if len(verdicts) > _MOST_IN_FULL:
        _summarise(verdicts)
    else:
        for verdict in verdicts:
            _detail(verdict)
    if json:
        write_json(json, [verdict.to_dict() for verdict in verdicts])
    written = page.write_findings(verdicts, out, remark=departures and f"Run with {departures}")
    plot = f" and {out / verdicts[0].name}.png" if len(verdicts) == 1 else ""
    output.note(f"Wrote {written}{plot}")
    if update:
        record.update_record(verdicts)
        output.note(f"Wrote {record.record_path()}")
    if check and (lost := record.regressions(verdicts)):
        for line in lost:
            output.error(line)
        raise typer.Exit(1)


def _price(text: str) -> tuple[str, float]:
    name, _, price = text.partition("=")
    try:
        return name.strip().lower(), float(price)
    except ValueError:
        cause = "expected NAME=PRICE, as in apache-128=7.50"
        raise InputError(f"--price {quoted(text)}: {cause}") from None


def _departures(options: Options, prices: list[str]) -> str:
    """The options that change results."""
    words = [f"--machine {options.machine_name}"] if options.machine_name is not None else []
    words += [f"--set {setting}" for setting in options.settings or []]
    words += [f"--price {price}" for price in prices]
    words += [f"--seed {options.seed}"] if options.seed != 1 else []
    words += [f"--precision {options.precision:g}"] if options.precision != 1 else []
    return " ".join(words)


def _word(holds: bool) -> str:
    return "holds" if holds else "missed"


def _detail(verdict: "Verdict") -> None:
    from xpsim.studies.findings.verdict import figure_table

    output.say(verdict.title, "bold")
    output.say(verdict.citation, "dim")
    output.say(f"\n{verdict.claim}\n")
    for table in verdict.tables + ([figure_table(verdict.figures)] if verdict.figures else []):
        output.table(table.columns, table.rows, table.title)
        output.say()
    output.say(f"Why: {verdict.mechanism}\n", "bold")
    for note in verdict.notes:
        output.say(f"{note}\n")
    rules = [(rule.what, rule.evidence, _word(rule.holds)) for rule in verdict.rules]
    output.table(["pass rule", "simulated", "verdict"], rules)
    style = "bold green" if verdict.holds else "bold red"
    output.say(f"\n{verdict.name}: {_word(verdict.holds)}\n", style)


def _summarise(verdicts: "Sequence[Verdict]") -> None:
    from xpsim.studies.findings.file import TOLERANCE
    from xpsim.studies.findings.record import bandwidths_met

    rows, misses = [], []
    for verdict in verdicts:
        met = f"{sum(figure.met for figure in verdict.figures)} of {len(verdict.figures)}"
        rows.append(
            (verdict.name, _word(verdict.holds), met * bool(verdict.figures), verdict.title)
        )
        misses += [(verdict.name, r.what, r.evidence) for r in verdict.rules if not r.holds]
    output.table(["finding", "verdict", "figures met", "claim"], rows)
    if misses:
        output.say()
        output.table(["finding", "missed rule", "simulated"], misses)
    holding = sum(verdict.holds for verdict in verdicts)
    output.say(f"\n{holding} of {len(verdicts)} findings hold.", "bold")
    for paper, (count, total) in bandwidths_met(verdicts).items():
        output.say(f"{paper}: {count} of {total} printed bandwidths met within {TOLERANCE:.0%}.")
