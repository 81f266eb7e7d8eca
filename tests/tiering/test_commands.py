"""Every kind of workload runs on tiered memory."""

import csv
import json

import pytest

import xpsim

pytestmark = pytest.mark.filterwarnings("ignore::xpsim.CalibrationWarning")

QUICK = ("--precision", 0.05)
FILES = {
    "job.fio": "[scan]\nioengine=libpmem\nrw=read\nbs=4k\nsize=1g\nnumjobs=4\n",
    "scan.yaml": (
        "scan:\n  args:\n    operation: read\n    exec_mode: sequential\n    access_size: 4096\n"
        "    memory_range: 4G\n    number_threads: 4\n    number_partitions: 4\n"
    ),
    "mix.properties": (
        "recordcount=20000\noperationcount=400\nreadproportion=1\nupdateproportion=0\n"
        "threadcount=4\n"
    ),
    "t.trace": "".join(f"{page * 4096:#x} C\n" for page in range(200)),
}


@pytest.mark.parametrize("name", FILES)
def test_a_workload_is_faster_with_more_of_its_pages_in_dram(cli, tmp_path, name):
    (tmp_path / name).write_text(FILES[name])
    weights = ("--set", "tiering.weights=0:1,1:1,1:0", "--set", "pmem.dimms=1")
    cli("sweep", name, "--memory", "tiered", *weights, "--csv", "out.csv", *QUICK)
    with (tmp_path / "out.csv").open() as file:
        rows = list(csv.DictReader(file))
    column = "ops_per_second" if "ops_per_second" in rows[0] else "bandwidth_gb_s"
    rates = {row["tiering.weights"]: float(row[column]) for row in rows}
    assert 1.1 * rates["0:1"] < rates["1:1"] < rates["1:0"] / 1.1


def test_run_puts_a_fio_jobs_files_in_the_memory_that_is_named(cli):
    job = ("--name=scan", "--ioengine=libpmem", "--size=1g", "--memory", "tiered", *QUICK)
    assert "DRAM serves 0%" in cli("run", *job, "--set", "tiering.weights=0:1", "--why").stdout


def test_a_placed_range_moves_and_the_replay_says_that_it_has_not_settled(cli, tmp_path):
    (tmp_path / "t").write_text(FILES["t.trace"] * 3)
    policy = ("--set", "tiering.policy=promotion", "--set", "promotion.scan_period=20us")
    policy += ("--set", "promotion.scan_size=4K")
    done = cli("replay", "t", "--place", "0:400K:tiered", *policy, "--json", "t.json")
    counters = json.loads((tmp_path / "t.json").read_text())["counters"]
    assert counters["tiering.dram_bytes"] + counters["tiering.slow_bytes"] == 3 * 100 * 64
    assert counters["tiering.promotions"] > 0
    assert "start where the weights deal them" in done.stderr


@pytest.mark.parametrize(
    ("command", "error"),
    [
        ("sweep --memory tiered --set tiering.weights=3", "such as 3:1"),
        ("sweep --memory tiered --set pmem.mode=memory", "no tiered memory"),
        ("sweep --memory tiered --set dram.capacity=512M", "but the machine has 1G"),
        ("replay t --memory tiered --crash-at 1us", "tiered memory is volatile"),
    ],
)
def test_what_cannot_work_is_refused(cli, tmp_path, command, error):
    (tmp_path / "t").write_text(FILES["t.trace"])
    assert error in cli(*command.split(), status=2).stderr


def test_explore_takes_weights_as_choices():
    settings = {"tiering.weights": ["0:1", "1:0"], "pmem.dimms": 1}
    runner = xpsim.Runner(precision=0.05)
    found = xpsim.explore(settings=settings, memory="tiered", threads=4, runner=runner)
    rates = dict(zip(found["tiering.weights"], found["bandwidth_gb_s"], strict=True))
    assert rates["1:0"] > rates["0:1"]
