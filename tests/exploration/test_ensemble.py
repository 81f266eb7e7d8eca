"""`--ensemble`, on made-up fits whose effect is known."""

import csv
import json
import math
from pathlib import Path

import numpy as np
import pytest

import xpsim
from xpsim import InputError, Machine, Runner
from xpsim.engine import machine as machines
from xpsim.engine.idle_keys import warn_of_idle_keys
from xpsim.engine.jobs import Plan, together

pytestmark = pytest.mark.filterwarnings("ignore::xpsim.CalibrationWarning")

QUICK = Runner(precision=0.05, jobs=1)
FLAGS = ("--ensemble", "--precision", "0.05", "--jobs", "1")
LOW, RATE, HIGH = "bandwidth_low_gb_s", "bandwidth_gb_s", "bandwidth_high_gb_s"
WRITES = {"op": "ntstore", "threads": 4, "size": 4096, "fence": "none", "runner": QUICK}
FIO = "[w]\nioengine=libpmem\nrw=randrw\nbs=4k\nsize=1g\nnumjobs=4\ngroup_reporting\n"
PERMA = """
scan:
  matrix: {number_threads: [1, 2]}
  args: {operation: read, exec_mode: random, access_size: 256, memory_range: 1G}
chain:
  args: {exec_mode: custom, custom_operations: "r_256,w_64_cache", memory_range: 1G}
both:
  parallel_benchmark:
    reader:
      args: {operation: read, exec_mode: random, access_size: 256, memory_range: 1G}
    writer:
      args: {operation: write, exec_mode: random, access_size: 256, memory_range: 1G}
"""


@pytest.fixture
def fits(tmp_path, monkeypatch):
    """Makes these fits, each the values of one part, the whole ensemble."""
    folder = tmp_path / "fits"
    folder.mkdir()
    monkeypatch.setattr(machines, "ensemble_directory", lambda: folder)

    def write(part="optane-100-128", **values):
        for name, own in values.items():
            (folder / f"{name}.json").write_text(json.dumps({"values": {part: own}}))

    return write


@pytest.fixture
def slow_and_fast(fits):
    base = Machine.load()
    keys = ("media.write_energy", "media.read_latency")
    fits(
        **{
            name: {key: f"{base[key] * factor}{base.parameters()[key].unit}" for key in keys}
            for name, factor in (("slow", 1.8), ("fast", 0.7))
        }
    )
    return base


