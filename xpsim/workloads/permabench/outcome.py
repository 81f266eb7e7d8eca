"""What PerMA-Bench would have measured, from the steady rates that the model gives."""

import statistics
from dataclasses import dataclass
from typing import Any

from xpsim.engine.result import GroupResult, Latency
from xpsim.engine.workload import GIB
from xpsim.workloads.permabench.config import Config

_PERCENTILES = {
    "min": 0,
    "lower_quartile": 25,
    "median": 50,
    "upper_quartile": 75,
    "percentile_90": 90,
    "percentile_95": 95,
    "percentile_99": 99,
    "percentile_999": 99.9,
    "percentile_9999": 99.99,
    "max": 100,
}


@dataclass(frozen=True)
class Work:
    """How long a run took, and how many operations or chains each thread did in that time."""

    seconds: float
    operations: tuple[float, ...]

    def __add__(self, other: "Work") -> "Work":
        sums = map(sum, zip(self.operations, other.operations, strict=True))
        return Work(self.seconds + other.seconds, tuple(sums))


def steady(group: GroupResult, seconds: float) -> Work:
    """The work that a group does in that time. Threads share it out, so they end together."""
    total = seconds * sum(group.operations_per_second)
    rates = group.thread_bytes_per_second
    return Work(seconds, tuple(total * rate / sum(rates) for rate in rates))


def remaining_seconds(config: Config, group: GroupResult, done: Work | None = None) -> float:
    """How much longer the run lasts at the group's rate."""
    done = done or Work(0, ())
    if config.seconds:
        return float(config.seconds) - done.seconds
    return (config.total_operations - sum(done.operations)) / sum(group.operations_per_second)


def results_object(config: Config, work: Work) -> dict[str, Any]:
    """The `results` of a result file, without `latency`. Bandwidth is in GiB/s."""
    if config.exec_mode == "custom":
        amount_key, rate, unit, scale = "num_operations", "ops_per_second", 1, 1
    else:
        amount_key, rate, unit, scale = "accessed_bytes", "bandwidth", config.access_size, GIB

    def figures(amount: int) -> dict[str, Any]:
        seconds = work.seconds
        return {amount_key: amount, rate: amount / scale / seconds, "execution_time": seconds}

    counts = [int(count) for count in work.operations]
    counts[0] += round(sum(work.operations)) - sum(counts)
    threads = [figures(count * unit) for count in counts]
    rates = [thread[rate] for thread in threads]
    return figures(sum(counts) * unit) | {
        f"thread_{rate}_avg": statistics.fmean(rates),
        f"thread_{rate}_std_dev": statistics.pstdev(rates),
        "threads": threads,
    }


def latency_object(latency: Latency, clock_ns: float) -> dict[str, float]:
    """The `latency` of a result file, in ns. Each sample includes the cost of the clock."""
    return {"avg": latency.mean + clock_ns, "std_dev": latency.std_dev} | {
        name: round(latency.percentiles[percent] + clock_ns)
        for name, percent in _PERCENTILES.items()
    }
