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
    (study,) = xpsim.outside_calibration(machine)
    assert "design study" in study
    _, warning = xpsim.outside_calibration(machine.replace({"cxl.pmem.power": 40}))
    assert "pmem.power" in warning


def test_a_key_that_no_longer_reaches_the_card_is_warned_of(cli, tmp_path):
    warning = "dram.write_transfers changes the host alone"
    (tmp_path / "m.machine").write_text("format = 1\nbase = cxl-dram\ndram.write_transfers = 30\n")
    assert warning in cli("machines", "m.machine").stderr
    host = (
        "sweep",
        "--precision",
        0.01,
        "--machine",
        "cxl-dram",
        "--set",
        "dram.write_transfers=9",
    )
    assert warning in cli(*host).stderr
    assert warning not in cli(*host, "--set", "cxl.dram.write_transfers=inherit").stderr
    assert warning not in cli(*host[:-2], "--set", "dram.latency=9").stderr
