"""A measured value, with all that is needed to simulate it."""

import hashlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from operator import attrgetter
from typing import Any, NamedTuple, Protocol

from xpsim.engine.machine import Machine, Value
from xpsim.engine.result import Result
from xpsim.engine.workload import Workload
from xpsim.formats.units import format_size

OWN = "own"
"""The machine of a result file that is not one of the public ones."""

Dropped = Counter[str]
"""How many values each exclusion dropped."""


class Server(NamedTuple):
    """A machine, and how it was set up for a measurement. None: as its machine file says."""

    machine: str
    dimms: int | None = None
    power: float | None = None
    mts: int | None = None
    prefetcher: bool | None = None
    settings: tuple[tuple[str, str], ...] = ()
    """Any other parameters, by key."""

    def changes(self) -> dict[str, Value]:
        """The setup as parameter values."""
        values = {
            "pmem.dimms": self.dimms,
            "pmem.power": self.power,
            "bus.mts": self.mts,
            "cpu.prefetcher": self.prefetcher,
        }
        named = {key: str(value).lower() for key, value in values.items() if value is not None}
        return {**named, **dict(self.settings)}


class Benchmark(Protocol):
    """What ran. It is hashable, and equal ones give equal workloads."""

    def workload(self, machine: Machine) -> Workload:
        """The workload, with the software costs of that machine's CPU."""


class Metric(NamedTuple):
    """A quantity, and how to find it in a simulation."""

    name: str
    unit: str
    extract: Callable[[Result, Machine], float]
    floor: float = 0
    """An error is relative to the measured value, but to no less than this."""


def _attribute(path: str, result: Result, _: Machine) -> float:
    return float(attrgetter(path)(result))


BANDWIDTH = Metric("throughput", "GB/s", partial(_attribute, "bandwidth_gb_s"))
AMPLIFICATION = {
    op: Metric(
        f"{op}_amplification", "ratio", partial(_attribute, f"counters.{op}_amplification"), floor=1
    )
    for op in ("read", "write")
}
"""A buffer that absorbs every write gives 0. Below 1, an error is a share of the bytes sent."""

SIZE_AXES = ("region", "bytes per sfence")
"""The axes whose values are bytes."""


class Curve(NamedTuple):
    """Where a row goes in a plot of its machine, family and metric."""

    panel: str
    series: str
    axis: str
    """What `x` counts, such as "threads" or one of SIZE_AXES."""
    x: int

    def words(self) -> str:
        """The series and the point in it, which tell a row from the others of its family."""
        x = format_size(self.x) if self.axis in SIZE_AXES else self.x
        return f"{self.series}, {self.axis} {x}"


@dataclass(frozen=True, slots=True, kw_only=True)
class Row:
    """One measured value."""

    id: str
    """The same wherever the file lies and whichever other rows it holds; see `identity`."""
    source: str = ""
    """The name of its file. If a reader leaves it empty, `read_measurements` fills it in."""
    server: Server
    benchmark: Benchmark
    reference: Benchmark | None = None
    """If given, the value is a ratio: the benchmark's metric over this one's."""
    family: str
    metric: Metric
    measured: float
    step: float = 0
    """The benchmark rounds down: the true value lies between `measured` and `measured + step`."""
    held_out: bool = False
    probe: bool = False
    """Whether it is one of the probes of ShiftLab, NVLeak and EuroSys'22."""
    least_precision: float = 0
    """A value that rests on rare events needs a sample of at least this precision."""
    alone: bool = True
    """False if other threads ran another benchmark at the same time."""
    threads: int
    size: int
    """Bytes per access; for a chain, of its largest access."""
    op: str
    """load, ntstore, store, clwb, clflushopt, clflush or chain."""
    pattern: str
    """sequential, strided, random or chase."""
    memory: str = "pmem"
    """pmem, dram, cxl or hybrid."""
    far: bool = False
    variant: str = ""
    """What else tells the workload from others of its family."""
    curve: Curve

    @property
    def scale(self) -> float:
        """What an error is a share of."""
        return max(self.measured, self.metric.floor)

    @property
    def collapse(self) -> bool:
        """Whether so many streams share one DIMM that its buffers fail them."""
        one_dimm = self.server.dimms == 1 and self.memory == "pmem"
        streams = self.alone and self.op in ("load", "ntstore") and self.size >= 256
        return one_dimm and streams and self.threads >= 8

    @property
    def crowded(self) -> bool:
        """Whether 16 or more threads, and no others, write to six DIMMs."""
        six_dimms = self.server.dimms == 6 and self.memory == "pmem" and not self.far
        return six_dimms and self.alone and self.op not in ("load", "chain") and self.threads >= 16

    def describe(self) -> dict[str, Any]:
        """The row as plain columns. A setting that the data do not state is 0, or true."""
        server = self.server
        own = "held_out collapse crowded probe memory far op pattern threads size variant"
        return {
            "machine": server.machine,
            "family": self.family,
            "metric": self.metric.name,
            "unit": self.metric.unit,
            "measured": self.measured,
            "upper": self.measured + self.step,
            **{name: getattr(self, name) for name in own.split()},
            "dimms": server.dimms or 0,
            "power": server.power or 0,
            "mts": server.mts or 0,
            "prefetcher": server.prefetcher is not False,
            **self.curve._asdict(),
            "source": self.source,
            "id": self.id,
        }


@dataclass
class Dataset:
    """The rows of some files, and what was left out."""

    rows: list[Row] = field(default_factory=list)
    dropped: Dropped = field(default_factory=Counter)
    files: list[str] = field(default_factory=list)
    published: bool = False
    """Whether these are only the figures from papers that ship with xpsim."""


def identity(*parts: object) -> str:
    """A short, stable name for whatever the parts identify."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def by_lot(*parts: object) -> bool:
    """Whether the point that the parts identify is held out. A digest picks one in three."""
    return int(identity(*parts), 16) % 3 == 0
