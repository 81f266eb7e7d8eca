"""What PerMA-Bench would have measured, from the steady rates that the model gives."""

import statistics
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


def remaining_seconds(
    config: Config, group: GroupResult, elapsed: float = 0, done: float = 0
) -> float:
    """How much longer a run lasts at the group's rate, once `done` operations took `elapsed`."""
    if config.seconds:
        return float(config.seconds) - elapsed
    return (config.total_operations - done) / sum(group.operations_per_second)


def _work(group: GroupResult, seconds: float) -> list[float]:
    """The operations or chains of each thread in that time. They share out the work."""
    total = seconds * sum(group.operations_per_second)
    rates = group.thread_bytes_per_second
    return [total * rate / sum(rates) for rate in rates]


def results_object(
    config: Config, group: GroupResult, seconds: float, alone: GroupResult | None
) -> dict[str, Any]:
    """The `results` of a result file, without `latency`. Bandwidth is in GiB/s.

    The slower half of a parallel benchmark goes on after `seconds`, at the rates of `alone`.
    """
    work = _work(group, seconds)
    if alone:
        rest = remaining_seconds(config, alone, seconds, sum(work))
        work = [first + second for first, second in zip(work, _work(alone, rest), strict=True)]
        seconds += rest
    if config.exec_mode == "custom":
        amount_key, rate, unit, scale = "num_operations", "ops_per_second", 1, 1
    else:
        amount_key, rate, unit, scale = "accessed_bytes", "bandwidth", config.access_size, GIB

    def figures(amount: int) -> dict[str, Any]:
        return {amount_key: amount, rate: amount / scale / seconds, "execution_time": seconds}

    counts = [int(count) for count in work]
    counts[0] += round(sum(work)) - sum(counts)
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
