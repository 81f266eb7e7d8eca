"""Finds the rate of a group whose pauses outlast the sample that faster groups allow.

Such a group is sampled with shorter pauses, and the time that was cut is added to each operation.
That holds if its traffic is too slight to matter to the other groups, which are sampled without it.
"""

from collections.abc import Callable
from dataclasses import replace

from xpsim.engine.result import GroupResult, Latency, Result
from xpsim.engine.workload import Operation, Threads, Workload

ENOUGH = 200
"""A sample that lasts for this many of a thread's pauses shows its rate."""
SLIGHT = 0.01


def with_long_pauses(workload: Workload, sample: Callable[[Workload], Result]) -> Result:
    """What `sample` finds, mended for such groups."""
    whole = sample(workload)
    groups = dict(enumerate(workload.groups))
    rare = {at: each for at, each in groups.items() if _pause(each) * ENOUGH > whole.simulated_ns}
    others = {at: each for at, each in groups.items() if at not in rare}
    if not rare or not others:
        return whole
    traffic = sum(each.count * _mean(each, _bytes) / _pause(each) for each in rare.values())
    if traffic > SLIGHT * min(whole.groups[at].bandwidth_gb_s for at in others):
        return whole

    alone = sample(Workload(tuple(others.values())))
    kept = {at: min(1, alone.simulated_ns / ENOUGH / _pause(each)) for at, each in rare.items()}
    shortened = {at: _shortened(each, kept[at]) for at, each in rare.items()}
    hurried = sample(Workload(tuple((groups | shortened).values())))
    if not all(hurried.groups[at].bandwidth_gb_s for at in rare):
        return whole
    found, caveats = dict(zip(others, alone.groups, strict=True)), list(alone.caveats)
    for at, group in rare.items():
        found[at] = _slowed(hurried.groups[at], group, 1 - kept[at])
        paused = _pause(group) * sum(found[at].operations_per_second) / group.count / 1e9
        if paused < 1 - 2 * SLIGHT:
            caveats.append(
                f"Group {at + 1} was sampled with shorter pauses. If its accesses go on during a "
                f"pause, it is up to {1 / paused - 1:.0%} faster."
            )
    return replace(alone, groups=tuple(found[at] for at in groups), caveats=tuple(caveats))


def _delay(operation: Operation) -> float:
    return sum(step.delay_ns for step in operation.steps)


def _bytes(operation: Operation) -> float:
    return sum(step.size for step in operation.steps)


def _mean(group: Threads, of: Callable[[Operation], float]) -> float:
    total = sum(each.weight for each in group.operations)
    return sum(each.weight * of(each) for each in group.operations) / total


def _pause(group: Threads) -> float:
    return _mean(group, _delay)


def _shortened(group: Threads, share: float) -> Threads:
    operations = (
        replace(each, steps=tuple(replace(s, delay_ns=share * s.delay_ns) for s in each.steps))
        for each in group.operations
    )
    return replace(group, operations=tuple(operations))


def _slowed(hurried: GroupResult, group: Threads, cut: float) -> GroupResult:
    """The same with that share of each pause put back."""
    cycle_ns = group.count * _mean(group, _bytes) / hurried.bandwidth_gb_s
    rate = 1e9 / (cycle_ns + cut * _pause(group))
    weights = sum(each.weight for each in group.operations)
    return GroupResult(
        (rate * _mean(group, _bytes),) * group.count,
        tuple(group.count * rate * each.weight / weights for each in group.operations),
        tuple(
            latency and _later(latency, cut * _delay(each))
            for latency, each in zip(hurried.latencies, group.operations, strict=True)
        ),
    )


def _later(latency: Latency, ns: float) -> Latency:
    percentiles = {percent: time + ns for percent, time in latency.percentiles.items()}
    return replace(latency, mean=latency.mean + ns, percentiles=percentiles)
