"""The simple access patterns that `sweep` runs."""

import math
from dataclasses import dataclass
from typing import ClassVar, get_args

from xpsim.engine.jobs import Plan, Setup, sampling
from xpsim.engine.machine import Machine
from xpsim.engine.result import Result
from xpsim.engine.table import ResultTable, Row, reasons
from xpsim.engine.workload import GIB, LINE, Memory, Operation, Range, Step, Threads, Workload
from xpsim.formats.errors import InputError
from xpsim.formats.units import counted, format_size, quoted
from xpsim.workloads.operations import OPS, PERSISTING, loop_cost
from xpsim.workloads.subject import Outcome, Subject, sampled

PATTERNS = ("individual", "grouped", "random", "chase")
FENCES = ("access", "none")
MEMORIES = get_args(Memory)

DEFAULT_REGION = 2 * GIB
MAX_THREADS = 1024
MAX_SIZE = GIB

_CHASE_RANGE = 8 * GIB
"""A chase moves on after each pass over its region, within this, so it never hits the caches."""


@dataclass(frozen=True)
class Microbenchmark(Subject):
    """Threads that repeat one access. The fields are the options of `xpsim sweep`, in bytes."""

    __pydantic_config__: ClassVar = {"extra": "forbid"}  # For the arguments in a finding.

    op: str
    pattern: str = "individual"
    threads: int = 1
    size: int = 256
    fence: str | None = None
    """None: "none" for loads and plain stores, else "access"."""
    region: int = DEFAULT_REGION
    memory: Memory = "pmem"
    far: bool = False
    fence_every: int = 0
    """A fence follows each piece of this size. 0: the whole access."""

    def __post_init__(self) -> None:
        choose("op", self.op, tuple(OPS))
        choose("pattern", self.pattern, PATTERNS)
        choose("fence", "none" if self.fence is None else self.fence, FENCES)
        choose("memory", self.memory, MEMORIES)
        if self.pattern == "chase" and self.op != "load":
            raise InputError(f"op is {self.op}; the pattern chase follows pointers, so needs load")
        if not 1 <= self.threads <= MAX_THREADS:
            raise InputError(f"threads is {self.threads}; expected 1 to {MAX_THREADS}")
        if not LINE <= self.size <= MAX_SIZE or self.size % LINE:
            raise InputError(
                f"size is {self.size}; expected a multiple of {LINE} from {LINE} to "
                f"{format_size(MAX_SIZE)}"
            )
        if self.region < self.size:
            raise InputError(
                f"region is {format_size(self.region)}; expected room for an access of "
                f"{format_size(self.size)}"
            )

    @property
    def fenced(self) -> bool:
        """Whether a fence follows each access."""
        return self.fence == "access" if self.fence else self.op in PERSISTING

    def workload(self, machine: Machine) -> Workload:
        """The workload, with the loop's cost on that machine's processor."""
        step = Step(
            size=self.size,
            range=self._range(),
            dependent=self.pattern == "chase",
            # Only an mfence orders loads.
            fence="none" if not self.fenced else "mfence" if self.op == "load" else "sfence",
            fence_every=self.fence_every,
            **OPS[self.op],
            **loop_cost(machine, "random" if self.pattern == "random" else "strided"),
        )
        return Workload((Threads(self.threads, (Operation((step,)),), socket=int(self.far)),))

    def outcomes(self, setup: Setup) -> Plan[list[Outcome]]:
        return sampled([self.workload(setup.machine)], setup)

    def table(self, setup: Setup) -> Plan[ResultTable]:
        try:
            plan = sampling([self.workload(setup.machine)], setup)
        except InputError as error:
            point = f"{counted(self.threads, 'thread')}, each with a {format_size(self.region)}"
            raise InputError(f"{setup.machine.name} cannot run {point} region: {error}") from None
        return plan.then(lambda results: ResultTable([self._row(*results)], results, names=[""]))

    def _row(self, result: Result) -> Row:
        rate = result.groups[0].operations_per_second[0]
        return {
            "memory": self.memory,
            "far": self.far,
            "op": self.op,
            "pattern": self.pattern,
            "fence": "access" if self.fenced else "none",
            "region": self.region,
            "threads": self.threads,
            "access_size": self.size,
            "bandwidth_gb_s": result.bandwidth_gb_s,
            "access_time_ns": 1e9 * self.threads / rate if rate else math.nan,
            **reasons(result),
        }

    def _range(self) -> Range:
        region = self.region // self.size * self.size
        if self.pattern == "grouped":
            stride = self.threads * self.size
            return Range(
                self.threads * region, memory=self.memory, spacing=self.size, stride=stride
            )
        if self.pattern == "chase":
            size = -(-_CHASE_RANGE // (self.threads * region)) * region
            return Range(size, "shuffled", self.memory, spacing=size, window=region)
        if self.pattern == "random":
            return Range(region, "random", self.memory, spacing=region)
        return Range(region, "sequential", self.memory, spacing=region)


def choose(name: str, value: str, choices: tuple[str, ...]) -> None:
    """Raises an InputError unless the value is one of the choices."""
    if value not in choices:
        raise InputError(f"{name} is {quoted(value)}; expected one of {', '.join(choices)}")
