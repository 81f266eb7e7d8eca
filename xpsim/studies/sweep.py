"""Sweeps: a microbenchmark at every point of a grid."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING, Any

from xpsim.engine.machine import DEFAULT_MACHINE, Machine, Value
from xpsim.engine.result import Result
from xpsim.engine.runner import Runner
from xpsim.engine.simulation import check
from xpsim.engine.table import Row, Table, reasons
from xpsim.engine.workload import Workload
from xpsim.formats.errors import InputError
from xpsim.formats.units import format_size, parse_count, parse_size
from xpsim.workloads.micro import DEFAULT_REGION, Microbenchmark

if TYPE_CHECKING:
    from numpy.typing import NDArray

MAX_POINTS = 100_000
SIZE_COLUMNS = ("access_size", "region")


@dataclass(frozen=True)
class Sweep(Table):
    """One row for each point of the grid."""

    axes: dict[str, list[Any]]
    """The columns that take several values, with those values; the last one changes fastest."""

    def grid(self, column: str) -> "NDArray[Any]":
        """A column as an array with one dimension for each of `axes`."""
        return self[column].reshape([len(values) for values in self.axes.values()])


def sweep(
    op: str | Iterable[str],
    pattern: str | Iterable[str] = "individual",
    *,
    threads: int | Iterable[int] = 1,
    size: int | str | Iterable[int | str] = 256,
    fence: str | Iterable[str] | None = None,
    region: int | str | Iterable[int | str] = DEFAULT_REGION,
    memory: str | Iterable[str] = "pmem",
    far: bool = False,
    machine: Machine | str = DEFAULT_MACHINE,
    settings: Mapping[str, Value | Iterable[Value]] | None = None,
    runner: Runner | None = None,
) -> Sweep:
    """Simulates every combination of the arguments' values, as `xpsim sweep` does.

    `settings` changes the machine's parameters, each to one value or to several in turn.
    """
    base = machine if isinstance(machine, Machine) else Machine.load(machine)
    changes = {key: _values(key, values) for key, values in (settings or {}).items()}
    axes: dict[str, list[Any]] = {
        "memory": _values("memory", memory),
        "op": _values("op", op),
        "pattern": _values("pattern", pattern),
        "fence": _values("fence", fence),
        "region": [parse_size(each, "region") for each in _values("region", region)],
        "access_size": [parse_size(each, "size") for each in _values("size", size)],
        "threads": [parse_count(each, "threads") for each in _values("threads", threads)],
    }
    axes = {name: list(dict.fromkeys(values)) for name, values in axes.items()}
    points = math.prod(len(values) for values in (*changes.values(), *axes.values()))
    if points > MAX_POINTS:
        raise InputError(f"the sweep has {points} points; the limit is {MAX_POINTS}")

    # Two spellings of one value are one machine.
    variants = (base.replace(choice) for choice in _combinations(changes))
    machines = {tuple(each.text(key) for key in changes): each for each in variants}
    benchmarks = [
        Microbenchmark(size=choice.pop("access_size"), far=far, **choice)
        for choice in _combinations(axes)
    ]
    grid = list(product(machines.values(), benchmarks))
    results = (runner or Runner()).simulate((_checked(bench, each), each) for each, bench in grid)
    rows = [_row(*point, changes, result) for point, result in zip(grid, results, strict=True)]

    axes = {key: list(dict.fromkeys(row[key] for row in rows)) for key in changes} | axes
    return Sweep(rows, results, {name: values for name, values in axes.items() if len(values) > 1})


def label(column: str, value: object) -> str:
    """One coordinate of a point in words, such as "4 threads" or "pmem.power = 18W"."""
    if column == "threads":
        return f"{value} thread{'' if value == 1 else 's'}"
    if column in SIZE_COLUMNS and isinstance(value, int):
        return format_size(value) + (" region" if column == "region" else "")
    if column == "fence":
        return "unfenced" if value == "none" else "fenced"
    return str(value) if column in ("op", "pattern", "memory") else f"{column} = {value}"


def title(result: Sweep) -> str:
    """What all points of a sweep have in common."""
    first = result.rows[0]
    columns = ["op", "pattern", "fence", "access_size", "threads", "memory"]
    columns += ["region"] if first["region"] != DEFAULT_REGION else []
    columns += list(first)[1 : list(first).index("memory")]  # The settings; see _row.
    words = [
        label(column, first[column])
        for column in columns
        if all(row[column] == first[column] for row in result.rows)
    ]
    return f"{first['machine']}: " + ", ".join(words + (["far"] if first["far"] else []))


def _values(name: str, given: object) -> list[Any]:
    values = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not values:
        raise InputError(f"{name} has no values; expected at least one")
    return values


def _combinations(axes: Mapping[str, list[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


def _checked(bench: Microbenchmark, machine: Machine) -> Workload:
    workload = bench.workload(machine)
    try:
        check(workload, machine)
    except InputError as error:
        point = f"{label('threads', bench.threads)}, each with a {label('region', bench.region)}"
        raise InputError(f"{machine.name} cannot run {point}: {error}") from None
    return workload


def _row(machine: Machine, bench: Microbenchmark, keys: Iterable[str], result: Result) -> Row:
    rate = result.groups[0].operations_per_second[0]
    return {
        "machine": machine.name,
        **{key: machine.text(key) for key in keys},
        "memory": bench.memory,
        "far": bench.far,
        "op": bench.op,
        "pattern": bench.pattern,
        "fence": "access" if bench.fenced else "none",
        "region": bench.region,
        "threads": bench.threads,
        "access_size": bench.size,
        "bandwidth_gb_s": result.bandwidth_gb_s,
        "access_time_ns": 1e9 * bench.threads / rate if rate else math.nan,
        **reasons(result),
    }
