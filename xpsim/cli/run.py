"""`xpsim run`."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from xpsim.cli import output, why
from xpsim.cli.options import CsvFile, JsonFile, Options, PlotFile, simulating
from xpsim.engine.workload import Memory
from xpsim.formats.errors import InputError
from xpsim.workloads.micro import MEMORIES

if TYPE_CHECKING:
    from xpsim.workloads.permabench.report import Section

FIO_SUFFIXES = (".fio", ".job", ".ini")

_FIGURES = {
    "bandwidth_gib_s": ("GiB/s", 1),
    "ops_per_second": ("million chains/s", 1e6),
    "chain_avg_ns": ("mean ns", 1),
    "chain_percentile_99_ns": ("p99 ns", 1),
}


@simulating
def command(
    options: Options,
    path: Annotated[
        Path,
        typer.Argument(
            metavar="FILE|DIR", help="A PerMA-Bench file or a directory of them, or a fio job file."
        ),
    ],
    memory: Annotated[
        str,
        typer.Option(metavar="|".join(MEMORIES), help="What holds PerMA-Bench's memory_range."),
    ] = "pmem",
    full_reads: Annotated[
        bool,
        typer.Option(
            "--full-reads", help="Load all of a chain's reads; PerMA-Bench stops after 512 B."
        ),
    ] = False,
    explain: why.Flag = False,
    json: JsonFile = None,
    csv: CsvFile = None,
    plot: PlotFile = None,
) -> None:
    """Run PerMA-Bench workloads or a fio job, unchanged."""
    if path.suffix.lower() in FIO_SUFFIXES and not path.is_dir():
        if memory != "pmem" or full_reads:
            raise InputError("--memory and --full-reads are for PerMA-Bench, not for a fio job")
        from xpsim.cli.fio import run_job_file

        run_job_file(options, path, explain, json, csv, plot)
        return

    from xpsim.workloads.permabench.report import label
    from xpsim.workloads.permabench.run import run_permabench

    with options.runner() as runner:
        results = run_permabench(
            path,
            options.machine(),
            memory=cast(Memory, memory.lower()),
            full_reads=full_reads,
            runner=runner,
        )
    if json:
        results.to_json(json)
    if csv:
        results.to_csv(csv)
    if plot:
        results.plot(plot)
    named = []
    for index, halves in enumerate(results.sections):
        if index:
            output.say()
        _show(halves)
        for row, result in zip(halves[0].rows, halves[0].results, strict=True):
            point = label(row, halves[0].axes)
            named.append((row["benchmark"] + (f" ({point})" if point else ""), result))
    why.show(named, every=explain or len(named) == 1)
    output.wrote(json, csv, plot)


def _show(halves: Sequence["Section"]) -> None:
    """One table for a benchmark. The reasons of a parallel run hold for both halves together."""
    from xpsim.workloads.permabench.report import cell

    columns: dict[str, list[object]] = {}
    for half in halves:
        prefix = f"{half.rows[0]['half']}\n" if len(halves) > 1 else ""
        for axis in [axis for axis in half.axes if "." not in axis] or ["number_threads"]:
            heading = axis.removeprefix("number_").replace("_", " ")
            columns[prefix + heading] = [cell(row, axis) for row in half.rows]
        for key, (heading, scale) in _FIGURES.items():
            if any(key in row for row in half.rows):
                columns[prefix + heading] = [row.get(key, math.nan) / scale for row in half.rows]
    rows = halves[0].rows
    columns |= {heading: [row[key] for row in rows] for key, heading in why.columns(rows).items()}
    title = f"{rows[0]['benchmark']} on {rows[0]['machine']}"
    output.table(list(columns), zip(*columns.values(), strict=True), title)
