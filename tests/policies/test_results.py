"""Results stay true when policies, or a CXL device's own values, are not the defaults."""

import pytest

import xpsim

pytestmark = pytest.mark.filterwarnings("ignore::xpsim.CalibrationWarning")

QUICK = xpsim.Runner(precision=0.2)


def test_a_wasteful_prefetcher_is_named_and_a_useful_one_is_not():
    settings = {"dimm.prefetcher": ["none", "next-xpline"], "pmem.dimms": 1}
    sweep = xpsim.sweep(
        "load", ["random", "individual"], threads=4, settings=settings, runner=QUICK
    )
    (blamed,) = (row for row in sweep.rows if row["bottleneck"] == "DIMM prefetcher")
    assert (blamed["dimm.prefetcher"], blamed["pattern"]) == ("next-xpline", "random")
    assert blamed["bandwidth_gb_s"] < 0.7 * sweep.rows[0]["bandwidth_gb_s"]


@pytest.mark.parametrize(("host", "device"), [(1, 6), (6, 3), (6, 12)])
def test_the_load_of_a_devices_dimms_is_that_of_its_own_number(host, device):
    settings = {"pmem.dimms": host, "cxl.pmem.dimms": device}
    sweep = xpsim.sweep("load", threads=8, machine="cxl-optane", settings=settings, runner=QUICK)
    shares = [float(share) for share in sweep.rows[0]["dimm_load"].split()]
    assert shares == pytest.approx([1 / device] * device, rel=0.2)


def test_explore_lets_a_devices_key_follow_the_hosts():
    settings = {"cxl.dram.write_transfers": "inherit", "dram.write_transfers": [12, 60]}
    found = xpsim.explore(settings=settings, size="4K", machine="cxl-dram", runner=QUICK)
    fast, slow = found["bandwidth_gb_s"]
    assert fast > 2 * slow


def test_a_devices_own_values_can_leave_the_calibration():
    machine = xpsim.Machine.load("cxl-optane")
    assert not xpsim.outside_calibration(machine)
    (warning,) = xpsim.outside_calibration(machine.replace({"cxl.pmem.power": 40}))
    assert "pmem.power" in warning
