"""What a job file's simulation returns."""

import math
from collections.abc import Sequence
from typing import Any

from xpsim.engine.table import DocumentTable, Row, grouped, reasons
from xpsim.workloads.fio.document import to_document
from xpsim.workloads.fio.flows import Calls, TeamResult
from xpsim.workloads.fio.job import DIRECTIONS

PERCENTILES = {"p50_ns": 50, "p90_ns": 90, "p99_ns": 99, "p99_9_ns": 99.9}


class FioResults(DocumentTable[dict[str, Any]]):
    """A row for each job and direction, summed over the job's threads."""


def report(teams: Sequence[TeamResult], machine: str, notes: Sequence[str]) -> FioResults:
    """Sums up the teams of each job."""
    rows, runs = [], []
    for job, results in grouped(teams, lambda result: result.team.job).items():
        run = results[0].run
        who: Row = {"machine": machine, "job": job.name, "engine": job.engine}
        who |= {"route": results[0].route.name, "threads": job.numjobs}
        for kind in (*DIRECTIONS, "sync"):
            if Calls(results, kind).per_second:
                runs.append(run)
                rows.append(who | {"direction": kind} | figures(results, kind) | reasons(run))
    names = [f"{row['job']} {row['direction']}" for row in rows]
    return FioResults(rows, runs, to_document(teams, machine, notes), names=names)


def figures(teams: Sequence[TeamResult], *kinds: str) -> Row:
    """The rate and the latency of the teams' calls of these kinds, taken together."""
    calls = Calls(teams, *kinds)
    latency = calls.latency(PERCENTILES.values())
    return {
        "iops": calls.per_second,
        "bandwidth_gb_s": calls.bytes_per_second / 1e9,
        "mean_ns": latency.mean if latency else math.nan,
        **{
            name: latency.percentiles[percent] if latency else math.nan
            for name, percent in PERCENTILES.items()
        },
    }
