"""`xpsim explore`."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Annotated

import typer

from xpsim.cli import output, why
from xpsim.cli.arguments import (
    Ensemble,
    Far,
    FullReads,
    MemoryName,
    TraceFormat,
    WorkloadFile,
    flag,
    option,
)
from xpsim.cli.options import CsvFile, JsonFile, Options, PlotFile, StoreDirectory, simulating
from xpsim.cli.sweep import cell
from xpsim.engine.ensemble import ENDS
from xpsim.engine.table import Row
from xpsim.engine.uncertainty import plus_minus
from xpsim.formats.errors import InputError
from xpsim.formats.paths import user_cache
from xpsim.formats.units import counted
from xpsim.studies.sweep import label
from xpsim.workloads.micro import FENCES, PATTERNS
from xpsim.workloads.operations import OPS

if TYPE_CHECKING:
    from xpsim.studies.explore.agreement import Agreement
    from xpsim.studies.explore.analysis import Effect
    from xpsim.studies.explore.report import Exploration

_HEADINGS = {"bandwidth_gb_s": "GB/s", "latency_ns": "latency ns", "access_size": "size"}
_HEADINGS |= {"bottleneck": "limited by", "objective_low": "low", "objective_high": "high"}
_MAX_FRONT = 20


@simulating
def command(
    options: Options,
    workload: WorkloadFile = None,
    op: Annotated[
        str | None, option("|".join([*OPS, "write"]), "write: each way to persist.")
    ] = None,
    pattern: Annotated[str | None, option("|".join(PATTERNS), "As for sweep.")] = None,
    threads: Annotated[str | None, option("1,4,16|1..32", "Thread counts.")] = None,
    size: Annotated[str | None, option("64,256|64..4K", "Bytes in one access.")] = None,
    fence: Annotated[str | None, option("|".join(FENCES), "As for sweep.")] = None,
    region: Annotated[str | None, option("SIZE", "Bytes that each thread visits.")] = None,
    memory: MemoryName = "pmem",
    far: Far = False,
    format: TraceFormat = None,
    full_reads: FullReads = False,
    maximize: Annotated[
        str | None, option("FORMULA", "The objective.  [default: bandwidth_gb_s]")
    ] = None,
    minimize: Annotated[str | None, option("FORMULA", "An objective such as latency_ns.")] = None,
    cost: Annotated[
        list[str] | None, option("FORMULA", "What the objective is traded against. Repeatable.")
    ] = None,
    where: Annotated[
        list[str] | None, option("CONDITION", "What a design must meet. Repeatable.")
    ] = None,
    samples: Annotated[
        int | None, option("N", "Designs to try.  [default: all of lists; 200 with a range]")
    ] = None,
    within: Annotated[
        float, option("PERCENT", "Objectives this close tie, whatever the error.")
    ] = 2,
    top: Annotated[int, option("N", "Best designs to show.", min=1)] = 5,
    ensemble: Ensemble = False,
    csv: CsvFile = None,
    json: JsonFile = None,
    plot: PlotFile = None,
    store: StoreDirectory = None,
    no_store: Annotated[
        bool, flag("--no-store", "Keep no points. By default ~/.cache/xpsim does.")
    ] = False,
) -> None:
    """Find the best designs, or the best way to use a machine.

    --set takes a list (KEY=A,B,C) or a range (KEY=LOW..HIGH or KEY=LOW..HIGH:STEPS). If no
    parameter varies, xpsim recommends a thread count, access size and persist instruction.
    """
    from xpsim.studies.explore.study import explore

    if store and no_store:
        raise InputError("expected --store or --no-store, not both")
    store = None if no_store else store or user_cache() / "points"
    with options.runner("Exploring", store) as runner:
        result = explore(
            workload,
            settings=options.axes(),
            op=op,
            pattern=pattern,
            threads=threads and re.sub(r"(?<=\d)-(?=\d)", "..", threads),  # As sweep writes spans.
            size=size,
            fence=fence,
            region=region,
            memory=memory,
            far=far,
            format=format,
            full_reads=full_reads,
            maximize=maximize,
            minimize=minimize,
            costs=cost or (),
            where=where or (),
            samples=samples,
            within=within,
            machine=options.base_machine(),
            ensemble=ensemble,
            runner=runner,
        )
    output.save(result, csv=csv, json=json, plot=plot)
    _show(result, top)
    if store:
        simulations = counted(result.simulations, "simulation")
        output.note(f"{result.stored} of {simulations} came from {store}")
    output.wrote(csv, json, plot)
    if result.recommended is None:
        raise typer.Exit(1)


def _show(result: "Exploration", top: int) -> None:
    output.say(f"{result.title}; {len(result.rows):,} of {result.space:,} designs", "bold")
    goal = f"{'highest' if result.maximized else 'lowest'} {result.objective}"
    tie = f" ({len(result.tied)} tie, and the cheapest come first)" if result.tied[1:] else ""
    errors = _designs(result, result.best[:top], f"Best designs: {goal}{tie}")
    # A long front is thinned evenly; the files have all of it.
    count = min(len(result.front), _MAX_FRONT)
    shown = [result.front[n * (len(result.front) - 1) // max(count - 1, 1)] for n in range(count)]
    part = f" ({count} of {len(result.front)})" if count < len(result.front) else ""
    errors += _designs(result, shown, f"Trade-off front against {' and '.join(result.costs)}{part}")
    doubtful = counted(len(result.borderline), "design")
    title = f"Left out: {doubtful} that may meet the conditions, but only within the error"
    errors += _designs(result, result.borderline[:top], title)
    output.say()
    gap_errors = [0 if each.tied else each.error_percent / 100 for each in result.effects]
    why.table(
        ["axis", "mean gap %", "at most %", "usually best"],
        map(_effect, result.effects),
        {1: gap_errors},
        "What matters: the gap between an axis's best and worst value, all else fixed"
        + " (± in points)" * any(map(plus_minus, gap_errors)),
    )
    title = "Recommended for each access size: the cheapest that no other of that size beats"
    errors += _designs(result, result.by_size, title)
    why.legend(errors + gap_errors, "the figure before it")
    why.range_legend(result.rows)
    if row := result.recommended:
        choice = ", ".join(label(axis, row[axis]) for axis in result.axes)
        output.say()
        output.say(f"Recommended: {choice}", "bold")
        for sentence in _reasons(result, row):
            output.say(sentence)


def _reasons(result: "Exploration", row: Row) -> Iterator[str]:
    figure = f"{output.figure(row[result.objective])} {plus_minus(row['objective_error'])}".strip()
    rank = "it beats every other design" + " that meets the conditions" * (
        result.best != result.rows
    )
    if result.tied[1:]:
        rank = (
            f"it is one of {len(result.tied)} designs that tie for the best, and none of them is "
            f"cheaper in {result.costs[0]}"
        )
    yield f"With {result.objective} = {figure}, {rank}."
    if gain := result.gain:
        base = f"the machine as it is ({output.figure(gain.base)})"
        error = plus_minus(gain.error_percent / 100)
        change = f"{abs(gain.percent):.1f}" + (f" {error}" if error else "%")
        side = "better" if gain.percent > 0 else "worse"
        yield (
            f"No gain was seen: it ties with {base}."
            if gain.tied
            else f"It is {change} {side} than {base}."
        )
    if result.ensemble:
        yield from _agreement(result.ensemble)
    yield f"Limited by {row['bottleneck']}. {row['explanation']} {row['caveats']}".strip()
    if idle := [each.name for each in result.effects if each.tied]:
        yield f"No difference was seen from {', '.join(idle)}."
    if result.fresh_seeds and row["objective_error"]:
        finalists = counted(sum(each["seeds"] > 1 for each in result.rows), "finalist")
        yield (
            f"{finalists} ran again under {len(result.fresh_seeds)} fresh seeds. Differences below "
            f"about {result.resolution:.1f}% are ties. That is the {result.within:g}% of --within, "
            "widened by the sampling error."
        )


def _agreement(agreement: "Agreement") -> Iterator[str]:
    fits, low, high = agreement.fits, agreement.gain_low_percent, agreement.gain_high_percent
    if math.isfinite(low):
        yield f"Over all {len(fits)} fits, its gain is {low:+.1f}% to {high:+.1f}%."
    yield f"The recommendation holds in {agreement.holds} of {len(fits)} fits."
    for opinion in fits:
        if opinion.recommended is None:
            yield f"  Under {opinion.fit}, no design meets the conditions."
        elif opinion.verdict != "holds":
            choice = ", ".join(label(*each) for each in opinion.recommended.items())
            rank = "it ties with" if opinion.verdict == "ties" else "it loses to"
            yield f"  Under {opinion.fit}, {rank} {choice}, which is recommended there."


def _designs(result: "Exploration", rows: Sequence[Row], title: str) -> list[float]:
    """Prints a table of these designs if there are any, and returns the errors in it."""
    goals = [result.objective, *result.costs]
    # The objective's range has the same two names whatever its formula is.
    ends = [end for end in ENDS["objective"] if end in result.rows[0]]
    columns = list(dict.fromkeys([*result.axes, goals[0], *ends, *goals, "bottleneck"]))
    errors = {columns.index(goal): [result.error(row, goal) for row in rows] for goal in goals}
    marked = bool(result.tied[1:]) and any(row["tied"] for row in rows)
    if rows:
        output.say()
        why.table(
            [_HEADINGS.get(column, column) for column in columns] + ["best"] * marked,
            (
                [cell(column, row[column]) for column in columns] + ["tie" * row["tied"]] * marked
                for row in rows
            ),
            errors,
            title,
        )
    return list(chain(*errors.values()))


def _effect(effect: "Effect") -> list[object]:
    gaps = (effect.mean_percent, effect.largest_percent)
    texts = ["-" if math.isnan(gap) or effect.tied else f"{gap:.1f}" for gap in gaps]
    return [effect.name, *texts, "tie" if effect.tied else cell(effect.name, effect.best)]
