"""`xpsim reproduce`."""

import warnings
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from xpsim.cli import output
from xpsim.cli.arguments import option, path_option
from xpsim.cli.options import JsonFile, Options, StoreDirectory, simulating
from xpsim.engine.caveats import CaveatWarning
from xpsim.formats.errors import InputError
from xpsim.formats.files import check_output
from xpsim.formats.units import quoted
from xpsim.formats.writers import write_json

if TYPE_CHECKING:
    from xpsim.engine.table import PrintedTable
    from xpsim.studies.findings.verdict import Verdict

_MOST_IN_FULL = 3
"""More findings than this are only summarised; the page has the rest."""
_MOST_COMMANDS = 8
_STYLES = {"reproduced": "bold green", "direction": "bold yellow", "missed": "bold red"}


@simulating
def command(
    options: Options,
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[NAME]...",
            help="Findings, a paper such as benson2022, figures such as yang2020-fig5, or finding "
            "files.  [default: all findings]",
        ),
    ] = None,
    only_list: Annotated[
        bool, typer.Option("--list", help="List findings and figures; run none.")
    ] = False,
    out: Annotated[Path, path_option("DIR", "Where the page and plots go.")] = Path(
        "xpsim-findings"
    ),
    json: JsonFile = None,
    price: Annotated[
        list[str] | None, option("NAME=PRICE", "Replace a price per GB. Repeatable.")
    ] = None,
    check: Annotated[
        bool,
        typer.Option(
            "--check", help="Exit 1 if a result is below the record, or a broken machine passes."
        ),
    ] = False,
    update: Annotated[
        bool, typer.Option("--update-record", help="Run all, and record the verdicts.")
    ] = False,
    broken: Annotated[
        bool, typer.Option("--broken", help="Run each finding on the machine that must miss it.")
    ] = False,
    run: Annotated[str | None, option("NAME", "Show only the points of this run.")] = None,
    store: StoreDirectory = None,
) -> None:
    """Simulate published findings beside the printed figures.

    Each finding has its own machine, which --machine replaces.
    """
    from xpsim.reports.pages import findings as page
    from xpsim.studies.findings import record, running

    if only_list:
        from xpsim.reports.catalogue import listing

        for table in listing(names or []):
            _table(table)
        return
    if run is not None:
        if len(names or ()) != 1 or price or check or update:
            raise InputError("--run shows a run of one finding, and judges nothing; name just that")
        _show_run(names or [], run, options, broken, json, store)
        return
    departures = _departures(options, price or [], broken)
    if update and (names or departures or check):
        raise InputError("--update-record runs all findings as they stand; drop the other options")
    check_output(out / "index.html", out)
    if update:
        check_output(record.record_path())
    warnings.simplefilter("ignore", CaveatWarning)  # Each verdict is shown with its own.
    with options.runner(store=store) as runner:
        verdicts = running.reproduce(
            *names or (),
            machine=options.machine_name,
            changes=options.changes(),
            prices=dict(map(_price, price or [])),
            runner=runner,
            broken=broken,
            check=check,
        )
    remark = departures and f"Run with {departures}"
    recorded = record.record_path() if update else None
    output.write(json, lambda path: write_json(path, [each.to_dict() for each in verdicts]))
    output.write(out, lambda path: page.write_findings(verdicts, path, remark=remark))
    output.write(recorded, lambda _: record.update_record(verdicts))
    if len(verdicts) > _MOST_IN_FULL:
        _summarise(verdicts)
    else:
        for verdict in verdicts:
            _detail(verdict)
    plot = out / f"{verdicts[0].name}.png" if len(verdicts) == 1 else None
    output.wrote(json, out / "index.html", plot, recorded)
    if check and (faults := record.regressions(verdicts) + _unnoticed(verdicts)):
        for line in faults:
            output.error(line)
        raise typer.Exit(1)


def _unnoticed(verdicts: "Sequence[Verdict]") -> list[str]:
    return [
        f"{verdict.name}: the rule {control.what!r} does not notice {verdict.broken}. "
        + control.evidence
        for verdict in verdicts
        for control in verdict.controls
        if not control.noticed
    ]


