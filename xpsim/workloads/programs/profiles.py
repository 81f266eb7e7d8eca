"""What the profile of a program holds."""

import math
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field
from os import PathLike
from pathlib import Path

from xpsim.engine.presentation import Plottable
from xpsim.engine.table import grouped
from xpsim.engine.workload import Memory
from xpsim.formats.writers import write_json
from xpsim.workloads.programs.areas import Area
from xpsim.workloads.trace.result import Replay, replay_json

FORMAT = 1


@dataclass(frozen=True)
class Cost:
    """What a function, or a line of it, costs on one memory."""

    function: str
    line: str
    """As in "/src/log.c:42". Empty for a whole function, and without debug information."""
    callee: str
    """The function of a system library in which the line had this cost, if any."""
    waiting_ns: float
    """For which threads could not go on because of its accesses, added up over the threads."""
    write_bytes: int
    """What the controllers wrote to the Optane blocks that it was the last to store to."""
    media_write_bytes: int

    @property
    def write_amplification(self) -> float:
        return self.media_write_bytes / self.write_bytes if self.write_bytes else math.nan


@dataclass(frozen=True)
class ProfileRun:
    """The program on one memory."""

    memory: Memory
    replay: Replay
    lock_wait_ns: float
    """For which threads waited for locks, added up."""
    lines: tuple[Cost, ...] = field(repr=False)
    """The one with the most waiting comes first; likewise in `functions`."""

    @property
    def simulated_ns(self) -> float:
        """The predicted time."""
        return self.replay.simulated_ns

    @property
    def functions(self) -> tuple[Cost, ...]:
        return added_up(self.lines, lambda cost: (cost.function, "", ""))

    @property
    def waiting_ns(self) -> float:
        """For which threads waited for caches and memory, added up."""
        return sum(line.waiting_ns for line in self.lines)


@dataclass(frozen=True)
class Profile(Plottable):
    """A program's predicted time on each memory. All counts are of the part that was timed."""

    command: tuple[str, ...]
    machine: str
    status: int
    """The program's exit status, or minus the number of the signal that ended it."""
    instructions: int
    threads: int
    areas: tuple[Area, ...]
    runs: tuple[ProfileRun, ...]
    notes: tuple[str, ...]

    def to_json(self, path: str | PathLike[str]) -> None:
        """Writes everything as JSON."""
        names = ("command", "machine", "status", "instructions", "threads", "notes")
        document = {
            "format": FORMAT,
            **{name: getattr(self, name) for name in names},
            "areas": [asdict(area) | {"start": hex(area.start)} for area in self.areas],
            "runs": [_run_json(run) for run in self.runs],
        }
        write_json(Path(path), document)


def added_up(
    costs: Iterable[Cost], place: Callable[[Cost], tuple[str, str, str]]
) -> tuple[Cost, ...]:
    """One cost for each function, line and callee that `place` gives."""
    sums = (
        Cost(
            function,
            line,
            callee,
            sum(cost.waiting_ns for cost in group),
            sum(cost.write_bytes for cost in group),
            sum(cost.media_write_bytes for cost in group),
        )
        for (function, line, callee), group in grouped(list(costs), place).items()
    )
    return tuple(sorted(sums, key=lambda cost: -cost.waiting_ns))


def _run_json(run: ProfileRun) -> dict[str, object]:
    def listed(costs: Iterable[Cost]) -> list[dict[str, object]]:
        return [asdict(cost) | {"write_amplification": cost.write_amplification} for cost in costs]

    shared = replay_json(run.replay)
    for name in ("format", "trace_format", "machine", "crash"):
        del shared[name]
    waits = {"waiting_ns": run.waiting_ns, "lock_wait_ns": run.lock_wait_ns}
    blame = {"functions": listed(run.functions), "lines": listed(run.lines)}
    return {"memory": run.memory, **shared, **waits, **blame}
