"""Predicts the time of an unmodified program on each memory of a machine."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from os import fspath
from typing import Any

from xpsim.engine.journeys import hand_over, wanted_stretch
from xpsim.engine.machine import DEFAULT_MACHINE, Machine
from xpsim.engine.runner import Runner
from xpsim.engine.simulation import as_machine, poll
from xpsim.engine.workload import Memory
from xpsim.formats.errors import InputError
from xpsim.formats.units import format_time
from xpsim.workloads.micro import MEMORIES, choose
from xpsim.workloads.programs.profiles import Cost, Profile, ProfileRun, added_up
from xpsim.workloads.programs.tracing import Command, Part, Traced, sites_of, trace_program
from xpsim.workloads.trace.arrays import Accesses, replay_arrays
from xpsim.workloads.trace.files import Placement, native_settings
from xpsim.workloads.trace.result import PS_PER_NS, make_replay

Progress = Callable[[int, int], None]

# What libpmem and libpmem2 would find out for themselves on such a machine.
_WITH_EADR = {"PMEM_NO_FLUSH": "1", "PMEM2_FORCE_GRANULARITY": "BYTE"}


def profile(
    command: Command,
    machine: Machine | str = DEFAULT_MACHINE,
    *,
    memories: Sequence[Memory] | None = None,
    far: bool = False,
    move: Sequence[str] = (),
    function: str | None = None,
    skip: int = 0,
    length: int | None = None,
    cold: bool = False,
    seed: int = 1,
    jobs: int | None = None,
    progress: AbstractContextManager[Progress] | None = None,
) -> Profile:
    """Runs the command once under Valgrind, and simulates what it did on each memory.

    See docs/reference/profile.md. `progress` is entered once the program has ended.
    """
    machine = as_machine(machine)
    chosen = _memories(memories, machine, far)
    seats = int(machine["cpu.sockets"] * machine["cpu.cores"] * machine["cpu.threads_per_core"])
    environment = _WITH_EADR if machine["cpu.eadr"] else {}
    traced = trace_program(command, Part(function, skip, length, cold), move, seats, environment)
    staying = [Placement(area.start, area.size) for area in traced.areas if not area.moved]
    done = dict.fromkeys(chosen, 0)
    # The first memory is usually only the yardstick, so the last one is recorded.
    stretches = {chosen[-1]: wanted_stretch()}
    if stretches[chosen[-1]] and chosen[1:]:
        warnings.warn(f"the journeys are those of the last memory: {chosen[-1]}", stacklevel=2)

    with progress or nullcontext(lambda done, total: None) as report:

        def simulate(memory: Memory) -> dict[str, Any]:
            def simulated(records: int, total: int) -> None:
                poll()
                done[memory] = records
                report(sum(done.values()), total * len(chosen))

            settings = native_settings(memory, staying, seed, None)
            settings |= {"socket": int(far and memory != "dram"), "poll": simulated}
            settings["journeys"] = stretches.get(memory)
            return traced.native.replay(machine.native, settings)

        outcomes = Runner(jobs=jobs).map(simulate, chosen)
    hand_over(outcomes[-1].pop("journeys"))
    runs = [_run(traced, machine, *each) for each in zip(chosen, outcomes, strict=True)]
    return Profile(
        tuple(fspath(word) for word in command),
        machine.name,
        traced.status,
        traced.instructions,
        traced.threads,
        traced.areas,
        tuple(runs),
        tuple(_notes(machine, outcomes[-1])),
    )


def _memories(memories: Sequence[Memory] | None, machine: Machine, far: bool) -> list[Memory]:
    """Finds out before the program runs whether the machine has them."""
    if memories is None:
        only_cxl = machine["cxl.replaces_pmem"] or not machine["pmem.dimms"]
        memories = ["dram", "cxl" if machine["cxl.devices"] and only_cxl else "pmem"]
    if isinstance(memories, str) or not memories:
        raise InputError(f"expected a list of memories, of {', '.join(MEMORIES)}")

    def try_one(memory: Memory) -> None:
        choose("memory", memory, MEMORIES)
        try:
            replay_arrays([Accesses(0)], machine, placements=[Placement(0, 64, memory, int(far))])
        except InputError as error:
            raise InputError(str(error).replace("address 0x0 is", "the data would be")) from None

    Runner(jobs=1).map(try_one, memories)  # A runner keeps them from warning.
    return list(dict.fromkeys(memories))


def _run(traced: Traced, machine: Machine, memory: Memory, outcome: dict[str, Any]) -> ProfileRun:
    def cost(number: int, waiting: int, write_bytes: int, media_bytes: int) -> Cost:
        site, caller = sites_of(traced.native, number)
        place = (caller.name, caller.line, site.name) if caller else (site.name, site.line, "")
        return Cost(*place, waiting / PS_PER_NS, write_bytes, media_bytes)

    costs = (cost(*each) for each in outcome["costs"])
    lines = added_up(costs, lambda cost: (cost.function, cost.line, cost.callee))
    # Every program has virtual addresses, and profile() speaks of the warm-up once for all runs.
    replay = make_replay(outcome | {"moved_pages": 0, "warm_up": 0}, machine, None)
    lock_wait = outcome["lock_wait"] / PS_PER_NS
    return ProfileRun(memory, replace(replay, trace_format="program"), lock_wait, lines)


def _notes(machine: Machine, outcome: dict[str, Any]) -> Iterator[str]:
    if outcome["warm_up"]:
        time = format_time(outcome["warm_up"] / PS_PER_NS)
        yield f"What came before the chosen part warmed the caches for {time}, and is not timed."
    if machine.text("pmem.mode") == "memory":
        yield (
            "In Memory Mode, dram and pmem are one memory, with DRAM as its cache. For the time "
            "in DRAM alone, use --set pmem.mode=app-direct --memory dram."
        )
    if machine["cpu.eadr"]:
        yield "This machine has eADR, so libpmem and libpmem2 were told to leave out their flushes."
