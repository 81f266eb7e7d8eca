"""Simulates a job file, one set of concurrent jobs at a time."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from xpsim.engine.coverage import calibration_warnings
from xpsim.engine.jobs import Job as Simulation
from xpsim.engine.jobs import Plan, Setup
from xpsim.engine.machine import Machine
from xpsim.engine.result import GroupResult, Result
from xpsim.engine.simulation import MIN_PRECISION, check
from xpsim.engine.workload import Threads, Workload
from xpsim.formats.errors import InputError
from xpsim.workloads.fio.flows import Flow, TeamResult
from xpsim.workloads.fio.job import Job
from xpsim.workloads.fio.latency import rescaled
from xpsim.workloads.fio.placement import Allocator, place
from xpsim.workloads.fio.server import Server
from xpsim.workloads.fio.translate import Action, Translator

_PILOT_PRECISION = 0.2
_FEW_SAMPLES = 10
_FOR_EVER = 1e15
"""I/Os."""


class Simulated(NamedTuple):
    """What the teams of each phase did, and what the user should know about it."""

    phases: list[list[TeamResult]]
    notes: list[str]


def simulate_jobs(jobs: Sequence[Job], setup: Setup) -> Plan[Simulated]:
    """Simulates jobs in order; a stonewall makes a job wait for those before it.

    The share of first touches can depend on how many I/Os fit in the run time. Such a phase first
    gets a short pilot run with both kinds of I/O, which finds how long each takes.
    """
    phases = [_Phase(translators) for translators in plan(jobs, setup.machine)]
    notes = [note for job in jobs for note in job.notes]
    notes += [note for phase in phases for note in _caveats(phase.translators)]
    for phase in phases:
        try:
            check(phase.workload(), setup.machine)
        except InputError as error:
            raise phase.translators[0].job.error(f"cannot be simulated: {error}") from None
    unsettled = [phase for phase in phases if None in phase.shares]
    short = replace(setup, precision=max(setup.precision * _PILOT_PRECISION, MIN_PRECISION))

    def after_pilots(pilots: list[Result]) -> Plan[Simulated]:
        for phase, pilot in zip(unsettled, pilots, strict=True):
            phase.settle(pilot)
        return Plan([Simulation(phase.workload(), setup) for phase in phases], finish)

    def finish(results: list[Result]) -> Plan[Simulated]:
        teams = [phase.teams(result) for phase, result in zip(phases, results, strict=True)]
        late = [note for team in chain(*teams) for note in _few_samples(team)]
        simulated = Simulated(teams, list(dict.fromkeys(notes + late)))
        return Plan([], lambda _: simulated, list(map(UserWarning, late)))

    # The kernel's own small accesses are no reason to warn, so only the machine is looked at.
    warnings = [*calibration_warnings(setup.machine), *map(UserWarning, notes)]
    pilots = [Simulation(phase.workload(), short) for phase in unsettled]
    return Plan(pilots, after_pilots, warnings)


def _few_samples(result: TeamResult) -> list[str]:
    return [
        result.team.job.describe(f"had few {kind}s timed; raise --precision for their latency")
        for kind in dict.fromkeys(flow.kind for flow in result.flows)
        if sum(f.latency.count for f in result.flows if f.latency and f.kind == kind) < _FEW_SAMPLES
    ]


def plan(jobs: Sequence[Job], machine: Machine) -> list[list[Translator]]:
    """The teams that run at the same time, for each stretch between stonewalls."""
    starts = [index for index, job in enumerate(jobs) if job.stonewall or not index]
    phases = []
    for start, end in zip(starts, [*starts[1:], len(jobs)], strict=True):
        allocator = Allocator(Server.of(machine))
        teams = place(jobs[start:end], machine, allocator)
        phases.append([Translator(team, machine, allocator) for team in teams])
    return phases


def _caveats(phase: Sequence[Translator]) -> list[str]:
    notes = []
    for translator in phase:
        job, route, team = translator.job, translator.route, translator.team
        writes = any(transfer.direction == "write" for transfer in job.transfers)
        if route.page_cache and writes and not (job.sync_every or translator.syncs_each_write):
            notes.append(job.describe("never syncs, and background write-back is not modelled"))
        if team.socket != team.file.socket and translator.machine.text("os.file_socket") != "far":
            notes.append(
                job.describe(
                    f"runs {team.count} of its threads on socket {team.socket}, and its file is "
                    f"taken to be on socket {team.file.socket}; see os.file_socket"
                )
            )
        stays_cached = route.page_cache and route.first_touch_share(job, _FOR_EVER) < 1e-6
        files = job.size * (team.count if team.file.spacing else 1)
        if stays_cached and files > Server.of(translator.machine).dram_bytes:
            notes.append(job.describe("may outgrow the DRAM; page-cache eviction is not modelled"))
    return notes


class _Phase:
    """The teams that run at the same time."""

    def __init__(self, translators: Sequence[Translator]) -> None:
        self.translators = translators
        self.shares = [_fixed_share(translator) for translator in translators]
        """Of each team's I/Os, those that touch their pages first. None: a pilot must tell."""

    def workload(self) -> Workload:
        groups = (
            Threads(t.team.count, tuple(a.operation for a in own), t.team.socket, timed_every=1)
            for t, own in self._actions()
        )
        return Workload(tuple(groups))

    def settle(self, pilot: Result) -> None:
        self.shares = [
            _timed_share(*team, group) if share is None else share
            for share, team, group in zip(self.shares, self._actions(), pilot.groups, strict=True)
        ]

    def teams(self, result: Result) -> list[TeamResult]:
        result = replace(result)  # Equal phases share a simulation, but are reported apart.
        pairs = zip(self._actions(), result.groups, strict=True)
        return [_team_result(*team, group, result) for team, group in pairs]

    def _actions(self) -> list[tuple[Translator, list[Action]]]:
        pairs = zip(self.translators, self.shares, strict=True)
        return [(each, each.actions(0.5 if share is None else share)) for each, share in pairs]


