"""A YCSB workload as the subject of a study: from its file, or from the properties in a finding."""

from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar

from xpsim.engine.coverage import calibration_warnings
from xpsim.engine.jobs import Job, Plan, Setup
from xpsim.engine.machine import DEFAULT_MACHINE, Machine
from xpsim.engine.runner import Runner
from xpsim.engine.table import DocumentTable, Row, reasons
from xpsim.engine.workload import Memory
from xpsim.formats.errors import InputError
from xpsim.workloads.subject import Outcome, Subject
from xpsim.workloads.ycsb.client import Kind
from xpsim.workloads.ycsb.config import configure
from xpsim.workloads.ycsb.measurement import percentile_name
from xpsim.workloads.ycsb.properties import Property, from_options, read_properties
from xpsim.workloads.ycsb.simulation import Task, check, simulate

_PARTS = ("index", "data", "log")


class YcsbResults(DocumentTable[list[dict[str, Any]]]):
    """One row. The document is what YCSB's JSONArrayMeasurementsExporter writes."""


class Ycsb(Subject):
    """One run of YCSB's client."""

    judged_by: ClassVar = (
        *("operations_per_second", "bandwidth_gb_s"),
        *(f"{kind.name.lower()}_{name}" for kind in Kind for name in ("mean_ns", "p99_ns")),
    )
    shown: ClassVar = ("operations_per_second", "read_mean_ns", "update_mean_ns", "scan_mean_ns")

    def __init__(self, properties: Mapping[str, Property], origin: str, far: bool = False) -> None:
        config, self._notes = configure(properties, origin)
        self.name, self._origin, self._task = Path(origin).name, origin, Task(config, int(far))

    def outcomes(self, setup: Setup) -> Plan[list[Outcome]]:
        machine, notes = setup.machine, list(self._notes)
        try:
            check(self._task, machine)
        except InputError as error:
            raise InputError(f"{self._origin}: {error}") from None
        near = int(machine["cpu.cores"] * machine["cpu.threads_per_core"])
        if self._task.config.threads > near:
            notes.append(f"{self._origin}: the threads after the first {near} run on socket 1")
        job = Job(self._task, setup, simulate, Outcome, self.name)
        memories = [getattr(self._task.config, part) for part in _PARTS]
        warnings = [*calibration_warnings(machine, memories), *map(UserWarning, notes)]
        return Plan([job], list, warnings)

    def table(self, setup: Setup) -> Plan[YcsbResults]:
        config = self._task.config
        who: Row = {"machine": setup.machine.name, "store": config.store}
        who |= {part: getattr(config, part) for part in _PARTS}
        who |= {"records": config.recordcount, "threads": config.threads}

        def finish(outcomes: list[Outcome]) -> YcsbResults:
            (outcome,) = outcomes
            row = who | outcome.figures | reasons(outcome.result)
            document = [
                dict(zip(("metric", "measurement", "value"), line, strict=True))
                for line in _report(row, config.percentiles)
            ]
            return YcsbResults([row], [outcome.result], document, names=[self.name])

        return self.outcomes(setup).then(finish)


def from_file(
    path: Path, *, memory: Memory = "pmem", far: bool = False, property: Sequence[str] = ()
) -> Ycsb:
    """`memory` holds each part that no property places. `property` lists NAME=VALUE."""
    placed = {f"xpsim.{part}": Property(memory, "--memory") for part in _PARTS}
    return Ycsb(placed | read_properties(path) | from_options(property), str(path), far)


def from_arguments(arguments: Mapping[str, Any]) -> Ycsb:
    """The arguments are the properties."""
    origin = "ycsb run"
    return Ycsb({name: Property(str(value), origin) for name, value in arguments.items()}, origin)


def run_ycsb(
    path: str | PathLike[str],
    machine: Machine | str = DEFAULT_MACHINE,
    *,
    properties: Mapping[str, object] | None = None,
    runner: Runner | None = None,
) -> YcsbResults:
    """Simulates a YCSB workload file. `properties` outrank the file's, as with YCSB's `-p`."""
    runner = runner or Runner()
    given = [f"{name}={value}" for name, value in (properties or {}).items()]
    return runner.carry_out([from_file(Path(path), property=given).table(runner.setup(machine))])[0]


def _report(row: Row, percents: Sequence[float]) -> Iterator[tuple[str, str, float]]:
    """YCSB's lines. It rounds times to whole units, which would leave little of these."""
    yield "OVERALL", "RunTime(ms)", row["runtime_ms"]
    yield "OVERALL", "Throughput(ops/sec)", row["operations_per_second"]
    latencies = {"Average": "mean_ns", "Min": "min_ns", "Max": "max_ns"}
    latencies |= {f"{_ordinal(each)}Percentile": percentile_name(each) for each in percents}
    for kind in Kind:
        prefix, metric = kind.name.lower(), kind.name.replace("_", "-")
        if (count := row.get(f"{prefix}_operations")) is not None:
            yield metric, "Operations", count
            for word, column in latencies.items():
                yield metric, f"{word}Latency(us)", row[f"{prefix}_{column}"] / 1000
            if kind != Kind.READ_MODIFY_WRITE:
                yield metric, "Return=OK", count


def _ordinal(percent: float) -> str:
    if percent % 1:
        return str(percent)
    last = 0 if 11 <= percent <= 13 else int(percent) % 10
    return f"{percent:.0f}" + {1: "st", 2: "nd", 3: "rd"}.get(last, "th")
