"""A team at work: what to simulate for it, and what the simulation says of its whole run."""

import math
from collections.abc import Sequence
from dataclasses import replace

from xpsim.engine.result import GroupResult, Result
from xpsim.engine.workload import Threads
from xpsim.workloads.fio.flows import Flow, TeamResult, rescaled, solve
from xpsim.workloads.fio.rates import Rates, attained
from xpsim.workloads.fio.transfers import DIRECTIONS, Transfer, mean_size, remixed, share_of
from xpsim.workloads.fio.translate import Translator

FOR_EVER = 1e15
"""A number of I/Os that stands for a run without end."""

_LEAST_TRAFFIC = 50e6
"""A team is simulated with at least these bytes a second, so that a sample has some of its I/O."""
_MIX_PILOTS = 2


class Crew:
    """Two things about its actions depend on how fast they are, and so take pilot runs.

    One is the share of I/Os that touch their pages first, if a time ends the run. The other is
    the mix of reads and writes, if a rate limits them.
    """

    def __init__(self, translator: Translator) -> None:
        self.translator, self.team, self.job = translator, translator.team, translator.job
        job, route = self.job, translator.route
        self._transfers: Sequence[Transfer] = job.transfers
        self._targets: Rates = dict(job.limits)
        """The rates that the simulated mix is made for."""
        self._remixes = len(job.limits) > 1 and min(job.limits.values()) < math.inf
        if self._remixes and max(job.limits.values()) < math.inf:
            self._transfers = remixed(job.transfers, job.limits)

        if job.runtime or job.ramp_time:
            self._cold, late = route.first_touch_share(1), route.first_touch_share(FOR_EVER)
            self._cools = not math.isclose(self._cold, late, rel_tol=1e-3)
        else:
            self._cold, self._cools = route.first_touch_share(self._ios()), False
        self.pilots = self._cools + _MIX_PILOTS * self._remixes
        """How many more it needs."""
        self._prepare()

    def threads(self) -> Threads:
        """What to simulate next."""
        block = mean_size(self._transfers)
        rate = max(sum(self.job.limits.values()), _LEAST_TRAFFIC / self.team.count / block)
        operations = tuple(
            replace(
                each.operation, period_ns=min(1e9 * each.size / block / each.pieces / rate, 1e9)
            )
            for each in self.actions
        )
        return Threads(self.team.count, operations, self.team.socket, timed_every=1)

    def settle(self, pilot: GroupResult) -> None:
        """Learns from the time that each kind of I/O took in a pilot run."""
        if not self.pilots:
            return
        self.pilots -= 1
        if self._cools:
            self._cold, self._cools = self._cold_share(pilot), False
        elif self._remixes:
            # Syncs are charged to all I/Os alike, since their number does not follow the mix.
            syncs = self._seconds(pilot, "sync", per_io=True)
            seconds = {way: self._seconds(pilot, way) + syncs for way in DIRECTIONS}
            shares = {way: share_of(way, self.job.transfers) for way in DIRECTIONS}
            stand_in = max(seconds.values()) or 1e-6
            seconds = {way: time or stand_in for way, time in seconds.items()}
            self._targets = attained(self.job.limits, shares, seconds)
            self._transfers = remixed(self.job.transfers, self._targets)
        self._prepare()

    def result(self, group: GroupResult, run: Result) -> TeamResult:
        """Extends the steady rate to the job's length."""
        job = self.job
        # The mix is known exactly, so only the total rate is taken from the sample.
        weights = sum(action.operation.weight for action in self.actions)
        rate = sum(group.operations_per_second) / weights / self.team.count
        held = [way for way, limit in job.limits.items() if self._targets[way] == limit < math.inf]
        if len(held) == len(job.limits):
            # The waits are outside the clock reads, so those tell how fast it could go.
            busy = sum(self._seconds(group, kind, per_io=True) for kind in (*DIRECTIONS, "sync"))
            limit = sum(job.limits.values())
            held, rate = (held, limit) if busy * limit < 1 else ([], min(1 / busy, limit))
        if not rate:
            raise job.error(
                "did no I/O in the simulated time; expected a higher --precision, or a stonewall "
                "between it and much faster jobs"
            )
        factors: dict[str, float] = {
            way: job.limits[way] / share_of(way, self._transfers) if way in held else rate
            for way in job.limits
        }
        rate = sum(factors[way] * share_of(way, self._transfers) for way in job.limits)
        ios = min(self._ios(), rate * job.runtime or math.inf)
        calls = sum(a.operation.weight / a.pieces for a in self.actions if a.kind == "sync")
        factors["sync"] = calls and rate * job.syncs(ios) / ios / calls
        flows = tuple(
            Flow(
                action,
                factors[action.kind] * action.operation.weight / action.pieces,
                latency and rescaled(latency, action.untimed_ns, action.pieces),
            )
            for action, latency in zip(self.actions, group.latencies, strict=True)
        )
        return TeamResult(self.team, self.translator.route, ios / rate, flows, run, frozenset(held))

    def _prepare(self) -> None:
        """The first pilot has as many first touches as other I/Os, so that it times both."""
        cold = 0.5 if self._cools else self._cold
        self.actions = self.translator.actions(cold, self._transfers)

    def _ios(self) -> float:
        return self.job.ios(self.team.extent, mean_size(self._transfers))

    def _seconds(
        self, group: GroupResult, kind: str, cold: bool | None = None, per_io: bool = False
    ) -> float:
        """The mean time of a kind of call, or its part in that of an I/O. 0 if none was timed."""
        time = timed = calls = 0.0
        for action, latency in zip(self.actions, group.latencies, strict=True):
            if action.kind == kind and cold in (None, action.first_touch):
                weight = action.operation.weight / action.pieces
                calls += weight
                if latency:
                    time += weight * action.pieces * latency.mean * 1e-9
                    timed += weight
        return timed and time / timed * (calls if per_io else 1)

    def _cold_share(self, pilot: GroupResult) -> float:
        job, route = self.job, self.translator.route
        syncs = self._seconds(pilot, "sync", per_io=True)
        warm, cold = (
            syncs + 2 * sum(self._seconds(pilot, way, first, per_io=True) for way in DIRECTIONS)
            for first in (False, True)
        )
        warm = warm or cold or 1e-6
        extra, least = max(cold - warm, 0), 1 / sum(job.limits.values())

        def time_for(ios: float) -> float:
            return ios * max(warm + extra * route.first_touch_share(ios), least)

        skipped = solve(time_for, job.ramp_time, 0, job.ramp_time / max(warm, least))
        ios = self._ios()
        if job.runtime:
            end = job.ramp_time + job.runtime
            ios = min(ios, solve(time_for, end, 0, end / max(warm, least)) - skipped)
        return route.first_touch_share(ios, skipped)
