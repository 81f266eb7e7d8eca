"""The public measurements, and the shipped files that depend on them."""

import json
from collections import defaultdict
from operator import attrgetter
from pathlib import PurePath

import pytest

import xpsim
from xpsim.formats.paths import data_directory
from xpsim.measurements.directory import read_measurements
from xpsim.measurements.prediction import Machines, check_rows
from xpsim.measurements.published import read_published
from xpsim.measurements.row import Dataset
from xpsim.measurements.selection import sample, select
from xpsim.measurements.table import read_table
from xpsim.studies.calibrate.plan import JointPlan, platforms, read_plan, shipped_plans
from xpsim.studies.validate.baseline import baseline_path
from xpsim.studies.validate.report import BASELINE_BALANCE, BASELINE_ROWS


@pytest.fixture(scope="module")
def dataset(measurements):
    return read_measurements(measurements)


def test_every_row_runs_on_its_machine(dataset):
    check_rows(dataset.rows, Machines())
    servers = {row.server.machine for row in dataset.rows}
    assert {xpsim.Machine.load(name).notes["server"] for name in servers} == servers


def test_every_server_has_fitted_and_held_out_rows_of_each_main_metric(dataset):
    rare = ("stall", "stall_interval", "write_latency")
    sides = defaultdict(set)
    for row in dataset.rows:
        if row.metric.name not in rare:
            sides[row.server.machine, row.metric.name].add(row.held_out)
    assert not [key for key, found in sides.items() if found != {True, False}]


def test_a_baseline_has_every_family_and_the_shipped_one_is_still_found(dataset):
    drawn = sample(dataset.rows, BASELINE_ROWS, 1, BASELINE_BALANCE)
    kind = attrgetter("server.machine", "family", "metric.name")
    assert set(map(kind, drawn)) == set(map(kind, dataset.rows))
    shipped = json.loads(baseline_path(None).read_text())["errors"].keys()
    assert shipped <= {row.id for row in (*dataset.rows, *read_published().rows)}


def test_fetch_lists_every_file_that_is_read(dataset):
    listed = read_table(data_directory("validation") / "sources.csv", ("set", "path"))
    names = {PurePath(record.text("path")).name for record in listed}
    names |= {"probes.csv", "figure4.csv", "figure6.csv"}
    assert {PurePath(file).name for file in dataset.files} <= names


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
    servers = platforms() if isinstance(plan, JointPlan) else [plan.machine or "apache-256"]
    for stage in plan.stages:
        assert stage.rows(dataset.rows, servers), stage.name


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
