"""The public measurements, and the shipped files that depend on them."""

import pytest

import xpsim
from xpsim.measurements.directory import read_measurements
from xpsim.measurements.prediction import Machines, check_rows
from xpsim.measurements.row import Dataset
from xpsim.measurements.selection import sample, select
from xpsim.studies.calibrate.plan import read_plan, shipped_plans


@pytest.fixture(scope="module")
def dataset(measurements):
    return read_measurements(measurements)


def test_every_row_runs_on_a_shipped_machine(dataset):
    check_rows(dataset.rows, Machines())
    assert {row.server.machine for row in dataset.rows} <= set(xpsim.shipped_machines())


def test_independent_sources_agree_once_their_units_are_converted(dataset):
    """LENS and LATTester both time one thread's long non-temporal writes to one DIMM."""
    common = "dimms == 1 and power == 15 and threads == 1 and op == 'ntstore' and size == 4096"
    lens = select(dataset.rows, f"{common} and family == 'LENS NTStore'")
    lattester = select(dataset.rows, f"{common} and family == 'RandBW NTStore' and unit == 'GB/s'")
    by_lens = 64 / min(row.measured for row in lens)
    assert max(row.measured for row in lattester) == pytest.approx(by_lens, rel=0.015)


@pytest.mark.parametrize("name", shipped_plans())
def test_each_stage_of_a_shipped_plan_has_rows(dataset, name):
    plan = read_plan(name)
    for stage in plan.stages:
        servers = stage.machines or [plan.machine or "apache-256"]
        rows = [row for row in dataset.rows if row.server.machine in servers and not row.held_out]
        assert select(rows, stage.where), stage.name


@pytest.mark.parametrize(
    ("broken", "family"),
    [
        ({"dimm.write_buffer": 4096}, "RandBW NTStore"),
        ({"ait.reach": "16G"}, "LENS Load"),
        ({"cpu.prefetcher": "false"}, "random_reads"),
    ],
)
def test_the_check_fails_when_a_mechanism_is_broken(guarded, broken, family):
    assert not guarded(family, broken).passed
    assert guarded(family, {}).passed


@pytest.fixture(scope="module")
def guarded(dataset, tmp_path_factory):
    """Checks a family against a fresh baseline, of rows that depend on those mechanisms."""
    conditions = [
        "family == 'RandBW NTStore' and dimms == 1 and size == 128",
        "family == 'LENS Load' and size == 64 and x > 200_000_000",
        "family == 'random_reads' and machine == 'apache-256' and memory == 'pmem' and size == 1024"
        " and threads >= 16 and dimms == 6",
    ]
    rows = [row for condition in conditions for row in sample(select(dataset.rows, condition), 6)]
    data, baseline = Dataset(rows), tmp_path_factory.mktemp("check") / "baseline.json"
    xpsim.update_baseline(data, baseline, runner=xpsim.Runner(precision=0.2))
    return lambda family, changes: xpsim.validate(
        data, where=f"family == '{family}'", changes=changes, check=True, baseline=baseline
    )