def _show_run(
    names: list[str],
    run: str,
    options: Options,
    broken: bool,
    json: Path | None,
    store: Path | None,
) -> None:
    from xpsim.reports.findings import run_table
    from xpsim.studies.findings import running
    from xpsim.studies.findings.machines import Choices

    finding, *others = running.load_findings(names)
    if others:
        raise InputError(f"--run needs one finding, such as {finding.name}, not a whole paper")
    choices = Choices(options.machine_name, options.changes(), broken)
    with options.runner(store=store) as runner:
        points = running.simulate_run(finding, run, choices, runner)
    output.write(json, lambda path: write_json(path, [asdict(point) for point in points]))
    _table(run_table(finding, run, points))
    output.wrote(json)


def _price(text: str) -> tuple[str, float]:
    name, _, price = text.partition("=")
    try:
        return name.strip().lower(), float(price)
    except ValueError:
        cause = "expected NAME=PRICE, as in apache-128=7.50"
        raise InputError(f"--price {quoted(text)}: {cause}") from None


def _departures(options: Options, prices: list[str], broken: bool) -> str:
    """The options that change results."""
    words = [f"--machine {options.machine_name}"] if options.machine_name is not None else []
    words += [f"--set {setting}" for setting in options.settings or []]
    words += [f"--price {price}" for price in prices]
    words += [f"--seed {options.seed}"] if options.seed != 1 else []
    words += [f"--precision {options.precision:g}"] if options.precision != 1 else []
    return " ".join(words + ["--broken"] * broken)


def _table(table: "PrintedTable") -> None:
    if table.rows:
        output.table(table.columns, table.rows, table.title)
        output.say()


def _detail(verdict: "Verdict") -> None:
    from xpsim.reports import findings as words

    output.say(verdict.title, "bold")
    output.say(verdict.citation, "dim")
    output.say(f"\n{verdict.claim}\n" if verdict.claim else "")
    for table in (*verdict.tables, words.figure_table(verdict.figures)):
        _table(table)
    if legend := words.legend(verdict):
        output.say(f"{legend}\n")
    if verdict.mechanism:
        output.say(f"Why: {verdict.mechanism}\n", "bold")
    for note in verdict.notes:
        output.say(f"{note}\n")
    for heading, text in words.facts(verdict).items():
        output.say(f"{heading}: {text}")
    output.say(" ".join(["The same curves:", *words.remarks(verdict.commands)]))
    for each in verdict.commands[:_MOST_COMMANDS]:
        output.verbatim(f"  {each.line}")
    if more := len(verdict.commands[_MOST_COMMANDS:]):
        output.say(f"  The HTML page has {more} more.")
    output.say()
    _table(words.rule_table(verdict.rules))
    _table(words.control_table([verdict]))
    for caveat in verdict.caveats:
        output.warn(f"{verdict.name}, {caveat}")
    if verdict.verdict:
        output.say(f"{verdict.name}: {verdict.verdict}", _STYLES[verdict.verdict])
    output.say(f"{words.grounds(verdict)}\n")


def _summarise(verdicts: "Sequence[Verdict]") -> None:
    from xpsim.engine.table import PrintedTable
    from xpsim.reports import findings as words
    from xpsim.studies.findings.file import TOLERANCE
    from xpsim.studies.findings.record import bandwidths_met

    _table(words.overview(verdicts))
    misses = [
        (v.name, r.what, r.evidence, words.result(r))
        for v in verdicts
        for r in v.rules
        if not r.holds
    ]
    _table(PrintedTable("", ["finding", "pass rule", "simulated", "result"], misses))
    _table(words.control_table(verdicts))
    for verdict in verdicts:
        for caveat in verdict.caveats:
            output.warn(f"{verdict.name}, {caveat}")
    output.say(words.summary(verdicts), "bold")
    for paper, (count, total) in bandwidths_met(verdicts).items():
        output.say(f"{paper}: {count} of {total} printed bandwidths met within {TOLERANCE:.0%}.")
    output.say("The HTML page has each finding's evidence, and the commands for its curves.")
