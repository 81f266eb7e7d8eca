"""A hypothesis is named as the bottleneck only where taking it away helps."""

import pytest

import xpsim
from xpsim.engine.explanation import explain
from xpsim.engine.workload import GIB, KIB, Operation, Range, Step, Threads, Workload
from xpsim.workloads.operations import loop_cost

pytestmark = pytest.mark.filterwarnings("ignore::xpsim.CalibrationWarning")

FAR_STREAMS = Threads(16, (Operation((Step("ntstore", 4 * KIB, Range(GIB, spacing=GIB)),)),), 1)
REWRITE = Step("store", 256, Range(256), flush="clflushopt", fence="sfence")


def machine(changes):
    return xpsim.Machine.load("apache-128", {"cache.size": "1M", **changes})


def run(group, changes):
    return xpsim.simulate(Workload((group,)), machine(changes), precision=0.2)


@pytest.mark.parametrize(
    ("group", "key", "present", "absent", "bottleneck"),
    [
        (FAR_STREAMS, "upi.write_buffers", 32, 65536, "far write retries"),
        (Threads(1, (Operation((REWRITE,)),)), "media.settling", 4000, 0, "media settling"),
    ],
)
def test_a_wait_is_named_as_a_hypothesis_until_it_is_gone(group, key, present, absent, bottleneck):
    slow, quick = (run(group, {"upi.retry": 200, key: value}) for value in (present, absent))
    assert quick.bandwidth_gb_s > 2 * slow.bandwidth_gb_s
    explanation = explain(slow.counters)
    assert explanation.bottleneck == bottleneck
    assert "hypothesis" in explanation.sentence
    assert explain(quick.counters).bottleneck != bottleneck


def test_a_division_that_fills_the_window_keeps_reads_from_overlapping():
    def rate(division):
        changes = {"cpu.window": 200, "cpu.division": division, "cpu.prefetcher": False}
        changes |= {"software.chain_read": 45, "software.chain_line": 0, "software.chain_spills": 0}
        cost = loop_cost(machine(changes), "chain_read")
        read = Step("load", 64, Range(GIB, order="random"), **cost)
        return run(Threads(1, (Operation((read,)),)), changes).bandwidth_gb_s

    # The window holds four reads of 50 instructions each, or two of 100.
    assert rate(4) / rate(54) == pytest.approx(2, rel=0.1)


def test_scans_lose_bandwidth_as_they_crowd_unless_a_dimm_saves_up_power():
    def rate(window):
        changes = {"media.power_window": window, "media.read_energy": 1.3}
        scan = Step("load", 4 * KIB, Range(GIB, spacing=GIB))
        return run(Threads(32, (Operation((scan,)),)), changes).bandwidth_gb_s

    assert rate("0ns") < 0.95 * rate("10us")
