"""A validation as tables, for the terminal, the HTML page and the manual."""

import math
from typing import Any

import pandas as pd

from xpsim.engine.table import PrintedTable
from xpsim.formats.units import counted, format_size
from xpsim.studies.validate.report import Validation

TARGETS = "A target is the error that xpsim aims for in a full run. On a few rows, it says little."


def of_validation(validation: Validation) -> list[PrintedTable]:
    """The tables that have rows, with the most important last."""
    by_machine = errors(validation.summary(["machine", "memory", "metric"]), "By machine")
    if validation.dataset.published:
        tables = [points(validation.rows, "Figures from papers"), by_machine]
    else:
        tables = [
            errors(validation.summary(), "By machine and family"),
            points(validation.worst(), "Worst points"),
            by_machine,
            targets(validation.targets()),
        ]
    if validation.comparison is not None:
        tables.append(worse(validation.comparison))
    return [table for table in tables if table.rows]


def percent(value: float, sign: str = "") -> str:
    """A percentage to one decimal, or "-" for NaN."""
    return "-" if math.isnan(value) else f"{value:{sign}.1f}%"


def errors(summary: pd.DataFrame, title: str) -> PrintedTable:
    """The mean absolute errors of fitted and of held-out rows."""
    keys = list(summary.columns[:-6])
    rows = [
        [*(line[key] for key in keys), *_errors(line, "fitted_"), *_errors(line, "held_out_")]
        for line in summary.to_dict("records")
    ]
    columns = [*keys, "fitted", "error", "distance", "held out", "error", "distance"]
    return PrintedTable(
        f"{title}: mean absolute error, and distance to the interval", columns, rows
    )


def targets(frame: pd.DataFrame) -> PrintedTable:
    """The accuracy table."""
    rows = [[line["what"], *_errors(line), *_verdict(line)] for line in frame.to_dict("records")]
    title = "Accuracy on held-out rows; lines that say 'all' include fitted rows"
    return PrintedTable(title, ["what", "rows", "error", "distance", "target", "verdict"], rows)


def points(frame: pd.DataFrame, title: str) -> PrintedTable:
    """Single rows."""
    rows = [
        [
            line["machine"],
            line["family"],
            workload(line),
            f"{line['metric']} ({line['unit']})",
            line["measured"],
            line["simulated"],
            percent(line["error_percent"], "+"),
        ]
        for line in frame.to_dict("records")
    ]
    columns = ["machine", "family", "workload", "metric", "measured", "simulated", "error"]
    return PrintedTable(title, columns, rows)


def worse(comparison: pd.DataFrame) -> PrintedTable:
    """The families that fail a check."""
    keys = ["machine", "family", "metric", "rows"]
    rows = [
        [*(line[key] for key in keys), percent(line["baseline"]), percent(line["error"]), "WORSE"]
        for line in comparison[comparison["worse"]].to_dict("records")
    ]
    return PrintedTable("Worse than the baseline", [*keys, "baseline", "now", "verdict"], rows)


def workload(line: dict[Any, Any]) -> str:
    """What tells a row from the others of its family."""
    access = "" if line["op"] == "chain" else f"{format_size(line['size'])} {line['op']}"
    threads = counted(line["threads"], "thread")
    return ", ".join(filter(None, [threads, access, line["variant"], setup(line)]))


def setup(line: dict[Any, Any]) -> str:
    """The memory and how the server was set up."""
    pmem = line["memory"] != "dram"
    words = [
        "remote" if line["far"] else "",
        {"pmem": "", "dram": "DRAM"}.get(line["memory"], line["memory"]),
        pmem and line["dimms"] and counted(line["dimms"], "DIMM"),
        pmem and line["power"] and f"{line['power']:g} W",
        line["mts"] not in (0, 2666, 3200) and f"{line['mts']} MT/s",
        not line["prefetcher"] and "no prefetcher",
    ]
    return ", ".join(word for word in words if word)


def _errors(line: dict[Any, Any], part: str = "") -> list[Any]:
    return [line[f"{part}rows"], percent(line[f"{part}error"]), percent(line[f"{part}distance"])]


def _verdict(line: dict[Any, Any]) -> list[str]:
    if pd.isna(line["target"]):
        return ["", ""]
    return [f"{line['target']:g}%", "met" if line["met"] else "MISSED"]
