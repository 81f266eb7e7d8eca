"""Judges a finding by its simulated points."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from functools import partial
from typing import Any, Literal, get_args

from xpsim.engine.presentation import Plottable
from xpsim.engine.table import PrintedTable, grouped
from xpsim.formats.errors import InputError
from xpsim.studies.findings.commands import Command
from xpsim.studies.findings.conditions import within
from xpsim.studies.findings.file import FIGURES, TOLERANCE, Figure, Finding, Listing, Plot, View
from xpsim.studies.findings.points import Point, check_axis, label, relative, select
from xpsim.studies.findings.quantity import Quantity, doubts
from xpsim.studies.findings.scope import Scope
from xpsim.studies.intervals import with_intervals

Level = Literal["reproduced", "direction", "missed"]
LEVELS: tuple[Level, ...] = get_args(Level)
"""The best comes first."""
FIGURES_TO_REPRODUCE = 0.75

_BAR_WIDTH = 10
_TEXTS = ("title", "citation", "claim", "mechanism", "notes", "fitted", "hypothesis")
"""What a verdict repeats from its finding's file."""


@dataclass(frozen=True)
class Check:
    """One condition of a pass rule."""

    what: str
    holds: bool
    evidence: str
    """The simulated numbers against their bounds, in sentences."""
    clear: bool = True
    """False if it does not hold only for want of a margin, or rests on an undefined number."""
    gaps: tuple[Quantity, ...] = field(default=(), repr=False, compare=False)
    """How far each compared number is from its bound; below 0 on the side that fails."""

    @property
    def within_error(self) -> bool:
        """Whether it is unclear, and a smaller sampling error could decide it."""
        return not self.clear and bool(doubts(self.gaps))


@dataclass(frozen=True)
class Control:
    """A rule on the broken machine, where it must fail."""

    what: str
    noticed: bool
    """Whether it fails clearly there, and because of the break."""
    evidence: str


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
    """Whether it is within the tolerance, by a margin above the sampling error."""
    error: float = 0
    """The standard error of `simulated`."""
    fitted: bool | None = None
    clear: bool = True
    """False if it is within the sampling error of the tolerance's edge, or is undefined."""
    gaps: tuple[Quantity, ...] = field(default=(), repr=False, compare=False)
    """How far it is from each edge."""

    @property
    def relative_error(self) -> float:
        """Its standard error, as a share."""
        return abs(self.error / self.simulated) if self.simulated else 0


@dataclass(frozen=True)
class Verdict(Plottable):
    """Whether a finding holds in the simulation, and the evidence."""

    name: str
    holds: bool | None
    """None for a paper's figure, which has no pass rule."""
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
    fitted: bool | None = None
    hypothesis: bool | None = None
    """None, here and above: the finding's file does not say."""
    settings: Mapping[str, str] = field(default_factory=dict)
    """The parameters that were changed alike on all its machines."""
    commands: Sequence[Command] = ()
    broken: str = ""
    """Its broken machine in a few words, if it names one."""
    ran_broken: bool = False
    """Whether this is the verdict on that machine."""
    controls: Sequence[Control] = ()
    """Empty unless the broken machine was checked."""

    @property
    def verdict(self) -> Level | None:
        """`reproduced` takes the rules and most printed figures, and `direction` only the rules."""
        if not self.holds:
            return None if self.holds is None else "missed"
        enough = self.figures and self.figures_met >= FIGURES_TO_REPRODUCE * len(self.figures)
        return "reproduced" if enough else "direction"

    @property
    def figures_met(self) -> int:
        """How many of the printed figures are met."""
        return sum(figure.met for figure in self.figures)

    @property
    def machines(self) -> list[str]:
        """The names of those that ran it."""
        return list(dict.fromkeys(point.machine for run in self.runs.values() for point in run))

    @property
    def caveats(self) -> list[str]:
        """Each caveat of its points once, with the points that have it."""
        places = [
            (caveat, f"{name}({', '.join(map('='.join, point.axes.items()))})".removesuffix("()"))
            for name, run in self.runs.items()
            for point in run
            for caveat in point.caveats
        ]
        return [
            f"{each[0][1]}{f' and {len(each) - 1} more' if each[1:] else ''}: {caveat}"
            for caveat, each in grouped(places, lambda place: place[0]).items()
        ]

    def to_dict(self) -> dict[str, Any]:
        """The entry that `xpsim reproduce --json` writes."""
        plain = ("name", "verdict", "holds", *_TEXTS, "machines", "settings", "caveats")
        of_rule = ("what", "holds", "clear", "evidence")
        of_figure = [each.name for each in fields(Comparison) if each.name != "gaps"]
        return {
            "format": 1,
            **{name: getattr(self, name) for name in (*plain, "broken", "ran_broken")},
            "commands": [asdict(command) for command in self.commands],
            "rules": [{name: getattr(rule, name) for name in of_rule} for rule in self.rules],
            "controls": [asdict(control) for control in self.controls],
            "figures": [{name: getattr(each, name) for name in of_figure} for each in self.figures],
            "runs": {
                name: [asdict(point) for point in points] for name, points in self.runs.items()
            },
        }


