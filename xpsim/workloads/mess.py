"""The Mess benchmark: one thread chases pointers in DRAM, while the others load the memory."""

from dataclasses import dataclass

from xpsim.engine.machine import Machine
from xpsim.engine.workload import GIB, LINE, Operation, Range, Step, Threads, Workload


@dataclass(frozen=True)
class Mess:
    """The first group is the chase. Shares and rates are those that the controllers count."""

    threads: int
    read_percent: int
    """From 50 to 100, since a store reads its line and later writes it."""
    gb_s: float | None = None
    """The threads pause after each line, so as to move this much together. None: they do not."""

    def workload(self, machine: Machine) -> Workload:
        """The workload, which is the same on every machine."""
        chase = Step("load", LINE, Range(GIB, "shuffled", "dram"), dependent=True)
        others, writes = self.threads - 1, 100 - self.read_percent
        pause = others * LINE / (self.gb_s * self.read_percent / 100) if self.gb_s else 0
        sources, targets = (
            Range(GIB, memory="dram", base=n * GIB, spacing=2 * GIB) for n in (1, 2)
        )
        traffic = (
            Operation((Step("load", LINE, sources, delay_ns=pause),), self.read_percent - writes),
            Operation((Step("store", LINE, targets, delay_ns=pause),), writes),
        )
        used = tuple(operation for operation in traffic if operation.weight)
        return Workload((Threads(1, (Operation((chase,)),)), Threads(others, used, in_turn=True)))