def read(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def test_the_range_is_that_of_the_same_run_on_each_fit(slow_and_fast):
    alone = [
        xpsim.sweep(**WRITES, machine=each).rows[0]
        for each in (slow_and_fast, *slow_and_fast.ensemble().values())
    ]
    rates = [row[RATE] for row in alone]
    (row,) = xpsim.sweep(**WRITES, ensemble=True).rows
    assert (row[LOW], row[RATE], row[HIGH]) == (min(rates), rates[0], max(rates))
    assert row[LOW] < 0.8 * row[RATE]
    assert LOW not in alone[0] and "gain_percent" not in row


def test_a_gain_is_paired_fit_by_fit(cli, slow_and_fast):
    grid = ("--op", "ntstore", "--threads", "4,6", "--size", "4K", "--set", "pmem.dimms=1,2")
    shown = cli("sweep", *grid, *FLAGS, "--json", "s.json", "--plot", "s.svg").stdout
    assert "The gain is over pmem.dimms = 1" in shown and " low " in shown
    assert "Bands span" in Path("s.svg").read_text()
    points = json.loads(Path("s.json").read_text())["points"]
    for one, two in zip(points[:2], points[2:], strict=True):
        assert "gain_percent" not in one
        assert two["gain_percent"] == pytest.approx(100 * (two[RATE] / one[RATE] - 1))
        assert two["gain_low_percent"] <= two["gain_percent"] <= two["gain_high_percent"]
        # The fits disagree about a DIMM's rate far more than about what a second DIMM adds.
        unpaired = 100 * (two[HIGH] / one[LOW] - two[LOW] / one[HIGH])
        assert two["gain_high_percent"] - two["gain_low_percent"] < unpaired / 3


def test_fio(cli, slow_and_fast):
    Path("job.fio").write_text(FIO)
    shown = cli("run", "job.fio", *FLAGS, "--csv", "r.csv", "--json", "r.json", "--plot", "r.svg")
    assert " high " in shown.stdout and "Bands span" in Path("r.svg").read_text()
    rows = read("r.csv")
    assert [float(row[LOW]) < float(row[RATE]) <= float(row[HIGH]) for row in rows] == [True] * 2
    (job,) = json.loads(Path("r.json").read_text())["jobs"]
    assert job["xpsim"][LOW] == pytest.approx(sum(float(row[LOW]) for row in rows), rel=0.01)
    assert xpsim.run_fio("job.fio", ensemble=True, runner=QUICK)[LOW][0] == pytest.approx(
        float(rows[0][LOW])
    )


def test_ycsb(cli, slow_and_fast):
    Path("a.properties").write_text(
        "recordcount=100000\noperationcount=100000\nthreadcount=8\n"
        "readproportion=0\nupdateproportion=1\n"
    )
    shown = cli("run", "a.properties", *FLAGS, "--csv", "r.csv").stdout
    (row,) = read("r.csv")
    low, rate, high = (float(row[f"operations_{end}per_second"]) for end in ("low_", "", "high_"))
    assert low < rate <= high
    assert f"{low:,.0f} to {high:,.0f} operations" in " ".join(shown.split())


def test_queries(cli, slow_and_fast):
    Path("q.ssb").write_text("query: 1.1\nscale_factor: 1\nthreads: 18\n")
    shown = cli("run", "q.ssb", *FLAGS, "--csv", "r.csv").stdout
    assert shown.count(" high ") == 3  # Behind the time, behind the rate, and in the legend.
    (row,) = read("r.csv")
    assert float(row["runtime_low_s"]) * float(row[HIGH]) == pytest.approx(6e6 * 128 / 1e9)
    assert float(row["runtime_low_s"]) < float(row["runtime_high_s"])


def test_permabench(cli, slow_and_fast):
    Path("suite.yaml").write_text(PERMA)
    shown = cli("run", "suite.yaml", *FLAGS, "--csv", "r.csv", "--json", "r.json").stdout
    assert shown.count(" high") >= 4
    rows = read("r.csv")
    scan, chain, both = (
        e["benchmarks"][-1]["xpsim"] for e in json.loads(Path("r.json").read_text())
    )
    assert scan[LOW] == pytest.approx(float(rows[1][LOW])) and scan[LOW] < float(rows[1][RATE])
    assert chain["ops_low_per_second"] < float(rows[2]["ops_per_second"])
    assert both["halves"]["writer"][HIGH] == pytest.approx(float(rows[4][HIGH]))


def test_a_trace_has_one_range_in_every_command(cli, slow_and_fast, checkout):
    trace = checkout / "tests/compatibility/release/traces/xpsim.trace"
    assert (
        " low " in cli("replay", trace, "--ensemble", "--json", "a.json", "--plot", "a.svg").stdout
    )
    assert "Bands span" in Path("a.svg").read_text()
    for _ in ("simulated", "stored"):
        cli("run", trace, "--ensemble", "--json", "b.json", "--csv", "b.csv", "--store", "points")
        first, second = (json.loads(Path(name).read_text()) for name in ("a.json", "b.json"))
        assert first == second and first[LOW] < first[RATE] < first[HIGH]
        assert float(read("b.csv")[0][LOW]) == pytest.approx(first[LOW])
    assert math.isnan(xpsim.replay(trace).bandwidth_low_gb_s)
    assert "expected a regular file" in cli("replay", "-", "--ensemble", status=2).stderr


def test_arrays(slow_and_fast):
    chase = xpsim.Accesses(np.arange(50) << 20, xpsim.Op.DEPENDENT_LOAD)
    result = xpsim.replay_arrays([chase], ensemble=True)
    slow = xpsim.replay_arrays([chase], slow_and_fast.ensemble()["slow"])
    assert result.bandwidth_low_gb_s == slow.bandwidth_gb_s < result.bandwidth_gb_s


def test_explore_says_where_its_recommendation_holds(cli, fits):
    # More power buys nothing if the media's own rate is the limit.
    fits(capped={"media.write_rate": "0.8GB/s"}, alike={"media.read_latency": "200ns"})
    options = ("--op", "ntstore", "--threads", "4", "--size", "4K", "--fence", "none")
    space = ("--set", "pmem.dimms=1", "--set", "pmem.power=15W,18W", "--within", "8")
    files = ("--json", "e.json", "--plot", "e.svg", "--no-store")
    shown = cli("explore", *options, *space, *FLAGS, *files).stdout
    assert "The recommendation holds in 2 of 3 fits." in shown
    assert "Under capped, it ties with pmem.power = 15W" in shown
    assert "Bands span" in Path("e.svg").read_text()
    report = json.loads(Path("e.json").read_text())
    gains = {each["fit"]: each["gain_percent"] for each in report["ensemble"]["fits"]}
    assert gains["shipped"] == report["gain"]["percent"] > 15
    assert report["ensemble"]["gain_low_percent"] == gains["capped"] == pytest.approx(0, abs=4)
    best = report["recommended"]
    capped = Machine.load(changes={"pmem.dimms": 1, "pmem.power": 18}).ensemble()["capped"]
    (alone,) = xpsim.sweep(**WRITES, machine=capped)[RATE]
    assert best[LOW] == best["objective_low"] == pytest.approx(alone, rel=0.05)


def test_a_recommendation_loses_where_it_misses_a_condition(fits):
    fits(capped={"media.write_rate": "0.4GB/s"})
    settings = {"pmem.dimms": [1, 2]}
    result = xpsim.explore(**WRITES, settings=settings, where=f"{RATE} > 1.5", ensemble=True)
    assert [(each.verdict, each.recommended) for each in result.ensemble.fits] == [
        ("holds", {"pmem.dimms": result.recommended["pmem.dimms"]}),
        ("loses", None),
    ]


@pytest.mark.parametrize("command", ["sweep", "explore", "run", "replay"])
def test_a_machine_without_an_ensemble_is_refused(cli, fits, checkout, command):
    trace = [checkout / "tests/compatibility/release/traces/xpsim.trace"] * (command[0] == "r")
    assert "xpsim ships none" in cli(command, *trace, "--ensemble", status=2).stderr
    fits("optane-200", other={"media.read_latency": "200ns"})
    said = cli(command, *trace, "--ensemble", status=2).stderr
    assert "apache-128 has no ensemble" in said and "changes any of its values" in said


@pytest.fixture
def rivals(fits):
    fits(
        "optane-100",
        draw={"dimm.latency": "77ns"},
        oldest={"dimm.write_policy": "fifo"},
        timeout={"dimm.write_policy": "stale-first"},
    )


@pytest.mark.parametrize(
    ("machine", "setting", "words"),
    [
        ("fast20", "dimm.write_grace=50,900", "no effect under the fits oldest and timeout"),
        ("fast20", "dimm.write_timeout=900", "is stale-first, as it is only under the fit timeout"),
        ("fast20", "dimm.write_policy=spare-recent", "policy of the fits oldest and timeout,"),
        ("fast20", "dimm.write_policy=fifo", "overrules the policy of the fit timeout,"),
        ("cxl-optane", "cxl.dimm.write_policy=fifo", "overrules the policy of the fit timeout,"),
        ("cxl-optane", "cxl.dimm.write_grace=50", "no effect under the fits oldest and timeout"),
        ("fast20", "dimm.write_buffer=32", ""),
        ("barlow-256", "dimm.write_grace=50", ""),
    ],
)
@pytest.mark.usefixtures("rivals")
def test_a_change_that_does_not_suit_a_rival_gets_a_warning(recwarn, machine, setting, words):
    key, values = setting.split("=")
    variants = [Machine.load(machine, {key: value}) for value in values.split(",")]
    warn_of_idle_keys(variants)
    assert not [each for each in recwarn if "the fit" in str(each.message)]
    recwarn.clear()
    warn_of_idle_keys(variants, ensemble=True)
    said = [str(each.message) for each in recwarn]
    assert [text.startswith(key) and words in text for text in said] == [True] * bool(words)


@pytest.mark.parametrize("command", ["sweep", "explore", "run", "replay"])
@pytest.mark.usefixtures("rivals")
def test_every_command_says_which_fits_ignore_a_key(cli, checkout, command):
    trace = checkout / "tests/compatibility/release/traces/xpsim.trace"
    work = [trace] if command[0] == "r" else ["--op", "ntstore", "--threads", 1]
    values = "50" if command[0] == "r" else "50,900"
    said = cli(command, *work, "--set", f"dimm.write_grace={values}", *FLAGS).stderr
    assert "dimm.write_grace has no effect under the fits oldest and timeout" in said


def test_a_workload_that_one_fit_cannot_run_names_that_fit(fits):
    fits("apache-128", small={"cpu.cores": "1"})
    with pytest.raises(InputError, match="under the fit small"):
        xpsim.sweep(**WRITES, ensemble=True)


def test_plans_of_different_depth_finish_together():
    deep = Plan([], lambda _: Plan([], lambda _: "deep"))
    assert QUICK.carry_out([together([deep, Plan([], lambda _: "flat")])]) == [["deep", "flat"]]
