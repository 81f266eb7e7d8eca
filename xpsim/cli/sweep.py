"""`xpsim sweep`."""

from typing import Annotated, Any

import typer

from xpsim.cli import output, why
from xpsim.cli.options import CsvFile, Options, PlotFile, StoreDirectory, simulating
from xpsim.formats.errors import InputError
from xpsim.formats.units import format_size, parse_count, parse_size, quoted
from xpsim.studies import sweep as grid
from xpsim.workloads.micro import FENCES, MAX_THREADS, MEMORIES, OPS, PATTERNS


def _option(name: str, metavar: str, meaning: str) -> Any:
    return typer.Option(name, metavar=metavar, help=meaning)


@simulating
def command(
    options: Options,
    op: Annotated[str, _option("--op", "|".join(OPS), "The instruction.")] = "load",
    pattern: Annotated[
        str, _option("--pattern", "|".join(PATTERNS), "The order of the addresses.")
    ] = "individual",
    threads: Annotated[str, _option("--threads", "1,4,16", "Thread counts, or a span: 1-8.")] = "1",
    size: Annotated[str, _option("--size", "64,256,4K", "Bytes in one access.")] = "256",
    fence: Annotated[
        str | None,
        _option(
            "--fence",
            "|".join(FENCES),
            "A fence after each access.  [default: none for load and store, else access]",
        ),
    ] = None,
    region: Annotated[str, _option("--region", "SIZE", "Bytes that each thread visits.")] = "2G",
    memory: Annotated[
        str, _option("--memory", "|".join(MEMORIES), "What holds the data.")
    ] = "pmem",
    far: Annotated[bool, typer.Option("--far", help="Run on the other socket.")] = False,
    explain: why.Flag = False,
    csv: CsvFile = None,
    plot: PlotFile = None,
    store: StoreDirectory = None,
) -> None:
    """Run a grid of microbenchmarks.

    From --op to --memory, and in --set, values joined by commas become an axis of the grid.
    """
    with options.runner(store=store) as runner:
        result = grid.sweep(
            _words(op),
            _words(pattern),
            threads=[count for word in _words(threads) for count in _span(word)],
            size=[parse_size(word, "--size") for word in size.split(",")],
            fence=None if fence is None else _words(fence),
            region=[parse_size(word, "--region") for word in region.split(",")],
            memory=_words(memory),
            far=far,
            machine=options.base_machine(),
            settings=options.axes(),
            runner=runner,
        )
    if csv:
        result.to_csv(csv)
    if plot:
        result.plot(plot)
    _show(result, explain)
    output.wrote(csv, plot)


def _words(text: str) -> list[str]:
    return [word.strip() for word in text.lower().split(",")]


def _span(word: str) -> range:
    first, dash, last = word.partition("-") if not word.startswith("-") else (word, "", "")
    low, high = (parse_count(end, "--threads") for end in (first, last if dash else first))
    if not 1 <= low <= high <= MAX_THREADS:
        raise InputError(f"--threads: expected counts from 1 to {MAX_THREADS}, not {quoted(word)}")
    return range(low, high + 1)


def _show(result: grid.Sweep, explain: bool) -> None:
    axes = list(result.axes) or ["threads"]
    figures = {"bandwidth_gb_s": "GB/s", "latency_ns": "latency ns", **why.columns(result.rows)}
    output.table(
        [*("size" if axis == "access_size" else axis for axis in axes), *figures.values()],
        (
            [format_size(row[axis]) if axis in grid.SIZE_COLUMNS else row[axis] for axis in axes]
            + [row[column] for column in figures]
            for row in result.rows
        ),
        grid.title(result),
    )
    names = [", ".join(grid.label(axis, row[axis]) for axis in axes) for row in result.rows]
    why.show(list(zip(names, result.results, strict=True)), every=explain or len(names) == 1)
