"""The microbenchmark of Daase et al. (SIGMOD 2021), pmem-olap."""

from typing import Annotated, Any, Literal

import pydantic

from xpsim.engine.jobs import Plan, Setup
from xpsim.engine.machine import Machine
from xpsim.engine.workload import GIB, LINE, Memory, Operation, Range, Step, Threads, Workload
from xpsim.formats.units import parse_size
from xpsim.workloads.operations import loop_cost
from xpsim.workloads.subject import Outcome, Subject, sampled

SEQUENTIAL_RANGE = 70 * GIB
RANDOM_RANGE = 2 * GIB
MIXED_RANGE = 40 * GIB

Size = Annotated[int, pydantic.BeforeValidator(parse_size)]
Op = Literal["read", "write"]
Placement = Literal["near", "far", "far, first pass", "unpinned", "both near", "both far", "shared"]

_SOCKETS: dict[Placement, tuple[tuple[int, int], ...]] = {
    "near": ((0, 0),),
    "far": ((1, 0),),
    "far, first pass": ((1, 0),),
    "unpinned": ((0, 0),),
    "both near": ((0, 0), (1, 1)),
    "both far": ((1, 0), (0, 1)),
    "shared": ((0, 0), (1, 0)),
}
"""For each process: the socket of its threads, and that of its data."""


class PmemOlap(pydantic.BaseModel, Subject, extra="forbid"):
    """One run, with the arguments that docs/reference/finding-files.md lists."""

    op: Op
    pattern: Literal["individual", "grouped", "random"] = "individual"
    threads: int = pydantic.Field(default=1, ge=1, le=1024)
    size: Size = pydantic.Field(default=4096, ge=LINE, le=GIB, multiple_of=LINE)
    memory: Memory = "pmem"
    placement: Placement = "near"
    fenced: bool = True
    rivals: int = pydantic.Field(default=0, ge=0, le=1024)
    rival_op: Op = "write"

    def outcomes(self, setup: Setup) -> Plan[list[Outcome]]:
        machine = setup.machine
        groups = [
            self._process(machine, self.op, self.threads, sockets, 0)
            for sockets in _SOCKETS[self.placement]
        ]
        if self.rivals:
            groups.append(self._process(machine, self.rival_op, self.rivals, (0, 0), MIXED_RANGE))
        plan = sampled([Workload(tuple(groups))], setup)
        # Each thread has the same amount of work, but only unpinned ones differ in speed.
        return plan.then(self._until_all_end) if self.placement == "unpinned" else plan

    def _until_all_end(self, outcomes: list[Outcome]) -> list[Outcome]:
        (outcome,) = outcomes
        rate = self.threads * outcome.figures["slowest_thread_gb_s"]
        outcome.figures.update(bandwidth_gb_s=rate, bandwidth_gib_s=rate * 1e9 / GIB)
        return outcomes

    def _process(
        self, machine: Machine, op: Op, threads: int, sockets: tuple[int, int], base: int
    ) -> Threads:
        addresses = Range(
            memory=self.memory,
            socket=sockets[1],
            base=base,
            last_reader=0 if self.placement == "far, first pass" else None,
            **self._walk(threads),
        )
        random = self.pattern == "random"
        step = Step(
            "load" if op == "read" else "ntstore",
            self.size,
            addresses,
            dependent=random and op == "read",
            fence="sfence" if self.fenced and op == "write" else "none",
            **loop_cost(machine, "random" if random else "strided"),
        )
        return Threads(
            threads, (Operation((step,)),), sockets[0], pinned=self.placement != "unpinned"
        )

    def _walk(self, threads: int) -> dict[str, Any]:
        whole = MIXED_RANGE if self.rivals else SEQUENTIAL_RANGE
        if self.pattern == "random":
            return {"size": RANDOM_RANGE, "order": "shuffled"}
        if self.pattern == "grouped":
            return {"size": whole, "spacing": self.size, "stride": threads * self.size}
        part = whole // threads // LINE * LINE  # The benchmark aligns its slices only to lines.
        return {"size": part, "spacing": part}
