"""Uses each library a little. `.ci/floors` runs this with their lowest declared versions."""

import json
import re
import sys
from importlib.metadata import version

import pytest
from packaging.version import Version

import xpsim
from tests.accuracy.made_up import perma, run
from tests.links.test_remote_rows import workbook
from xpsim.measurements.directory import read_measurements

QUICK = ("--precision", 0.02)
PLAN = """format: 1
stages:
  power:
    where: threads <= 4
    parameters: {pmem.power: [10W, 20W]}
    sample: 2
    generations: 2
    population: 4
"""


@pytest.fixture
def data(tmp_path):
    return perma(tmp_path / "mine.json", random=[run(n, operation="write") for n in (2, 4)])


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="the oldest libraries need Python 3.11")
def test_each_library_is_at_its_floor(checkout):
    project = (checkout / "pyproject.toml").read_text().partition("[project]")[2]
    floors = dict(re.findall(r'"([\w.-]+)>=([\d.]+)"', project))
    assert {"typer", "numpy"} < floors.keys()
    installed = {name: Version(version(name)) for name in floors}
    assert installed == {name: Version(floor) for name, floor in floors.items()}


def test_help_and_errors(cli):
    listed = cli("--help").stdout
    for command in ("sweep", "run", "replay", "explore", "validate", "reproduce", "calibrate"):
        assert command in listed
        assert "--machine" in cli(command, "--help").stdout
    assert "--threds" in cli("sweep", "--threds", 1, status=2).stderr


def test_a_workload_file_is_swept_and_drawn(cli, checkout, tmp_path):
    workload = checkout / "tests/compatibility/release/benchmarks.yaml"
    cli("sweep", workload, "--set", "pmem.dimms=1,2", "--plot", "a.png", *QUICK)
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


def test_a_space_is_sampled(cli, tmp_path):
    ranges = ("--set", "dimm.write_buffer=16..256", "--set", "pmem.power=10..20")
    cli("explore", *ranges, "--samples", 8, "--no-store", "--csv", "a.csv", *QUICK)
    assert len((tmp_path / "a.csv").read_text().splitlines()) > 8


def test_a_validation_becomes_a_page(cli, data, tmp_path):
    cli("validate", "--data", data, "--machine", "apache-128", "--html", "a.html", *QUICK)
    assert "apache-128" in (tmp_path / "a.html").read_text()


def test_a_machine_is_fitted(cli, data, tmp_path):
    (tmp_path / "plan.yaml").write_text(PLAN)
    options = ("--machine", "apache-128", "--plan", "plan.yaml", "--out", "a.machine")
    cli("calibrate", "--data", data, *options, *QUICK)
    assert 10 <= xpsim.Machine.load(tmp_path / "a.machine")["pmem.power"] <= 20


def test_a_workbook_is_read(tmp_path):
    assert read_measurements(workbook(tmp_path)).rows


def test_a_cluster_simulates(cli, tmp_path):
    from distributed import LocalCluster

    loopback = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, processes=False, **loopback) as cluster:
        cli("sweep", "--scheduler", cluster.scheduler_address, "--json", "far.json", *QUICK)
    cli("sweep", "--json", "near.json", *QUICK)
    far, near = (json.loads((tmp_path / f"{name}.json").read_text()) for name in ("far", "near"))
    assert far == near
