"""`xpsim replay`."""

import re
from itertools import groupby
from typing import Annotated, Any

import typer

from xpsim.cli import destinations, output, why
from xpsim.cli.arguments import Ensemble, Far, MemoryName, option
from xpsim.cli.options import JsonFile, Options, PlotFile, simulating
from xpsim.cli.perfetto import with_perfetto
from xpsim.engine.idle_keys import warn_of_unused_tiers
from xpsim.engine.workload import LINE
from xpsim.formats.errors import InputError
from xpsim.formats.units import format_size, format_time, parse_size, parse_time, quoted
from xpsim.workloads.micro import MEMORIES
from xpsim.workloads.trace.files import Placement, replay, trace_formats
from xpsim.workloads.trace.result import Crash, Replay

RANGES_SHOWN = 5
LOST_RANGES_SHOWN = 20

_PLACEMENT = re.compile(r"(0x[0-9a-f]{1,16}|[^:]+):([^:]+):([a-z]+)(?::([01]))?", re.IGNORECASE)


@simulating
@with_perfetto
def command(
    options: Options,
    traces: Annotated[
        list[str],
        typer.Argument(
            metavar="TRACE",
            help="A file, plain, gzip or xz; - for standard input; or one file for each core.",
        ),
    ],
    format: Annotated[
        str | None, option("NAME", f"{', '.join(trace_formats())}.  [default: detect it]")
    ] = None,
    memory: MemoryName = "pmem",
    far: Far = False,
    place: Annotated[
        list[str] | None,
        option("START:SIZE:MEMORY[:SOCKET]", "Put a range elsewhere. Repeatable."),
    ] = None,
    wrap: Annotated[
        bool, typer.Option("--wrap", help="Take addresses modulo the memory's size.")
    ] = False,
    cycle: Annotated[str | None, option("TIME", "What one of the trace's cycles lasts.")] = None,
    no_delays: Annotated[
        bool, typer.Option("--no-delays", help="Ignore the trace's delays and time stamps.")
    ] = False,
    source_region: Annotated[
        str | None, option("SIZE", "At the memory, each such region is one sender.  [default: 1G]")
    ] = None,
    crash_at: Annotated[
        str | None,
        option("TIME", "List the lines that are not durable then, as in 20us."),
    ] = None,
    ensemble: Ensemble = False,
    explain: why.Flag = False,
    json: JsonFile = None,
    plot: PlotFile = None,
) -> None:
    """Run a trace to its end."""
    chosen: Any = memory.lower()
    for trace in traces:
        destinations.name(trace)
    machine = options.machine(ensemble=ensemble)
    with output.progress("Replaying") as progress:
        result = replay(
            traces,
            machine,
            format=format,
            memory=chosen,
            far=far,
            placements=[_placement(text) for text in place or []],
            wrap=wrap,
            cycle_ns=None if cycle is None else parse_time(cycle, "--cycle"),
            delays=not no_delays,
            source_bytes=(
                None if source_region is None else parse_size(source_region, "--source-region")
            ),
            crash_at_ns=None if crash_at is None else parse_time(crash_at, "--crash-at"),
            seed=options.seed,
            ensemble=ensemble,
            progress=progress,
        )
    warn_of_unused_tiers([machine], [result.counters])
    output.save(result, json=json, plot=plot)
    show(result, explain)
    output.wrote(json, plot)


def _placement(text: str) -> Placement:
    match = _PLACEMENT.fullmatch(text.strip())
    if not match or match[3].lower() not in MEMORIES:
        raise InputError(
            f"--place {quoted(text)}: expected START:SIZE:MEMORY[:SOCKET], as in 0x40000000:1G:dram"
        )
    start, size = (
        int(word, 16) if re.fullmatch("(?i)0x[0-9a-f]+", word) else parse_size(word, "--place")
        for word in (match[1], match[2])
    )
    memory: Any = match[3].lower()
    return Placement(start, size, memory, int(match[4] or 0))


def show(result: Replay, explain: bool) -> None:
    """Prints the totals, what limited the run, and the ranges that waste most."""
    threads = len(result.thread_ns)
    title = f"{result.trace_format} trace on {result.machine}"
    ends = {"low": result.bandwidth_low_gb_s, "high": result.bandwidth_high_gb_s}
    figures = {
        **{name: getattr(result, name) for name in ("reads", "writes", "flushes", "fences")},
        "read": format_size(result.read_bytes),
        "written": format_size(result.write_bytes),
        "time": format_time(result.simulated_ns),
        "GB/s": result.bandwidth_gb_s,
        **(ends if result.other_fits else {}),
        "read amp.": result.counters.read_amplification,
        "write amp.": result.counters.write_amplification,
        "limited by": result.explanation.bottleneck,
    }
    output.table(
        list(figures), [list(figures.values())], title + f", {threads} threads" * (threads > 1)
    )
    if result.other_fits:
        output.say(why.RANGE_LEGEND)
    output.say()
    output.say(result.explanation.sentence)
    if explain:
        why.show_figures(result.explanation)
    why.show_costs(result, by_part=explain)
    for note in result.notes:
        output.say(note)
    if result.hot_ranges:
        output.say()
        output.table(
            ["start", "size", "controller writes", "media writes", "write amp."],
            (
                [
                    hex(hot.start),
                    *map(format_size, (hot.size, hot.write_bytes, hot.media_write_bytes)),
                    hot.write_amplification,
                ]
                for hot in result.hot_ranges[:RANGES_SHOWN]
            ),
            "Ranges with the most write amplification",
        )
    if result.crash:
        _show_crash(result.crash)


def _show_crash(crash: Crash) -> None:
    output.say()
    output.say(f"A crash at {format_time(crash.at_ns)}", "bold")
    output.say(
        f"Lines lost under ADR: {len(crash.lost_under_adr)}. "
        f"Under eADR: {len(crash.lost_under_eadr)}. "
        f"This machine has {'eADR' if crash.domain == 'eadr' else 'ADR'} (cpu.eadr)."
    )
    places = {"dirty in a cache": crash.in_cache, "waiting for the WPQ": crash.in_flight}
    runs = sorted((*run, where) for where, lines in places.items() for run in _runs(lines))
    if runs:
        output.table(
            ["start", "lines", "where", "ADR", "eADR"],
            ([hex(start), *rest, "lost", "saved"] for start, *rest in runs[:LOST_RANGES_SHOWN]),
        )
    if len(runs) > LOST_RANGES_SHOWN:
        output.say(f"and {len(runs) - LOST_RANGES_SHOWN} more ranges; --json lists every line.")


def _runs(lines: tuple[int, ...]) -> list[tuple[int, int]]:
    """The start and length of each run of consecutive lines."""
    # Along a run, the address grows by a line for each step in the list.
    runs = groupby(enumerate(lines), lambda pair: pair[1] - pair[0] * LINE)
    return [(run[0][1], len(run)) for run in (list(pairs) for _, pairs in runs)]
