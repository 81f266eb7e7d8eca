"""The results of a suite, as rows and in the shape of PerMA-Bench's result files."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from xpsim.engine.ensemble import ENDS
from xpsim.engine.jobs import Setup
from xpsim.engine.machine import Machine
from xpsim.engine.result import Result
from xpsim.engine.table import DocumentTable, Row, reasons
from xpsim.engine.workload import GIB
from xpsim.formats.units import format_size
from xpsim.workloads.permabench.suite import SIZE_KEYS, AnyConfig, Benchmark

FORMAT = 1
"""Of the `xpsim` object that each run has beside PerMA-Bench's own keys."""


@dataclass(frozen=True)
class MatrixPoint:
    """One point of a matrix: a config and a `results` object for each half."""

    configs: tuple[AnyConfig, ...]
    objects: list[dict[str, Any]]
    result: Result


@dataclass(frozen=True)
class Section:
    """The rows of a single benchmark, or of one half of a parallel one."""

    title: str
    axes: list[str]
    """The columns that its matrix varies. Those of the other half start with `other.`."""
    rows: list[Row]
    results: list[Result]

    def name(self, title: str, row: Row) -> str:
        """The title, followed by the row's place in the matrix if there is one."""
        return f"{title} ({label(row, self.axes)})" if self.axes else title


@dataclass(frozen=True)
class PermaBenchResults(DocumentTable[list[dict[str, Any]]]):
    """One row for each run, and two for a parallel run."""

    sections: list[list[Section]] = field(repr=False)
    """For each benchmark, those of its halves."""

    def _with_ranges(self, others: Sequence["PermaBenchResults"]) -> "PermaBenchResults":
        super()._with_ranges(others)
        for entry, halves in zip(self.document, self.sections, strict=True):
            for run, *rows in zip(entry["benchmarks"], *(h.rows for h in halves), strict=True):
                ends = {
                    row["half"]: {end: row[end] for end in chain(*ENDS.values()) if end in row}
                    for row in rows
                }
                run["xpsim"] |= {"halves": ends} if rows[1:] else ends[""]
        return self


def collect(
    suite: Sequence[Benchmark], runs: Sequence[Sequence[MatrixPoint]], setup: Setup
) -> PermaBenchResults:
    """Arranges the runs of each benchmark."""
    machine = setup.machine
    origin = {"machine": machine.name, "seed": setup.seed, "precision": setup.precision}
    pairs = list(zip(suite, runs, strict=True))
    sections = [
        [_section(benchmark, half, its_runs, machine) for half in range(len(benchmark.halves))]
        for benchmark, its_runs in pairs
    ]
    return PermaBenchResults(
        [row for section in chain(*sections) for row in section.rows],
        [result for section in chain(*sections) for result in section.results],
        [_entry(benchmark, its_runs, origin) for benchmark, its_runs in pairs],
        sections,
        names=[each.name(each.title, row) for each in chain(*sections) for row in each.rows],
    )


def cell(row: Row, axis: str) -> str:
    """A matrix value as text."""
    return format_size(row[axis]) if axis.removeprefix("other.") in SIZE_KEYS else str(row[axis])


def label(row: Row, axes: Sequence[str]) -> str:
    """A point of a matrix in a few words."""
    own: list[str] = []
    other: list[str] = []
    for axis in axes:
        key = axis.removeprefix("other.")
        word = cell(row, axis)
        if key == "number_threads":
            word += " thread" if word == "1" else " threads"
        elif key != "access_size" and not isinstance(row[axis], str):
            word = f"{key} = {word}"
        (own if key == axis else other).append(word)
    return " beside ".join(", ".join(words) for words in ([own, other] if other else [own])).strip()


def _entry(benchmark: Benchmark, runs: Sequence[MatrixPoint], origin: Row) -> dict[str, Any]:
    names = [half.name for half in benchmark.halves]
    parallel = len(names) > 1

    def by_half(values: Sequence[Any]) -> Any:
        return dict(zip(names, values, strict=True)) if parallel else values[0]

    entry = {
        "bm_name": benchmark.name,
        "bm_type": "parallel" if parallel else "single",
        "matrix_args": by_half([sorted(half.matrix) for half in benchmark.halves]),
    }
    if parallel:
        swapped = [_writes(config) for config in runs[0].configs] == [True, False]
        entry["sub_bm_names"] = names[::-1] if swapped else names
    entry["benchmarks"] = [
        {
            "config": by_half([config.echo() for config in run.configs]),
            "results": by_half([{"results": each} if parallel else each for each in run.objects]),
            "xpsim": {"format": FORMAT, **origin, **reasons(run.result)},
        }
        for run in runs
    ]
    return entry


def _writes(config: AnyConfig) -> bool:
    if config.chain:
        return any(link.persist for link in config.chain)
    return config.operation.endswith("write")


def _section(
    benchmark: Benchmark, half: int, runs: Sequence[MatrixPoint], machine: Machine
) -> Section:
    parallel = len(benchmark.halves) > 1
    name = benchmark.halves[half].name if parallel else ""
    axes = {
        key if index == half else f"other.{key}": (index, key)
        for index, each in enumerate(benchmark.halves)
        for key in each.matrix
    }
    rows = [
        {
            "machine": machine.name,
            "benchmark": benchmark.name,
            "half": name,
            **run.configs[half].model_dump(),
            **{column: getattr(run.configs[index], key) for column, (index, key) in axes.items()},
            **_figures(run.objects[half]),
            **reasons(run.result),
        }
        for run in runs
    ]
    title = f"{benchmark.name}: {name}" if parallel else benchmark.name
    return Section(title, list(axes), rows, [run.result for run in runs])


def _figures(results: dict[str, Any]) -> Row:
    figures = {"execution_time_s": results["execution_time"]}
    if "bandwidth" in results:
        figures["bandwidth_gib_s"] = results["bandwidth"]
        figures["bandwidth_gb_s"] = results["bandwidth"] * GIB / 1e9
    else:
        figures["ops_per_second"] = results["ops_per_second"]
    latency = results.get("latency", {})
    return figures | {f"chain_{name}_ns": float(value) for name, value in latency.items()}
