"""Sampled runs start the directory and the DRAM cache where an endless run would have them."""

import math
import subprocess
import sys
from dataclasses import replace

import pytest

import xpsim
from xpsim.engine.explanation import explain
from xpsim.engine.workload import GIB, KIB, MIB, Operation, Range, Step, Threads, Workload

REGIONS = Range(GIB, spacing=GIB)
DRAM = 256 * MIB


def threads(op="load", addresses=REGIONS, count=8, size=4 * KIB, **options):
    return Threads(count, (Operation((Step(op, size, addresses),)),), **options)


def run(*groups, machine="apache-128", precision=0.3, **changes):
    changed = {key.replace("__", "."): value for key, value in changes.items()}
    return xpsim.simulate(
        Workload(groups), xpsim.Machine.load(machine, changed), precision=precision
    )


def cached(*groups, dram=DRAM, **options):
    return run(*groups, pmem__mode="memory", dram__capacity=dram, cache__size="1M", **options)


def updates_per_read(result):
    return result.counters.ratio("directory.updates", "read.count")


def hit_rate(result):
    return explain(result.counters).figures["dram_cache_hit_rate"]


FIRST_PASS = threads(addresses=replace(REGIONS, last_reader=0), socket=1)
WRITING_READS = {
    "first far pass": ([FIRST_PASS], 1),
    "near pass after a far one": ([threads(addresses=replace(REGIONS, last_reader=1))], 1),
    "shared": ([threads(), threads(socket=1)], 1),
    "unpinned": ([threads(pinned=False)], 0.5),
}


@pytest.mark.parametrize("case", WRITING_READS)
def test_reads_that_change_sockets_write_unless_there_is_no_directory(case):
    groups, share = WRITING_READS[case]
    result, ablated = run(*groups), run(*groups, upi__directory=False)
    assert updates_per_read(result) == pytest.approx(share, abs=0.1)
    assert explain(result.counters).bottleneck == "coherence directory"
    assert ablated.counters["media.write_bytes"] == 0
    assert ablated.bandwidth_gb_s > 1.5 * result.bandwidth_gb_s


@pytest.mark.parametrize("readers", [1, 16])
def test_each_far_store_is_evicted_once_and_snooped_if_a_near_read_comes_first(readers):
    shared = Range(256 * MIB, "random")
    groups = threads("load", shared, readers, 64), threads("store", shared, 1, 64, socket=1)
    counters = run(*groups, precision=1).counters
    far = counters["upi.read_bytes"] / 64
    assert counters["cache.evictions"] == pytest.approx(far, rel=0.05)
    # While a line stays in the far caches, near reads come to it at random, so often on average.
    visits = (counters["read.count"] / far - 1) * xpsim.Machine.load()["cache.size"] / shared.size
    assert counters["directory.snoops"] / far == pytest.approx(1 - math.exp(-visits), rel=0.1)


def test_later_far_passes_write_nothing_and_are_limited_by_the_link():
    group = threads(count=18, socket=1)
    result = run(group, upi__bandwidth=20, upi__header=16)
    assert result.counters["media.write_bytes"] == 0
    assert result.bandwidth_gb_s == pytest.approx(16, rel=0.05)
    explanation = explain(result.counters)
    assert explanation.bottleneck == "UPI link"
    assert len(explanation.dimm_load) == 6


def test_far_writes_are_slow_because_of_the_directory():
    group = threads("ntstore", socket=1)
    # The home agent turns no write away, since that would hide the directory's cost.
    marked, free = (run(group, upi__directory=on, upi__write_buffers=65536) for on in (True, False))
    assert marked.bandwidth_gb_s < 0.7 * free.bandwidth_gb_s


def test_far_stores_find_their_lines_unmarked():
    step = Step("store", 256, REGIONS, flush="clwb")
    result = run(Threads(2, (Operation((step,)),), socket=1))
    assert updates_per_read(result) == pytest.approx(1, abs=0.02)


