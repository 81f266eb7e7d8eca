"""A sampled run gives the rate of a much longer one."""

import pytest

import xpsim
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
