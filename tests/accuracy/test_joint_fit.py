"""The joint fit recovers the values of parts and platforms from rows that the model made."""

import shutil
from dataclasses import replace

import pytest

import xpsim
from tests.accuracy.made_up import perma, run
from xpsim import InputError, Machine, Runner
from xpsim.engine import machine as machines
from xpsim.measurements.directory import read_measurements
from xpsim.measurements.prediction import Machines, predict
from xpsim.measurements.row import Dataset
from xpsim.studies.calibrate import left_out
from xpsim.studies.calibrate.checkpoint import Checkpoint
from xpsim.studies.calibrate.joint import JointFit
from xpsim.studies.calibrate.plan import read_plan

SERVERS = ("apache-256", "apache-512")
TRUTH = {
    "ddr4": {"dram.latency": 90},
    "optane-100": {"dimm.latency": 300},
    "apache-256": {"controller.write_latency": 130},
    "apache-512": {"controller.write_latency": 330},
}
QUICK = {"cache.size": "256K"}
PLAN = """format: 2
values:
  ddr4: {dram.latency: {within: [10ns, 200ns], start: 30ns}}
  optane-?00:
    dimm.latency: [50ns, 500ns]
  cascade-lake: {upi.trackers: [100, 400]}
platform:
  controller.write_latency: [100ns, 400ns]
defaults: {precision: 0.01, probes: 4, survey: 8, meanwhile: {cache.size: 256K}}
stages:
  all: {rounds: 3}
warm: {rounds: 2, survey: 4}
left_out: {rounds: 2, families: threads == 1}
ensemble: {draws: 1, tolerance: 0.03, rival_tolerance: 0.03}
rivals:
  other-policy:
    description: It changes nothing that the rows feel
    set: {optane-100: {dimm.read_policy: fifo}}
    <<: &quick {only: [ddr4], rounds: 0, survey: 4, where: memory == 'dram'}
  slow-dram:
    description: No value makes up for it
    set: {ddr4: {dram.row_miss: 900ns}}
    <<: *quick
"""


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """One thread that waits for each access, which is quick to simulate and has little noise."""
    folder = tmp_path_factory.mktemp("data")
    for value, server in enumerate(SERVERS, 1):  # Equal files would be read only once.
        perma(
            folder / f"{server}.json",
            in_dram=[run(1, custom_operations="rp_64", memory_type="dram")],
            in_pmem=[run(threads, custom_operations="rp_64") for threads in (1, 8)],
            writes=[
                run(1, value, operation="write", access_size=64, persist_instruction="nocache")
            ],
        )
    rows = read_measurements(folder).rows
    true = Machines({name: Machine.load(name).refitted(TRUTH) for name in SERVERS}, QUICK)
    (values,) = predict(rows, [true], Runner(seed=7, precision=0.05, jobs=1))
    return Dataset([replace(row, measured=each) for row, each in zip(rows, values, strict=True)])


@pytest.fixture(scope="module")
def fitted(data, checkout, tmp_path_factory):
    """A whole fit into a copy of the shipped files. It is killed once, and run again."""
    out = tmp_path_factory.mktemp("fit") / "calibration"
    shutil.copytree(checkout / "calibration", out)
    (out / "ensemble").mkdir(exist_ok=True)
    (out / "ensemble/stale.json").write_text("{}")
    (plan := out.parent / "small.yaml").write_text(PLAN)
    events = []

    def kill(line):
        if "round 2 " in line:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        xpsim.calibrate(data, out, plan=plan, runner=Runner(jobs=1), report=kill)
    assert (out / "parts/ddr4.part").read_text() == machines.shipped_parts()["ddr4"].read_text()
    runner = Runner(jobs=1, progress=lambda *_: events.append("simulated"))
    return xpsim.calibrate(data, out, plan=plan, runner=runner, report=events.append), out, events


@pytest.fixture
def shipped(fitted, monkeypatch):
    """Makes that copy the shipped files."""
    monkeypatch.setattr(machines, "shipped_directory", lambda: fitted[1] / "machines")


def test_it_recovers_shared_and_own_values_and_writes_them_where_they_belong(fitted, shipped):
    for name in SERVERS:
        machine = Machine.load(name)
        true = machine.refitted(TRUTH)
        for key in ("dram.latency", "dimm.latency", "controller.write_latency"):
            assert machine[key] == pytest.approx(true[key], rel=0.08), (name, key)
            assert "NOT PINNED" not in machine.notes[f"fitted.{key}"]
        assert "from neutral starts" in machine.notes["fit"] and "3 rows" in machine.notes["fit"]
    assert Machine.load("fast20")["dimm.latency"] == machine["dimm.latency"]
    assert not list(fitted[1].parent.glob("*.resume"))


def test_a_value_that_no_row_feels_stays_at_its_neutral_start(shipped):
    machine = Machine.load("apache-256")
    assert machine["upi.trackers"] == 200
    assert "NOT PINNED DOWN" in machine.notes["fitted.upi.trackers"]


