"""`xpsim sweep`."""

from typing import Annotated, Any

import typer

from xpsim.cli import output, why
from xpsim.cli.arguments import (
    Ensemble,
    Far,
    FullReads,
    MemoryName,
    TraceFormat,
    WorkloadFile,
    option,
)
from xpsim.cli.options import CsvFile, JsonFile, Options, PlotFile, StoreDirectory, simulating
from xpsim.cli.perfetto import with_perfetto
from xpsim.formats.errors import InputError
from xpsim.formats.units import format_size, parse_count, parse_size, quoted
from xpsim.studies import sweep as grid
from xpsim.workloads.micro import FENCES, MAX_THREADS, PATTERNS
from xpsim.workloads.operations import OPS

_HEADINGS = {"access_size": "size", "bandwidth_gb_s": "GB/s", "iops": "IOPS"}
_HEADINGS |= {"ops_per_second": "chains/s", "chain_avg_ns": "chain ns", "simulated_ns": "time ns"}
_HEADINGS |= {"watts": "W", "energy_nj_per_byte": "nJ/B", "lifetime_years": "years"}
# The costs that a table adds, by how the key of an axis ends. Such a key may change nothing else.
_COSTS = {
    ("energy", "idle_power"): ("watts", "energy_nj_per_byte"),
    ("endurance", "flash.spare"): ("lifetime_years",),
}
_FENCED = (
    "A fence follows each write, which can hide the collapse under many threads; "
    "--fence none leaves it out."
)


@simulating
@with_perfetto
def command(
    options: Options,
    context: typer.Context,
    workload: WorkloadFile = None,
    op: Annotated[str, option("|".join(OPS), "The instruction.")] = "load",
    pattern: Annotated[
        str, option("|".join(PATTERNS), "The order of the addresses.")
    ] = "individual",
    threads: Annotated[str, option("1,4,16", "Thread counts, or a span: 1-8.")] = "1",
    size: Annotated[str, option("64,256,4K", "Bytes in one access.")] = "256",
    fence: Annotated[
        str | None,
        option(
            "|".join(FENCES),
            "A fence after each access.  [default: none for load and store, else access]",
        ),
    ] = None,
    region: Annotated[str, option("SIZE", "Bytes that each thread visits.")] = "2G",
    memory: MemoryName = "pmem",
    far: Far = False,
    format: TraceFormat = None,
    full_reads: FullReads = False,
    ensemble: Ensemble = False,
    explain: why.Flag = False,
    csv: CsvFile = None,
    json: JsonFile = None,
    plot: PlotFile = None,
    store: StoreDirectory = None,
) -> None:
    """Run a grid of microbenchmarks, or a file on many machines.

    From --op to --memory, and in --set, values joined by commas become an axis of the grid.
    """
    sources = {name: context.get_parameter_source(name) for name in grid.MICROBENCHMARK}
    typed = [name for name, source in sources.items() if source and source.name == "COMMANDLINE"]
    given = {name: _values(name, context.params[name]) for name in typed}
    if workload and given:
        raise InputError(f"--{next(iter(given))} describes a microbenchmark, not {workload}")
    with options.runner(store=store) as runner:
        result = grid.sweep(
            **given,
            memory=_values("memory", memory),
            far=far,
            workload=workload,
            format=format,
            full_reads=full_reads,
            machine=options.base_machine(),
            settings=options.axes(),
            ensemble=ensemble,
            runner=runner,
        )
    output.save(result, csv=csv, json=json, plot=plot)
    _show(result, list(result.axes) or ["machine" if workload else "threads"])
    if not workload and fence is None and any(row["fence"] == "access" for row in result.rows):
        output.say(_FENCED)
    why.show(zip(result.names, result.results, strict=True), explain or len(result.rows) == 1)
    output.wrote(csv, json, plot)


def _values(name: str, text: str) -> Any:
    if name in ("size", "region"):
        return [parse_size(word, f"--{name}") for word in text.split(",")]
    words = [word.strip() for word in text.lower().split(",")]
    return [count for word in words for count in _span(word)] if name == "threads" else words


def _span(word: str) -> range:
    first, dash, last = word.partition("-") if not word.startswith("-") else (word, "", "")
    low, high = (parse_count(end, "--threads") for end in (first, last if dash else first))
    if not 1 <= low <= high <= MAX_THREADS:
        raise InputError(f"--threads: expected counts from 1 to {MAX_THREADS}, not {quoted(word)}")
    return range(low, high + 1)


def _show(result: grid.Sweep, axes: list[str]) -> None:
    shown = list(result.shown)
    for endings, costs in _COSTS.items():
        shown += costs * any(axis.endswith(endings) for axis in axes)
    figures = {name: _HEADINGS.get(name, name.replace("_", " ")) for name in shown}
    gains = any("gain_percent" in row for row in result.rows)
    figures |= {"gain_percent": "gain %"} if gains else {}
    figures = why.with_ends(figures, result.rows) | why.columns(result.rows)
    headings = [*(_HEADINGS.get(axis, axis) for axis in axes), *figures.values()]
    rows = ([cell(name, row.get(name)) for name in (*axes, *figures)] for row in result.rows)
    errors = [row["relative_error"] for row in result.rows]
    why.table(headings, rows, {len(axes): errors}, result.title)
    why.legend(errors)
    why.range_legend(result.rows)
    if gains:
        first = ", ".join(grid.label(key, result.rows[0][key]) for key in axes if "." in key)
        output.say(f"The gain is over {first}. Each fit is compared with itself.")


def cell(column: str, value: Any) -> Any:
    """A value for a table, which shows sizes with their units."""
    sized = column in (*grid.SIZE_COLUMNS, "buffer_bytes") and isinstance(value, int)
    return format_size(value) if sized else value
