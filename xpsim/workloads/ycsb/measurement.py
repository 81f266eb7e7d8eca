"""Turns the clocks of a replay into YCSB's throughput and latencies."""

import math
from collections.abc import Sequence

import numpy as np

from xpsim.engine.table import Row
from xpsim.workloads.trace.result import Replay
from xpsim.workloads.ycsb.client import Calls, Kind
from xpsim.workloads.ycsb.config import Config
from xpsim.workloads.ycsb.distributions import Reals

_SLICES = 10
_TRAFFIC = {"memory_read_gb_s": "read_gb_s", "memory_write_gb_s": "write_gb_s"}
"""The columns for the traffic of all memories, with its names in a replay's timeline."""


def percentile_name(percent: float) -> str:
    """Such as "p99_9_ns"."""
    return f"p{percent:g}_ns".replace(".", "_")


class Measurement:
    """The calls that end in the timed part of a replay.

    After a warm-up, that part lasts only while all threads work. Without one it is the whole.
    """

    def __init__(self, calls: Calls, replay: Replay, warming_share: float) -> None:
        self._calls, self._replay = calls, replay
        self._start, self._end = np.empty((2, len(calls.kind)))
        last = ~np.append(calls.follows[1:], False)
        self._finishes: list[Reals] = []
        """For each thread, 0 and then the end of each of its operations."""
        for thread, clocks in enumerate(replay.clocks_ns):
            own = calls.thread == thread
            self._start[own], self._end[own] = clocks[::2], clocks[1::2]
            self._finishes.append(np.append(0, self._end[own & last]))
        ends = [float(each[-1]) for each in self._finishes]
        self._until = min(ends) if warming_share else max(ends)
        self._from = self._until * warming_share
        self._timed = (self._from < self._end) & (self._end <= self._until)
        self.operations = int(np.count_nonzero(self._timed & last))

    def figures(self, config: Config) -> Row:
        """Those of the whole run, which ends after its operations or when its time is up."""
        calls = self._calls
        per_ns = float(self._completed(1)[0]) / (self._until - self._from)
        in_time = round(per_ns * 1e9 * config.maxexecutiontime)
        operations = min(filter(None, (config.operations, in_time)))
        simulated = np.count_nonzero(~calls.follows)
        figures: Row = {
            "operations_per_second": per_ns * 1e9,
            "operations": operations,
            "runtime_ms": operations / per_ns / 1e6,
            "bandwidth_gb_s": float((calls.size * calls.count).sum()) / simulated * per_ns,
        }
        timeline = self._replay.timeline
        edges = np.clip([0, *(each.end_ns for each in timeline)], self._from, self._until)
        for name, rate in _TRAFFIC.items():
            rates = [getattr(each, rate) for each in timeline]
            figures[name] = float(np.average(rates, weights=np.diff(edges)))
        # YCSB counts a read-modify-write three times: whole, as a read and as an update.
        for kind in Kind:
            both = kind == Kind.READ_MODIFY_WRITE
            chosen = calls.follows if both else calls.kind == kind
            who = np.flatnonzero(chosen & self._timed)
            if len(who):
                ns = self._end[who] - self._start[who - both]
                own = {"operations": round(operations * np.count_nonzero(chosen) / simulated)}
                figures |= {
                    f"{kind.name.lower()}_{name}": value
                    for name, value in (own | _latencies(ns, config.percentiles)).items()
                }
        return figures

    def relative_error(self) -> float:
        """The standard error of the throughput, as a share of it.

        The scatter of single operations misses slow swings, and that of a few slices of the time
        is itself uncertain, so the larger counts.
        """
        cycles = np.concatenate(
            [
                np.diff(each)[(self._from < each[1:]) & (each[1:] <= self._until)]
                for each in self._finishes
            ]
        )
        samples = [cycles, self._completed(_SLICES)] if self._from else [cycles]
        if len(cycles) < 2:
            return 1.0
        return max(float(x.std(ddof=1) / x.mean()) / math.sqrt(len(x)) for x in samples)

    def _completed(self, slices: int) -> Reals:
        """The operations in each slice of the timed part. One at an edge counts in part."""
        edges = np.linspace(self._from, self._until, slices + 1)
        progress = [np.interp(edges, each, np.arange(len(each))) for each in self._finishes]
        return np.asarray(np.diff(np.sum(progress, axis=0)))


def _latencies(ns: Reals, percents: Sequence[float]) -> Row:
    values = np.percentile(ns, percents, method="inverted_cdf").tolist()
    return {
        "mean_ns": float(ns.mean()),
        "min_ns": float(ns.min()),
        "max_ns": float(ns.max()),
        **dict(zip(map(percentile_name, percents), values, strict=True)),
    }
