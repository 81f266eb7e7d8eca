"""Finished points are reused exactly when nothing that they depend on has changed."""

import json
import shutil
import subprocess
import sys
from dataclasses import asdict

import pytest

import xpsim
from xpsim import Machine, Runner, _core
from xpsim.workloads.micro import Microbenchmark

pytestmark = pytest.mark.filterwarnings("ignore::xpsim.CalibrationWarning")


@pytest.fixture
def simulated(monkeypatch):
    """A list that grows with each real simulation."""
    calls, real = [], _core.simulate
    monkeypatch.setattr(_core, "simulate", lambda *given: calls.append(given) or real(*given))
    return calls


def point(threads=2, **changes):
    machine = Machine.load("apache-128", changes)
    return Microbenchmark("ntstore", threads=threads).workload(machine), machine


def text(results):
    return json.dumps([asdict(result) for result in results])


def test_a_repeat_simulates_nothing_and_is_the_same(tmp_path, simulated):
    step = xpsim.Step("load", 64, xpsim.Range(1 << 20))
    timed = xpsim.Workload((xpsim.Threads(1, (xpsim.Operation((step,)),), timed_every=1),))
    points = [point(), (timed, Machine.load())]
    runner = Runner(precision=0.02, store=tmp_path)
    first, second = runner.simulate(points), runner.simulate(points)
    assert len(simulated) == 2
    assert second[1].groups == first[1].groups and first[1].groups[0].latencies[0].percentiles[50]
    assert second[0].groups == first[0].groups
    assert json.dumps(second[0].counters.values) == json.dumps(first[0].counters.values)


def test_each_part_of_the_key_counts(tmp_path, simulated, monkeypatch):
    def run(each, **options):
        Runner(**{"precision": 0.02, "store": tmp_path} | options).simulate([each])
        return len(simulated)

    assert run(point()) == run(point(**{"pmem.power": Machine.load().text("pmem.power")})) == 1
    assert run(point(threads=3)) == 2
    assert run(point(**{"pmem.power": 15.000001})) == 3
    assert run(point(), seed=2) == 4
    assert run(point(), precision=0.03) == 5
    monkeypatch.setattr("xpsim.engine.store.MODEL_VERSION", "next")
    assert run(point()) == 6


def test_an_interrupted_run_resumes(tmp_path, simulated):
    def interrupt(done, total):
        if done == 3:
            raise KeyboardInterrupt

    points = [point(threads) for threads in range(1, 9)]
    with pytest.raises(KeyboardInterrupt):
        Runner(precision=0.02, store=tmp_path, jobs=1, progress=interrupt).simulate(points)
    simulated.clear()
    resumed = Runner(precision=0.02, store=tmp_path).simulate(points)
    assert len(simulated) == 5
    assert text(resumed) == text(Runner(precision=0.02).simulate(points))


@pytest.mark.parametrize(
    "damage",
    [
        lambda entry: "",
        lambda entry: entry[: len(entry) // 2],
        lambda entry: "[]",
        lambda entry: entry.replace('"simulated_ns": ', '"simulated_ns": 1'),
        lambda entry: entry.replace('"format": 1', '"format": 2'),
    ],
)
def test_a_damaged_point_is_simulated_again(tmp_path, simulated, damage):
    runner = Runner(precision=0.02, store=tmp_path)
    first = runner.simulate([point()])
    (file,) = tmp_path.rglob("*.json")
    file.write_text(damage(file.read_text()))
    assert text(runner.simulate([point()])) == text(runner.simulate([point()])) == text(first)
    assert len(simulated) == 2


def test_a_store_that_cannot_be_written_costs_only_a_warning(tmp_path):
    (tmp_path / "file").touch()
    with pytest.warns(UserWarning, match="finished points are not kept"):
        results = Runner(precision=0.02, store=tmp_path / "file").simulate([point(), point(3)])
    assert all(result.bandwidth_gb_s > 0 for result in results)


def test_sweep_takes_a_store(cli, simulated):
    arguments = ("sweep", "--threads", "1,2", "--precision", 0.02, "--store", "points")
    assert cli(*arguments).stdout == cli(*arguments).stdout
    assert len(simulated) == 2


def test_the_build_names_the_models_code(checkout, tmp_path):
    pytest.importorskip("SCons")
    for name in ("model", "recorder"):
        if (checkout / name).exists():
            shutil.copytree(checkout / name, tmp_path / name)
    for script in (checkout / "SConstruct", *checkout.glob("[!b.]*/**/SConscript")):
        copy = tmp_path / script.relative_to(checkout)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(script, copy)

    def stamp():
        command = [sys.executable, "-m", "SCons", "-Q", "build/source_digest.cpp"]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
        return (tmp_path / "build/source_digest.cpp").read_text()

    before = stamp()
    with (tmp_path / "model/xpsim.h").open("a") as header:
        header.write("// A change.\n")
    assert stamp() != before
    assert len(_core.SOURCE_DIGEST) == 64
