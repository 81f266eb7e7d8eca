"""Each bottleneck is named when it is the limit, and relieving it speeds the run up.

A case starves one resource so badly that no fitted value decides the outcome.
"""

import re
from dataclasses import replace

import pytest

import xpsim
from xpsim import Machine, Operation, Range, Step, Threads, Workload
from xpsim.engine.explanation import explain
from xpsim.engine.workload import GIB, KIB, MIB

pytestmark = pytest.mark.filterwarnings("ignore::xpsim.CalibrationWarning")

OWN = Range(GIB, spacing=GIB)
RANDOM = replace(OWN, order="random")
DRAM = replace(RANDOM, memory="dram")
CXL = replace(RANDOM, memory="cxl")


def threads(count, op="load", size=256, addresses=OWN, socket=0, **step):
    return Workload((Threads(count, (Operation((Step(op, size, addresses, **step),)),), socket),))


def run(workload, settings):
    changes = dict(each.split("=") for each in settings.split())
    return xpsim.simulate(workload, Machine.load(changes=changes), precision=0.05)


SLOW_MEDIA = "pmem.dimms=1 media.read_rate=1 media.write_rate=0.3"
MEMORY_MODE = "pmem.mode=memory dram.capacity=256M cache.size=1M"
FLASH = (
    "cxl.devices=1 cxl.media=flash cxl.cached=true cxl.dram_capacity=1G cxl.dram_cache.line=512 "
    "flash.sector=512 flash.page=4K flash.channels=2 flash.chips=2"
)
EAGER = "prefetch.trigger=1 prefetch.degree=16 prefetch.distance=16 prefetch.throttle=1000000"
# The bottleneck, the workload, the machine, and the settings or the workload that relieve it.
CASES = [
    (
        "media power",
        threads(4, "ntstore", addresses=RANDOM, fence="sfence"),
        "pmem.dimms=1 media.write_energy=20",
        "pmem.power=40",
    ),
    ("media", threads(4, addresses=RANDOM), SLOW_MEDIA, "media.read_rate=2"),
    ("media", threads(2, "ntstore"), "pmem.dimms=1 media.write_slots=1", "media.write_slots=2"),
    (
        "write buffer",
        threads(16, "ntstore"),
        f"{SLOW_MEDIA} dimm.write_buffer=8",
        "dimm.write_buffer=1024",
    ),
    ("write buffer", threads(16, "ntstore"), "dimm.write_buffer=1", "dimm.write_buffer=64"),
    (
        "write buffer",
        threads(1, "ntstore", KIB, fence="sfence"),
        "dimm.write_buffer=1",
        "dimm.write_buffer=64",
    ),
    (
        "write buffer",
        threads(8, "ntstore", addresses=RANDOM),
        "dimm.write_queue=1",
        "dimm.write_queue=32",
    ),
    (
        "read buffer",
        threads(16),
        f"{SLOW_MEDIA} dimm.read_buffer=1 source.read_credits=1",
        "dimm.read_buffer=256",
    ),
    (
        "partial XPLines",
        threads(8, "load", 64, RANDOM),
        SLOW_MEDIA,
        threads(8, "load", 256, RANDOM),
    ),
    ("partial XPLines", threads(2, "ntstore", 64, RANDOM), SLOW_MEDIA, "dimm.xpline=64"),
    (
        "cache evictions",
        threads(2, "store"),
        f"{SLOW_MEDIA} cache.size=4M cache.disorder=0.5",
        threads(2, "store", flush="clwb"),
    ),
    (
        "DIMM prefetcher",
        threads(4, addresses=RANDOM),
        f"{SLOW_MEDIA} dimm.prefetcher=next-xpline",
        "dimm.prefetcher=none",
    ),
    (
        "CPU prefetcher",
        threads(4, addresses=RANDOM),
        f"{SLOW_MEDIA} {EAGER}",
        "cpu.prefetcher=false",
    ),
    (
        "DIMM contention",
        threads(2, "ntstore", 64 * KIB, RANDOM),
        "pmem.dimms=3 pmem.interleave=64K media.write_rate=0.3",
        "pmem.interleave=256",
    ),
    (
        "wear levelling",
        threads(1, "ntstore", addresses=Range(256)),
        "wear.threshold=20",
        "wear.threshold=1000000",
    ),
    (
        "media settling",
        threads(1, "store", addresses=Range(256), flush="clflushopt", fence="sfence"),
        "media.settling=4000",
        "media.settling=0",
    ),
    (
        "far write retries",
        threads(16, "ntstore", 4 * KIB, socket=1),
        "upi.write_buffers=32 upi.retry=200",
        "upi.write_buffers=65536",
    ),
    ("memory bus", threads(16, addresses=DRAM), "bus.mts=200", "bus.mts=400"),
    ("DRAM banks", threads(16, "load", 64, DRAM), "dram.banks=1", "dram.banks=8"),
    ("RPQ", threads(8, addresses=RANDOM), "controller.rpq=2", "controller.rpq=8"),
    (
        "WPQ",
        threads(8, "ntstore"),
        "controller.write_interval=200",
        "controller.write_interval=100",
    ),
    ("fill buffers", threads(1, "load", 64, RANDOM), "cpu.fill_buffers=2", "cpu.fill_buffers=4"),
    ("source credits", threads(1, "ntstore"), "source.write_credits=2", "source.write_credits=4"),
    (
        "fences",
        threads(1, "ntstore", 64, fence="sfence"),
        "",
        threads(1, "ntstore", 256, fence="sfence"),
    ),
    (
        "flushes",
        threads(1, "store", flush="clwb", flush_every=64),
        "cpu.flush_slots=1 cpu.flush_hold=1000",
        "cpu.flush_slots=2",
    ),
    (
        "latency",
        threads(1, "load", 64, RANDOM, dependent=True),
        "media.read_latency=1000",
        "media.read_latency=200",
    ),
    (
        "software",
        threads(1, instructions=10_000),
        "cpu.instruction_rate=2",
        "cpu.instruction_rate=4",
    ),
    (
        "core",
        threads(1, "load", 64, Range(8 * KIB), dependent=True),
        "cache.l1_latency=10",
        "cache.l1_latency=2",
    ),
    ("UPI link", threads(8, socket=1), "upi.bandwidth=2", "upi.bandwidth=4"),
    ("UPI trackers", threads(8, socket=1), "upi.trackers=4", "upi.trackers=8"),
    (
        "coherence directory",
        threads(4, addresses=replace(OWN, last_reader=0), socket=1),
        SLOW_MEDIA,
        "upi.directory=false",
    ),
    ("CXL link", threads(8, addresses=CXL), "cxl.devices=1 cxl.lanes=1", "cxl.lanes=2"),
    (
        "CXL credits",
        threads(8, addresses=CXL),
        "cxl.devices=1 cxl.read_credits=4",
        "cxl.read_credits=8",
    ),
    (
        "CXL switch",
        threads(8, addresses=CXL),
        "cxl.devices=4 cxl.switches=1 cxl.upstream_lanes=1",
        "cxl.upstream_lanes=2",
    ),
    (
        "host bridge",
        threads(8, addresses=CXL),
        "cxl.devices=1 bridge.devices=1 bridge.bandwidth=2",
        "bridge.bandwidth=4",
    ),
    (
        "host bridge trackers",
        threads(8, addresses=CXL),
        "cxl.devices=1 bridge.devices=1 bridge.reads=4",
        "bridge.reads=8",
    ),
    (
        "cluster link",
        threads(4, addresses=DRAM),
        "cluster.cores=4 cluster.packed=true cluster.bandwidth=1",
        "cluster.bandwidth=2",
    ),
    (
        "cluster trackers",
        threads(4, addresses=DRAM),
        "cluster.cores=4 cluster.packed=true cluster.reads=4",
        "cluster.reads=8",
    ),
    ("flash chips", threads(8, addresses=CXL), f"{FLASH} flash.read_time=50us", "flash.chips=4"),
    (
        "flash channels",
        threads(8, addresses=CXL),
        f"{FLASH} flash.channel_rate=0.1",
        "flash.channel_rate=0.2",
    ),
    (
        "flash garbage collection",
        threads(8, "ntstore", addresses=CXL),
        f"{FLASH} flash.capacity=8G",
        "flash.spare=1",
    ),
    (
        "flash write buffer",
        threads(8, "ntstore", addresses=CXL),
        f"{FLASH} flash.channels=8 flash.chips=8 flash.write_buffer=16K",
        "flash.write_buffer=64K",
    ),
    (
        "flash latency",
        threads(1, addresses=CXL),
        f"{FLASH} cxl.dram_capacity=256M flash.latency=1ms",
        "flash.latency=0",
    ),
    (
        "device cache trackers",
        threads(8, addresses=CXL),
        f"{FLASH} cxl.dram_capacity=8G cxl.dram_cache.trackers=2",
        "cxl.dram_cache.trackers=8",
    ),
    (
        "DRAM cache misses",
        threads(4, addresses=Range(GIB, "random")),
        f"{MEMORY_MODE} {SLOW_MEDIA}",
        "dram.capacity=1G",
    ),
    (
        "DRAM cache trackers",
        threads(4, addresses=Range(64 * MIB, "random")),
        f"{MEMORY_MODE} dram_cache.trackers=2",
        "dram_cache.trackers=8",
    ),
    (
        "page moves",
        threads(1, addresses=replace(RANDOM, memory="tiered")),
        "tiering.policy=promotion tiering.remap=20us cache.size=1M",
        "tiering.policy=static",
    ),
]

