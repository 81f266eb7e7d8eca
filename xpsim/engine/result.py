"""What a simulation returns."""

from dataclasses import dataclass

from xpsim.engine.costs import Costed
from xpsim.engine.presentation import Plottable


@dataclass(frozen=True)
class Latency:
    """A distribution of latencies in ns."""

    count: int
    mean: float
    std_dev: float
    percentiles: dict[float, float]
    """By percent: 0, 1, 5, 10, 20, 25, 30, ... 90, 95, 99, 99.5, 99.9, 99.95, 99.99 and 100."""


@dataclass(frozen=True)
class GroupResult:
    """The steady rates of one group of threads."""

    thread_bytes_per_second: tuple[float, ...]
    operations_per_second: tuple[float, ...]
    """For each of the group's operations, summed over its threads."""
    latencies: tuple[Latency | None, ...]
    """For each of the group's operations, if it was timed."""

    @property
    def bandwidth_gb_s(self) -> float:
        """Bytes that the group's steps ask for, in 10^9 a second."""
        return sum(self.thread_bytes_per_second) / 1e9


@dataclass(frozen=True)
class Counters:
    """The model's counters over a run, by name; docs/reference/counters.md lists them."""

    values: dict[str, float]

    def __getitem__(self, name: str) -> float:
        return self.values[name]

    def ratio(self, part: str, *whole: str) -> float:
        """One counter over the sum of others, or NaN if that sum is zero."""
        total = sum(self.values.get(name, 0) for name in whole)
        return self.values.get(part, 0) / total if total else float("nan")

    @property
    def write_amplification(self) -> float:
        """Bytes written to the media over bytes written to the DIMMs, or else to flash devices."""
        if "flash.program_bytes" in self.values and not self["pmem.write_bytes"]:
            return self.ratio("flash.program_bytes", "cxl.write_bytes")
        return self.ratio("media.write_bytes", "pmem.write_bytes")

    @property
    def read_amplification(self) -> float:
        """Bytes fetched from the media over bytes read from the DIMMs, or else flash devices."""
        if "flash.read_bytes" in self.values and not self["pmem.read_bytes"]:
            return self.ratio("flash.read_bytes", "cxl.read_bytes")
        return self.ratio("media.read_bytes", "pmem.read_bytes")


@dataclass(frozen=True)
class Result(Plottable, Costed):
    """A sampled run: its rates, how much was simulated to find them, and the counters."""

    groups: tuple[GroupResult, ...]
    """The `bandwidth_gb_s`, `operations_per_second` and `latencies` of each group of threads."""
    counters: Counters
    """By name; docs/reference/counters.md lists them."""
    simulated_ns: float
    simulated_accesses: int
    """The 64 B loads and stores that were measured."""
    warm_up_accesses: int
    """Those that were simulated with timing, before and between the measurements."""
    relative_error: float
    """The standard error of the least steady group's rate over independent seeds, as a share."""
    caveats: tuple[str, ...] = ()
    """Sentences that say where this sample may not stand for the whole run."""
    asked_gb_s: float | None = None
    """What the workload asked for, where its groups move other bytes too, as a kernel does."""

    @property
    def bandwidth_gb_s(self) -> float:
        """The sum over all groups, in 10^9 bytes a second."""
        return sum(group.bandwidth_gb_s for group in self.groups)

    def _cost_basis(self) -> tuple[dict[str, float], float, float]:
        asked = self.bandwidth_gb_s if self.asked_gb_s is None else self.asked_gb_s
        return self.counters.values, self.simulated_ns, asked
