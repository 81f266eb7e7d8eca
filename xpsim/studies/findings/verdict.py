"""Judges a finding by its simulated points."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any

from xpsim.engine.table import PrintedTable
from xpsim.formats.errors import InputError
from xpsim.studies.findings.file import FIGURES, TOLERANCE, Figure, Finding, Listing, Plot, View
from xpsim.studies.findings.points import Point, check_axis, label, select
from xpsim.studies.findings.scope import Scope, rounded

_BAR_WIDTH = 10
_TEXTS = ("title", "citation", "claim", "mechanism", "notes")
"""What a verdict repeats from its finding's file."""


@dataclass(frozen=True)
class Check:
    """One condition of a pass rule."""

    what: str
    holds: bool
    evidence: str
    """The condition with the simulated numbers in it."""


@dataclass(frozen=True)
class Comparison:
    """A printed figure beside the simulated one."""

    id: str
    what: str
    label: str
    """Which of several figures under the same `what` this is; else empty."""
    unit: str
    printed: float
    printed_text: str
    """With its range or bound."""
    simulated: float
    deviation: float
    """From the nearest printed value, as a share of it; 0 inside a range or a bound."""
    met: bool


@dataclass(frozen=True)
class Verdict:
    """Whether a finding holds in the simulation, and the evidence."""

    name: str
    holds: bool
    title: str
    citation: str
    claim: str
    mechanism: str
    notes: list[str]
    rules: list[Check]
    figures: list[Comparison]
    runs: Mapping[str, Sequence[Point]] = field(repr=False)
    tables: list[PrintedTable] = field(repr=False)
    panels: list[tuple[Plot, list[Point]]] = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        """The entry that `xpsim reproduce --json` writes."""
        return {
            "format": 1,
            **{name: getattr(self, name) for name in ("name", "holds", *_TEXTS)},
            "rules": [asdict(rule) for rule in self.rules],
            "figures": [asdict(figure) for figure in self.figures],
            "runs": {
                name: [asdict(point) for point in points] for name, points in self.runs.items()
            },
        }


def judge(
    finding: Finding, runs: Mapping[str, Sequence[Point]], prices: Mapping[str, float]
) -> Verdict:
    """The verdict. On points that have not run yet, this only looks for faults in the file."""
    document = finding.document
    scope = partial(Scope, runs, {**document.prices, **prices})
    rules: list[Check] = []
    figures: list[Comparison] = []
    tables, panels = [], []
    for index, rule in enumerate(document.rules):
        with finding.at("rules", index):
            for each in rule.each or [""]:
                what = f"{rule.what} ({each})" if each else rule.what
                rules.append(Check(what, *scope(each).test(rule.holds)))
    for index, figure in enumerate(document.figures):
        with finding.at("figures", index):
            figures += _comparisons(figure, scope)
    for index, view in enumerate(document.tables):
        with finding.at("tables", index):
            tables.append(_table(view, runs))
    drawable = {**runs, FIGURES: list(map(_as_point, figures))} if figures else runs
    for index, plot in enumerate(document.plots):
        with finding.at("plots", index):
            panels.append((plot, _shown(plot, drawable)))
            _check_plot(*panels[-1])
    if needed := document.figures_needed:
        met = sum(figure.met for figure in figures)
        what = f"At least {needed} of the {len(figures)} figures are met within {TOLERANCE:.0%}"
        rules.append(Check(what, met >= needed, f"{met} >= {needed}"))
    return Verdict(
        name=finding.name,
        holds=all(rule.holds for rule in rules),
        **document.model_dump(include=set(_TEXTS)),
        rules=rules,
        figures=figures,
        runs=runs,
        tables=tables,
        panels=panels,
    )


def _shown(view: View, runs: Mapping[str, Sequence[Point]]) -> list[Point]:
    """The points of a table or a plot."""
    if view.run not in runs:
        raise InputError(f"no run {view.run}; expected one of {', '.join(runs)}")
    return select(runs[view.run], view.where)


def varying_axes(points: Sequence[Point]) -> list[str]:
    """The axes on which the points differ."""
    return [axis for axis in points[0].axes if len({point.axes[axis] for point in points}) > 1]


