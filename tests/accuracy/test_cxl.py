"""The measurements of CXL memory, their plan, and the warnings that follow from them."""

import pytest

import xpsim
from xpsim import InputError, Machine, Runner
from xpsim.engine.workload import GIB
from xpsim.formats.paths import data_directory
from xpsim.measurements.directory import read_measurements
from xpsim.measurements.prediction import Machines
from xpsim.studies.calibrate.checkpoint import Checkpoint
from xpsim.studies.calibrate.joint import JointFit
from xpsim.studies.calibrate.plan import read_plan

CARDS = """rep,devices,mode,T,proc,threads,bw_gib_s
2,1,read,8,r0,8,20
3,1,read,8,r0,8,22
2,4,mix31,16,r0,6,30
2,4,mix31,16,w0,2,10
2,4,mix31,16,r1,6,31
2,4,mix31,16,w1,2,12
"""


@pytest.fixture(scope="module")
def figures():
    return read_measurements(data_directory("validation") / "cxlbench").rows


def read(folder, name, text):
    (folder / name).write_text(text)
    return read_measurements(folder / name).rows


def workload(row):
    return row.benchmark.workload(Machines().of(row.server))


def test_repeats_are_averaged_and_pairs_of_cards_added(tmp_path):
    one, readers, writers = read(tmp_path, "scaling-r2r3.csv", CARDS)
    gib_s = [row.measured * 1e9 / GIB for row in (one, readers, writers)]
    assert gib_s == pytest.approx([21, 61, 22])
    assert (one.held_out, readers.held_out) == (True, False)
    assert [group.count for group in workload(writers).groups] == [12, 4]
    assert Machines().of(writers.server)["cxl.devices"] == 4


def test_one_card_is_every_other_block_of_a_pair(tmp_path):
    row = read(tmp_path, "scaling-r2r3.csv", CARDS)[0]
    (step,) = workload(row).groups[0].operations[0].steps
    assert (step.size, step.range.stride, Machines().of(row.server)["cxl.devices"]) == (256, 512, 2)


def test_a_run_that_lacks_a_process_is_an_error(tmp_path):
    with pytest.raises(InputError, match=r"csv:4: expected lines of r0 and r1 and w0 and w1"):
        read(tmp_path, "scaling-r2r3.csv", CARDS.rsplit("2,4", 1)[0])


def test_other_sizes_and_device_counts_are_read(tmp_path):
    text = "pattern,op,devices,size,threads,gb_s\nrandom,write,3,8,20,1.5\n"
    row = read(tmp_path, "figure4.csv", text)[0]
    (step,) = workload(row).groups[0].operations[0].steps
    assert (step.op, step.size, step.range.memory, row.held_out) == ("store", 8, "cxl", True)
    assert Machines().of(row.server)["cxl.devices"] == 3


def test_only_the_plan_cxl_sees_these_rows(figures):
    def servers(plan):
        return [*JointFit(figures, read_plan(plan), {}, Runner(), print, Checkpoint()).servers]

    assert (servers("joint"), servers("cxl")) == ([], ["cxl-blade"])


def test_a_plan_without_other_fits_leaves_the_ensemble_alone(tmp_path):
    (tmp_path / "ensemble").mkdir()
    (tmp_path / "ensemble/other.json").write_text("{}")
    (tmp_path / "plan.yaml").write_text(
        "format: 2\nvalues: {seagate-blade: {cxl.port_latency: [100ns, 500ns]}}\nstages:\n"
        "  all: {where: pattern == 'chase', rounds: 3, probes: 4, precision: 0.01,"
        " meanwhile: {cache.size: 1M}}\n"
    )
    data = data_directory("validation") / "cxlbench/figure4.csv"
    (stage,) = xpsim.calibrate(data, tmp_path, plan=tmp_path / "plan.yaml").stages
    assert stage.error_after < stage.error_before
    assert (tmp_path / "ensemble/other.json").exists()


def test_no_measured_configuration_warns(measurements):
    for folder in ("cxlbench", "garson-cxl"):
        for row in read_measurements(measurements / folder).rows:
            assert not xpsim.outside_calibration(Machines().of(row.server), workload(row)), row


@pytest.mark.parametrize("memory", ["cxl", "pmem", "dram"])
@pytest.mark.parametrize("name", ["cxl-dram", "cxl-blade"])
def test_a_scan_on_a_measured_machine_does_not_warn(name, memory):
    step = xpsim.Step("load", 4096, xpsim.Range(GIB, memory=memory))
    scan = xpsim.Workload((xpsim.Threads(16, (xpsim.Operation((step,)),)),))
    assert not xpsim.outside_calibration(Machine.load(name), scan)


@pytest.mark.parametrize(
    ("name", "changes", "words"),
    [
        ("cxl-optane", {}, "cxl-optane is a design study"),
        ("cxl-dram", {"cxl.media": "optane"}, "no CXL device with cxl.media = optane"),
        ("cxl-dram", {"cxl.devices": 8}, "only with cxl.devices = 1 to 4"),
        ("cxl-dram", {"cxl.switches": 1}, "only with cxl.switches = 0"),
        ("cxl-blade", {"cxl.lanes": 8}, "only with cxl.lanes = 16"),
        ("apache-128", {"cxl.devices": 1, "cxl.replaces_pmem": True}, "without CXL memory"),
    ],
)
def test_what_nobody_measured_warns(name, changes, words):
    assert words in xpsim.outside_calibration(Machine.load(name, changes))[0]
