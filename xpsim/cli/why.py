"""Shows why results are what they are, and how sure they are."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated

from xpsim.cli import output
from xpsim.cli.arguments import flag
from xpsim.engine.ensemble import ENDS
from xpsim.engine.explanation import Explanation, explain
from xpsim.engine.result import Result
from xpsim.engine.table import PrintedTable, Row
from xpsim.engine.uncertainty import STANDARD_ERRORS
from xpsim.studies import intervals

Flag = Annotated[bool, flag("--why", "Explain every result in full.")]

RANGE_LEGEND = "low and high span the fits that explain the measurements about equally well."
_RANGED = ("bandwidth_gb_s", "bandwidth_gib_s", "ops_per_second", "gain_percent", "objective")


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


def _in_full(name: str, result: Result) -> None:
    explanation = explain(result.counters)
    output.say()
    output.say(f"{name}: {explanation.sentence}")
    show_figures(explanation)
    time = f"{output.figure(result.simulated_ns / 1000)} µs"
    if math.isnan(result.relative_error):
        output.say(f"  Replayed {result.simulated_accesses:,} accesses in {time}.")
    else:
        output.say(
            f"  Simulated {result.simulated_accesses:,} accesses of 64 B in {time}. The rate has a "
            f"standard error of {result.relative_error:.2%}, so its 95% interval is "
            f"±{STANDARD_ERRORS * result.relative_error:.1%}."
        )
