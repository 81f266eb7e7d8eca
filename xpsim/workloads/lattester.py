"""The loops of LATTester, the benchmark of Yang et al. (FAST 2020)."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Annotated, Literal

import pydantic

from xpsim.engine.jobs import Plan, Setup
from xpsim.engine.machine import Machine
from xpsim.engine.workload import (
    GIB,
    KIB,
    LINE,
    MIB,
    Memory,
    Operation,
    Order,
    Range,
    Step,
    Threads,
    Workload,
)
from xpsim.formats.errors import InputError
from xpsim.formats.units import parse_size
from xpsim.workloads import operations
from xpsim.workloads.operations import OPS
from xpsim.workloads.subject import Outcome, Subject, sampled

REGION = 2 * GIB
XPLINE = 256
MAX_PROBE = 2 * MIB

Task = Literal[
    "StrideBW", "RandBW", "AlignBW", "ClwbFence", "Latency", "Hotspot", "BufferProbe", "Mix"
]
Op = Literal["load", "ntstore", "store", "clwb"]
Mix = Literal["R", "R:W (4:1)", "R:W (3:1)", "R:W (2:1)", "R:W (1:1)", "W"]
Size = Annotated[
    int, pydantic.BeforeValidator(parse_size), pydantic.Field(ge=0, le=REGION, multiple_of=LINE)
]

_MIXES: dict[Mix, tuple[Op, ...]] = {
    "R": ("load",),
    "R:W (4:1)": ("load", "load", "load", "store"),
    "R:W (3:1)": ("load", "load", "store"),
    "R:W (2:1)": ("load", "store"),
    "R:W (1:1)": ("store",),
    "W": ("ntstore",),
}
"""Streams that give these ratios at the controller, where a plain store is a read and a write."""

_HOTSPOT_LENGTH = 10
"""A stall that follows one write in many thousands needs a sample this many times as long."""


def private(order: Order, stride: int = 0) -> Range:
    """A region for each thread."""
    return Range(REGION, order, spacing=REGION, stride=stride)


ALLOCATIONS = (
    ("shared region", Range(16 * GIB, "random")),
    ("private regions", private("random")),
    ("one DIMM a thread", Range(12 * GIB, "random", page_step=6)),
    ("one controller a thread", Range(16 * GIB, "random", page_step=2)),
    ("two DIMMs a thread", Range(12 * GIB, "random", page_step=3)),
    ("separate DIMMs, any of them", Range(24 * GIB, "random")),
    ("separate DIMMs, one a thread", Range(12 * GIB, "random", page_step=6)),
)
"""The words and the addresses for each `alloc_type` of AlignBW."""


@dataclass(frozen=True)
class Loop:
    """Threads that repeat some steps."""

    threads: int
    steps: tuple[Step, ...]
    kind: operations.Loop | None = "strided"
    """Which loop's instructions are added to each step. None: no instructions."""
    timed: bool = False

    def workload(self, machine: Machine) -> Workload:
        """The workload, with the software costs of that machine's CPU."""
        cost = operations.loop_cost(machine, self.kind) if self.kind else {}
        operation = Operation(
            tuple(
                replace(step, **{name: getattr(step, name) + cost[name] for name in cost})
                for step in self.steps
            )
        )
        return Workload((Threads(self.threads, (operation,), timed_every=int(self.timed)),))


