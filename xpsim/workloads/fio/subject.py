"""fio jobs as the subject of a study: from a job file, or from the options in a finding."""

import math
import warnings
from collections.abc import Mapping, Sequence
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any, cast

from xpsim.engine.ensemble import ranges
from xpsim.engine.jobs import Plan, Setup
from xpsim.engine.machine import DEFAULT_MACHINE, Machine
from xpsim.engine.runner import Runner
from xpsim.engine.table import DocumentTable, Row, grouped, ranged, reasons
from xpsim.engine.workload import GIB, Memory
from xpsim.formats.errors import InputError
from xpsim.formats.units import parse_count
from xpsim.workloads.fio.commandline import PLACE, CommandLine
from xpsim.workloads.fio.document import to_document
from xpsim.workloads.fio.flows import HELD, Calls, TeamResult, mixture, why
from xpsim.workloads.fio.jobfile import Section, parse_option
from xpsim.workloads.fio.options import Options
from xpsim.workloads.fio.run import Simulated, simulate_jobs
from xpsim.workloads.fio.transfers import DIRECTIONS
from xpsim.workloads.micro import MEMORIES, choose
from xpsim.workloads.subject import Outcome, Subject

PERCENTILES = {"p50_ns": 50, "p90_ns": 90, "p99_ns": 99, "p99_9_ns": 99.9}


class FioResults(DocumentTable[dict[str, Any]]):
    """A row for each job and direction, summed over the job's threads."""

    def _with_ranges(self, others: Sequence["FioResults"]) -> "FioResults":
        for jobs in zip(*(each.document["jobs"] for each in (self, *others)), strict=True):
            rates = [sum(job[side]["bw_bytes"] for side in DIRECTIONS) / 1e9 for job in jobs]
            jobs[0]["xpsim"] |= ranges([{"bandwidth_gb_s": rate} for rate in rates])
        return super()._with_ranges(others)


def run_fio(
    path: str | PathLike[str],
    machine: Machine | str = DEFAULT_MACHINE,
    *,
    memory: Memory = "pmem",
    ensemble: bool = False,
    runner: Runner | None = None,
) -> FioResults:
    """Simulates a fio job file. Warns of each option that it does not model.

    `memory` holds the files. `ensemble` adds ranges over the machine's other fits.
    """
    runner = runner or Runner()
    choose("memory", memory, MEMORIES)
    plan = JobFile(Path(path), memory).tables(runner.setup(machine), ensemble)
    return cast(FioResults, ranged(*runner.carry_out([plan])))


class _Jobs(Subject):
    shown = ("bandwidth_gb_s", "iops", "p99_ns")
    sections: Sequence[Section]
    memory: Memory = "pmem"

    def table(self, setup: Setup) -> Plan[FioResults]:
        simulated = simulate_jobs(self.sections, setup, self.memory)
        return simulated.then(lambda done: _report(done, setup.machine))


class JobFile(_Jobs):
    """Each stretch between stonewalls is a run, with the reads and writes of all its jobs."""

    judged_by = ("bandwidth_gb_s", "iops", "mean_ns", *PERCENTILES)

    def __init__(self, source: Path | CommandLine, memory: Memory = "pmem") -> None:
        self.memory = memory
        given = source if isinstance(source, CommandLine) else CommandLine(source, ())
        self.name, self.sections = given.file.name if given.file else PLACE, given.sections()
        for note in given.notes():
            warnings.warn(note, stacklevel=2)
        later = (Options(section.options(), {}) for section in self.sections[1:])
        self.runs = 1 + sum(options.flag("stonewall") for options in later)

    def outcomes(self, setup: Setup) -> Plan[list[Outcome]]:
        return simulate_jobs(self.sections, setup, self.memory).then(
            lambda done: [Outcome(_figures(each, *DIRECTIONS), each[0].run) for each in done.phases]
        )


class JobOptions(_Jobs):
    """One job, given by fio's options. `sockets: 2` runs it on each socket's own PMem."""

    judged_by = ("bandwidth_gb_s", "operations_m_s", "operation_ns", "p99_ns")

    def __init__(self, arguments: Mapping[str, Any]) -> None:
        sockets = parse_count(arguments.get("sockets", 1), "sockets")
        if sockets not in (1, 2):
            raise InputError(f"sockets is {sockets}; expected 1 or 2")
        lines = [f"{name}={value}" for name, value in arguments.items() if name != "sockets"]
        self.sections = []
        for node in range(sockets):
            own = [f"numa_cpu_nodes={node}", f"directory=/mnt/pmem{node}", "group_reporting"]
            options = [parse_option(line, "fio run") for line in own + lines]
            self.sections.append(Section(f"node{node}", "fio run", {}, options))

    def outcomes(self, setup: Setup) -> Plan[list[Outcome]]:
        return self.table(setup).then(lambda results: [_as_fio_reports(results)])


def _as_fio_reports(results: FioResults) -> Outcome:
    (job,) = results.document["jobs"]
    sides = [job["read"], job["write"]]
    size = sum(side["bw_bytes"] for side in sides)
    busier = max(sides, key=lambda side: side["iops"])["clat_ns"]
    metrics = {
        "operations_m_s": sum(side["iops"] for side in sides) / 1e6,
        "bandwidth_gb_s": size / 1e9,
        "bandwidth_gib_s": size / GIB,
        "operation_ns": busier["mean"] or math.nan,
        "p99_ns": busier.get("percentile", {}).get("99.000000", math.nan),
        "first_touch_share": job["xpsim"]["first_touch_share"],
        "bottleneck": job["xpsim"]["bottleneck"],
    }
    return Outcome(metrics, results.results[0])


def _report(done: Simulated, machine: Machine) -> FioResults:
    """Sums up the teams of each job."""
    teams = list(chain(*done.phases))
    rows, runs = [], []
    for job, results in grouped(teams, lambda result: result.team.job).items():
        run = results[0].run
        who: Row = {"machine": machine.name, "job": job.name, "engine": job.engine}
        who |= {"route": results[0].route.name, "threads": job.numjobs}
        for kind in (*DIRECTIONS, "sync"):
            if Calls(results, kind).per_second:
                runs.append(run)
                reason = why(results, kind)
                row = who | {"direction": kind} | _figures(results, kind) | reasons(run)
                if reason.bottleneck == HELD:  # That rate is given, not sampled.
                    row["relative_error"] = 0.0
                rows.append(row | {"bottleneck": reason.bottleneck, "explanation": reason.sentence})
    names = [f"{row['job']} {row['direction']}" for row in rows]
    return FioResults(rows, runs, to_document(teams, machine.name, done.notes), names=names)


def _figures(teams: Sequence[TeamResult], *kinds: str) -> Row:
    """The rate and the latency of the teams' calls of these kinds, taken together."""
    calls = Calls(teams, *kinds)
    latency = mixture(calls.timed, PERCENTILES.values())
    return {
        "iops": calls.per_second,
        "bandwidth_gb_s": calls.bytes_per_second / 1e9,
        "mean_ns": latency.mean if latency else math.nan,
        **{
            name: latency.percentiles[percent] if latency else math.nan
            for name, percent in PERCENTILES.items()
        },
    }
