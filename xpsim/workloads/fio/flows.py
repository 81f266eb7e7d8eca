"""What the threads of a job did: the rate and latency of each kind of call."""

from collections.abc import Sequence
from dataclasses import dataclass

from xpsim.engine.result import Latency, Result
from xpsim.workloads.fio.latency import mixture
from xpsim.workloads.fio.placement import Team
from xpsim.workloads.fio.route import Route


@dataclass(frozen=True)
class Flow:
    """One kind of call of one thread."""

    kind: str
    size: int
    first_touch: bool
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


def flows_of(results: Sequence[TeamResult], *kinds: str) -> list[tuple[float, float, Flow]]:
    """The rate and the number of each flow of these kinds, over all threads."""
    return [
        (rate, rate * result.seconds, flow)
        for result in results
        for flow in result.flows
        if flow.kind in kinds and (rate := flow.per_second * result.team.count)
    ]


def latency_of(
    flows: Sequence[tuple[float, float, Flow]], percents: Sequence[float]
) -> Latency | None:
    """The latency of these flows together, if any call of theirs was timed."""
    parts = [(count, flow.latency) for _, count, flow in flows if flow.latency]
    return mixture(parts, percents) if parts else None
