"""`xpsim calibrate` recovers the values of a machine from what that machine would measure."""

import json
import warnings
from types import SimpleNamespace

import numpy as np
import pytest

import xpsim
from tests.accuracy.made_up import GIB, perma, run
from xpsim import InputError, Machine, Runner
from xpsim.studies.calibrate.machine_text import updated
from xpsim.studies.calibrate.objective import Batch
from xpsim.studies.calibrate.plan import read_plan, shipped_plans

START = "apache-256"
KNOWN = {"pmem.dimms": 6, "cpu.prefetcher": "true"}
PLAN = """format: 1
defaults: {sample: 4, precision: 0.1, rounds: 4, probes: 4, survey: 4}
stages:
  power:
    parameters:
      pmem.power: [10W, 20W]
"""


def measure(path, changes, machine=START):
    """Writes the results of a server that is that machine, with those changes."""
    runs = [
        run(16, access_size=size, operation=op) for size in (64, 256) for op in ("read", "write")
    ]
    runs.append(run(8))
    perma(path, random=runs)
    found = xpsim.validate(path, machine=machine, changes=changes, runner=Runner(precision=0.1))
    for each, gb_s in zip(runs, found.rows["simulated"], strict=True):
        each["results"]["bandwidth"] = gb_s * 1e9 / GIB
    return perma(path, random=runs)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return measure(tmp_path_factory.mktemp("data") / "mine.json", {"pmem.power": 13})


@pytest.fixture
def fit(results, tmp_path):
    def calibrate(plan=PLAN, data=results, out="mine.machine", **more):
        (tmp_path / "plan.yaml").write_text(plan)
        more = {"machine": START, "changes": KNOWN, "runner": Runner(jobs=1)} | more
        return xpsim.calibrate(data, tmp_path / out, plan=tmp_path / "plan.yaml", **more)

    return calibrate


