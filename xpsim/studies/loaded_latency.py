"""Latency against bandwidth: a pointer chase beside more and more traffic."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path

from xpsim.engine.ensemble import over_fits
from xpsim.engine.jobs import Plan, Setup, sampling
from xpsim.engine.machine import DEFAULT_MACHINE, Machine
from xpsim.engine.result import Result
from xpsim.engine.runner import Runner
from xpsim.engine.simulation import as_machine, check
from xpsim.engine.table import ResultTable, Row, grouped, ranged, reasons
from xpsim.engine.workload import GIB, LINE, MIB, Memory
from xpsim.formats.errors import InputError
from xpsim.formats.mess import write_mess_curves
from xpsim.formats.units import counted, format_size, parse_count, parse_size
from xpsim.formats.writers import write_json
from xpsim.studies.sweep import listed
from xpsim.workloads.mess import Mess
from xpsim.workloads.micro import MAX_THREADS, MEMORIES, choose

FORMAT = 1
DEFAULT_READS = (100, 67, 50)
DEFAULT_POINTS = 10
MAX_POINTS = 100
MIN_REGION = MIB
_REGIONS = (GIB, 512 * MIB, 256 * MIB, 128 * MIB)
"""By default the first of these that the memory holds. All are larger than a core's caches."""


@dataclass(frozen=True)
class LoadedLatency(ResultTable):
    """One row for each share of reads and each load, from none to the heaviest."""

    title: str

    def curves(self) -> dict[int, list[Row]]:
        """The rows by their percent of reads."""
        return grouped(self.rows, lambda row: row["read_percent"])

    def to_json(self, path: str | PathLike[str]) -> None:
        """Writes every row."""
        write_json(path, {"format": FORMAT, "title": self.title, "points": self.rows})

    def to_mess(self, folder: str | PathLike[str]) -> None:
        """Writes the Mess simulator's files. That takes curves of 0% and of 100% reads."""
        points = {
            percent: [(row["bandwidth_gb_s"], row["latency_ns"]) for row in rows]
            for percent, rows in self.curves().items()
        }
        write_mess_curves(Path(folder), points)


def loaded_latency(
    reads: int | Iterable[int] = DEFAULT_READS,
    *,
    points: int = DEFAULT_POINTS,
    threads: int | None = None,
    region: int | str | None = None,
    non_temporal: bool = False,
    memory: Memory = "pmem",
    far: bool = False,
    machine: Machine | str = DEFAULT_MACHINE,
    ensemble: bool = False,
    runner: Runner | None = None,
) -> LoadedLatency:
    """A curve for each percentage of reads, as `xpsim loaded-latency` draws them.

    `threads` includes the one that chases pointers; by default each core of a socket has one.
    """
    machine, runner = as_machine(machine), runner or Runner()
    choose("memory", memory, MEMORIES)
    percents = [_within("reads", each, 0, 100) for each in listed("reads", reads)]
    points = _within("points", points, 2, MAX_POINTS)
    if threads is None:
        threads = max(2, round(machine["cpu.cores"]))
    threads = _within("threads", threads, 2, MAX_THREADS)
    mess = _placed(Mess(threads, 50, None, memory, far, non_temporal=non_temporal), region, machine)
    mixes = [replace(mess, read_percent=each) for each in dict.fromkeys(percents)]

    plan_for = partial(_plan, mixes, points)
    setup = runner.setup(machine)
    if ensemble:
        return ranged(*runner.carry_out([over_fits(plan_for, setup)]))
    return runner.carry_out([plan_for(setup)])[0]


def _within(name: str, given: int, least: int, most: int) -> int:
    if not least <= (count := parse_count(given, name)) <= most:
        raise InputError(f"{name} is {count}; expected {least} to {most}")
    return count


def _placed(mess: Mess, region: int | str | None, machine: Machine) -> Mess:
    """With a region that the machine's memory holds."""
    *larger, last = _REGIONS if region is None else [parse_size(region, "region")]
    if last < MIN_REGION or last % LINE:
        raise InputError(
            f"region is {last}; expected a multiple of {LINE} from {format_size(MIN_REGION)} on"
        )
    for each in (replace(mess, region=size) for size in larger):
        with suppress(InputError):
            check(each.workload(machine), machine)
            return each
    mess = replace(mess, region=last)
    try:
        check(mess.workload(machine), machine)
    except InputError as error:
        raise InputError(f"{machine.name} cannot run {_threads(mess)}: {error}") from None
    return mess


def _plan(mixes: Sequence[Mess], points: int, setup: Setup) -> Plan[LoadedLatency]:
    """First each mix without pauses, and then at shares of the bandwidth that this reaches."""

    def run(benchmarks: Iterable[Mess]) -> Plan[list[Result]]:
        return sampling((each.workload(setup.machine) for each in benchmarks), setup)

    # The shares lie closer together near the top, where a curve bends.
    loads = [math.sin(math.pi / 2 * step / (points - 1)) for step in range(points)]

    def below(peaks: list[Result]) -> Plan[LoadedLatency]:
        def table(results: list[Result]) -> LoadedLatency:
            left = iter(results)
            found = [
                (mix, load, peak if load == loads[-1] else next(left))
                for mix, peak in zip(mixes, peaks, strict=True)
                for load in loads
            ]
            return LoadedLatency(
                [_row(setup.machine, *each) for each in found],
                [result for _, _, result in found],
                _title(setup.machine, mixes[0]),
                names=[f"{mix.read_percent}% reads, {load:.2%} load" for mix, load, _ in found],
            )

        return run(
            replace(mix, gb_s=load * _traffic(peak)) if load else replace(mix, threads=1)
            for mix, peak in zip(mixes, peaks, strict=True)
            for load in loads[:-1]
        ).then(table)

    first = run(mixes)
    return Plan(first.jobs, below, first.warnings)


def _traffic(result: Result) -> float:
    """The GB/s between the caches and the memory, whichever memory that is."""
    lines = result.counters["read.count"] + result.counters["write.count"]
    return lines * LINE / result.simulated_ns


def _row(machine: Machine, mix: Mess, load: float, result: Result) -> Row:
    (loads_per_second,) = result.groups[0].operations_per_second
    own = {
        "machine": machine.name,
        "memory": mix.memory,
        "far": mix.far,
        "threads": mix.threads,
        "region": mix.region,
        "non_temporal": mix.non_temporal,
        "read_percent": mix.read_percent,
        "load_percent": 100 * load,
        "bandwidth_gb_s": _traffic(result),
        "latency_ns": 1e9 / loads_per_second if loads_per_second else math.nan,
        "read_percent_seen": 100 * result.counters.ratio("read.count", "read.count", "write.count"),
    }
    # The explanation's latencies are those of all requests, and would pass for the chase's.
    why = {key: value for key, value in reasons(result).items() if not key.startswith("latency")}
    if 0 < load < 1 and why["bottleneck"] == "software":
        why |= {"bottleneck": "pauses", "explanation": "The threads pause to keep to their rate."}
    return own | why


def _threads(mess: Mess) -> str:
    return f"{counted(mess.threads, 'thread')} with regions of {format_size(mess.region)}"


def _title(machine: Machine, mess: Mess) -> str:
    stores = ", non-temporal stores" * mess.non_temporal
    return f"{machine.name}: {'far ' * mess.far}{mess.memory}, {_threads(mess)}{stores}"
