"""The Mess benchmark: one thread chases pointers, while the others load the same memory."""

from dataclasses import dataclass
from typing import Any

from xpsim.engine.machine import Machine
from xpsim.engine.workload import GIB, LINE, Memory, Operation, Range, Step, Threads, Workload


@dataclass(frozen=True)
class Mess:
    """The first group is the chase. Shares and rates are those that the controllers count."""

    threads: int
    read_percent: int
    """A store reads its line and later writes it, so below 50 some must be non-temporal."""
    gb_s: float | None = None
    """The threads pause after each line, so as to move this much together. None: they do not."""
    memory: Memory = "dram"
    far: bool = False
    region: int = GIB
    """The size of the chase's range, and of each array that a thread loads from or stores to."""
    non_temporal: bool = False
    """Whether all stores are."""

    def workload(self, machine: Machine) -> Workload:
        """The workload, which is the same on every machine."""
        region, socket, others = self.region, int(self.far), self.threads - 1
        step = Step("load", LINE, Range(region, "shuffled", self.memory), dependent=True)
        chase = Threads(1, (Operation((step,)),), socket)
        if not others:
            return Workload((chase,))

        reads, writes = self.read_percent, 100 - self.read_percent
        stores = 0 if self.non_temporal else min(reads, writes)
        # What a thread does for 100 lines of traffic, and the half of its range that it does it in.
        turn: list[tuple[Any, int, int]] = [
            ("load", reads - stores, 1),
            ("store", stores, 2),
            ("ntstore", writes - stores, 2 if reads > stores else 1),
        ]
        pause = others * LINE / (self.gb_s * (100 - stores) / 100) if self.gb_s else 0
        traffic = tuple(
            Operation((Step(op, LINE, self._array(half), delay_ns=pause),), count)
            for op, count, half in turn
            if count
        )
        return Workload((chase, Threads(others, traffic, socket, in_turn=True)))

    def _array(self, half: int) -> Range:
        region = self.region
        return Range(region, memory=self.memory, base=half * region, spacing=2 * region)
