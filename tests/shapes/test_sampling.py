"""A sampled run gives the rate of a much longer one, and states its error truly."""

import statistics
from dataclasses import replace

import numpy
import pytest

import xpsim
from bench.error_bars import judge, try_points
from xpsim.engine.workload import GIB, KIB, MIB
from xpsim.workloads.micro import Microbenchmark

RUNS = {
    "collapsed writes": ("fast20", 1, Microbenchmark("ntstore", threads=12, fence="none")),
    "collapsed reads": ("fast20", 1, Microbenchmark("load", threads=16)),
    "flushed writes": ("apache-128", 6, Microbenchmark("clwb", "random", threads=8)),
    "random unflushed writes": ("fast20", 1, Microbenchmark("store", "random", threads=4)),
    "sequential unflushed writes": ("apache-128", 6, Microbenchmark("store", threads=16)),
}


def short_and_long(server, dimms, benchmark):
    machine = xpsim.Machine.load(server, {"pmem.dimms": dimms})
    workload = benchmark.workload(machine)
    short = xpsim.simulate(workload, machine)
    # A noisy sample extends itself, so the precision is raised until the run is long enough.
    precision = 20
    long = xpsim.simulate(workload, machine, seed=2, precision=precision)
    while (missing := 20 * short.simulated_accesses / long.simulated_accesses) > 1.01:
        precision *= missing
        long = xpsim.simulate(workload, machine, seed=2, precision=precision)
    return short, long


@pytest.mark.parametrize("name", RUNS)
def test_a_sample_is_within_2_percent_of_a_run_20_times_as_long(name):
    short, long = short_and_long(*RUNS[name])
    assert short.bandwidth_gb_s == pytest.approx(long.bandwidth_gb_s, rel=0.02)


def test_a_sample_that_stays_unsteady_is_within_the_error_that_it_states():
    crowded = Microbenchmark("load", "random", threads=16, size=4096)
    short, long = short_and_long("fast20", 6, crowded)
    assert short.relative_error < 0.015
    assert short.bandwidth_gb_s == pytest.approx(long.bandwidth_gb_s, rel=3 * short.relative_error)


def run(benchmark, server="apache-128", changes=None, **options):
    machine = xpsim.Machine.load(server, changes or {})
    return xpsim.simulate(benchmark.workload(machine), machine, **options)


def test_stated_errors_hold_on_random_points_and_smaller_ones_would_not():
    trials = try_points(count=20, other_seeds=7, seed=2)
    assert statistics.mean(trial.covers for trial in trials) >= 0.9
    assert max(trial.scatter for trial in trials) <= 2
    # An error that is stated far too large would pass those.
    assert statistics.median(trial.scatter for trial in trials) > 0.4
    assert statistics.median(trial.stated for trial in trials) < 0.01

    report = judge([replace(trial, stated=trial.stated / 4) for trial in trials])
    assert [target.row()[-1] for target in report.targets[:2]] == ["missed", "missed"]


@pytest.mark.parametrize(
    ("benchmark", "server", "changes"),
    [
        (Microbenchmark("ntstore", threads=18, size=16 * KIB, fence="none"), "barlow-256", {}),
        (Microbenchmark("load", threads=8, size=4 * KIB), "apache-128", {"pmem.interleave": "2M"}),
    ],
    ids=["convoy", "large blocks"],
)
def test_seeds_agree_where_threads_keep_their_places_for_long(benchmark, server, changes):
    results = [run(benchmark, server, changes, seed=seed) for seed in range(1, 11)]
    rates = [result.bandwidth_gb_s for result in results]
    scatter = statistics.stdev(rates) / statistics.mean(rates)
    assert all(scatter < 2 * result.relative_error < 0.08 for result in results)


def test_a_sample_waits_for_convoys_to_form_and_a_cheaper_one_does_not():
    readers = Microbenchmark("load", threads=6, size=128)
    long = run(readers, precision=12, seed=99).bandwidth_gb_s

    def mean_rate(precision):
        results = [run(readers, precision=precision, seed=seed) for seed in range(1, 5)]
        return statistics.mean(result.bandwidth_gb_s for result in results)

    assert mean_rate(1) == pytest.approx(long, rel=0.02)
    assert mean_rate(0.99) > 1.03 * long