def test_a_part_without_rows_is_left_alone(fitted, checkout):
    _, out, events = fitted
    assert "no rows, so left as they are: optane-200, optane-300" in events
    for name in ("parts/optane-200.part", "machines/fast20.machine"):
        assert (out / name).read_text() == (checkout / "calibration" / name).read_text()


def test_it_resumes_without_simulating_again(fitted):
    events = [line.split(",")[0] for line in fitted[2]]
    assert events[1:4] == ["all: round 1 of 3", "all: round 2 of 3", "simulated"]


def test_only_fits_that_explain_the_rows_join_the_ensemble(fitted, shipped):
    tried = {each.name: each.kept for each in fitted[0].ensemble}
    assert tried == {"other-policy": True, "slow-dram": False, "draw-1": True}
    machine = Machine.load("apache-512")
    others = machine.ensemble()
    assert list(others) == ["draw-1", "other-policy"]
    assert others["other-policy"].text("dimm.read_policy") == "fifo"
    assert others["draw-1"]["upi.trackers"] != machine["upi.trackers"]
    assert others["draw-1"]["dimm.latency"] == pytest.approx(300, rel=0.15)


def test_a_warm_round_fits_only_some_values_and_says_which_presses(data, shipped, tmp_path):
    (tmp_path / "plan.yaml").write_text(PLAN.replace("[10ns, 200ns]", "[10ns, 50ns]"))
    more = {"start": "shipped", "only": ["dram.*"], "where": "memory == 'dram'"}
    fit = xpsim.calibrate(data, tmp_path / "out", plan=tmp_path / "plan.yaml", **more)
    ((item,),) = (stage.parameters for stage in fit.stages)
    assert (item.owner, item.value, item.presses) == ("ddr4", 50, "upper")
    (file,) = tmp_path.glob("out/*/*")
    assert "note.refit = from the shipped values" in file.read_text()


def study(rows, folder):
    fit = JointFit(
        rows, read_plan(folder / "small.yaml"), QUICK, Runner(1, 0.05, 1), print, Checkpoint()
    )
    return fit, rows


def test_rows_that_are_left_out_have_no_weight(data, fitted, shipped):
    def refit(factor):
        rows = [
            replace(row, measured=row.measured * factor) if row.family == "in_dram" else row
            for row in data.rows
        ]
        case = left_out._Study(*study(rows, fitted[1].parent))
        return case.without("in_dram", lambda row: row.family == "in_dram").found

    found = refit(1)
    assert found == refit(5)
    assert found["ddr4"] == {"dram.latency": "30ns"}  # Only they had moved it from its start.


def test_a_server_that_is_left_out_is_predicted_from_its_parts(data, fitted, shipped, monkeypatch):
    monkeypatch.setattr(left_out, "GIVEN_ROWS", 3)
    (line,) = left_out.leave_out(*study(data.rows, fitted[1].parent), ["*-512"]).rows
    assert line[:3] == ("apache-512", "throughput", 1) and line[4] < 10
    assert line[5] == "no other server has optane-100-512"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("optane-?00:", "optane-400:", ":4: no part 'optane-400'"),
        ("start: 30ns", "start: 3ns", ":3: expected the start of dram.latency within"),
        ("{rounds: 3}", "{only: [dim.*]}", ":11: the plan fits no value like 'dim"),
        ("{rounds: 3}", "{where: threads > 99}", ":11: the data have no row"),
        ("read_policy: fifo", "read_policy: fiffo", ":18: .*fiffo"),
        ("draws: 1", "draws: many", ":14: draws: expected"),
        ("platform:", "machine: fast20\nplatform:", ":7: unknown key 'machine'"),
        (
            "platform:",
            "platform:"
            + "".join(f"\n  software.{k}: [1, 2]" for k in ("called", "chain", "listed", "spills")),
            ":7: expected at most 4 values",
        ),
    ],
)
def test_a_bad_joint_plan_is_named_with_its_line(data, tmp_path, old, new, message):
    (tmp_path / "plan.yaml").write_text(PLAN.replace(old, new))
    with pytest.raises(InputError, match=message):
        xpsim.calibrate(data, tmp_path / "out", plan=tmp_path / "plan.yaml")
    assert [path.name for path in tmp_path.iterdir()] == ["plan.yaml"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--start", "shipped"), "--start needs a joint plan"),
        (("--plan", "joint", "--start", "warm"), "expected neutral or shipped"),
        (("--plan", "joint", "--machine", "fast20"), "fits all machines"),
        (("--plan", "joint", "--only", "dim.latency"), "did you mean 'dimm.latency'"),
        (("--plan", "joint", "--stage", "ensemble"), "needs a stage before it"),
        (("--leave-out", "apache-129"), "did you mean 'apache-128'"),
        (("--leave-out", "*", "--plan", "fast20"), "needs a joint plan"),
    ],
)
def test_options_that_do_not_suit_the_plan_are_refused(cli, tmp_path, arguments, message):
    file = perma(tmp_path / "apache-128.json", reads=[run(1)])
    assert message in cli("calibrate", "--data", file, "--out", "o", *arguments, status=2).stderr
