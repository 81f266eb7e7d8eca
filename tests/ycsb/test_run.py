"""`xpsim run` and the studies on a YCSB workload, from end to end."""

import csv
import json
import re
from pathlib import Path

import numpy as np
import pytest

import xpsim

pytestmark = pytest.mark.filterwarnings("ignore::xpsim.CalibrationWarning")
SMALL_CACHE = xpsim.Machine.load(changes={"cache.size": "256K"})
LONG = {"recordcount": 1_000_000, "operationcount": 1_000_000, "threadcount": 4}


@pytest.fixture(autouse=True)
def _workload(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    Path("mix").write_text(
        "recordcount=2000\noperationcount=300\nrequestdistribution=zipfian\nmaxscanlength=5\n"
        "readproportion=1\nupdateproportion=1\ninsertproportion=1\nscanproportion=1\n"
        "readmodifywriteproportion=1\n"
    )


def report(cli, *options):
    lines = re.findall(r"(?m)^\[(\S+)\], (\S+), (\S+)$", cli("run", "mix", *options).stdout)
    return {(metric, name): float(value) for metric, name, value in lines}


def row(properties, machine=SMALL_CACHE, **runner):
    runner = xpsim.Runner(**{"precision": 0.1, "jobs": 1} | runner)
    return xpsim.run_ycsb("mix", machine, properties=properties, runner=runner).rows[0]


@pytest.mark.parametrize("store", ["btree", "lsm"])
def test_the_report_adds_up_as_ycsbs_does(cli, store):
    said = report(cli, "-p", f"xpsim.store={store}", "-p", "threadcount=7")
    count = {metric: value for (metric, name), value in said.items() if name == "Operations"}
    both = count.pop("READ-MODIFY-WRITE")
    assert sum(count.values()) - both == 300
    assert count["READ"] == said["READ", "Return=OK"] > both + 40
    seconds = said["OVERALL", "RunTime(ms)"] / 1000
    assert said["OVERALL", "Throughput(ops/sec)"] * seconds == pytest.approx(300, rel=0.02)
    names = ["Min", "50thPercentile", "95thPercentile", "99thPercentile", "Max"]
    latencies = [said["UPDATE", f"{name}Latency(us)"] for name in names]
    assert latencies == sorted(latencies)
    assert said["READ-MODIFY-WRITE", "AverageLatency(us)"] > said["READ", "AverageLatency(us)"]


def test_the_files_hold_what_is_printed(cli):
    outputs = ("--json", "r.json", "--csv", "r.csv", "--plot", "r.svg")
    said = report(cli, "-p", "hdrhistogram.percentiles=1,12,99.9", *outputs)
    lines = json.loads(Path("r.json").read_text())
    written = {(line["metric"], line["measurement"]): line["value"] for line in lines}
    assert written == pytest.approx(said, abs=0.001)
    assert {("SCAN", f"{n}PercentileLatency(us)") for n in ("1st", "12th", "99.9")} < said.keys()
    (only,) = csv.DictReader(Path("r.csv").read_text().splitlines())
    tail = written["SCAN", "99.9PercentileLatency(us)"]
    assert float(only["scan_p99_9_ns"]) == pytest.approx(1000 * tail)
    assert "READ-MODIFY-WRITE" in Path("r.svg").read_text()


def test_a_property_outranks_the_file_and_the_file_outranks_memory(cli):
    Path("mix").write_text(Path("mix").read_text() + "xpsim.log=pmem\nxpsim.data=cxl\n")
    shown = cli("run", "mix", "--memory", "dram", "-p", "xpsim.data=pmem").stdout
    assert "index in dram, data in pmem, log in pmem" in shown


def test_the_other_sockets_memory_is_slower(cli):
    rate = "OVERALL", "Throughput(ops/sec)"
    assert report(cli, "--far")[rate] < 0.95 * report(cli)[rate]


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("threadcount", "-p 'threadcount': expected NAME=VALUE"),
        ("threadcount=many", "-p: threadcount: expected a valid integer"),
        ("threadcount=73", "apache-128 has 72 threads"),
        ("recordcount=1000000000", "of pmem memory, and apache-128 has 768 GiB"),
        ("xpsim.log=cxl", "of cxl memory, and apache-128 has none"),
    ],
)
def test_what_cannot_run_is_refused(cli, option, cause):
    assert cause in cli("run", "mix", "-p", option, status=2).stderr