def test_a_costly_sample_waits_for_convoys_too():
    result = run(Microbenchmark("ntstore", threads=32, size=4 * KIB))
    assert result.warm_up_accesses > 4 * result.simulated_accesses


@pytest.mark.parametrize(
    "benchmark",
    [
        Microbenchmark("ntstore", threads=3, region=GIB),
        Microbenchmark("ntstore", "grouped", threads=3, region=MIB),
        Microbenchmark("load", threads=6, size=128),
    ],
    ids=["individual", "grouped", "convoys"],
)
def test_one_point_gives_the_same_result_on_any_number_of_cores(benchmark):
    machine = xpsim.Machine.load("apache-128")
    workload = benchmark.workload(machine)
    alone = xpsim.simulate(workload, machine)
    for jobs in (2, 5):
        assert xpsim.Runner(jobs=jobs).simulate([(workload, machine)]) == [alone]


def test_a_sample_gives_the_rate_of_a_replay_in_which_convoys_have_time_to_dissolve():
    threads, lines = 12, 150_000
    machine = xpsim.Machine.load("fast20")
    streams = [
        xpsim.Accesses(thread * GIB + numpy.arange(lines) * 64, op=xpsim.Op.NTSTORE)
        for thread in range(threads)
    ]
    whole = xpsim.replay_arrays(
        streams, machine, placements=[xpsim.Placement(0, threads * GIB, "pmem", 0)]
    )
    step = xpsim.Step("ntstore", 64, xpsim.Range(GIB, spacing=GIB))
    workload = xpsim.Workload((xpsim.Threads(threads, (xpsim.Operation((step,)),)),))
    sampled = xpsim.simulate(workload, machine)
    assert sampled.bandwidth_gb_s == pytest.approx(whole.bandwidth_gb_s, rel=0.03)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_scan_a_quarter_larger_than_the_dram_cache_hits_it_60_times_in_100(seed):
    def scan(region):
        benchmark = Microbenchmark("load", size=4 * KIB, region=region * GIB)
        return run(benchmark, changes={"pmem.mode": "memory"}, seed=seed)

    result = scan(120)
    hits = result.counters.ratio("dram_cache.hits", "dram_cache.hits", "dram_cache.misses")
    assert hits == pytest.approx(0.6, abs=0.02)
    time_per_byte = 0.6 / scan(96).bandwidth_gb_s + 0.4 / scan(192).bandwidth_gb_s
    assert result.bandwidth_gb_s == pytest.approx(1 / time_per_byte, rel=0.05)


@pytest.mark.parametrize("precision", [0.01, 0.2])
def test_a_huge_write_buffer_does_not_help_random_lines(precision):
    lines = Microbenchmark("ntstore", "random", threads=16, size=64, fence="none")
    huge = run(lines, changes={"dimm.write_buffer": 16384}, precision=precision)
    share = huge.bandwidth_gb_s / run(lines).bandwidth_gb_s
    assert 1 - 3 * huge.relative_error < share < 1.05 and huge.relative_error < 0.05
    assert not huge.caveats


def test_a_huge_store_buffer_does_not_help_either():
    stores = Microbenchmark("store", "random", threads=16)
    huge = run(stores, "fast20", {"cpu.store_buffer": 1024}, precision=0.03)
    assert huge.bandwidth_gb_s == pytest.approx(run(stores, "fast20").bandwidth_gb_s, rel=0.05)


def sample_of(threads, *steps, server="barlow-256", **options):
    workload = xpsim.Workload((xpsim.Threads(threads, (xpsim.Operation(steps),)),))
    return xpsim.simulate(workload, xpsim.Machine.load(server, {"cache.size": "16M"}), **options)


@pytest.mark.parametrize("precision", [0.5, 1])
@pytest.mark.parametrize(("server", "threads"), [("apache-128", 1), ("barlow-256", 8)])
def test_wasted_prefetches_do_not_make_a_sample_evict_more_than_it_stores(
    server, threads, precision
):
    read = xpsim.Step("load", KIB, xpsim.Range(8 * GIB, "random", "dram"))
    update = xpsim.Step("store", 64, None, offset=128)
    result = sample_of(threads, read, update, server=server, precision=precision)
    stores = result.simulated_accesses / 17
    assert result.counters["read.count"] > 1.1 * 16 * stores
    assert result.counters["cache.evictions"] == pytest.approx(stores, rel=0.06)