class Lattester(pydantic.BaseModel, Subject, extra="forbid"):
    """One run, with the arguments that docs/reference/finding-files.md lists."""

    task: Task
    op: Op = "ntstore"
    threads: int = pydantic.Field(default=1, ge=1, le=1024)
    size: Annotated[Size, pydantic.Field(ge=LINE)] = XPLINE
    memory: Memory = "pmem"
    far: bool = False
    fenced: bool = False
    pattern: Literal["sequential", "random"] = "sequential"
    stride_size: Size = 0
    alloc_type: int = pydantic.Field(default=1, ge=0, lt=len(ALLOCATIONS))
    clwb_size: Size = 0
    fence_size: Size = 0
    region: Annotated[Size, pydantic.Field(ge=XPLINE)] = GIB
    mix: Mix = "R"

    def outcomes(self, setup: Setup) -> Plan[list[Outcome]]:
        workloads = [self.loop().workload(setup.machine)]
        if self.task != "Hotspot":
            return sampled(workloads, setup)
        longer = replace(setup, precision=setup.precision * _HOTSPOT_LENGTH)
        clock_ns = setup.machine["software.clock_read"]
        return sampled(workloads, longer).then(lambda done: [_with_tail(done[0], clock_ns)])

    def loop(self) -> Loop:
        """What its threads repeat."""
        match self.task:
            case "StrideBW":
                return self._accesses(private("sequential", self.stride_size), "strided")
            case "RandBW":
                # A mask aligns the addresses, so other sizes than powers of two start on any page.
                odd = self.size > 4 * KIB and self.size.bit_count() > 1
                return self._accesses(private("random", 4 * KIB * odd), "random")
            case "AlignBW":
                return self._accesses(ALLOCATIONS[self.alloc_type][1], "called")
            case "ClwbFence":
                return self._fence_intervals()
            case "Latency" | "Hotspot":
                addresses = self._placed(Range(self.region, self.pattern))
                step = Step(size=self.size, range=addresses, fence="mfence", **OPS[self.op])
                return Loop(self.threads, (step,), timed=True)
            case "BufferProbe":
                return self._half_lines()
            case "Mix":
                return self._streams()

    def _placed(self, addresses: Range) -> Range:
        return replace(addresses, memory=self.memory, socket=int(self.far))

    def _accesses(self, addresses: Range, kind: operations.Loop) -> Loop:
        step = Step(size=self.size, range=self._placed(addresses), **OPS[self.op])
        return Loop(self.threads, (replace(step, fence="sfence") if self.fenced else step,), kind)

    def _fence_intervals(self) -> Loop:
        addresses, interval = self._placed(private(self.pattern)), self.fence_size or self.size
        step = Step("ntstore", interval, addresses, fence="sfence")
        if self.op != "ntstore":
            flush_every = self.clwb_size or interval
            stores = replace(step, op="store", size=self.size, fence_every=interval)
            step = replace(stores, flush="clwb", flush_every=flush_every)
        return Loop(self.threads, (step,), "random" if self.pattern == "random" else "strided")

    def _half_lines(self) -> Loop:
        """Writes the first half of each XPLine of a region, then the second half of each."""
        if self.region > MAX_PROBE:
            raise InputError(f"region is {self.region}; BufferProbe takes up to {MAX_PROBE}")
        store = Step("store", XPLINE // 2, flush="clflush", flush_every=LINE)
        starts = [line + half for half in (0, 128) for line in range(0, self.region, XPLINE)]
        first = replace(store, range=self._placed(Range(self.region, stride=self.region)))
        others = (replace(store, offset=start - previous) for previous, start in pairwise(starts))
        return Loop(self.threads, (first, *others), kind=None)

    def _streams(self) -> Loop:
        """Each thread advances through a region for each operation, a line at a time."""
        region = self._placed(private("sequential"))
        steps = (
            Step(size=LINE, range=replace(region, base=index * self.threads * REGION), **OPS[op])
            for index, op in enumerate(_MIXES[self.mix])
        )
        return Loop(self.threads, tuple(steps))


def _with_tail(outcome: Outcome, clock_ns: float) -> Outcome:
    timed = outcome.result.groups[0].latencies[0]
    tail = {
        name: (timed.percentiles[percent] + clock_ns) / 1000 if timed else math.nan
        for name, percent in (("p9999_us", 99.99), ("longest_us", 100))
    }
    return replace(outcome, figures=outcome.figures | tail)