ADDRESSES = [number * 0xEEF0000 % (1 << 32) for number in range(200)]
BLOCKING = "".join(f"{address:#010x} C\n" for address in ADDRESSES)
PACED = "".join(f"{address:#x} READ {cycle * 100}\n" for cycle, address in enumerate(ADDRESSES))
# The same for traces without cores, with the arguments of `replay`.
TRACES = [
    ("latency", BLOCKING, {}, {"media.read_latency": 10}),
    ("request rate", PACED, {}, {"delays": False}),
    (
        "source credits",
        PACED,
        {"delays": False, "source.read_credits": 1},
        {"source.read_credits": 4},
    ),
]


@pytest.mark.parametrize(
    ("name", "workload", "machine", "relief"), CASES, ids=[c[0] for c in CASES]
)
def test_relieving_the_named_resource_speeds_the_run_up(name, workload, machine, relief):
    starved = run(workload, machine)
    assert explain(starved.counters).bottleneck == name
    changed = isinstance(relief, str)
    relieved = run(workload, f"{machine} {relief}") if changed else run(relief, machine)
    assert relieved.bandwidth_gb_s > 1.2 * starved.bandwidth_gb_s


@pytest.mark.parametrize(("name", "text", "given", "relief"), TRACES, ids=[c[0] for c in TRACES])
def test_the_same_holds_for_a_trace_without_cores(tmp_path, name, text, given, relief):
    def replay(delays=True, **changes):
        return xpsim.replay(tmp_path / "t", Machine.load(changes=changes), delays=delays)

    (tmp_path / "t").write_text(text)
    starved = replay(**given)
    assert starved.explanation.bottleneck == name
    assert replay(**given | relief).simulated_ns < starved.simulated_ns / 1.2


