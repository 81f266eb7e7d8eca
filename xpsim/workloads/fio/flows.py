"""What the threads of a job did: the rate and latency of each kind of call."""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from xpsim.engine.explanation import Explanation, explain
from xpsim.engine.result import Latency, Result
from xpsim.workloads.fio.placement import Team
from xpsim.workloads.fio.route import Route
from xpsim.workloads.fio.translate import Action

HELD = "rate limit"
"""The bottleneck of a job that runs as fast as it asks to."""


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
    held: frozenset[str] = frozenset()
    """The directions that run at the limit which the job sets for them."""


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


def rescaled(latency: Latency, less_ns: float, pieces: float = 1) -> Latency:
    """The distribution of the sum of that many draws, each less a time and never below zero."""
    mean, spread = max(latency.mean - less_ns, 0), min(math.sqrt(pieces), pieces)
    percentiles = {
        percent: mean * pieces + (max(value - less_ns, 0) - mean) * spread
        for percent, value in latency.percentiles.items()
    }
    return Latency(latency.count, mean * pieces, latency.std_dev * spread, percentiles)


def why(results: Sequence[TeamResult], *kinds: str) -> Explanation:
    """What limits these calls of these teams: their own `rate`, or what limits the simulation."""
    found = explain(results[0].run.counters)
    used = [(each, flow.action.kind) for each in results for flow in each.flows]
    # Syncs come at the pace of the writes.
    if all(kind.replace("sync", "write") in each.held for each, kind in used if kind in kinds):
        sentence = "The job waits between its I/Os, to keep to the rate that it asks for."
        return replace(found, bottleneck=HELD, sentence=sentence)
    return found


def mixture(parts: Sequence[tuple[float, Latency]], percents: Iterable[float]) -> Latency | None:
    """The distribution of a draw from weighted parts, if any, with these percentiles, 0 and 100."""
    if not parts:
        return None
    total = sum(weight for weight, _ in parts)
    mean = sum(weight * part.mean for weight, part in parts) / total
    spread = sum(weight * (part.std_dev**2 + (part.mean - mean) ** 2) for weight, part in parts)
    least = min(part.percentiles[0] for _, part in parts)
    most = max(part.percentiles[100] for _, part in parts)

    def below(value: float) -> float:
        return sum(weight / total * percent_below(part, value) for weight, part in parts)

    asked = {percent: solve(below, percent - 1e-9, least, most) for percent in percents}
    percentiles = {0.0: least, **asked, 100.0: most}
    count = sum(part.count for _, part in parts)
    return Latency(count, mean, math.sqrt(spread / total), percentiles)


def solve(rising: Callable[[float], float], target: float, low: float, high: float) -> float:
    """The least value between `low` and `high` at which a rising function reaches the target."""
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (middle, high) if rising(middle) < target else (low, middle)
    return high


def percent_below(latency: Latency, value: float) -> float:
    """The percentage of the distribution that is at or below a value."""
    percents, values = list(latency.percentiles), list(latency.percentiles.values())
    after = bisect_right(values, value)
    if after in (0, len(values)):
        return 100 if after else 0
    way = (value - values[after - 1]) / (values[after] - values[after - 1])
    return percents[after - 1] + way * (percents[after] - percents[after - 1])
