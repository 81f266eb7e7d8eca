"""`xpsim validate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from xpsim.cli import output
from xpsim.cli.arguments import flag, option, path_option
from xpsim.cli.options import CsvFile, HtmlFile, Options, StoreDirectory, simulating
from xpsim.formats.errors import InputError
from xpsim.formats.units import counted

if TYPE_CHECKING:
    from xpsim.measurements.row import Dataset


@simulating
def command(
    options: Options,
    data: Annotated[
        Path | None,
        path_option(
            "DIR|FILE", "Measurements.  [default: XPSIM_DATA, else what `xpsim data fetch` left]"
        ),
    ] = None,
    sample: Annotated[
        int | None, option("N", "Simulate only N rows, of every kind.", min=1)
    ] = None,
    where: Annotated[str, option("CONDITION", "Keep only rows such as \"op == 'load'\".")] = "",
    csv: CsvFile = None,
    html: HtmlFile = None,
    check: Annotated[
        bool, flag("--check", "Exit with 1 if a family is worse than in the baseline.")
    ] = False,
    update: Annotated[bool, flag("--update-baseline", "Make today's errors the baseline.")] = False,
    baseline: Annotated[
        Path | None, path_option("FILE", "Another baseline than xpsim's own.")
    ] = None,
    store: StoreDirectory = None,
) -> None:
    """Compare the model with measurements of real hardware.

    Each row is simulated on the machine that it was measured on. --machine keeps the rows of one
    server, or names the machine for results of your own. --check simulates the baseline's rows,
    with its seed and precision.
    """
    from xpsim.reports import tables
    from xpsim.studies.validate.baseline import baseline_path
    from xpsim.studies.validate.report import load, new_baseline, validate

    if update and (check or where or options.machine_name or options.settings):
        raise InputError(
            "--update-baseline goes with none of --check, --where, --machine and --set"
        )
    if baseline and not (check or update):
        raise InputError("--baseline needs --check or --update-baseline")
    dataset = load(data)
    show_dropped(dataset)
    with options.runner(store=store) as runner:
        if update:
            path = baseline_path(baseline)
            validation, write = new_baseline(dataset, path, sample, runner)
            output.write(path, write)
        else:
            validation = validate(
                dataset,
                machine=options.machine_name,
                changes=options.changes(),
                where=where,
                sample=sample,
                check=check,
                baseline=baseline,
                runner=runner,
            )
    output.write(csv, validation.write_csv)
    output.write(html, validation.write_html)
    for table in tables.of_validation(validation):
        output.table(table.columns, table.rows, table.title)
        if "target" in table.columns:
            output.say(tables.TARGETS)
        output.say()
    output.wrote(csv, html)
    if validation.comparison is not None:
        worse = validation.comparison["worse"]
        output.say(
            f"Check {'passed' if validation.passed else 'FAILED'}: {worse.sum()} of {len(worse)} "
            f"families are worse than in the baseline, on {len(validation.rows)} rows."
        )
    if not validation.passed:
        raise typer.Exit(1)


def show_dropped(dataset: "Dataset") -> None:
    """Says what was read, and how many rows each exclusion dropped."""
    output.say(
        f"Read {counted(len(dataset.rows), 'value')} from {counted(len(dataset.files), 'file')}."
    )
    if dataset.dropped:
        output.table(["dropped", "exclusion"], [(n, rule) for rule, n in dataset.dropped.items()])
    output.say()