def test_the_manual_lists_these_bottlenecks_and_the_code_has_no_others(checkout):
    section = (checkout / "docs/reference/results.md").read_text().split("## ")[1]
    cells = " ".join(re.findall(r"(?m)^\| (.*?) \|", section)[1:])
    tested = {case[0] for case in (*CASES, *TRACES)}
    assert set(re.findall("`(.*?)`", cells)) == tested
    code = (checkout / "xpsim/engine/bottleneck.py").read_text()
    assert {"media", "WPQ"} < set(re.findall(r'Limit\(\s*"(.*?)"', code)) <= tested


@pytest.mark.parametrize(("op", "key"), [("load", "read"), ("ntstore", "write")])
def test_a_larger_buffer_does_not_help_partial_xplines(op, key):
    workload = threads(4, op, 64, RANDOM)
    small, large = (run(workload, f"{SLOW_MEDIA} dimm.{key}_buffer={n}") for n in (64, 256))
    assert large.bandwidth_gb_s < 1.1 * small.bandwidth_gb_s


def test_prefetches_past_the_end_of_random_reads_are_named(cli):
    grid = ("--pattern", "random", "--threads", 16, "--size", "1K", "--precision", 0.1)
    said = cli("sweep", *grid, "--set", "cpu.prefetcher=true,false").stdout
    on, off = (line for line in said.splitlines() if line.startswith("cpu.prefetcher = "))
    assert "wasted prefetches" in on and "room to spare" not in on and "prefetches" not in off


def test_a_tie_between_fill_buffers_and_credits_names_both():
    result = run(threads(1, "ntstore"), "cpu.fill_buffers=4 source.write_credits=4")
    assert re.search("fill buffers.*source.write_credits", explain(result.counters).sentence)


def test_every_share_is_from_0_to_1_when_work_is_booked_far_ahead():
    settings = {"pmem.dimms": 1, "media.read_rate": 10000, "cpu.instruction_rate": 0.1}
    for seed in range(988, 996):
        (result,) = xpsim.sweep(
            "load",
            "random",
            threads=2,
            size=4096,
            region="1G",
            machine="apache-256",
            settings=settings | {"cache.size": "2M"},
            runner=xpsim.Runner(seed=seed, precision=0.03, jobs=1),
        ).results
        shares = [n for name, n in result.counters.values.items() if "utilisation" in name]
        assert min(result.counters.values.values()) >= 0 and 0 < max(shares) <= 1


def beside_fast_threads(fast, **step):
    slow = Step("ntstore", 256, Range(GIB, base=64 * GIB), fence="mfence", **step)
    group = Threads(2, (Operation((slow,)),), timed_every=1)
    return xpsim.simulate(Workload((*fast.groups, group)), precision=0.1)


@pytest.mark.filterwarnings("error::xpsim.CaveatWarning")
@pytest.mark.parametrize(
    ("fast", "pause_ns"),
    [(threads(16, addresses=Range(16 * KIB, spacing=16 * KIB)), 1e5), (threads(4), 1e7)],
    ids=["in the caches", "on PMem"],
)
def test_a_group_that_pauses_for_longer_than_the_sample_has_its_rate(fast, pause_ns):
    result = beside_fast_threads(fast, delay_ns=pause_ns)
    slow = result.groups[1]
    assert slow.operations_per_second[0] == pytest.approx(2e9 / pause_ns, rel=0.02)
    assert slow.bandwidth_gb_s == pytest.approx(2 * 256 / pause_ns, rel=0.02)
    assert 50 < slow.latencies[0].mean - pause_ns < 2000
    assert result.relative_error < 0.5


def test_a_group_that_hardly_runs_for_another_reason_is_warned_of():
    with pytest.warns(xpsim.CaveatWarning, match="group 2 had hardly run"):
        beside_fast_threads(threads(2, addresses=Range(16 * KIB)), instructions=1e8)
