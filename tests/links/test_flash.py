"""Flash behind a cache, in sweeps, traces and its study."""

import runpy
from pathlib import Path

import pytest

import xpsim
from xpsim import Machine, Operation, Range, Step, Threads, Workload

pytestmark = pytest.mark.filterwarnings(
    "ignore::xpsim.CalibrationWarning", "ignore::xpsim.CaveatWarning"
)

GIB = 1 << 30
STUDY = Path(__file__).parents[2] / "examples" / "flash_cache.py"


def run(op, order, size, access=256, **changes):
    step = Step(op, access, Range(size, order, memory="cxl"))
    machine = Machine.load("cxl-flash", {k.replace("__", "."): v for k, v in changes.items()})
    workload = Workload((Threads(1, (Operation((step,)),)),))
    return xpsim.simulate(workload, machine, precision=0.05).counters


@pytest.mark.parametrize("devices", [1, 2])
def test_a_sample_finds_a_cache_full_that_it_could_never_fill(devices):
    counters = run("ntstore", "random", 192 * GIB, 64, cxl__devices=devices, flash__chips=1)
    missed = counters.ratio("dram_cache.misses", "dram_cache.hits", "dram_cache.misses")
    assert missed == pytest.approx(1 - devices / 4, abs=0.02)
    assert counters["dram_cache.write_backs"] == counters["dram_cache.misses"]


def test_amplification_is_the_flashs_traffic_over_the_links():
    # Each line that is read or written takes a whole sector of 4 KiB, and a fresh log copies none.
    bare = {"cxl__cached": False, "flash__chips": 1, "flash__write_buffer": "256K"}
    assert run("load", "random", GIB, 64, **bare).read_amplification == pytest.approx(64, rel=0.03)
    writes = run("ntstore", "random", GIB, 64, **bare)
    assert writes.write_amplification == pytest.approx(64, rel=0.03)


def test_a_chase_finds_the_lines_that_other_parts_of_its_cycle_brought_in():
    sweep = xpsim.sweep(
        "load",
        "chase",
        size=64,
        region=96 * GIB,
        machine="cxl-flash",
        runner=xpsim.Runner(precision=0.05),
    )
    assert sweep["dram_cache_hit_rate"][0] == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize(("order", "copies"), [("random", 0.368), ("sequential", 0)])
def test_garbage_collection_follows_the_workloads_writes(order, copies):
    # The spare room is 1 / (e - 1) of what is written, which leaves 1 / e of a block valid.
    changes = {"flash__capacity": "200G", "flash__spare": 0.291, "flash__chips": 1}
    counters = run("ntstore", order, 100 * GIB, cxl__dram_capacity="1G", **changes)
    assert counters.ratio("flash.copy_bytes", "flash.program_bytes") == pytest.approx(
        copies, abs=0.02
    )


def test_a_trace_starts_with_an_empty_cache_that_is_durable_only_with_a_battery(tmp_path):
    trace = tmp_path / "t"
    trace.write_text("".join(f"{line * 64:#x} C\n" for line in range(640)))
    assert xpsim.replay(trace, "cxl-flash").counters["flash.read_bytes"] == 640 * 64
    volatile = Machine.load("cxl-flash", {"cxl.battery": False})
    xpsim.replay(trace, "cxl-flash", crash_at_ns=1000)
    with pytest.raises(xpsim.InputError, match="volatile"):
        xpsim.replay(trace, volatile, crash_at_ns=1000)


def test_the_study_uses_the_shipped_slc_and_finds_a_size_between_its_points(tmp_path):
    study = runpy.run_path(str(STUDY))["simulate"].__globals__
    (tmp_path / "slc.machine").write_text("format = 1\nbase = cxl-flash\nparts = flash-slc\n")
    shipped, own = Machine.load(tmp_path / "slc.machine"), Machine.load("cxl-flash", study["SLC"])
    assert all(shipped[key] == own[key] for key in xpsim.parameters())

    study.update(CACHES_GIB=(1, 64))
    curve = study["simulate"]("ULL, gets only", 0.05)
    assert curve.misses[0] > 0.3
    assert curve.misses[1] == 0
    size, low, high = study["needed"](curve, 0.5)
    assert 1 < low < size < high < 64
    study["plot"]({"ULL": curve}, tmp_path / "study.png")
    assert (tmp_path / "study.png").stat().st_size > 0


def test_a_slow_group_takes_only_its_share_of_the_cache():
    def misses(pause_ns):
        # One range fits the cache. The other does not, and each of its loads brings in a line.
        hot = Step("load", 64, Range(24 * GIB, "random", memory="cxl"))
        far = Range(512 * GIB, "random", memory="cxl", base=24 * GIB)
        cold = Step("load", 64, far, delay_ns=pause_ns)
        workload = Workload(tuple(Threads(1, (Operation((step,)),)) for step in (hot, cold)))
        result = xpsim.simulate(workload, "cxl-flash", precision=0.02)
        cold_loads = result.groups[1].operations_per_second[0] * result.simulated_ns / 1e9
        return (result.counters["dram_cache.misses"] - cold_loads) / result.simulated_accesses

    # Hot lines return within a second, while one miss in 500 ns takes 3 s to fill the other half.
    assert misses(pause_ns=500) < 0.01
