"""`calibrate` on a plain CSV, with measurements that the model made on a known machine."""

import math
from pathlib import Path

import pytest

import xpsim
from xpsim import Machine, Runner
from xpsim.formats.writers import write_csv
from xpsim.studies.calibrate.plan import JOINT_PLAN, read_plan

pytestmark = pytest.mark.filterwarnings("ignore::xpsim.CalibrationWarning")

QUICK = Runner(precision=0.2, jobs=1)
COLUMNS = ("op", "pattern", "threads", "access_size", "bandwidth_gb_s")
POINTS = [
    ("load", "random", 8, 256),
    ("load", "random", 1, 256),
    ("ntstore", "individual", 4, 4096),
    ("ntstore", "random", 1, 64),
    ("ntstore", "random", 2, 64),
]
KNOWN = {"cpu.prefetcher": True, "cpu.cores": 18}
LOOP = {"software.random": 10, "software.strided": 4}
SMALL_LOADS = [("load", "random", 1, 64), ("load", "random", 2, 64)]
QUICK_FIT = ["calibrate", "--data", "mine.csv", "--out", "m", "--precision", 0.1]
QUICK_FIT += [f"--set={each}" for each in ("cpu.cores=18", "pmem.power=15", "cache.size=1M")]


def measure(path, machine, points=POINTS, **more):
    lines = []
    for op, pattern, threads, size in points:
        swept = xpsim.sweep(op, pattern, threads=threads, size=size, machine=machine, runner=QUICK)
        lines.append({column: swept.rows[0][column] for column in COLUMNS} | more)
    write_csv(path, lines)
    return path


def test_it_finds_the_dimms_and_a_slow_board_and_predicts_other_points(tmp_path):
    usual = Machine.load("apache-512")
    truth = usual.replace(
        {"pmem.dimms": 2, "controller.write_latency": 1.3 * usual["controller.write_latency"]}
    )
    data, out = measure(tmp_path / "mine.csv", truth), tmp_path / "mine.machine"
    stated = KNOWN | {"pmem.power": 15}
    fit = xpsim.calibrate(data, out, changes=stated, parts=["optane-100-512"], runner=QUICK)

    assert fit.assumed["pmem.dimms"] == "2, chosen from the rows"
    assert fit.machine["cpu.cores"] == 18 and not {"parts", *stated} & fit.assumed.keys()
    assert fit.machine["controller.write_latency"] > 1.1 * fit.start["controller.write_latency"]
    others = [("load", "individual", 6, 1024), ("ntstore", "individual", 1, 128)]
    unseen = xpsim.validate(
        measure(tmp_path / "more.csv", truth, others), machine=out, runner=QUICK
    )
    assert unseen.rows["error_percent"].abs().mean() < 10

    # The file is parts and a platform: it overrides nothing of its parts.
    *parts, own = fit.machine.layers
    assert tuple(part.name for part in parts) == usual.parts
    assert not {key for part in parts for key in part.keys} & {*own.keys}
    fitted = {note.removeprefix("fitted.") for note in own.notes if note.startswith("fitted.")}
    assert fitted == {bounds.key for bounds in read_plan(JOINT_PLAN).own.bounds}
    assert sorted(path.name for path in tmp_path.glob("mine.*")) == ["mine.csv", "mine.machine"]


def test_it_finds_the_cpu_and_says_what_it_assumed(cli):
    machine = Machine.load("barlow-256", {"pmem.dimms": 4})
    points = [("clwb", "random", 1, 256), ("load", "random", 1, 256), POINTS[2]]
    measure(Path("mine.csv"), machine, points, **{"pmem.dimms": 4, "pmem.power": "15W"})
    stated = ("--set", "cpu.prefetcher=true", "--set", "pmem.dimm_capacity=256G")
    shown = cli("calibrate", "--data", "mine.csv", "--out", "m", "--precision", 0.1, *stated).stdout
    found = Machine.load("m")
    assert "cascade-lake" not in found.parts and found["pmem.dimms"] == 4
    assert "chosen from the rows" in shown and "Cross-validated error: " in shown
    assert "assumed.cache.size" in found.notes and "assumed.pmem.dimms" not in found.notes


def test_what_only_one_row_calls_for_shows_in_the_cross_validated_error(tmp_path):
    """Only the last row tells the DIMM count, so it is missed when it is left out."""
    points = [("load", "chase", 1, 64), ("load", "chase", 1, 128), POINTS[2]]
    data = measure(tmp_path / "mine.csv", Machine.load("apache-128", {"pmem.dimms": 1}), points)
    changes = KNOWN | {"pmem.power": 15}
    fit = xpsim.calibrate(data, tmp_path / "m", machine="apache-128", changes=changes, runner=QUICK)
    assert fit.stages[0].error_after < 10 and fit.cross_validated_error > 50