def test_wasted_prefetches_are_counted_until_they_agree_with_the_evictions():
    # Waiting evictions hold prefetches back, so each count finds only a part of the waste.
    stores = Microbenchmark("store", "random", threads=4, size=128, region=GIB)
    result = run(stores, changes={"prefetch.store_trigger": 1})
    assert result.counters["cache.evictions"] == pytest.approx(result.simulated_accesses, rel=0.02)


def test_slow_threads_beside_a_busy_one_do_not_hide_its_wasted_prefetches():
    read = xpsim.Step("load", KIB, xpsim.Range(8 * GIB, "random", "dram"))
    update = xpsim.Operation((read, xpsim.Step("store", 64, None, offset=128)))
    slow = xpsim.Step("ntstore", 64, xpsim.Range(8 * GIB, "random"), delay_ns=3000)
    groups = (xpsim.Threads(1, (update,)), xpsim.Threads(31, (xpsim.Operation((slow,)),)))
    result = xpsim.simulate(xpsim.Workload(groups), "barlow-256")
    stores = result.groups[0].bandwidth_gb_s * result.simulated_ns / (KIB + 64)
    assert result.counters["cache.evictions"] == pytest.approx(stores, rel=0.06)


def test_flushed_stores_find_the_prefetches_that_earlier_ones_wasted():
    step = xpsim.Step("store", KIB, xpsim.Range(32 * MIB, "random"), flush="clwb", fence="sfence")
    short = sample_of(1, step, server="apache-128")
    long = sample_of(1, step, server="apache-128", seed=2, precision=30)
    assert short.bandwidth_gb_s == pytest.approx(long.bandwidth_gb_s, rel=0.02)


def test_threads_that_shuffle_one_range_find_each_others_lines_as_random_ones_do():
    def hits(order):
        result = sample_of(16, xpsim.Step("load", 64, xpsim.Range(64 * MIB, order)), precision=0.3)
        return result.counters.ratio("cache.hits", "cache.hits", "cache.misses")

    assert hits("random") == pytest.approx(1 / 4, rel=0.1)
    assert hits("shuffled") == pytest.approx(1 / 4, rel=0.1)


def test_random_loads_that_almost_fill_the_caches_never_miss():
    result = run(Microbenchmark("load", "random", size=64, region=16 * MIB), precision=0.3)
    assert result.counters.ratio("cache.misses", "cache.hits") < 0.001


def test_a_buffer_that_is_too_large_to_fill_is_named():
    changes = {"dimm.write_buffer": 65536, "pmem.dimms": 64, "bus.channels": 64}
    result = run(
        Microbenchmark("ntstore", "random", 16, 64, "none"), changes=changes, precision=0.1
    )
    (caveat,) = result.caveats
    assert "write buffers had not filled" in caveat


def test_an_operation_that_is_longer_than_the_sample_is_named():
    step = xpsim.Step("store", 64 * MIB, xpsim.Range(GIB), flush="clwb")
    workload = xpsim.Workload((xpsim.Threads(1, (xpsim.Operation((step,)),)),))
    (caveat,) = xpsim.simulate(workload, precision=0.1).caveats
    assert "one whole operation" in caveat


def test_hot_blocks_stall_as_often_as_in_a_long_run():
    hot = Microbenchmark("ntstore", "random", threads=2, region=64 * KIB)
    result = run(hot, changes={"dimm.xpline": 64})
    writes = result.counters["media.write_bytes"] / 64
    threshold = xpsim.Machine.load()["wear.threshold"]
    assert result.counters["wear.stalls"] == pytest.approx(writes / threshold, rel=0.3)


def test_a_stall_that_the_sample_may_have_missed_widens_its_error():
    hot = Microbenchmark("ntstore", region=4 * KIB)
    rare = {"wear.threshold": 1_000_000, "wear.stall": "10ms"}
    result, smooth = run(hot, changes=rare), run(hot, changes=rare | {"wear.stall": 0})
    lost = 10e6 / (1e6 * 256 / smooth.bandwidth_gb_s)
    assert result.counters["wear.stalls"] == 0
    assert 2 * result.relative_error > lost > 2 * smooth.relative_error


def test_an_ait_cache_that_is_too_large_to_fill_is_named():
    result = run(Microbenchmark("load", "random", 32), changes={"ait.reach": "16G"}, precision=0.1)
    assert "AIT caches had not filled" in result.caveats[0]