class Verdicts(list[Verdict], Plottable):
    """A list of verdicts that a notebook shows as a table. A list of one has that one's plot."""

    def _presented(self) -> object:
        return self[0] if len(self) == 1 else self


def judge(
    finding: Finding, runs: Mapping[str, Sequence[Point]], prices: Mapping[str, float]
) -> Verdict:
    """The verdict. On points that have not run yet, this only looks for faults in the file."""
    document = finding.document
    scope = partial(Scope, runs, {**document.prices, **prices})
    rules = [
        check
        for index in range(len(document.rules))
        for check in checks(finding, index, runs, prices)
    ]
    figures: list[Comparison] = []
    tables, panels = [], []
    for index, figure in enumerate(document.figures):
        with finding.at("figures", index):
            figures += _comparisons(figure, scope, document.fitted)
    for index, view in enumerate(document.tables):
        with finding.at("tables", index):
            tables.append(_table(view, runs))
    drawable = {**runs, FIGURES: list(map(_as_point, figures))} if figures else runs
    for index, plot in enumerate(document.plots):
        with finding.at("plots", index):
            panels.append((plot, _shown(plot, drawable)))
            _check_plot(*panels[-1])
    if needed := document.figures_needed:
        rules.append(_enough(figures, needed))
    return Verdict(
        name=finding.name,
        holds=all(rule.holds for rule in rules) if rules else None,
        **document.model_dump(include=set(_TEXTS)),
        rules=rules,
        figures=figures,
        runs=runs,
        tables=tables,
        panels=panels,
        broken=document.broken.what if document.broken else "",
    )


def checks(
    finding: Finding,
    index: int,
    runs: Mapping[str, Sequence[Point]],
    prices: Mapping[str, float],
    used: set[int] | None = None,
) -> list[Check]:
    """The rule at that index, for each of its labels. `used` collects the points that it reads."""
    rule, found = finding.document.rules[index], []
    prices = {**finding.document.prices, **prices}
    for each in rule.each or [""]:
        with finding.at("rules", index):
            scope = Scope(runs, prices, each, set() if used is None else used)
            said = scope.test(rule.holds, rule.unit)
        what = f"{rule.what} ({each})" if each else rule.what
        found.append(
            Check(what, bool(said.holds), said.evidence, said.holds is not None, said.gaps)
        )
    return found


def _enough(figures: Sequence[Comparison], needed: int) -> Check:
    met, unclear = sum(each.met for each in figures), sum(not each.clear for each in figures)
    return Check(
        f"At least {needed} of the {len(figures)} figures are met within {TOLERANCE:.0%}",
        met >= needed,
        f"{met} of them are met" + f", with {unclear} more unclear" * bool(unclear) + ".",
        clear=not met < needed <= met + unclear,
        gaps=tuple(gap for figure in figures for gap in figure.gaps),
    )


def _shown(view: View, runs: Mapping[str, Sequence[Point]]) -> list[Point]:
    """The points of a table or a plot."""
    if view.run not in runs:
        raise InputError(f"no run {view.run}; expected one of {', '.join(runs)}")
    points = select(runs[view.run], view.where)
    return relative(points, view.against, view.y, view.inverse) if view.against else points


def varying_axes(points: Sequence[Point]) -> list[str]:
    """The axes on which the points differ."""
    return [axis for axis in points[0].axes if len({point.axes[axis] for point in points}) > 1]


def _comparisons(
    figure: Figure, scope: Callable[[str], Scope], fitted: bool | None
) -> Iterator[Comparison]:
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
        decision = within(simulated, low * (1 - TOLERANCE), high * (1 + TOLERANCE))
        yield Comparison(
            id=figure.id[index % len(figure.id)] if figure.id else "",
            what=figure.what,
            label=each,
            unit=figure.unit,
            printed=printed,
            printed_text=text,
            simulated=float(simulated),
            deviation=deviation,
            met=bool(decision.holds),
            error=simulated.error,
            fitted=fitted if figure.fitted is None else figure.fitted,
            clear=decision.holds is not None,
            gaps=decision.gaps,
        )


def _as_point(figure: Comparison) -> Point:
    fitted = {} if figure.fitted is None else {"fitted": float(figure.fitted)}
    return Point(
        {"figure": figure.what, "case": figure.label},
        {"simulated": figure.simulated, "printed": figure.printed} | fitted,
        relative_error=figure.relative_error,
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
    simulated = [
        y
        for y in view.y
        if y not in (*points[0].axes, "measured", "fitted")
        and not isinstance(points[0].value(y), str)
    ]
    # A point has one error, which stands beside the first of its simulated numbers.
    places = [*axes, *(name for y in view.y for name in ([y, ""] if y == view.bar else [y]))]
    errors = {places.index(y): [point.relative_error for point in points] for y in simulated[:1]}
    return with_intervals(PrintedTable(view.title, columns, rows), errors)


def _check_plot(plot: Plot, points: Sequence[Point]) -> None:
    check_axis(points, plot.x)
    for point in points:
        for metric in plot.y:
            point.number(metric)
    shape = len({*varying_axes(points)} - {plot.x}), len(plot.y) - ("measured" in plot.y[1:])
    if plot.style == "heatmap" and shape != (1, 1):
        raise InputError("a heat map needs one metric, and one more axis than x; use `where`")