def test_a_long_loop_is_found_and_not_blamed_on_the_dimms(tmp_path):
    truth = Machine.load("apache-128", dict.fromkeys(LOOP, 170))
    points = [*SMALL_LOADS, ("load", "individual", 2, 64), POINTS[2]]
    data, out = measure(tmp_path / "mine.csv", truth, points), tmp_path / "mine.machine"
    stated = {"cpu.cores": 18, "pmem.power": 15, "cache.size": "1M"}
    fit = xpsim.calibrate(data, out, machine="apache-128", changes=stated, runner=QUICK)

    for key in LOOP:
        assert fit.machine.notes[f"assumed.{key}"] == "150, chosen from the rows"
    assert fit.machine["pmem.dimms"] == 6 and fit.machine["cpu.prefetcher"]
    assert fit.cross_validated_error < 20
    others = [("load", "random", 4, 128), ("load", "individual", 1, 128)]
    unseen = xpsim.validate(
        measure(tmp_path / "more.csv", truth, others), machine=out, runner=QUICK
    )
    assert unseen.rows["error_percent"].abs().mean() < 15


def test_a_short_loop_is_left_alone_beside_few_dimms(cli):
    measure(Path("mine.csv"), Machine.load(changes={"pmem.dimms": 1}), [*SMALL_LOADS, POINTS[0]])
    shown = cli(*QUICK_FIT, "--machine", "apache-128").stdout
    found = Machine.load("m")
    assert found["pmem.dimms"] == 1 and "keeps that loop" not in shown
    for key, count in LOOP.items():
        assert found.notes[f"assumed.{key}"] == f"{count}, as no other fits clearly better"


def test_a_chosen_loop_is_pointed_out_and_a_refit_can_take_it_back(cli):
    long = Machine.load(changes=dict.fromkeys(LOOP, 400))
    measure(Path("mine.csv"), long, SMALL_LOADS, **{"pmem.dimms": 6})
    shown = " ".join(cli(*QUICK_FIT, "--machine", "apache-128").stdout.split())
    assert "keeps that loop" in shown and "--set software.strided=4" in shown

    measure(Path("mine.csv"), Machine.load(), SMALL_LOADS, **{"pmem.dimms": 6})
    Path("m").rename("earlier.machine")
    assert "keeps that loop" not in cli(*QUICK_FIT, "--machine", "earlier.machine").stdout
    assert {key: Machine.load("m")[key] for key in LOOP} == LOOP


@pytest.mark.parametrize("stated", [10, 400])
def test_a_stated_loop_stays_and_a_wrong_one_is_a_poor_fit(cli, stated):
    long = Machine.load(changes={"software.random": 400})
    measure(Path("mine.csv"), long, SMALL_LOADS, **{"pmem.dimms": 6})
    shown = cli(*QUICK_FIT, "--machine", "apache-128", "--set", f"software.random={stated}").stdout
    found = Machine.load("m")
    assert (found["software.random"], found["software.strided"]) == (stated, 4)
    assert not any(note.startswith("assumed.software") for note in found.notes)
    assert ("poor fit" in shown) == (stated != 400) and "keeps that loop" not in shown


def test_a_machine_file_states_its_values_and_one_row_has_no_cross_validation(tmp_path):
    start = tmp_path / "start.machine"
    start.write_text("format = 1\nbase = apache-128\npmem.dimms = 3\npmem.power = 14W\n")
    data = measure(tmp_path / "mine.csv", Machine.load(), POINTS[2:3])
    fit = xpsim.calibrate(data, tmp_path / "m", machine=start, runner=QUICK)
    assert (fit.machine["pmem.dimms"], fit.machine["pmem.power"]) == (3, 14)
    assert math.isnan(fit.cross_validated_error)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--part", "icelake"), "did you mean 'ice-lake'"),
        (("--part", "ice-lake", "--part", "optane-100"), "name them in a machine file"),
        (("--part", "ddr4", "--machine", "fast20"), "not both"),
        (("--part", "ddr4", "--plan", "perma-bench"), "--part is for a plain CSV"),
        (("--set", "cpu.cores=2"), "mine.csv:2: load random with 8 threads"),
        (("--set", "pmem.dims=2"), "pmem.dimms"),
        (("--start", "neutral"), "not for a plain CSV"),
    ],
)
def test_bad_options_are_refused_and_leave_nothing(cli, arguments, message):
    Path("mine.csv").write_text(",".join(COLUMNS) + "\nload,random,8,256,5\n")
    said = cli("calibrate", "--data", "mine.csv", "--out", "m", *arguments, status=2).stderr
    assert message in said and not list(Path().glob("m.*"))
