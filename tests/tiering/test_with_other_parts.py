"""Tiered memory over flash, and with costs, warnings and journeys."""

import json

import pytest

import xpsim
from xpsim import Machine, Operation, Range, Step, Threads, Workload

pytestmark = pytest.mark.filterwarnings(
    "ignore::xpsim.CalibrationWarning", "ignore::xpsim.CaveatWarning"
)

GIB = 1 << 30
IDLE = {"media.idle_power": 7, "dram.capacity": "64G", "dram.idle_power": 0.125}


def workload(op, size):
    step = Step(op, 64, Range(size, "random", memory="tiered"))
    return Workload((Threads(1, (Operation((step,)),)),))


@pytest.mark.parametrize(
    ("weights", "dram", "optane"), [("1:1", 8, 42), ("1:0", 8, 0), ("0:1", 0, 42)]
)
def test_each_tier_that_has_pages_is_charged(weights, dram, optane):
    machine = Machine.load("apache-128", IDLE | {"tiering.weights": weights})
    watts = xpsim.simulate(workload("load", 8 * GIB), machine, precision=0.05).watts_by_part
    assert watts.get("dram.idle", 0) == pytest.approx(dram)
    assert watts.get("media.idle", 0) == pytest.approx(optane)


def test_a_flash_devices_cache_is_full_of_the_slow_tiers_pages():
    # The device gets 192 GiB, which is four times its cache.
    machine = Machine.load("cxl-flash", {"tiering.weights": "1:3", "flash.chips": 1})
    result = xpsim.simulate(workload("ntstore", 256 * GIB), machine, precision=0.05)
    counters = result.counters
    missed = counters.ratio("dram_cache.misses", "dram_cache.hits", "dram_cache.misses")
    assert missed == pytest.approx(0.75, abs=0.03)
    assert counters["dram_cache.write_backs"] == counters["dram_cache.misses"]
    assert result.wears_fastest == "flash"


def test_pages_that_move_past_a_devices_cache_have_a_caveat():
    machine = Machine.load("cxl-flash", {"tiering.policy": "promotion"})
    result = xpsim.simulate(workload("load", 8 * GIB), machine, precision=0.05)
    assert any("as if no page had moved" in caveat for caveat in result.caveats)


def test_a_slow_tier_that_nobody_measured_is_a_design_study():
    texts = xpsim.outside_calibration(Machine.load("cxl-flash"), workload("load", GIB))
    assert any("design study" in text for text in texts)


def test_journeys_lead_into_both_tiers(tmp_path):
    with xpsim.Journeys() as journeys:
        xpsim.simulate(workload("load", 8 * GIB), precision=0.05)
    journeys.to_perfetto(tmp_path / "t.json")
    events = json.loads((tmp_path / "t.json").read_text())["traceEvents"]
    assert {"DRAM read", "media read"} <= {event["name"] for event in events}
