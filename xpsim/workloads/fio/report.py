"""What a job file's simulation returns."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from os import PathLike
from pathlib import Path
from typing import Any

from xpsim.engine.table import Table, reasons
from xpsim.formats.writers import write_json
from xpsim.workloads.fio.document import to_document
from xpsim.workloads.fio.flows import TeamResult, flows_of, latency_of
from xpsim.workloads.fio.job import DIRECTIONS

PERCENTILES = {"p50_ns": 50, "p90_ns": 90, "p99_ns": 99, "p99_9_ns": 99.9}


@dataclass(frozen=True)
class FioResults(Table):
    """A row for each job and direction, summed over the job's threads."""

    document: dict[str, Any] = field(repr=False)
    """The results in the shape of fio's JSON."""

    def to_json(self, path: str | PathLike[str]) -> None:
        """Writes `document`."""
        write_json(Path(path), self.document)


def report(teams: Sequence[TeamResult], machine: str, notes: Sequence[str]) -> FioResults:
    """Sums up the teams of each job."""
    rows, runs = [], []
    for _, same_job in groupby(teams, lambda result: id(result.team.job)):
        results = list(same_job)
        job, run = results[0].team.job, results[0].run
        for kind in (*DIRECTIONS, "sync"):
            if not (flows := flows_of(results, kind)):
                continue
            latency = latency_of(flows, list(PERCENTILES.values()))
            runs.append(run)
            rows.append(
                {
                    "machine": machine,
                    "job": job.name,
                    "engine": job.engine,
                    "route": results[0].route.name,
                    "threads": job.numjobs,
                    "direction": kind,
                    "iops": sum(rate for rate, _, _ in flows),
                    "bandwidth_gb_s": sum(rate * flow.size for rate, _, flow in flows) / 1e9,
                    "mean_ns": latency.mean if latency else math.nan,
                    **{
                        name: latency.percentiles[percent] if latency else math.nan
                        for name, percent in PERCENTILES.items()
                    },
                    **reasons(run),
                }
            )
    return FioResults(rows, runs, to_document(teams, machine, notes))
