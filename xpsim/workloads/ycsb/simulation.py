"""Simulates a short run whole, and of a long one a sample from its middle."""

from dataclasses import dataclass, replace

import numpy as np

from xpsim import _core
from xpsim.engine.jobs import Setup
from xpsim.engine.machine import Machine
from xpsim.engine.workload import LINE
from xpsim.formats.errors import InputError
from xpsim.formats.units import format_size
from xpsim.workloads.subject import Outcome
from xpsim.workloads.trace.arrays import Op, replay_arrays
from xpsim.workloads.trace.result import as_result
from xpsim.workloads.ycsb import client, in_place, lsm
from xpsim.workloads.ycsb.config import Config
from xpsim.workloads.ycsb.measurement import Measurement
from xpsim.workloads.ycsb.script import Script

# At precision 1.
_TIMED_LINES = 500_000
_TIMED_PER_THREAD = 20
_MOST_WARMING_LINES = 12_000_000

_MOST_LINES = 100_000_000
"""At any precision, since all accesses of a sample are in memory at once."""
_PILOT = 500
_TYPICAL = 20_000
"""So many operations, which are only drawn, tell how much an LSM tree merges."""
_FILLS = 2
"""Operations find ever more of their lines cached, so filling takes longer than it first seems."""


@dataclass(frozen=True)
class Task:
    """A run, and the socket that holds its store."""

    config: Config
    socket: int = 0


def check(task: Task, machine: Machine) -> None:
    """Raises an InputError if the machine lacks the threads or the room for the store."""
    config = task.config
    most = int(machine["cpu.sockets"] * machine["cpu.cores"] * machine["cpu.threads_per_core"])
    if config.threads > most:
        raise InputError(f"threadcount is {config.threads}; {machine.name} has {most} threads")
    before = 0 if config.maxexecutiontime else config.operations - 1
    capacities = _core.capacities(machine.native)
    for memory, used in _script(task, machine, 1, before, 0).used.items():
        if used > (room := capacities[memory]):
            raise InputError(
                f"the store needs {format_size(used)} of {memory} memory, and {machine.name} has "
                f"{format_size(room) if room else 'none'}; expected "
                f"{'a lower recordcount or ' if room else ''}another memory or machine"
            )


def simulate(task: Task, setup: Setup) -> Outcome:
    """The figures of the whole run."""
    operations = task.config.operations
    if task.config.maxexecutiontime:  # Only the rate at its start can tell how far the run gets.
        operations = _stretch(task, setup, operations, 0).figures["operations"]
    return _stretch(task, setup, operations, operations // 2)


def _stretch(task: Task, setup: Setup, operations: int, middle: int) -> Outcome:
    """From a sample around the operation `middle`, or from all operations if they are few."""
    machine, seed = setup.machine, setup.seed % 2**64
    warming, timed, caveats = _lengths(task, setup, middle)
    count, before = warming + timed, max(middle - warming - timed // 2, 0)
    if 0 < operations <= count:
        count, warming, before, caveats = operations, 0, 0, []
    script = _script(task, machine, count, before, seed)
    replay = replay_arrays(script.threads(), machine, placements=script.placements, seed=seed)
    measurement = Measurement(script.calls, replay, warming / count)
    if warming and replay.counters.values.get("dram_cache.misses"):
        caveats.append("The sample starts with an empty DRAM cache, so too many accesses miss it.")
    figures = measurement.figures(task.config)
    result = replace(
        as_result(replay),
        relative_error=measurement.relative_error(),
        caveats=(*replay.caveats, *caveats),
        asked_gb_s=figures["bandwidth_gb_s"],
    )
    figures["timed_operations"] = measurement.operations
    return Outcome(figures | {"bottleneck": replay.explanation.bottleneck}, result)


def _lengths(task: Task, setup: Setup, before: int) -> tuple[int, int, list[str]]:
    """The operations that fill the CPU's caches, those to time, and any caveat."""
    pilot = _script(task, setup.machine, _PILOT, before, 0)
    touched, cached = (lines / _PILOT for lines in pilot.lines())
    threads = task.config.threads
    timed = max(_TIMED_LINES / touched, _TIMED_PER_THREAD * threads) * setup.precision
    timed = max(min(timed, _MOST_LINES / touched), 4 * threads)
    stored = pilot.calls.records * (pilot.calls.record_bytes + 2 * LINE)
    size = min(setup.machine["cache.size"], stored)
    needed = _FILLS * size / LINE / cached
    allowed = min(_MOST_WARMING_LINES * setup.precision, _MOST_LINES) / touched
    caveat = (
        f"The warm-up had {allowed / needed:.0%} of the operations that fill the CPU's caches, so "
        "the rate may be too low. A higher precision lengthens it."
    )
    warming = max(min(needed, allowed), timed / 5)
    return int(warming) + 1, int(timed), [caveat] if allowed < needed else []


def _script(task: Task, machine: Machine, operations: int, before: int, seed: int) -> Script:
    """A clock stands before and after each call."""
    config, random = task.config, np.random.default_rng(seed)
    calls = client.draw(config, operations, before, random)
    script, every = Script(calls, random, task.socket), np.arange(len(calls.kind))
    if config.work_ns:
        # Threads that started together would otherwise come to the memory in step.
        first = np.unique(calls.thread, return_index=True)[1]
        script.add(first, Op.MFENCE, delay_ns=config.work_ns * random.random(len(first)))
    script.add(every, Op.CLOCK)
    if config.work_ns:
        script.add(every, Op.MFENCE, delay_ns=config.work_ns)
    if config.store == "lsm":
        lsm.serve(script, config, machine)
    else:
        (in_place.btree if config.store == "btree" else in_place.hash_table)(script, config)
    # A clock waits only for loads, but a write may not be confirmed before it is durable.
    script.add(calls.of(client.Kind.UPDATE, client.Kind.INSERT), Op.MFENCE)
    script.add(every, Op.CLOCK)
    if config.store == "lsm":
        typical = replace(client.draw(config, _TYPICAL, before, random), records=calls.records)
        lsm.merge(script, config, machine, lsm.merged_records(typical))
    return script
