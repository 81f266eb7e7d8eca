"""The sweeps of three PolyBench kernels over arrays of doubles that no cache holds."""

from dataclasses import dataclass
from typing import NamedTuple

from xpsim.engine.machine import Machine
from xpsim.engine.result import Result
from xpsim.engine.workload import KIB, LINE, Operation, Range, Step, Threads, Workload

_DOUBLE = 8
_PAGE = 4 * KIB
_TURN = 256
"""Lines after which the next sweep has its turn. A real one goes through the whole array first,
which takes far longer than a sample."""


class Sweep(NamedTuple):
    """A loop over all elements. Neighbours and vectors come from the caches, and cost only time."""

    flops: int
    """For each element."""
    loads: tuple[int, ...]
    """The numbers of the arrays that it reads. With none, it goes over a row that it just read."""
    stores: int | None = None


KERNELS = {
    "atax": (Sweep(2, (0,)), Sweep(2, ())),
    "jacobi-2d-imper": (Sweep(5, (0,), 1), Sweep(0, (1,), 0)),
    "fdtd-2d": (Sweep(3, (2, 1), 1), Sweep(3, (2, 0), 0), Sweep(5, (0, 1, 2), 2)),
}
"""The arrays of fdtd-2d are ex, ey and hz."""


@dataclass(frozen=True)
class Kernel:
    """One thread runs a kernel on arrays of `n` by `n` elements, which lie one after the other."""

    name: str
    n: int

    @property
    def footprint(self) -> int:
        """The bytes of all arrays."""
        return self._array * len({array for sweep in KERNELS[self.name] for array in sweep.loads})

    @property
    def _array(self) -> int:
        return -(-(self.n**2) * _DOUBLE // _PAGE) * _PAGE

    def workload(self, machine: Machine) -> Workload:
        """The workload, with the software costs of that machine's CPU."""
        cost = machine["software.polybench"] * LINE / _DOUBLE
        sweeps = (self._line(sweep, cost * sweep.flops) for sweep in KERNELS[self.name])
        return Workload((Threads(1, tuple(sweeps), in_turn=True),))

    def gflops(self, result: Result, _: Machine) -> float:
        """The rate of floating-point operations in a run of its workload."""
        lines = zip(KERNELS[self.name], result.groups[0].operations_per_second, strict=True)
        return sum(sweep.flops * rate for sweep, rate in lines) * LINE / _DOUBLE / 1e9

    def _line(self, sweep: Sweep, instructions: float) -> Operation:
        """What a sweep does for each line. A store in place follows the load of its own line."""
        ranges = [self._range(array) for array in sweep.loads] or [
            Range(_PAGE, base=self.footprint)
        ]
        steps = [
            Step("load", LINE, each, instructions=instructions / len(ranges)) for each in ranges
        ]
        if sweep.stores is not None:
            in_place = sweep.stores == sweep.loads[-1]
            steps.append(Step("store", LINE, None if in_place else self._range(sweep.stores)))
        return Operation(tuple(steps), _TURN)

    def _range(self, array: int) -> Range:
        return Range(self._array, base=array * self._array)
