"""`xpsim validate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from xpsim.cli import output
from xpsim.cli.options import CsvFile, Options, simulating

if TYPE_CHECKING:
    from xpsim.measurements.row import Dataset


@simulating
def command(
    options: Options,
    data: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR|FILE",
            help="Measurements.  [default: XPSIM_DATA, else what `xpsim data fetch` left]",
        ),
    ] = None,
    sample: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Simulate only N rows, of every kind.")
    ] = None,
    where: Annotated[
        str, typer.Option(metavar="CONDITION", help="Keep only rows such as \"op == 'load'\".")
    ] = "",
    csv: CsvFile = None,
) -> None:
    """Compare the model with measurements of real hardware."""
    from xpsim.validation import tables
    from xpsim.validation.report import load, validate

    dataset = load(data)
    show_dropped(dataset)
    with options.runner() as runner:
        validation = validate(
            dataset,
            machine=options.machine_name,
            changes=options.changes(),
            where=where,
            sample=sample,
            runner=runner,
        )
    for table in tables.of_validation(validation):
        output.table(table.columns, table.rows, table.title)
        output.say()
    if csv:
        validation.write_csv(csv)


def show_dropped(dataset: "Dataset") -> None:
    """Says what was read, and how many rows each exclusion dropped."""
    files = len(dataset.files)
    output.say(f"Read {len(dataset.rows)} values from {files} file{'s' if files > 1 else ''}.")
    if dataset.dropped:
        output.table(["dropped", "exclusion"], [(n, rule) for rule, n in dataset.dropped.items()])
    output.say()