def _fixed_share(translator: Translator) -> float | None:
    job, route = translator.job, translator.route
    if not job.runtime and not job.ramp_time:
        return route.first_touch_share(job, job.ios_per_loop * job.loops)
    early, late = route.first_touch_share(job, 1), route.first_touch_share(job, _FOR_EVER)
    return early if math.isclose(early, late, rel_tol=1e-3) else None


def _timed_share(translator: Translator, actions: Sequence[Action], group: GroupResult) -> float:
    job, route = translator.job, translator.route
    seconds = {False: 0.0, True: 0.0}  # For an I/O that finds its pages, and one that does not.
    for action, latency in zip(actions, group.latencies, strict=True):
        for cold in seconds:
            if latency and (action.kind == "sync" or action.first_touch == cold):
                weight = action.operation.weight * (1 if action.kind == "sync" else 2)
                seconds[cold] += weight * latency.mean * 1e-9
    warm = seconds[False] or seconds[True] or 1e-6
    extra = max(seconds[True] - warm, 0)

    def ios_within(time: float) -> float:
        low, high = 0.0, time / warm
        for _ in range(50):
            ios = (low + high) / 2
            taken = ios * (warm + extra * route.first_touch_share(job, ios))
            low, high = (ios, high) if taken < time else (low, ios)
        return high

    skipped = ios_within(job.ramp_time)
    ios = math.inf if job.time_based else job.ios_per_loop * job.loops
    if job.runtime:
        ios = min(ios, ios_within(job.ramp_time + job.runtime) - skipped)
    return route.first_touch_share(job, ios, skipped)


def _team_result(
    translator: Translator, actions: Sequence[Action], group: GroupResult, result: Result
) -> TeamResult:
    job, team = translator.job, translator.team
    # The mix is known exactly, so only the total rate is taken from the sample.
    weights = sum(action.operation.weight for action in actions)
    rate = sum(group.operations_per_second) / weights / team.count
    if not rate:
        raise job.error(
            "did no I/O in the simulated time; expected a higher --precision, or a stonewall "
            "between it and much faster jobs"
        )
    seconds = job.runtime
    if not job.time_based:
        seconds = min(job.ios_per_loop * job.loops / rate, job.runtime or math.inf)
    flows = tuple(
        Flow(
            action.kind,
            action.size,
            action.first_touch,
            rate * action.operation.weight / action.pieces,
            latency and rescaled(latency, action.untimed_ns, action.pieces),
        )
        for action, latency in zip(actions, group.latencies, strict=True)
    )
    return TeamResult(team, translator.route, seconds, flows, result)
