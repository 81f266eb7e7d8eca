"""Each store moves the bytes that its design calls for, in the memories that it is given."""

import numpy as np
import pytest

import xpsim
from xpsim.workloads.ycsb.layout import Order
from xpsim.workloads.ycsb.subject import from_arguments

pytestmark = pytest.mark.filterwarnings("ignore::xpsim.CalibrationWarning")
OPERATIONS = 200
# Without a prefetcher, the memories move only the lines that the store asks for.
MACHINE = xpsim.Machine.load(changes={"cpu.prefetcher": False})


def run(kind, store, pmem=("index", "data", "log"), **properties):
    """Few operations on many records, so that all are simulated and hardly one meets another."""
    given = {"recordcount": 50_000_000, "operationcount": OPERATIONS, "xpsim.store": store}
    given |= {"readproportion": 0, "updateproportion": 0, f"{kind}proportion": 1}
    given |= {f"xpsim.{part}": "dram" for part in ("index", "data", "log") if part not in pmem}
    runner = xpsim.Runner(jobs=1)
    subject = from_arguments(given | properties)
    return runner.carry_out([subject.outcomes(runner.setup(MACHINE))])[0][0]


def in_pmem(kind, store, part, **properties):
    """The bytes that an operation reads and writes there, if it alone is in PMem."""
    counters = run(kind, store, [part], **properties).result.counters
    return counters["pmem.read_bytes"] / OPERATIONS, counters["pmem.write_bytes"] / OPERATIONS


@pytest.mark.parametrize(
    ("kind", "store", "part", "read", "written"),
    [
        ("read", "hash", "index", 256, 0),
        ("read", "hash", "data", 1088, 0),
        ("read", "hash", "log", 0, 0),
        ("update", "hash", "index", 256, 0),
        ("update", "hash", "data", 160, 160),  # A field of 100 B lies in two or three lines.
        ("update", "hash", "log", 0, 192),
        ("insert", "hash", "index", 256, 64),
        ("insert", "btree", "data", 1088, 1088),
        ("insert", "btree", "log", 0, 1088),
        ("update", "lsm", "log", 0, 1088),
    ],
)
def test_each_part_gets_its_own_traffic(kind, store, part, read, written):
    assert in_pmem(kind, store, part) == pytest.approx((read, written), rel=0.05)


def test_a_larger_tree_has_more_levels_that_miss_the_caches():
    small, large = (
        in_pmem("read", "btree", "index", recordcount=22**n, fieldcount=1)[0] for n in (4, 6)
    )
    assert large - small == pytest.approx(2 * 384, rel=0.05)


@pytest.mark.parametrize(("store", "read"), [("btree", 40 * 1088), ("lsm", (3 + 43 / 4) * 4128)])
def test_a_scan_reads_its_records(store, read):
    """The LSM tree has three levels, and reads at least one block of four records from each."""
    lengths = {"minscanlength": 40, "maxscanlength": 40}
    assert in_pmem("scan", store, "data", **lengths)[0] == pytest.approx(read, rel=0.07)


def test_filters_spare_the_blocks_of_the_upper_levels():
    def blocks(filters):
        return in_pmem("read", "lsm", "data", **{"xpsim.filters": filters})[0] / 4128

    assert (blocks(True), blocks(False)) == pytest.approx((1, 2.9), rel=0.07)


def test_merges_write_a_record_many_times_unless_it_is_soon_overwritten():
    def times(distribution):
        return in_pmem("update", "lsm", "data", requestdistribution=distribution)[1] / 1032

    assert times("uniform") == pytest.approx(8.7 + 11 + 11, rel=0.05)
    assert 0.4 < times("zipfian") / times("uniform") < 0.7


@pytest.mark.parametrize("store", ["hash", "btree", "lsm"])
def test_each_part_that_moves_to_dram_shortens_a_read(store):
    none, index, both = (
        run("read", store, pmem).figures["read_mean_ns"]
        for pmem in ([], ["data"], ["index", "data"])
    )
    assert 1.1 * none < index < both / 1.1


@pytest.mark.parametrize("records", [1, 2, 1000, 1024])
@pytest.mark.parametrize("hashed", [True, False])
def test_every_record_has_a_place_of_its_own(records, hashed):
    order, keys = Order(records, hashed), np.arange(records)
    assert sorted(order.rank(keys)) == keys.tolist() == order.key(order.rank(keys)).tolist()
    assert np.array_equal(order.rank(keys), keys) == (not hashed or records < 3)
