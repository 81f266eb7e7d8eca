"""`xpsim run`."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from xpsim.cli import output, ssb, why, ycsb
from xpsim.cli.arguments import FILES, Ensemble, Far, FullReads, MemoryName, TraceFormat
from xpsim.cli.options import CsvFile, JsonFile, Options, PlotFile, StoreDirectory, simulating
from xpsim.engine.table import ranged
from xpsim.workloads.kinds import subject_of

if TYPE_CHECKING:
    from xpsim.workloads.fio.subject import FioResults
    from xpsim.workloads.permabench.report import PermaBenchResults, Section
    from xpsim.workloads.trace.subject import TraceResults

_FIO_COLUMNS = {
    "job": "job",
    "route": "path",
    "threads": "threads",
    "direction": "I/O",
    "iops": "IOPS",
    "bandwidth_gb_s": "GB/s",
    "p50_ns": "p50 ns",
    "p99_ns": "p99 ns",
    "bottleneck": "limited by",
}
_FIGURES = {
    "bandwidth_gib_s": ("GiB/s", 1),
    "ops_per_second": ("million chains/s", 1e6),
    "chain_avg_ns": ("mean ns", 1),
    "chain_percentile_99_ns": ("p99 ns", 1),
}


@simulating
def command(
    options: Options,
    path: Annotated[Path, typer.Argument(metavar="FILE|DIR", help=f"{FILES}.")],
    memory: MemoryName = "pmem",
    far: Far = False,
    format: TraceFormat = None,
    full_reads: FullReads = False,
    ensemble: Ensemble = False,
    properties: ycsb.Properties = None,
    explain: why.Flag = False,
    json: JsonFile = None,
    csv: CsvFile = None,
    plot: PlotFile = None,
    store: StoreDirectory = None,
) -> None:
    """Run PerMA-Bench workloads, a fio job, a YCSB workload or a trace, unchanged."""
    machine = options.machine()
    flags = {"far": far, "format": format, "full_reads": full_reads, "property": properties or None}
    subject = subject_of(path, memory=memory.lower(), **flags)
    with options.runner(store=store) as runner:
        results = ranged(*runner.carry_out([subject.tables(runner.setup(machine), ensemble)]))
    output.save(results, json=json, csv=csv, plot=plot)
    _PRINTERS[type(results).__name__](results, subject.name, explain)
    output.wrote(json, csv, plot)


def _show_fio(results: "FioResults", name: str, explain: bool) -> None:
    errors = [row["relative_error"] for row in results.rows]
    columns = why.with_ends(_FIO_COLUMNS, results.rows)
    why.table(
        list(columns.values()),
        ([row[key] for key in columns] for row in results.rows),
        {list(columns).index("bandwidth_gb_s"): errors},
        f"{name} on {results.rows[0]['machine']}",
    )
    why.legend(errors)
    why.range_legend(results.rows)
    # Jobs that run at the same time share one simulation, and so one explanation.
    names: dict[int, dict[str, None]] = {}
    for row, result in zip(results.rows, results.results, strict=True):
        names.setdefault(id(result), {})[row["job"]] = None
    runs = {id(result): result for result in results.results}
    why.show([(", ".join(names[key]), run) for key, run in runs.items()], every=explain)


def _show_trace(results: "TraceResults", name: str, explain: bool) -> None:
    from xpsim.cli.replay import show

    show(results.replay, explain)
    if any("--" in note for note in results.replay.notes):
        output.say("`xpsim replay` has that option.")


def _show_permabench(results: "PermaBenchResults", name: str, explain: bool) -> None:
    named = []
    for index, halves in enumerate(results.sections):
        if index:
            output.say()
        _show_benchmark(halves)
        for row, result in zip(halves[0].rows, halves[0].results, strict=True):
            named.append((halves[0].name(row["benchmark"], row), result))
    why.legend(row["relative_error"] for row in results.rows)
    why.range_legend(results.rows)
    why.show(named, every=explain or len(named) == 1)


def _show_benchmark(halves: Sequence["Section"]) -> None:
    """One table for a benchmark. The reasons of a parallel run hold for both halves together."""
    from xpsim.workloads.permabench.report import cell

    columns: list[tuple[str, list[object]]] = []
    for half in halves:
        prefix = f"{half.rows[0]['half']}\n" if len(halves) > 1 else ""
        for axis in [axis for axis in half.axes if "." not in axis] or ["number_threads"]:
            heading = axis.removeprefix("number_").replace("_", " ")
            columns.append((prefix + heading, [cell(row, axis) for row in half.rows]))
        for key, (heading, scale) in _FIGURES.items():
            if any(key in row for row in half.rows):
                columns += [
                    (prefix + text, [row.get(name, math.nan) / scale for row in half.rows])
                    for name, text in why.with_ends({key: heading}, half.rows).items()
                ]
    rows = halves[0].rows
    columns += [(text, [row[key] for row in rows]) for key, text in why.columns(rows).items()]
    headings, cells = zip(*columns, strict=True)
    title = f"{rows[0]['benchmark']} on {rows[0]['machine']}"
    rates = (at for at, heading in enumerate(headings) if heading.endswith("/s"))
    errors = {at: [row["relative_error"] for row in rows] for at in rates}
    why.table(headings, zip(*cells, strict=True), errors, title)


# By the name of the result's class, so that only the kind that runs is imported.
_PRINTERS: dict[str, Callable[[Any, str, bool], None]] = {
    "FioResults": _show_fio,
    "PermaBenchResults": _show_permabench,
    "SsbResults": ssb.show,
    "TraceResults": _show_trace,
    "YcsbResults": ycsb.show,
}