def test_it_recovers_a_value_and_records_how(cli, results, tmp_path):
    (tmp_path / "plan.yaml").write_text(PLAN)
    arguments = ("--plan", "plan.yaml", "--machine", START, "--jobs", 1)
    arguments += ("--set", "pmem.dimms=6")
    outcome = cli("calibrate", "--data", results, "--out", "mine.machine", *arguments)
    assert "round 4 of 4" in outcome.stderr and "pmem.power" in outcome.stdout
    machine = Machine.load(tmp_path / "mine.machine")
    assert machine["pmem.power"] == pytest.approx(13, abs=0.5)
    assert "4 rows of mine.json" in machine.notes["fit"]
    assert "within 10 to 20 W" in machine.notes["fitted.pmem.power"]
    assert "NOT PINNED" not in machine.notes["fitted.pmem.power"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["mine.machine", "plan.yaml"]


def test_held_out_rows_change_nothing(fit, results, tmp_path):
    document = json.loads(results.read_text())
    document[0]["benchmarks"][-1]["results"]["bandwidth"] *= 50
    other = tmp_path / results.parent.name / results.name
    other.parent.mkdir()
    other.write_text(json.dumps(document))
    short = PLAN.replace("rounds: 4", "rounds: 1")
    assert fit(short).stages == fit(short, data=other).stages


def test_an_interrupted_fit_resumes_and_ends_with_the_same_file(fit, tmp_path):
    short = PLAN.replace("rounds: 4", "rounds: 2")

    def simulations(**more):
        done = []
        fit(short, runner=Runner(jobs=1, progress=lambda *_: done.append(1)), **more)
        return len(done)

    def kill(line):
        if "round 2 " in line:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fit(short, report=kill)
    assert not (tmp_path / "mine.machine").exists()
    assert 0 < simulations() < simulations(out="whole.machine") / 4
    assert (tmp_path / "whole.machine").read_text() == (tmp_path / "mine.machine").read_text()


def test_it_flags_and_leaves_alone_what_the_data_cannot_pin_down(fit):
    plan = PLAN + "      dram.read_transfers: [8, 24]"
    found = fit(plan)
    power, dram = found.stages[0].parameters
    assert (dram.effect, dram.doubt) == (0, "its effect is within the noise")
    assert "NOT PINNED DOWN" in found.machine.notes["fitted.dram.read_transfers"]
    assert found.machine[dram.key] == found.start[dram.key]
    assert power.effect > 5 and power.value < found.start["pmem.power"]


def test_a_count_stays_whole_and_one_stage_runs_alone(fit, tmp_path):
    data = measure(tmp_path / "four.json", {"pmem.dimms": 4})
    (tmp_path / "start.machine").write_text(f"format = 1\nbase = {START}\n# mine\npmem.dimms = 5\n")
    plan = PLAN.replace(
        "stages:", "machine: own\nstages:\n  count: {parameters: {pmem.dimms: [1, 6]}}"
    )
    found = fit(plan, data=data, machine=tmp_path / "start.machine", stages=["count"], changes={})
    assert [stage.name for stage in found.stages] == ["count"]
    assert "# mine\npmem.dimms = 4\n" in (tmp_path / "mine.machine").read_text()


def test_a_users_results_start_from_the_nearest_machine_and_setup(fit, tmp_path):
    data = measure(tmp_path / "two.json", {"pmem.dimms": 2}, "barlow-256")
    found = fit(
        PLAN.replace("rounds: 4", "rounds: 0").replace("0.1", "0.03"),
        data=data,
        machine=None,
        changes={},
    )
    assert "base = barlow-256\n" in (tmp_path / "mine.machine").read_text()
    assert found.machine["pmem.dimms"] == 2


def test_results_warn_outside_what_was_calibrated(fit):
    machine = fit(PLAN.replace("rounds: 4", "rounds: 0")).machine
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        arguments = {"machine": machine, "runner": Runner(precision=0.01)}
        xpsim.sweep("load", "random", threads=[16], size=[64, 256], **arguments)
        assert not caught
        settings = {"pmem.dimms": [1]}
        xpsim.sweep("load", "random", threads=[1, 2], memory="dram", settings=settings, **arguments)
    assert [str(each.message).split(";")[0] for each in caught] == [
        "mine was calibrated without DRAM",
        "mine was calibrated only with pmem.dimms = 6",
        "mine was calibrated only with 16 threads",
    ]
    step = xpsim.Step("load", 4096, xpsim.Range(GIB))
    workload = xpsim.Workload((xpsim.Threads(16, (xpsim.Operation((step,)),)),))
    with pytest.warns(xpsim.CalibrationWarning, match="accesses of 64 B to 256 B"):
        xpsim.simulate(workload, machine, precision=0.01)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format: 1", "format: 3", r"plan\.yaml:1: format"),
        ("pmem.power", "pmem.powr", r":6: no parameter 'pmem.powr'; did you mean 'pmem.power'"),
        ("pmem.power", "pmem.mode", ":6: pmem.mode is no number"),
        ("[10W, 20W]", "[20W, 10W]", ":6: expected the lower bound"),
        ("[10W, 20W]", "[10W, 20ns]", ":6: .*pmem.power"),
        ("[10W, 20W]", "[10W]", r":6: expected \[low, high\]"),
        ("sample: 4", "meanwhile: {cache.sise: 1M}", ":2: .*cache.sise"),
        ("sample: 4", "sample: none", ":2: sample: expected"),
        ("    param", "    where: speed > 1\n    param", ":5: no column 'speed'"),
    ],
)
def test_a_bad_plan_is_named_with_its_line(fit, old, new, message):
    with pytest.raises(InputError, match=message):
        fit(PLAN.replace(old, new))


def test_a_machine_that_cannot_run_the_rows_is_an_error_at_once(fit, tmp_path):
    with pytest.raises(InputError, match="200 threads"):
        fit(data=perma(tmp_path / "big.json", reads=[run(200, memory_range=20 * GIB)]))
    assert not list(tmp_path.glob("*.resume"))


def test_rewriting_a_machine_file_keeps_its_comments_and_order():
    text = "format = 1\na = 1  # why\n\nnote.fit = old\n"
    assert updated(text, {"a": "2", "b": "3", "note.fit": "x#\ny = 1", "note.z": "z"}) == (
        "format = 1\na = 2  # why\nb = 3\n\nnote.fit = x y = 1\nnote.z = z\n"
    )


LIMITS = {"fast20": 50, "barlow-256": 25, "perma-bench": 8}


@pytest.mark.parametrize("name", sorted(shipped_plans().keys() - {"joint", "cxl"}))
def test_plans_of_one_machine_keep_to_their_number_of_parameters(name):
    keys = {bounds.key for stage in read_plan(name).stages for bounds in stage.bounds}
    assert len(keys) <= LIMITS.get(name, 10)


def test_the_start_stays_unless_a_candidate_is_clearly_better():
    def best(*candidates):
        rows = [SimpleNamespace(step=0, scale=1)] * 100
        return Batch(rows, np.ones(100), np.array([np.full(100, 0.1), *candidates])).clear_best

    lucky = np.tile([0.04, 0.15], 50)
    assert best(lucky) == 0
    assert best(lucky, np.full(100, 0.092)) == 2
