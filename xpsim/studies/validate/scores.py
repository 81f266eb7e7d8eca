"""Simulates rows, and sums up the errors."""

from collections.abc import Sequence

import pandas as pd

from xpsim.engine.runner import Runner
from xpsim.measurements.prediction import Machines, check_rows, predict
from xpsim.measurements.row import Row

NO_ANSWER_PERCENT = 100.0
"""The error of a row for which the simulation has no value."""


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
    throughput = held[held["metric"] == "throughput"]
    collapse = frame[frame["collapse"] & (frame["metric"] == "throughput")]
    # PerMA-Bench measures the latency of no run that is held out, so fitted rows count here.
    chains = frame[frame["op"] == "chain"]
    mean, tail = (chains[chains["metric"] == metric] for metric in ("latency", "p99_latency"))
    lines = [
        _target(f"Throughput, {machine}", part, 8)
        for machine, part in throughput.groupby("machine")
    ]
    if len(throughput):
        errors = throughput["error_percent"].abs()
        for by, what, target in (
            (["family"], "worst family", 15),
            (["family", "machine"], "worst family on one machine", None),
        ):
            names = throughput[by].agg(", ".join, axis=1)
            name = errors.groupby(names).mean().idxmax()
            lines.append(_target(f"Throughput, {what} ({name})", throughput[names == name], target))
    lines += [
        _target("Collapse region", collapse[collapse["held_out"]], 10, by_distance=True),
        _target("Collapse region, all rows", collapse, 10, by_distance=True),
        _target("Mean latency, all PerMA-Bench chains", mean, 10),
        _target("Mean latency, all LENS reads", frame[frame["family"] == "LENS Load"], 10),
        _target("p99 latency, all PerMA-Bench chains", tail, 25),
        _target("Write amplification", held[held["metric"] == "write_amplification"], 12),
    ]
    columns = ["what", "rows", "error", "distance", "target", "met"]
    return pd.DataFrame(list(filter(None, lines)), columns=columns)


def _target(
    what: str, rows: pd.DataFrame, target: float | None, by_distance: bool = False
) -> tuple[object, ...] | None:
    """A line of the accuracy table, if it has rows. Errors are mean absolute percentages."""
    error, distance = rows["error_percent"].abs().mean(), rows["distance_percent"].abs().mean()
    met = None if target is None else bool((distance if by_distance else error) <= target)
    return (what, len(rows), error, distance, target, met) if len(rows) else None
