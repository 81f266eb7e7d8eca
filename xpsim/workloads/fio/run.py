"""Simulates a job file, one set of concurrent jobs at a time."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise
from typing import NamedTuple

from xpsim.engine.coverage import calibration_warnings
from xpsim.engine.jobs import Job as Simulation
from xpsim.engine.jobs import Plan, Setup
from xpsim.engine.machine import Machine
from xpsim.engine.result import Result
from xpsim.engine.simulation import MIN_PRECISION, check
from xpsim.engine.table import grouped
from xpsim.engine.workload import Memory, Workload
from xpsim.formats.errors import InputError
from xpsim.workloads.fio.crew import FOR_EVER, Crew
from xpsim.workloads.fio.flows import Calls, TeamResult
from xpsim.workloads.fio.job import Job, read_jobs
from xpsim.workloads.fio.jobfile import Section
from xpsim.workloads.fio.placement import Allocator, place
from xpsim.workloads.fio.server import Server
from xpsim.workloads.fio.transfers import DIRECTIONS
from xpsim.workloads.fio.translate import Translator

_PILOT_PRECISION = 0.2
_FEW_SAMPLES = 10
_LIBPMEM_VARIABLES = (
    *("PMEM_NO_FLUSH", "PMEM_NO_MOVNT", "PMEM_MOVNT_THRESHOLD", "PMEM_NO_CLWB", "PMEM_AVX512F"),
)


class Simulated(NamedTuple):
    """What the teams of each phase did, and what the user should know about it."""

    phases: list[list[TeamResult]]
    notes: list[str]


def simulate_jobs(
    sections: Sequence[Section], setup: Setup, memory: Memory = "pmem"
) -> Plan[Simulated]:
    """Simulates jobs in order; a stonewall makes a job wait for those before it.

    A phase first gets the short pilot runs that its crews need.
    """
    jobs = read_jobs(sections, server := Server(setup.machine, memory))
    phases = [list(map(Crew, each)) for each in plan(jobs, setup.machine, memory)]
    notes = [note for job in jobs for note in job.notes]
    notes += [note for crew in chain(*phases) for note in _caveats(crew.translator, server)]
    notes += [note for phase in phases for note in _spread_apart(phase, setup.machine)]
    for phase in phases:
        try:
            check(_workload(phase), setup.machine)
        except InputError as error:
            raise phase[0].job.error(f"cannot be simulated: {error}") from None
    short = replace(setup, precision=max(setup.precision * _PILOT_PRECISION, MIN_PRECISION))

    def next_runs() -> Plan[Simulated]:
        unsettled = [phase for phase in phases if any(crew.pilots for crew in phase)]
        if not unsettled:
            return Plan([_simulation(phase, setup) for phase in phases], finish)

        def after_pilots(pilots: list[Result]) -> Plan[Simulated]:
            for phase, pilot in zip(unsettled, pilots, strict=True):
                for crew, group in zip(phase, pilot.groups, strict=True):
                    crew.settle(group)
            return next_runs()

        return Plan([_simulation(phase, short, trial=True) for phase in unsettled], after_pilots)

    def finish(results: list[Result]) -> Plan[Simulated]:
        teams = [_teams(phase, run) for phase, run in zip(phases, results, strict=True)]
        late = [note for team in chain(*teams) for note in _few_samples(team)]
        simulated = Simulated(teams, list(dict.fromkeys(notes + late)))
        return Plan([], lambda _: simulated, list(map(UserWarning, late)))

    # The accesses are not checked: the kernel's small ones would warn of uncalibrated sizes.
    warnings = [*calibration_warnings(setup.machine, [memory]), *map(UserWarning, notes)]
    return replace(next_runs(), warnings=warnings)


def _teams(phase: Sequence[Crew], run: Result) -> list[TeamResult]:
    teams = [crew.result(group, run) for crew, group in zip(phase, run.groups, strict=True)]
    # Equal phases share a simulation, but each gets a copy, so that they are reported apart.
    own = replace(run, asked_gb_s=Calls(teams, *DIRECTIONS).bytes_per_second / 1e9)
    return [replace(team, run=own) for team in teams]


def _few_samples(result: TeamResult) -> Iterator[str]:
    for kind in dict.fromkeys(flow.action.kind for flow in result.flows if flow.per_second):
        if sum(latency.count for _, latency in Calls([result], kind).timed) < _FEW_SAMPLES:
            advice = "raise --precision for their latency"
            yield result.team.job.describe(f"had few {kind}s timed; {advice}")


def plan(jobs: Sequence[Job], machine: Machine, memory: Memory = "pmem") -> list[list[Translator]]:
    """The teams that run at the same time, for each stretch between stonewalls."""
    starts = [index for index, job in enumerate(jobs) if job.stonewall or not index]
    phases = []
    for start, end in zip(starts, [*starts[1:], len(jobs)], strict=True):
        allocator = Allocator(Server(machine, memory))
        teams = place(jobs[start:end], machine, allocator)
        phases.append([Translator(team, machine, allocator) for team in teams])
    return phases


def _caveats(translator: Translator, server: Server) -> Iterator[str]:
    job, route, team = translator.job, translator.route, translator.team
    writes = any(transfer.direction == "write" for transfer in job.transfers)
    if route.page_cache and writes and not (job.sync_every or translator.syncs_each_write):
        yield job.describe("never syncs, and background write-back is not modelled")
    variables = [f"{name}={os.environ[name]}" for name in _LIBPMEM_VARIABLES if name in os.environ]
    if variables and writes and job.engine in ("libpmem", "dev-dax"):
        yield job.describe(f"copies as libpmem does with {' and '.join(variables)}")
    if team.socket != team.file.socket and translator.machine.text("os.file_socket") != "far":
        yield job.describe(
            f"runs {team.count} of its threads on socket {team.socket}, and its file is "
            f"taken to be on socket {team.file.socket}; see os.file_socket"
        )
    stays_cached = route.page_cache and route.first_touch_share(FOR_EVER) < 1e-6
    files = team.file.size * (team.count if team.file.spacing else 1)
    if stays_cached and files > server.dram_bytes:
        yield job.describe("may outgrow the DRAM; page-cache eviction is not modelled")


def _spread_apart(phase: Sequence[Crew], machine: Machine) -> Iterator[str]:
    """Real threads that start a scan together may stay together. A sample starts each anywhere."""
    cache = machine["cache.size"]
    starts = [
        (file.socket, file.base + thread * file.spacing, crew.job)
        for crew in phase
        for file in [crew.team.file]
        if crew.job.files.shared and not all(each.random for each in crew.job.transfers)
        for thread in range(crew.team.count)
        if file.size > cache / 2
    ]
    for on_socket in grouped(starts, lambda start: start[0]).values():
        for (_, one, _), (_, other, job) in pairwise(sorted(on_socket, key=lambda start: start[1])):
            if other - one < cache / 2:
                yield job.describe(
                    "has threads that scan the same addresses as others. xpsim spreads them apart; "
                    "real ones that keep in step share the caches, and can be much faster. "
                    "offset_increment gives each its own part"
                )


def _simulation(phase: Sequence[Crew], setup: Setup, trial: bool = False) -> Simulation:
    name = ", ".join(dict.fromkeys(crew.job.name for crew in phase))
    return Simulation(_workload(phase), setup, name=name, trial=trial)


def _workload(phase: Sequence[Crew]) -> Workload:
    return Workload(tuple(crew.threads() for crew in phase))
