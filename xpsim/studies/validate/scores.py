"""Simulates rows, and sums up the errors."""

from collections.abc import Sequence

import pandas as pd

from xpsim.engine.runner import Runner
from xpsim.measurements.prediction import Machines, check_rows, predict
from xpsim.measurements.row import Row

NO_ANSWER_PERCENT = 100.0
"""The error of a row for which the simulation has no value."""

_BARELY_DESCRIBED = ("chris90", "crow-256")
"""Little is known of these servers' setup, so their throughput has a wider target."""
_WITH_CXL = ("cxl-blade", "cxl-dram")
"""Each of these has one target for all its rows."""
_TARGETS = (
    ("Workloads that no fit has seen", "family in ('hash_index_update', 'hash_aggregation')", 12),
    ("Collapse region", "collapse and metric == 'throughput'", 5),
    ("Collapse region, all rows", "collapse and metric == 'throughput'", 5),
    ("Six-DIMM writes from 16 threads", "crowded and metric == 'throughput'", 10),
    ("Six-DIMM writes from 16 threads, all rows", "crowded and metric == 'throughput'", 10),
    ("Mean latency, PerMA-Bench chains", "op == 'chain' and metric == 'latency'", 10),
    ("Mean latency, LENS reads", "family == 'LENS Load'", 10),
    ("Mean latency, DRAM under load", "family == 'Mess' and metric == 'latency'", 10),
    ("p99 latency, PerMA-Bench chains", "metric == 'p99_latency'", 20),
    ("Probes, EuroSys'22", "probe and machine == 'eurosys22'", 15),
    ("Probes, NVLeak", "probe and machine == 'nvleak'", 15),
    ("Probes, ShiftLab", "probe and machine == 'shiftlab'", 15),
    ("Memory Mode, 1 to 4 times DRAM", "axis == 'percent of DRAM' and 100 <= x <= 400", 12),
    ("Far over near", "metric == 'far_over_near'", 30),
    ("Write amplification", "metric == 'write_amplification' and not probe", 12),
    *((f"CXL, {machine}", f"machine == '{machine}'", 12) for machine in _WITH_CXL),
)
"""The words, the rows as a pandas query, and the largest error in percent."""


def score(rows: Sequence[Row], machines: Machines, runner: Runner) -> pd.DataFrame:
    """Each row's columns, with `simulated` and two signed errors in percent.

    `error_percent` is relative to the measured value. `distance_percent` is relative to the
    nearer end of the quantisation interval, and 0 inside it. Both respect the metric's floor.
    """
    check_rows(rows, machines)
    frame = pd.DataFrame([row.describe() for row in rows])
    simulated = pd.Series(predict(rows, [machines], runner)[0])
    nearest = simulated.clip(frame["measured"], frame["upper"])
    floors = pd.Series([row.metric.floor for row in rows])
    frame.insert(5, "simulated", simulated)
    for at, kind, reference in ((6, "error", frame["measured"]), (7, "distance", nearest)):
        percent = 100 * (simulated - reference) / reference.clip(lower=floors)
        frame.insert(at, f"{kind}_percent", percent.fillna(NO_ANSWER_PERCENT))
    return frame


def summary(frame: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """For each group: the count, mean absolute error and distance of fitted and held-out rows."""
    frame = frame.assign(
        error=frame["error_percent"].abs(), distance=frame["distance_percent"].abs()
    )
    table = frame.groupby(list(by)).size().to_frame()[[]]
    for name, held_out in (("fitted", False), ("held_out", True)):
        groups = frame[frame["held_out"] == held_out].groupby(list(by))
        table[f"{name}_rows"] = groups.size().reindex(table.index, fill_value=0)
        table[f"{name}_error"] = groups["error"].mean()
        table[f"{name}_distance"] = groups["distance"].mean()
    return table.reset_index()


def targets(frame: pd.DataFrame) -> pd.DataFrame:
    """The project's accuracy targets, for which the frame has rows. Most are on held-out rows."""
    held = frame[frame["held_out"]]
    throughput = held[(held["metric"] == "throughput") & ~held["machine"].isin(_WITH_CXL)]
    lines = [
        _target(f"Throughput, {machine}", part, 10 if machine in _BARELY_DESCRIBED else 7)
        for machine, part in throughput.groupby("machine")
    ]
    if len(throughput):
        worst = throughput["error_percent"].abs().groupby(throughput["family"]).mean().idxmax()
        part = throughput[throughput["family"] == worst]
        lines.append(_target(f"Throughput, worst family ({worst})", part, 15))
    for what, condition, target in _TARGETS:
        rows = frame if what.endswith("all rows") else held
        lines.append(_target(what, rows.query(condition, engine="python"), target))
    columns = ["what", "rows", "error", "distance", "target", "met"]
    return pd.DataFrame(list(filter(None, lines)), columns=columns)


def _target(what: str, rows: pd.DataFrame, target: float) -> tuple[object, ...] | None:
    """A line of the accuracy table, if it has rows. Errors are mean absolute percentages."""
    error, distance = rows["error_percent"].abs().mean(), rows["distance_percent"].abs().mean()
    return (what, len(rows), error, distance, target, bool(error <= target)) if len(rows) else None
