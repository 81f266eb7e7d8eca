"""The simple access patterns that `sweep` runs."""

from dataclasses import dataclass
from typing import Any, get_args

from xpsim.engine.machine import Machine
from xpsim.engine.workload import GIB, LINE, Memory, Operation, Range, Step, Threads, Workload
from xpsim.formats.errors import InputError
from xpsim.formats.units import format_size, quoted
from xpsim.workloads.software import loop_cost

OPS: dict[str, dict[str, Any]] = {
    "load": {"op": "load"},
    "ntstore": {"op": "ntstore"},
    "clwb": {"op": "store", "flush": "clwb", "flush_every": LINE},
    "clflushopt": {"op": "store", "flush": "clflushopt", "flush_every": LINE},
    "store": {"op": "store"},
}
PATTERNS = ("individual", "grouped", "random", "chase")
FENCES = ("access", "none")
MEMORIES = get_args(Memory)

DEFAULT_REGION = 2 * GIB
MAX_THREADS = 1024
MAX_SIZE = GIB

_CHASE_RANGE = 8 * GIB
"""A chase moves on after each pass over its region, within this, so it never hits the caches."""


@dataclass(frozen=True)
class Microbenchmark:
    """Threads that repeat one access. The fields are the options of `xpsim sweep`, in bytes."""

    op: str
    pattern: str = "individual"
    threads: int = 1
    size: int = 256
    fence: str | None = None
    """None: "none" for loads and plain stores, else "access"."""
    region: int = DEFAULT_REGION
    memory: Memory = "pmem"
    far: bool = False

    def __post_init__(self) -> None:
        _choose("op", self.op, tuple(OPS))
        _choose("pattern", self.pattern, PATTERNS)
        _choose("fence", "none" if self.fence is None else self.fence, FENCES)
        _choose("memory", self.memory, MEMORIES)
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
        return self.fence == "access" if self.fence else self.op not in ("load", "store")

    def workload(self, machine: Machine) -> Workload:
        """The workload, with the loop's cost on that machine's processor."""
        step = Step(
            size=self.size,
            range=self._range(),
            dependent=self.pattern == "chase",
            # Only an mfence orders loads.
            fence="none" if not self.fenced else "mfence" if self.op == "load" else "sfence",
            **OPS[self.op],
            **loop_cost(machine, "random" if self.pattern == "random" else "strided"),
        )
        return Workload((Threads(self.threads, (Operation((step,)),), socket=int(self.far)),))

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


def _choose(name: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InputError(f"{name} is {quoted(value)}; expected one of {', '.join(choices)}")
