"""`xpsim run`."""

import math
import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from xpsim.cli import destinations, output, ssb, why, ycsb
from xpsim.cli.arguments import FILES, Ensemble, Far, FullReads, MemoryName, TraceFormat
from xpsim.cli.options import CsvFile, JsonFile, Options, PlotFile, StoreDirectory, simulating
from xpsim.cli.perfetto import with_perfetto
from xpsim.engine.idle_keys import warn_of_unused_tiers
from xpsim.engine.table import ranged
from xpsim.workloads.kinds import from_command_line, subject_of
from xpsim.workloads.subject import Subject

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
@with_perfetto
def command(
    options: Options,
    context: typer.Context,
    path: Annotated[
        list[str],
        typer.Argument(metavar="FILE|DIR", help=f"{FILES}. Or fio's options, from --name on."),
    ],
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
    """Run a benchmark's own file, unchanged.

    It takes PerMA-Bench workloads, a fio job, a YCSB workload, .ssb queries or a trace.
    """
    machine = options.machine(ensemble=ensemble)
    flags = {"far": far, "format": format, "full_reads": full_reads, "property": properties or None}
    subject = _subject(context, path, {"memory": memory.lower(), **flags})
    with options.runner(store=store) as runner:
        results = ranged(*runner.carry_out([subject.tables(runner.setup(machine), ensemble)]))
    warn_of_unused_tiers([machine], (run.counters for run in results.results))
    output.save(results, json=json, csv=csv, plot=plot)
    _PRINTERS[type(results).__name__](results, subject.name, explain)
    output.wrote(json, csv, plot)


class _AlsoFio(TyperCommand):
    """Hands on the options that are not xpsim's own, since they may be fio's."""

    ignore_unknown_options = True

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if "-P" in args or "-threads" in args:  # The h of the latter would print the help.
            ctx.fail("expected a YCSB file without -P, and -p threadcount=N for -threads N")
        # fio also takes its options with one dash, which would be read here letter by letter.
        if any(re.match("--?name(=|$)", word) for word in args):
            args = [re.sub("^-(?=[a-z]{2})", "--", word) for word in args]
        return super().parse_args(ctx, args)


command.cls = _AlsoFio  # type: ignore[attr-defined]


def _subject(context: typer.Context, words: list[str], choices: dict[str, Any]) -> Subject:
    if len(words) == 1 and not words[0].startswith("-"):
        return subject_of(destinations.name(words[0]), **choices)
    from xpsim.workloads.fio.commandline import CommandLine

    own = [flag for each in context.command.params for flag in each.opts if flag.startswith("--")]
    return from_command_line(CommandLine.parse(words, own), **choices)


def _show_fio(results: "FioResults", name: str, explain: bool) -> None:
    from xpsim.workloads.fio.flows import HELD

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
        if row["bottleneck"] != HELD or explain:
            names.setdefault(id(result), {})[row["job"]] = None
    runs = {id(result): result for result in results.results if id(result) in names}
    why.show([(", ".join(names[key]), run) for key, run in runs.items()], every=explain)
    for job, row in zip(results.names, results.rows, strict=True):
        if row["bottleneck"] == HELD:
            output.say(f"{job}: {row['explanation']}")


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
