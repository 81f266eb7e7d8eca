"""`xpsim profile`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from xpsim.cli import output, programs, why
from xpsim.cli.arguments import flag, option
from xpsim.cli.options import JsonFile, Options, simulating
from xpsim.cli.perfetto import with_perfetto
from xpsim.engine.idle_keys import warn_of_unused_tiers
from xpsim.formats.units import counted, format_size, format_time
from xpsim.workloads.micro import MEMORIES
from xpsim.workloads.programs.profiles import Cost, Profile, ProfileRun
from xpsim.workloads.programs.profiling import profile

AREAS_SHOWN = 10
NOTABLE = 0.01
"""A smaller share of the time, or of the writes, is not worth a line."""
LONGEST_NAME = 60


@simulating
@with_perfetto
def command(
    options: Options,
    program: programs.ProgramWords,
    memory: Annotated[
        list[str] | None,
        option("LIST", f"Memories to compare, of {', '.join(MEMORIES)}.  [default: dram,pmem]"),
    ] = None,
    far: Annotated[
        bool, flag("--far", "Memories other than DRAM are on the other socket.")
    ] = False,
    move: programs.Move = None,
    function: programs.Function = None,
    skip: programs.Skip = 0,
    length: programs.Length = None,
    cold: programs.Cold = False,
    top: Annotated[int, option("N", "How many functions and lines to list.", min=0)] = 5,
    explain: why.Flag = False,
    json: JsonFile = None,
) -> None:
    """Run a program, and predict its time on DRAM and Optane.

    The program is an unmodified one for Linux on x86-64, and runs under Valgrind. Compile it with
    -g to see source lines. The exit status is the program's.
    """
    memories: Any = [name.lower() for name in programs.listed(memory)] or None
    machine = options.machine()
    result = profile(
        program,
        machine,
        memories=memories,
        far=far,
        move=programs.listed(move),
        function=function,
        skip=skip,
        length=length,
        cold=cold,
        seed=options.seed,
        jobs=options.jobs,
        progress=output.progress("Simulating"),
    )
    warn_of_unused_tiers([machine], [run.replay.counters for run in result.runs])
    output.save(result, json=json)
    show(result, top, explain)
    output.wrote(json)
    raise programs.exit_like(result.status)


command.context_settings = {"allow_interspersed_args": False}  # type: ignore[attr-defined]


def show(result: Profile, top: int, explain: bool) -> None:
    """Prints the times, their reasons, what was moved, and the code that costs most."""
    first = result.runs[0]
    output.table(
        ["memory", "time", f"× {first.memory}", "waiting", "read amp.", "write amp.", "limited by"],
        (
            [
                run.memory,
                format_time(run.simulated_ns),
                run.simulated_ns / first.simulated_ns,
                format_time(run.waiting_ns),
                run.replay.counters.read_amplification,
                run.replay.counters.write_amplification,
                run.replay.explanation.bottleneck,
            ]
            for run in result.runs
        ),
        f"{Path(result.command[0]).name} on {result.machine}",
    )
    output.say()
    counts = first.replay
    output.say(
        f"{result.instructions:,} instructions in {counted(result.threads, 'thread')}, with "
        f"{counted(counts.reads, 'load')}, {counted(counts.writes, 'store')}, "
        f"{counted(counts.flushes, 'flush')} and {counted(counts.fences, 'fence')}."
    )
    for run in result.runs:
        output.say(" ".join([f"On {run.memory}: {run.replay.explanation.sentence}", *_notes(run)]))
        if explain:
            why.show_figures(run.replay.explanation)
        why.show_costs(run.replay, by_part=explain)
    for note in result.notes:
        output.say(note)
    _show_areas(result)
    if top:
        slowest = max(result.runs, key=lambda run: run.simulated_ns)
        _show_waiting(result.runs, slowest, "functions", top)
        _show_waiting(result.runs, slowest, "lines", top)
        for run in result.runs:
            _show_amplification(run, top)


def _notes(run: ProfileRun) -> list[str]:
    locked = run.lock_wait_ns > NOTABLE * run.simulated_ns
    waits = f"Threads waited {format_time(run.lock_wait_ns)} in all for locks."
    return [waits] * locked + list(run.replay.notes)


def _show_areas(result: Profile) -> None:
    areas = sorted(result.areas, key=lambda area: -area.read_bytes - area.write_bytes)
    output.say()
    output.table(
        ["data", "read", "written", "lies in"],
        (
            [
                area.name,
                *map(format_size, (area.read_bytes, area.write_bytes)),
                "the memory under study" if area.moved else "dram",
            ]
            for area in areas[:AREAS_SHOWN]
        ),
    )
    if len(areas) > AREAS_SHOWN:
        output.say(f"and {len(areas) - AREAS_SHOWN} more; --json lists them all.")


def _show_waiting(runs: Sequence[ProfileRun], slowest: ProfileRun, kind: str, top: int) -> None:
    total = slowest.waiting_ns
    worst = [cost for cost in getattr(slowest, kind)[:top] if cost.waiting_ns > NOTABLE * total]
    if not worst:
        return
    waits = [{_key(cost): cost.waiting_ns for cost in getattr(run, kind)} for run in runs]
    output.say()
    output.table(
        [*_place(worst[0], kind), *(f"on {run.memory}" for run in runs), "share"],
        (
            [
                *_place(cost, kind).values(),
                *(format_time(wait.get(_key(cost), 0)) for wait in waits),
                f"{cost.waiting_ns / total:.0%}",
            ]
            for cost in worst
        ),
        f"{kind.capitalize()} that wait most on {slowest.memory}",
    )


def _show_amplification(run: ProfileRun, top: int) -> None:
    def waste(cost: Cost) -> int:
        return cost.media_write_bytes - cost.write_bytes

    least = NOTABLE * sum(cost.media_write_bytes for cost in run.lines)
    worst = sorted((cost for cost in run.lines if waste(cost) > least), key=waste, reverse=True)
    if not worst:
        return
    output.say()
    output.table(
        [*_place(worst[0], "lines"), "controller writes", "media writes", "write amp."],
        (
            [
                *_place(cost, "lines").values(),
                *map(format_size, (cost.write_bytes, cost.media_write_bytes)),
                cost.write_amplification,
            ]
            for cost in worst[:top]
        ),
        f"Stores with the most write amplification on {run.memory}",
    )


def _key(cost: Cost) -> tuple[str, str, str]:
    return cost.function, cost.line, cost.callee


def _place(cost: Cost, kind: str) -> dict[str, str]:
    """The cells that name a function or a line, by their headings."""
    name = cost.function
    cells = {"function": name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 3] + "..."}
    if kind == "lines":
        cells["line"] = (Path(cost.line).name or "-") + f" in {cost.callee}" * bool(cost.callee)
    return cells
