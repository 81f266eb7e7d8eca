"""Simulates rows, and sums up the errors."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from xpsim.engine.runner import Runner
from xpsim.measurements.prediction import Machines, check_rows, predict
from xpsim.measurements.row import Row

NO_ANSWER_PERCENT = 100.0
"""The error of a row for which the simulation has no value."""


def score(rows: Sequence[Row], machines: Machines, runner: Runner) -> pd.DataFrame:
    """Each row's columns, with `simulated` and two signed errors in percent.

    `error_percent` is relative to the measured value. `distance_percent` is relative to the
    nearer end of the quantisation interval, and 0 inside it.
    """
    check_rows(rows, machines)
    frame = pd.DataFrame([row.describe() for row in rows])
    simulated = pd.Series(predict(rows, [machines], runner)[0])
    nearest = simulated.clip(frame["measured"], frame["upper"])
    frame.insert(5, "simulated", simulated)
    for position, (column, reference) in enumerate(
        [("error_percent", frame["measured"]), ("distance_percent", nearest)], 6
    ):
        frame.insert(
            position, column, (100 * (simulated / reference - 1)).fillna(NO_ANSWER_PERCENT)
        )
    return frame


def summary(frame: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """For each group: the count, mean absolute error and distance of fitted and held-out rows."""
    table = frame.groupby(list(by)).size().to_frame()[[]]
    for name, part in (
        ("fitted", frame[~frame["held_out"]]),
        ("held_out", frame[frame["held_out"]]),
    ):
        groups = part.assign(
            error=part["error_percent"].abs(), distance=part["distance_percent"].abs()
        ).groupby(list(by))
        table[f"{name}_rows"] = groups.size().reindex(table.index, fill_value=0)
        table[f"{name}_error"] = groups["error"].mean()
        table[f"{name}_distance"] = groups["distance"].mean()
    return table.reset_index()


def worst(frame: pd.DataFrame, count: int = 10) -> pd.DataFrame:
    """The rows that are off by the largest factor, too high or too low."""
    ratio = (1 + frame["distance_percent"] / 100).clip(lower=1e-9)
    factor = ratio.where(ratio >= 1, 1 / ratio)
    return frame.loc[factor.sort_values(ascending=False, kind="stable").index[:count]]


class Target(NamedTuple):
    """A line of the accuracy table. Errors are mean absolute percentages."""

    what: str
    rows: int
    error: float
    distance: float
    target: float | None
    met: bool | None


def targets(frame: pd.DataFrame) -> pd.DataFrame:
    """The project's accuracy targets, for which the frame has rows. Most are on held-out rows."""
    held = frame[frame["held_out"]]
    throughput = held[held["metric"] == "throughput"]
    collapse = frame[frame["collapse"] & (frame["metric"] == "throughput")]
    # PerMA-Bench's own suite times no run that is held out.
    chains = frame[frame["op"] == "chain"]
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
        _target("Mean latency, all PerMA-Bench chains", chains[chains["metric"] == "latency"], 10),
        _target("Mean latency, all LENS reads", frame[frame["family"] == "LENS Load"], 10),
        _target(
            "p99 latency, all PerMA-Bench chains", chains[chains["metric"] == "p99_latency"], 25
        ),
        _target("Write amplification", held[held["metric"] == "write_amplification"], 12),
    ]
    return pd.DataFrame([line for line in lines if line.rows], columns=list(Target._fields))


def _target(
    what: str, rows: pd.DataFrame, target: float | None, by_distance: bool = False
) -> Target:
    error, distance = rows["error_percent"].abs().mean(), rows["distance_percent"].abs().mean()
    met = None if target is None else bool((distance if by_distance else error) <= target)
    return Target(what, len(rows), error, distance, target, met)
