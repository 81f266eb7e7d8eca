"""The loops with which ShiftLab, NVLeak and the EuroSys'22 study probe a single DIMM."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from xpsim.engine.machine import Machine
from xpsim.engine.workload import (
    GIB,
    KIB,
    LINE,
    Fence,
    Memory,
    Operation,
    Range,
    Step,
    Threads,
    Workload,
)
from xpsim.workloads.lattester import XPLINE, Loop
from xpsim.workloads.operations import loop_cost


@dataclass(frozen=True)
class FlushPasses:
    """Flushes line 0 of every XPLine of a region, then line 1, and so on for `lines` passes."""

    region: int
    lines: int

    def workload(self, machine: Machine) -> Workload:
        """The workload, with the software costs of that machine's CPU."""
        xplines = range(0, self.region, XPLINE)
        starts = [xpline + line * LINE for line in range(self.lines) for xpline in xplines]
        first = Step("clflush", LINE, Range(self.region, stride=self.region))
        others = (Step("clflush", LINE, offset=now - before) for before, now in pairwise(starts))
        return Loop(1, (first, *others), "unoptimised").workload(machine)


def partial_writes(region: int, lines: int) -> Loop:
    """Stores to the first lines of each XPLine in turn and flushes them, without a fence."""
    step = Step("store", lines * LINE, Range(region, stride=XPLINE), flush="clflush")
    return Loop(1, (step,), "unoptimised")


def read_after_persist(
    op: Literal["clwb", "ntstore"], fence: Fence, distance: int, memory: Memory
) -> Loop:
    """Persists each line of 8 KiB in turn, and then loads a byte from `distance` lines behind.

    The program's second fence has nothing left to wait for, and so is left out.
    """
    lines = Range(8 * KIB, memory=memory, stride=LINE)
    increment = (Step("load", 4, lines), Step("store", 4, flush="clwb", fence=fence))
    persist = increment if op == "clwb" else (Step("ntstore", LINE, lines, fence=fence),)
    return Loop(1, (*persist, Step("load", 1, offset=-distance * LINE)), "unoptimised")


@dataclass(frozen=True)
class ChaseBeside:
    """A thread chases pointers through 1 GiB, while a neighbour may use another 1 GiB."""

    neighbour: Literal["none", "reader", "writer"]
    duty: float = 1
    """The share of its time in which a writer writes."""

    def workload(self, machine: Machine) -> Workload:
        """The workload, with the software costs of that machine's CPU."""
        cost, nodes = loop_cost(machine, "strided"), Range(GIB, "shuffled", stride=XPLINE)
        chase = Step("load", 8, nodes, dependent=True, **cost)
        groups = [Threads(1, (Operation((chase,)),))]
        if self.neighbour == "reader":
            groups.append(
                Threads(1, (Operation((replace(chase, range=replace(nodes, base=GIB)),)),))
            )
        if self.neighbour == "writer":
            again = Step("ntstore", 4 * KIB, fence="sfence", **cost)
            fills = Operation((replace(again, range=Range(GIB, "random", base=GIB)), again, again))
            groups.append(Threads(1, (fills,), timed_every=1, duty=self.duty))
        return Workload(tuple(groups))


def flushed_overwrites(reads: bool) -> Loop:
    """Rewrites one XPLine. Each line gets a non-temporal store, a clflush and perhaps a load."""
    store, load = Step("ntstore", LINE, offset=LINE, flush="clflush"), Step("load", 8)
    first, *middle, last = ((store, load) if reads else (store,)) * (XPLINE // LINE)
    first = replace(first, range=Range(XPLINE, stride=XPLINE), offset=0)
    return Loop(1, (first, *middle, replace(last, fence="mfence")), timed=True)


def uncached_overwrites() -> Loop:
    """Stores 8 B to each line of one XPLine in uncacheable memory.

    Such a store reads its line and writes it back before the next one begins. The model has no
    uncacheable memory, but does the same for a store, a clflush and an mfence.
    """
    step = Step("store", XPLINE, Range(XPLINE), flush="clflush", fence="mfence", fence_every=LINE)
    return Loop(1, (step,), timed=True)


@dataclass(frozen=True)
class StridedChase:
    """Rounds of flushed, dependent loads over `lines` lines that were written before.

    The last operation is the load. The program writes the lines once in 32 rounds. A sample is
    too short for that, so here each round writes them, and leaves the same in the write buffer.
    """

    lines: int
    stride: int

    FEW = 512
    """With fewer lines, each round starts by emptying the read buffer. With more, the write buffer
    holds too few of them to matter, and only the loads are simulated."""
    EVICTING_LOADS = 64

    def workload(self, machine: Machine) -> Workload:
        """The workload, with the software costs of that machine's CPU."""
        span = self.lines * self.stride
        lines = Range(span, "shuffled", stride=self.stride)
        others = Range(self.EVICTING_LOADS * XPLINE, base=span, stride=XPLINE)
        store = Step("ntstore", LINE, lines, fence="mfence", **loop_cost(machine, "strided"))
        load = replace(store, op="load", dependent=True, flush="clflush")
        if self.lines >= self.FEW:
            return Workload((Threads(1, (Operation((load,)),), timed_every=1),))
        operations = (
            Operation((store,), self.lines),
            Operation((replace(load, range=others),), self.EVICTING_LOADS),
            Operation((load,), self.lines),
        )
        return Workload((Threads(1, operations, timed_every=1, in_turn=True),))