def test_unpinned_threads_may_fill_both_sockets():
    assert run(threads(count=72, pinned=False), precision=0.05).counters["upi.read_bytes"] > 0
    for groups in ([threads(count=73, pinned=False)], [threads(count=36), threads(pinned=False)]):
        with pytest.raises(xpsim.InputError, match="threads"):
            run(*groups)


def test_a_last_reader_must_be_a_socket():
    with pytest.raises(xpsim.InputError, match="last_reader"):
        run(threads(addresses=replace(REGIONS, last_reader=2)))


@pytest.mark.parametrize(
    ("order", "times", "expected"),
    [("sequential", 1, 1), ("sequential", 2, 0), ("random", 1, 1), ("random", 4, 0.25)],
)
def test_hit_rate_follows_from_the_footprint(order, times, expected):
    result = cached(threads(addresses=Range(times * DRAM, order), size=256), precision=1)
    assert hit_rate(result) == pytest.approx(expected, abs=0.03)
    assert result.counters["dram_cache.write_backs"] == 0
    assert (explain(result.counters).bottleneck == "DRAM cache misses") == (expected < 1)


def test_small_ranges_conflict_if_they_share_their_sets():
    for spacing, expected in ((DRAM, 0), (DRAM + 8 * MIB, 1)):
        result = cached(threads(addresses=Range(8 * MIB, spacing=spacing)))
        assert hit_rate(result) == pytest.approx(expected, abs=0.01)


def test_a_store_misses_once_and_evicts_a_dirty_line():
    result = cached(threads("store", Range(4 * DRAM)))
    assert hit_rate(result) == pytest.approx(0.5, abs=0.05)
    written_back = result.counters.ratio("dram_cache.write_backs", "dram_cache.misses")
    assert written_back == pytest.approx(1, abs=0.05)


def test_the_constructed_state_is_the_one_that_a_long_run_reaches():
    group = threads("ntstore", Range(16 * MIB, "zipf"), size=256)
    short, long = (cached(group, dram=2 * MIB, precision=each) for each in (0.05, 6))
    assert hit_rate(short) == pytest.approx(hit_rate(long), abs=0.04)


def test_memory_use_does_not_follow_the_capacity():
    program = """
from xpsim import Machine
from xpsim import Operation
from xpsim import Range
from xpsim import Step
from xpsim import Threads
from xpsim import Workload
from xpsim import simulate
steps = [Step("load", 64, Range(6000 << 30, "random", socket=socket)) for socket in (0, 1)]
workload = Workload(tuple(Threads(8, (Operation((step,)),)) for step in steps))
changes = {"pmem.mode": "memory", "pmem.dimm_capacity": "1T", "dram.capacity": "1T"}
simulate(workload, Machine.load("apache-128", changes), precision=3)
print(open("/proc/self/status").read().partition("VmHWM:")[2].split()[0])
"""
    root = __file__.rsplit("/tests/", 1)[0]
    kib = subprocess.run([sys.executable, "-c", program], cwd=root, capture_output=True, check=True)
    assert int(kib.stdout) < 200 * KIB


def test_the_expander_is_within_a_tenth_of_the_cz120():
    (verdict,) = xpsim.reproduce("cz120")
    assert len(verdict.figures) == 10
    assert [figure for figure in verdict.figures if abs(figure.deviation) > 0.1] == []


@pytest.mark.parametrize(
    ("changes", "bottleneck"),
    [
        ({}, "CXL link"),
        ({"cxl__lanes": 32}, "media power"),
        ({"cxl__read_credits": 8}, "CXL credits"),
    ],
)
def test_what_limits_optane_behind_cxl(changes, bottleneck):
    result = run(threads(count=18), machine="cxl-optane", **{"cxl__read_credits": 512} | changes)
    assert explain(result.counters).bottleneck == bottleneck


def test_the_cards_dram_leaves_the_hosts_dram_as_it_is():
    writers = threads("ntstore", replace(REGIONS, memory="dram"), count=16)
    host, with_card = (
        run(writers, machine="cxl-dram", cxl__dram__write_transfers=each)
        for each in ("inherit", 99)
    )
    assert with_card.bandwidth_gb_s == pytest.approx(host.bandwidth_gb_s, rel=0.01)