def _comparisons(figure: Figure, scope: Callable[[str], Scope]) -> Iterator[Comparison]:
    count = len(figure.printed)
    if len(figure.id) not in (0, 1, count):
        raise InputError(f"{len(figure.id)} ids for {count} printed values")
    for index, (each, printed) in enumerate(figure.printed.items()):
        if printed <= 0 or (figure.up_to is not None and figure.up_to <= printed):
            raise InputError("expected a printed value above 0, and `up_to` above that")
        simulated = scope(each).number(figure.simulated)
        low, high, text = printed, printed, f"{printed:g}"
        if figure.up_to is not None:
            high, text = figure.up_to, f"{text} to {figure.up_to:g}"
        elif figure.bound == "lower":
            high, text = float("inf"), f"at least {text}"
        elif figure.bound == "upper":
            low, text = float("-inf"), f"up to {text}"
        nearest = max(low, min(high, simulated))
        deviation = 0.0 if nearest == simulated else simulated / nearest - 1
        yield Comparison(
            id=figure.id[index % len(figure.id)] if figure.id else "",
            what=figure.what,
            label=each,
            unit=figure.unit,
            printed=printed,
            printed_text=text,
            simulated=simulated,
            deviation=deviation,
            met=abs(deviation) <= TOLERANCE,
        )


def _as_point(figure: Comparison) -> Point:
    return Point(
        {"figure": figure.what, "case": figure.label},
        {"simulated": figure.simulated, "printed": figure.printed},
    )


def _table(view: Listing, runs: Mapping[str, Sequence[Point]]) -> PrintedTable:
    points = _shown(view, runs)
    axes = varying_axes(points)
    columns = [view.labels.get(name) or label(name) for name in (*axes, *view.y)]
    rows = [[*map(point.text, axes), *map(point.value, view.y)] for point in points]
    if view.bar:
        if view.bar not in view.y:
            raise InputError(f"bar is {view.bar}; expected one of the metrics under `y`")
        place = len(axes) + view.y.index(view.bar) + 1
        values = [point.number(view.bar) for point in points]
        columns.insert(place, "")
        for row, value in zip(rows, values, strict=True):
            longest = max(each for each in (*values, 0) if each >= 0)
            row.insert(place, "█" * round(_BAR_WIDTH * value / longest) if value > 0 else "")
    return PrintedTable(view.title, columns, rows)


def _check_plot(plot: Plot, points: Sequence[Point]) -> None:
    check_axis(points, plot.x)
    for point in points:
        for metric in plot.y:
            point.number(metric)
    if plot.style == "heatmap" and (len({*varying_axes(points)} - {plot.x}), len(plot.y)) != (1, 1):
        raise InputError("a heat map needs one metric, and one more axis than x; use `where`")


def figure_table(figures: Sequence[Comparison]) -> PrintedTable:
    """The printed figures beside the simulated ones; as a matrix where they fill one."""
    whats = list(dict.fromkeys((figure.what, figure.unit) for figure in figures))
    labels = list(dict.fromkeys(figure.label for figure in figures))
    cells = {(figure.what, figure.unit, figure.label): figure for figure in figures}
    if min(len(whats), len(labels)) > 1 and len(cells) == len(figures) == len(whats) * len(labels):
        return PrintedTable(
            f"Simulated (printed); * marks a miss by more than {TOLERANCE:.0%}",
            ["figure", "unit", *labels],
            [[*what, *(_cell(cells[(*what, each)]) for each in labels)] for what in whats],
        )
    columns = ["figure", "printed", "simulated", "unit", "off by", f"within {TOLERANCE:.0%}"]
    return PrintedTable("", columns, list(map(_row, figures)))


def _row(figure: Comparison) -> list[object]:
    what = f"{figure.what} ({figure.label})" if figure.label else figure.what
    off, met = f"{figure.deviation:+.0%}", "met" if figure.met else "missed"
    return [what, figure.printed_text, figure.simulated, figure.unit, off, met]


def _cell(figure: Comparison) -> str:
    return f"{rounded(figure.simulated)} ({figure.printed_text}){'' if figure.met else ' *'}"
