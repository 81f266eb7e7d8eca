"""What the threads of a job did: the rate and latency of each kind of call."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from xpsim.engine.result import Latency, Result
from xpsim.workloads.fio.latency import mixture
from xpsim.workloads.fio.placement import Team
from xpsim.workloads.fio.route import Route
from xpsim.workloads.fio.translate import Action


@dataclass(frozen=True)
class Flow:
    """One kind of call of one thread."""

    action: Action
    per_second: float
    latency: Latency | None


@dataclass(frozen=True)
class TeamResult:
    """What each thread of a team does."""

    team: Team
    route: Route
    seconds: float
    flows: tuple[Flow, ...]
    run: Result


class Calls:
    """The calls of some kinds, such as reads, summed over all threads of some teams."""

    def __init__(self, results: Sequence[TeamResult], *kinds: str) -> None:
        flows = [
            (flow, rate, result.seconds)
            for result in results
            for flow in result.flows
            if flow.action.kind in kinds and (rate := flow.per_second * result.team.count)
        ]
        counts = [(rate * seconds, flow) for flow, rate, seconds in flows]
        self.per_second = sum(rate for _, rate, _ in flows)
        self.bytes_per_second = sum(rate * flow.action.size for flow, rate, _ in flows)
        self.seconds = max((seconds for _, _, seconds in flows), default=0)
        """Those of the longest thread, which fio takes for all."""
        self.count = sum(count for count, _ in counts)
        self.bytes = sum(count * flow.action.size for count, flow in counts)
        self.first_touches = sum(count for count, flow in counts if flow.action.first_touch)
        self.timed = [(count, flow.latency) for count, flow in counts if flow.latency]

    def latency(self, percents: Iterable[float]) -> Latency | None:
        """That of all calls together, if any was timed."""
        return mixture(self.timed, percents) if self.timed else None
