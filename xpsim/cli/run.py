"""`xpsim run`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from xpsim.cli import output, why
from xpsim.cli.options import CsvFile, JsonFile, Options, PlotFile, simulating
from xpsim.microbenchmark import MEMORIES
from xpsim.workload import Memory

if TYPE_CHECKING:
    from xpsim.permabench.report import Section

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
    from xpsim.permabench.report import label
    from xpsim.permabench.run import run_permabench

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
    for index, section in enumerate(results.sections):
        if index:
            output.say()
        _show(section)
        for row, result in zip(section.rows, section.results, strict=True):
            point = label(row, section.axes)
            named.append((f"{section.title} ({point})" if point else section.title, result))
    why.show(named, every=explain or len(named) == 1)
    output.wrote(json, csv, plot)


def _show(section: "Section") -> None:
    from xpsim.permabench.report import cell

    axes = section.axes or ["number_threads"]
    figures = {
        key: each for key, each in _FIGURES.items() if any(key in row for row in section.rows)
    }
    reasons = why.columns(section.rows)
    headings = [axis.replace("number_", "").replace("_", " ").replace(".", " ") for axis in axes]
    output.table(
        [*headings, *(heading for heading, _ in figures.values()), *reasons.values()],
        (
            [cell(row, axis) for axis in axes]
            + [row[key] / scale if key in row else None for key, (_, scale) in figures.items()]
            + [row[key] for key in reasons]
            for row in section.rows
        ),
        f"{section.title} on {section.rows[0]['machine']}",
    )
