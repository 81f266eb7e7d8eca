"""Sweeps: a workload at every point of a grid."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, product
from os import PathLike
from typing import TYPE_CHECKING, Any

from xpsim.engine.ensemble import ranges
from xpsim.engine.idle_keys import warn_of_equal_rows, warn_of_idle_keys, warn_of_unused_tiers
from xpsim.engine.jobs import Plan
from xpsim.engine.machine import DEFAULT_MACHINE, Machine, Value
from xpsim.engine.result import Result
from xpsim.engine.runner import Runner
from xpsim.engine.simulation import as_machine
from xpsim.engine.table import ResultTable, Row, part_names, ranged, rows_by_part
from xpsim.formats.errors import InputError
from xpsim.formats.units import counted, format_size, parse_count, parse_size
from xpsim.formats.writers import write_json
from xpsim.workloads.kinds import Source, subject_of
from xpsim.workloads.micro import DEFAULT_REGION, Microbenchmark
from xpsim.workloads.subject import Subject

if TYPE_CHECKING:
    from numpy.typing import NDArray

FORMAT = 1
MAX_POINTS = 100_000
SIZE_COLUMNS = ("access_size", "region")

MICROBENCHMARK = ("op", "pattern", "threads", "size", "fence", "region")
"""The arguments that describe a microbenchmark."""
_RATES = ("iops", "bandwidth_gb_s", "ops_per_second")
"""A gain is that of the first of these that a row has. A sync has no bytes, but a rate."""
_UNSET = ("load", "individual", 1, 256, None, DEFAULT_REGION)


@dataclass(frozen=True)
class Sweep(ResultTable):
    """One row for each point of the grid."""

    axes: dict[str, list[Any]]
    """The columns that take several values, with those values; the last one changes fastest."""
    title: str = ""
    """What all points have in common."""
    shown: Sequence[str] = field(default=Subject.shown, repr=False)
    """The main figures of this kind of workload."""

    def grid(self, column: str) -> "NDArray[Any]":
        """A column as an array with one dimension for each of `axes`."""
        return self[column].reshape([len(values) for values in self.axes.values()])

    def to_json(self, path: str | PathLike[str]) -> None:
        """Writes the axes and every row."""
        document = {"format": FORMAT, "title": self.title, "axes": self.axes, "points": self.rows}
        write_json(path, document)


def sweep(
    op: str | Iterable[str] = "load",
    pattern: str | Iterable[str] = "individual",
    *,
    threads: int | Iterable[int] = 1,
    size: int | str | Iterable[int | str] = 256,
    fence: str | Iterable[str] | None = None,
    region: int | str | Iterable[int | str] = DEFAULT_REGION,
    memory: str | Iterable[str] = "pmem",
    far: bool = False,
    workload: Source | None = None,
    format: str | None = None,
    full_reads: bool = False,
    machine: Machine | str = DEFAULT_MACHINE,
    settings: Mapping[str, Value | Iterable[Value]] | None = None,
    ensemble: bool = False,
    runner: Runner | None = None,
) -> Sweep:
    """Simulates every combination of the arguments' values, as `xpsim sweep` does.

    `settings` changes the machine's parameters, each to one value or to several in turn.
    A `workload`, such as the path of a fio job, takes the place of `op` to `region`.
    `ensemble` adds ranges over the machine's other fits, and each design's gain over the first.
    """
    base, runner = as_machine(machine), runner or Runner()
    changes = {key: listed(key, values) for key, values in (settings or {}).items()}
    options: dict[str, list[Any]] = {"memory": listed("memory", memory)}
    if workload is None:
        options |= {
            "op": listed("op", op),
            "pattern": listed("pattern", pattern),
            "fence": listed("fence", fence),
            "region": [parse_size(each, "region") for each in listed("region", region)],
            "access_size": [parse_size(each, "size") for each in listed("size", size)],
            "threads": [parse_count(each, "threads") for each in listed("threads", threads)],
        }
    elif (op, pattern, threads, size, fence, region) != _UNSET:
        raise InputError("op to region describe a microbenchmark, not this workload")
    options = {name: list(dict.fromkeys(values)) for name, values in options.items()}
    count = math.prod(len(values) for values in (*changes.values(), *options.values()))
    _check_size(count)
    flags = {"far": far, "format": format, "full_reads": full_reads}
    subjects = [(each, subject_for(workload, each | flags)) for each in _combinations(options)]
    subject = subjects[0][1]
    _check_size(count * subject.runs)

    # Two spellings of one value are one machine.
    variants = (base.replace(choice) for choice in _combinations(changes))
    machines = {tuple(each.text(key) for key in changes): each for each in variants}
    warn_of_idle_keys(list(machines.values()), ensemble)
    points, plans = [], []
    # Other workloads say themselves where their data is.
    placed = ["memory"] if workload is None or isinstance(workload, str | PathLike) else []
    for (values, each), (choice, subject) in product(machines.items(), subjects):
        changed = dict(zip(changes, values, strict=True))
        points.append({"machine": each.name, **changed} | {key: choice[key] for key in placed})
        plans.append(_plan(subject, runner, each, {} if workload is None else changed, ensemble))
    by_fit = runner.carry_out(plans)
    tables = list(map(ranged, by_fit))
    if ensemble:  # The first points are those of the first design, one for each subject.
        for index in range(len(subjects), len(points)):
            _add_gains(by_fit[index], by_fit[index % len(subjects)])
    rows, results = _by_part(points, tables)

    axes = {key: list(dict.fromkeys(row.get(key) for row in rows)) for key in ("part", *changes)}
    axes = {name: values for name, values in (axes | options).items() if len(values) > 1}
    columns = placed
    if workload is None:
        columns = ["op", "pattern", "fence", "access_size", "threads", "memory"]
        columns += ["region"] if rows[0]["region"] != DEFAULT_REGION else []
    shared = [name for name in (*columns, *changes) if len({row[name] for row in rows}) == 1]
    words = [subject.name, *(label(name, rows[0][name]) for name in shared), "far" if far else ""]
    title = f"{base.name}: " + ", ".join(filter(None, words))
    named = list(axes) or ["threads" if workload is None else "machine"]
    names = [", ".join(label(axis, row[axis]) for axis in named) for row in rows]
    shown = [column for column in subject.shown if any(column in row for row in rows)]
    warn_of_unused_tiers(list(machines.values()), (result.counters for result in results))
    warn_of_equal_rows(list(machines.values()), rows, results)
    return Sweep(rows, results, axes, title, shown, names=names)


def subject_for(workload: Source | None, options: Mapping[str, Any]) -> Subject:
    """The workload with these options, or else the microbenchmark that they describe."""
    if workload is not None:
        return subject_of(workload, **options)
    fields = {"size" if name == "access_size" else name: value for name, value in options.items()}
    if fields.pop("format", None) is not None:
        raise InputError("format is that of a trace, and there is none")
    if fields.pop("full_reads", False):
        raise InputError("full-reads is for PerMA-Bench workloads, and there are none")
    return Microbenchmark(**fields)


def label(column: str, value: object) -> str:
    """One coordinate of a point in words, such as "4 threads" or "pmem.power = 18W"."""
    if column == "threads":
        return counted(int(str(value)), "thread")
    if column in SIZE_COLUMNS and isinstance(value, int):
        return format_size(value) + (" region" if column == "region" else "")
    if column == "fence":
        return "unfenced" if value == "none" else "fenced"
    return f"{column} = {value}" if "." in column else str(value)


def _check_size(points: int) -> None:
    if points > MAX_POINTS:
        raise InputError(f"the sweep has {points} points; the limit is {MAX_POINTS}")


def _plan(
    subject: Subject, runner: Runner, machine: Machine, changed: Row, ensemble: bool
) -> Plan[list[ResultTable]]:
    try:
        return subject.tables(runner.setup(machine), ensemble)
    except InputError as error:
        point = ", ".join(label(*change) for change in changed.items())
        raise InputError(f"with {point}: {error}" if point else str(error)) from None


def _add_gains(design: Sequence[ResultTable], first: Sequence[ResultTable]) -> None:
    """Each has a table for each fit. A fit is compared with itself, so shared doubt cancels."""
    pairs = [(rows_by_part(new), rows_by_part(old)) for new, old in zip(design, first, strict=True)]
    for name, row in pairs[0][0].items():
        gains = [
            {"gain_percent": 100 * (_rate(new.get(name)) / (_rate(old.get(name)) or math.nan) - 1)}
            for new, old in pairs
        ]
        row.update(gains[0] | ranges(gains))


def _rate(row: Row | None) -> float:
    rates = (row[column] for column in _RATES if row and column in row)
    return float(next(rates, math.nan))


def _by_part(
    points: Sequence[Row], tables: Sequence[ResultTable]
) -> tuple[list[Row], list[Result]]:
    """The rows of all points. Those of one part, such as a fio job's reads, stand together."""
    several = any(len(table.rows) > 1 for table in tables)
    parts: dict[str, list[tuple[Row, Result]]] = {}
    for point, table in zip(points, tables, strict=True):
        for name, row, result in zip(part_names(table), table.rows, table.results, strict=True):
            whole = point | ({"part": name} if several else {}) | row
            parts.setdefault(name, []).append((whole, result))
    pairs = list(chain(*parts.values()))
    return [row for row, _ in pairs], [result for _, result in pairs]


def listed(name: str, given: object) -> list[Any]:
    """The values of an argument that takes one or several."""
    values = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not values:
        raise InputError(f"{name} has no values; expected at least one")
    return values


def _combinations(axes: Mapping[str, list[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