@pytest.mark.parametrize("words", [("-P", "mix"), ("mix", "-threads", "4")])
def test_ycsbs_own_flags_are_answered_with_those_to_use(cli, words):
    assert "threadcount=N" in cli("run", *words, status=2).stderr


def test_the_load_phase_inserts_every_record():
    loaded = row({"dotransactions": False, "insertstart": 1900}, precision=1)
    assert loaded["insert_operations"] == loaded["operations"] == 100
    assert "read_operations" not in loaded


@pytest.mark.parametrize("store", ["hash", "btree"])
def test_a_writes_latency_includes_making_it_durable(store):
    # Reads lie between the writes, so that no write waits for the one before.
    rare = {"readproportion": 20, "scanproportion": 0, "recordcount": 10, "xpsim.store": store}
    result = row(rare, precision=1)
    fenced = xpsim.replay_arrays([xpsim.Accesses(0, [xpsim.Op.NTSTORE, xpsim.Op.SFENCE])])
    assert result["update_min_ns"] > fenced.simulated_ns / 2


def test_a_run_ends_when_its_time_is_up():
    timed = row({"operationcount": 2_000_000_000, "maxexecutiontime": 2})
    assert timed["runtime_ms"] == pytest.approx(2000, abs=0.01)
    assert row({"maxexecutiontime": 2})["operations"] == 300


def test_the_engines_own_time_adds_to_each_call():
    plain, slow = (row({"xpsim.worktime": time}, precision=1) for time in ("0", "10us"))
    assert slow["scan_mean_ns"] - plain["scan_mean_ns"] == pytest.approx(10_000, rel=0.05)


def test_a_sample_stands_for_the_whole_run():
    properties = LONG | {"operationcount": 15_000}
    sample, whole = (row(properties, precision=precision) for precision in (0.3, 3))
    assert sample["timed_operations"] < 3000 and whole["timed_operations"] == 15_000
    assert sample["runtime_ms"] == pytest.approx(whole["runtime_ms"], rel=0.06)


def test_the_stated_error_is_what_other_seeds_show():
    rows = [row(LONG, seed=seed) for seed in range(16)]
    rates = [each["operations_per_second"] for each in rows]
    stated = np.mean([each["relative_error"] for each in rows])
    assert 0.5 < np.std(rates, ddof=1) / np.mean(rates) / stated < 2


@pytest.mark.parametrize(
    ("changes", "caveat"),
    [
        ({"cache.size": "1G"}, "operations that fill the CPU's caches"),
        ({"cache.size": "256K", "pmem.mode": "memory"}, "an empty DRAM cache"),
    ],
)
def test_a_sample_says_what_it_could_not_warm(changes, caveat):
    with pytest.warns(xpsim.CaveatWarning, match=caveat):
        row(LONG, xpsim.Machine.load(changes=changes), precision=0.02)


def test_sweep_and_explore_take_the_file_and_share_its_simulations(cli):
    options = ("mix", "--set", "media.read_latency=100ns,900ns", "--store", "points")
    cli("sweep", *options, "--csv", "s.csv", "--plot", "s.svg")
    fast, slow = csv.DictReader(Path("s.csv").read_text().splitlines())
    assert float(fast["operations_per_second"]) > 1.5 * float(slow["operations_per_second"])
    stored = {path: path.stat().st_ino for path in Path("points").rglob("*.json")}
    cli("explore", *options, "--maximize", "operations_per_second", "--csv", "e.csv")
    assert (
        next(csv.DictReader(Path("e.csv").read_text().splitlines()))["media.read_latency"]
        == (fast["media.read_latency"])
    )
    assert len(stored) == 2 and all(path.stat().st_ino == node for path, node in stored.items())
