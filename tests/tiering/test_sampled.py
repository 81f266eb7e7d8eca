"""A sample of tiered memory stands for the steady state, and names what limits it."""

from dataclasses import replace

import pytest

import xpsim
from xpsim import Machine, Operation, Range, Step, Threads, Workload
from xpsim.engine.explanation import explain
from xpsim.engine.workload import GIB, KIB, MIB

pytestmark = pytest.mark.filterwarnings("ignore::xpsim.CalibrationWarning")

SCAN = Range(GIB, memory="tiered", spacing=GIB)
SKEWED = Range(GIB, "zipf", "tiered", zipf_alpha=0.8)
SLOW_MEDIA = "pmem.dimms=1 media.read_rate=2 cache.size=1M"
PROMOTION = "tiering.policy=promotion"


def loads(addresses, count=8):
    return Threads(count, (Operation((Step("load", 4 * KIB, addresses),)),))


def run(settings, *groups, precision=0.1):
    machine = Machine.load(changes=dict(each.split("=") for each in settings.split()))
    return xpsim.simulate(Workload(groups), machine, precision=precision)


def in_dram(result):
    return result.counters.ratio("tiering.dram_bytes", "tiering.dram_bytes", "tiering.slow_bytes")


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (SLOW_MEDIA, "the limit lies in the slow tier"),
        ("cxl.devices=1 cxl.lanes=1", "the limit lies in the slow tier"),
        ("cxl.devices=1 cxl.channels=1 cxl.bus.mts=200", "the limit lies in the slow tier"),
        ("cxl.devices=1 bus.mts=100 cxl.bus.mts=3200", "the limit lies in DRAM"),
        ("cxl.devices=1 cxl.dram.latency=3us source.read_credits=4", "waiting for the slow tier"),
    ],
)
def test_the_explanation_names_the_tier(settings, words):
    result = run(f"tiering.weights=3:1 {settings}", loads(SCAN))
    assert in_dram(result) == pytest.approx(0.75, abs=0.03)
    assert words in explain(result.counters).sentence


@pytest.mark.parametrize("addresses", [SKEWED, replace(SKEWED, zipf_shift=0)])
def test_hot_pages_have_settled_in_dram(addresses):
    settings = f"{SLOW_MEDIA} tiering.weights=1:3 promotion.scan_size=16M"
    dealt, moved = run(settings, loads(addresses)), run(f"{settings} {PROMOTION}", loads(addresses))
    # The hottest quarter gets 0.25 ** (1 - 0.8) of the accesses, less those that the caches take.
    assert 0.55 < in_dram(moved) < 0.76 and in_dram(dealt) < 0.35
    assert moved.bandwidth_gb_s > 1.3 * dealt.bandwidth_gb_s
    # A pass of the scan takes 768 MiB over 16 MiB a second.
    assert 48 <= moved.counters["tiering.settling"] < 20 * 48
    assert "to settle" in explain(moved.counters).sentence


def test_a_scan_pays_for_copies_at_the_rate_of_the_kernels_scan():
    settings = "media.write_rate=1 tiering.weights=3:1 promotion.hot_threshold=100s"
    result = run(f"{SLOW_MEDIA} {PROMOTION} {settings}", loads(SCAN), precision=2)

    def rate(name):
        return result.counters[name] / result.simulated_ns

    promoted = 256 * MIB / 1e9
    assert rate("tiering.copied_bytes") == pytest.approx(2 * promoted, rel=0.1)
    # Demotions take that share of the media's time, and the rest is left for reads at 2 GB/s.
    assert rate("media.read_bytes") == pytest.approx(2 * (1 - promoted), rel=0.05)
    # The visit that promotes a page is served from DRAM.
    assert in_dram(result) == pytest.approx(0.75 + promoted / result.bandwidth_gb_s, abs=0.03)
    assert explain(result.counters).sentence.startswith("Copies of pages are ")


def test_a_range_that_is_too_small_to_be_followed_is_a_caveat():
    groups = loads(Range(64 * GIB, "random", "tiered"), 1), loads(Range(MIB, memory="tiered"), 1)
    with pytest.warns(xpsim.CaveatWarning, match="cannot tell in which tier its pages settle"):
        run(f"cache.size=1M {PROMOTION}", *groups)
