"""Cached levels, warm-up curves and parallel queries, on a small index."""

import pytest

import xpsim
from xpsim.engine.runner import Tally
from xpsim.workloads.kinds import from_arguments

pytestmark = pytest.mark.filterwarnings("ignore::xpsim.CalibrationWarning")
RUNNER = xpsim.Runner(precision=0.05, jobs=1)


def plan(kind, changes=None, **arguments):
    subject = from_arguments(kind, {"rows": 20_000} | arguments)
    machine = xpsim.Machine.load(changes={"cache.size": "128K"} | (changes or {}))
    return subject.outcomes(RUNNER.setup(machine))


def figures(kind, changes=None, **arguments):
    return RUNNER.carry_out([plan(kind, changes, **arguments)], Tally())[0][0].figures


def test_each_cached_level_serves_one_more_read_of_a_query():
    point = {"query": "exact", "placement": "static"}
    one, two, three = (figures("elf", levels=n, **point)["reads_from_cache"] for n in (1, 2, 3))
    assert (two / one, three / one) == pytest.approx((2, 3), rel=0.01)


def test_points_that_differ_in_nothing_that_is_simulated_share_a_job():
    def jobs(kind, name, **point):
        plans = [plan(kind, query="exact", **point, **{name: value}) for value in (2, 3)]
        return len({each.jobs[0].key() for each in plans})

    assert jobs("elf", "cached_lists", placement="pmem") == 1
    assert jobs("elf", "cached_lists", placement="2q") == 2
    assert jobs("elf", "levels", placement="static") == 2
    assert jobs("elf-warm-up", "after", placement="lla", queries=10) == 1


def test_a_dynamic_cache_starts_at_a_loss_and_then_catches_up():
    def gain(after):
        point = {"query": "exact", "queries": 4000, "after": after, "cached_lists": 102}
        alone, cached = (
            figures("elf-warm-up", placement=placement, **point)["query_ns"]
            for placement in ("pmem", "lla")
        )
        return alone / cached

    assert gain(20) < min(1, 0.97 * gain(4000))


def speedup(percent, cores):
    point = {"placement": "pmem", "percent": percent, "subtrees": 8, "rows": 100_000}
    changes = {"cpu.cores": cores, "cpu.threads_per_core": 2, "cache.size": "2M"}
    one, all = (figures("elf-parallel", changes, threads=n, **point) for n in (1, 8))
    assert one["wrong_answers"] == 0
    return one["query_ns"] / all["query_ns"]


def test_threads_speed_up_a_wide_query_as_far_as_there_are_cores():
    assert 3 < speedup(100, cores=4) < 0.8 * speedup(100, cores=8) < 0.8 * 8


def test_threads_only_delay_a_narrow_query():
    assert speedup(1, cores=8) < 0.1


@pytest.mark.parametrize(
    ("kind", "arguments", "cause"),
    [
        ("elf-warm-up", {"query": "exact", "queries": 5, "after": 6}, "at most queries"),
        ("elf-warm-up", {"query": "scan", "queries": 101, "after": 6}, "the limit is 100"),
        ("elf-parallel", {"percent": 5, "threads": 2}, "at most subtrees"),
        ("elf-parallel", {"percent": 5, "placement": "lru"}, "placement"),
    ],
)
def test_a_point_that_cannot_run_is_refused(kind, arguments, cause):
    with pytest.raises(xpsim.InputError, match=cause):
        plan(kind, **{"placement": "pmem"} | arguments)
