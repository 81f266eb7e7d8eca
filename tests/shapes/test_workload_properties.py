"""What holds for every sampled workload. tests/model/property_test.cpp varies the machine more."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import xpsim
from xpsim import Operation, Range, Step, Threads, Workload
from xpsim.engine.workload import GIB, KIB, MIB

one_of = st.sampled_from

RANGES = st.builds(
    Range,
    size=one_of([32 * KIB, MIB + 64, GIB]),
    order=one_of(["sequential", "descending", "random", "zipf", "shuffled"]),
    memory=one_of(["pmem", "dram"]),
    base=one_of([0, 192, GIB]),
    spacing=one_of([0, 64, GIB]),
    partitions=one_of([0, 2]),
    stride=one_of([0, 64, 8 * KIB]),
    page_step=one_of([1, 1, 6]),
    window=one_of([0, 8 * KIB]),
)


def steps(ranges):
    return st.builds(
        Step,
        op=one_of(["load", "store", "ntstore"]),
        size=one_of([8, 64, 256, 1000, 4 * KIB]),
        range=ranges,
        offset=one_of([0, 0, -64, 512]),
        dependent=st.booleans(),
        flush=one_of(["none", "clwb", "clflushopt"]),
        flush_every=one_of([0, 64, 320]),
        fence=one_of(["none", "sfence", "mfence"]),
        fence_every=one_of([0, 64, 8 * KIB]),
        wrap=one_of([0, 0, 512]),
        instructions=one_of([0, 30, 400]),
        jitter=one_of([0, 0.5, 1]),
        spills=one_of([0, 3]),
        delay_ns=one_of([0, 0, 200]),
    )


OPERATIONS = st.builds(
    lambda first, rest, weight: Operation((first, *rest), weight),
    steps(RANGES),
    st.lists(steps(st.none() | RANGES), max_size=2),
    one_of([1, 0.2]),
)
GROUPS = st.builds(
    Threads,
    count=st.integers(1, 4),
    operations=st.lists(OPERATIONS, min_size=1, max_size=2).map(tuple),
    timed_every=one_of([0, 1, 7]),
)
WORKLOADS = st.lists(GROUPS, min_size=1, max_size=2).map(tuple).map(Workload)
CHANGES = st.fixed_dictionaries(
    {
        "cpu.cores": one_of([4, 8]),
        "cpu.prefetcher": st.booleans(),
        "cpu.clwb_keeps_line": st.booleans(),
        "cache.size": one_of(["256K", "1M"]),
        "ait.reach": st.just("1M"),
        "pmem.dimms": one_of([1, 3, 6]),
        "dimm.xpline": one_of([64, 256, 1024]),
        "dimm.write_buffer": one_of([1, 64]),
        "controller.wpq": one_of([1, 8]),
    }
)


@settings(max_examples=60)
@given(WORKLOADS, CHANGES, st.integers(0, 2**64 - 1))
def test_any_workload_makes_progress_and_repeats(workload, changes, seed):
    machine = xpsim.Machine.load("apache-128", changes)
    result = xpsim.simulate(workload, machine, seed=seed, precision=0.03)
    assert 0 < result.bandwidth_gb_s < math.inf
    assert all(0 <= value < math.inf for value in result.counters.values.values())
    for threads, group in zip(workload.groups, result.groups, strict=True):
        sizes = [sum(step.size for step in operation.steps) for operation in threads.operations]
        asked = sum(map(math.prod, zip(sizes, group.operations_per_second, strict=True)))
        assert asked == pytest.approx(sum(group.thread_bytes_per_second))
    assert xpsim.simulate(workload, machine, seed=seed, precision=0.03) == result


@pytest.mark.parametrize(("op", "direction"), [("load", "read"), ("ntstore", "write")])
@pytest.mark.parametrize("memory", ["pmem", "dram"])
def test_the_reported_rate_is_what_reaches_the_memory(op, direction, memory):
    step = Step(op, 512, Range(GIB, memory=memory, spacing=GIB))
    result = xpsim.simulate(Workload((Threads(8, (Operation((step,)),)),)), "fast20", precision=0.3)
    moved = result.counters[f"{memory}.{direction}_bytes"] / result.simulated_ns
    assert result.bandwidth_gb_s == pytest.approx(moved, rel=0.01)
