"""Shows why results are what they are, and how sure they are."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated

from xpsim.cli import output
from xpsim.cli.arguments import flag
from xpsim.engine.costs import Costed
from xpsim.engine.ensemble import ENDS
from xpsim.engine.explanation import Explanation, explain
from xpsim.engine.result import Result
from xpsim.engine.table import PrintedTable, Row
from xpsim.engine.uncertainty import STANDARD_ERRORS
from xpsim.formats.units import format_size
from xpsim.studies import intervals

Flag = Annotated[bool, flag("--why", "Explain every result in full.")]

RANGE_LEGEND = "low and high span the fits that explain the measurements about equally well."
_RANGED = (
    *("bandwidth_gb_s", "bandwidth_gib_s", "ops_per_second"),
    *("runtime_s", "gain_percent", "objective"),
)
_SECONDS = {"years": 365.25 * 86400, "days": 86400, "hours": 3600, "seconds": 1}


def columns(rows: Sequence[Row]) -> dict[str, str]:
    """The headings of the columns that end a table of results, by name."""
    headings = {"read_amplification": "read amp.", "write_amplification": "write amp."}
    used = [name for name in headings if not all(math.isnan(row[name]) for row in rows)]
    return {name: headings[name] for name in used} | {"bottleneck": "limited by"}


def with_ends(headings: Mapping[str, str], rows: Sequence[Row]) -> dict[str, str]:
    """The headings by column, with the ends of the range behind each rate or gain that has one."""
    shown = {}
    for column, heading in headings.items():
        shown[column] = heading
        if column in _RANGED and any(ENDS[column][0] in row for row in rows):
            shown |= dict(zip(ENDS[column], ("low", "high"), strict=True))
    return shown


def range_legend(rows: Iterable[Row]) -> None:
    """Says what the ranges of the tables above are, if they have any."""
    if any(ENDS[column][0] in row for row in rows for column in _RANGED):
        output.say(RANGE_LEGEND)


def table(
    headings: Sequence[str],
    cells: Iterable[Sequence[object]],
    errors: Mapping[int, Iterable[float]],
    title: str,
) -> None:
    """A table with intervals. `errors` has the relative standard errors of columns, by index."""
    shown = intervals.with_intervals(PrintedTable(title, headings, list(cells)), errors)
    output.table(shown.columns, shown.rows, title)


def legend(errors: Iterable[float], of: str = "the rate") -> None:
    """Says what the intervals of the tables above are, if they have any."""
    if text := intervals.legend(errors, of):
        output.say(text)


def show(results: Iterable[tuple[str, Result]], every: bool) -> None:
    """Explains every named result in full, or else each bottleneck by its last example."""
    if every:
        for name, result in results:
            _in_full(name, result)
        return
    explanations = [(name, explain(result.counters)) for name, result in results]
    examples = {each.bottleneck: (name, each.sentence) for name, each in explanations}
    output.say()
    for name, sentence in examples.values():
        output.say(f"{name}: {sentence}")


def show_figures(explanation: Explanation) -> None:
    """Lists the figures behind an explanation."""
    for key, value in explanation.figures.items():
        if not math.isnan(value):
            output.say(f"  {key:<28}{output.figure(value)}")
    if explanation.dimm_load:
        shares = " ".join(f"{share:.0%}" for share in explanation.dimm_load)
        output.say(f"  {'dimm_load':<28}{shares}")


def show_costs(run: Costed, by_part: bool) -> None:
    """Says what a run costs, if it uses any memory."""
    if not run.watts > 0:
        return
    text = f"The memory draws {output.figure(run.watts)} W"
    if math.isfinite(run.energy_nj_per_byte):
        text += f", or {output.figure(run.energy_nj_per_byte)} nJ for each byte"
    if by_part:
        parts = sorted(run.watts_by_part.items(), key=lambda part: -part[1])
        text += f" ({', '.join(f'{name} {output.figure(watts)} W' for name, watts in parts)})"
    if run.buffer_bytes:
        text += f", with {format_size(run.buffer_bytes)} of buffers"
    if run.wears_fastest:
        text += f". At this rate it wears out in {_years(run.lifetime_years)}"
        text += f"; the fastest wear is in {run.wears_fastest}"
    if math.isfinite(run.hot_block_years):
        text += f", which would last {_years(run.hot_block_years)} without wear levelling"
    output.say("  " * by_part + text + ".")


def _years(years: float) -> str:
    seconds = years * _SECONDS["years"]
    unit = next((unit for unit, length in _SECONDS.items() if seconds >= length), "seconds")
    return f"{output.figure(seconds / _SECONDS[unit])} {unit}"


def _in_full(name: str, result: Result) -> None:
    explanation = explain(result.counters)
    output.say()
    output.say(f"{name}: {explanation.sentence}")
    show_figures(explanation)
    show_costs(result, by_part=True)
    time = f"{output.figure(result.simulated_ns / 1000)} µs"
    if math.isnan(result.relative_error):
        output.say(f"  Replayed {result.simulated_accesses:,} accesses in {time}.")
    else:
        output.say(
            f"  Simulated {result.simulated_accesses:,} accesses of 64 B in {time}. The rate has a "
            f"standard error of {result.relative_error:.2%}, so its 95% interval is "
            f"±{STANDARD_ERRORS * result.relative_error:.1%}."
        )
