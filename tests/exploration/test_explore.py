"""`xpsim explore`, checked against sweeps and against searching by brute force."""

import csv
import json
import math
import statistics
from dataclasses import replace

import pytest

import xpsim
from xpsim import InputError, Machine, Runner
from xpsim.studies.explore.space import number_axis, parameter_axis
from xpsim.studies.explore.ties import Estimate, Ties

QUICK = Runner(precision=0.02)
ONE_DIMM = ("--set", "pmem.dimms=1", "--precision", 0.02)
SUITE = """scan:
  matrix: {number_threads: [1, 8]}
  args: {operation: read, exec_mode: sequential, access_size: 4K, memory_range: 1G}
"""

pytestmark = pytest.mark.filterwarnings("ignore::xpsim.CalibrationWarning")


@pytest.fixture(autouse=True)
def _own_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.mark.parametrize(
    ("key", "given", "values"),
    [
        ("pmem.dimms", "1..4", "1 2 3 4"),
        ("pmem.dimms", [6, "1..2", 1], "1 2 6"),
        ("dimm.write_buffer", "16..100", "16 24 32 48 64 96 100"),
        ("dimm.write_buffer", "16..256:3", "16 64 256"),
        ("ait.reach", "4M..32MiB", "4M 8M 16M 32M"),
        ("pmem.power", "12W..18W:4", "12W 14W 16W 18W"),
        ("media.read_latency", "0.1us..400", "100ns 120ns 150ns 200ns 250ns 300ns 400ns"),
        ("cpu.prefetcher", "on,false,true", "true false"),
    ],
)
def test_ranges_become_round_values(key, given, values):
    assert parameter_axis(Machine.load(), key, given).values == tuple(values.split())


def test_every_parameters_whole_range_can_be_explored():
    for key, each in xpsim.parameters().items():
        if each.kind not in ("flag", "choice", "weights"):
            for steps in ("", ":7"):
                axis = parameter_axis(Machine.load(), key, f"{each.minimum}..{each.maximum}{steps}")
                assert (axis.numbers[0], axis.numbers[-1]) == (each.minimum, each.maximum)
                assert len(set(axis.values)) == len(axis.values) < 200
    assert all(size % 64 == 0 for size in number_axis("size", "64..960:9", sizes=True).values)


def test_a_grid_finds_what_a_sweep_finds():
    settings = {"pmem.dimms": [1, 2], "pmem.power": [12, 15], "dram.banks": [16, 32]}
    found = xpsim.explore(op="ntstore", threads=4, size="4K", settings=settings, runner=QUICK)
    first, *fresh = (
        xpsim.sweep("ntstore", threads=4, size="4K", settings=settings, runner=Runner(seed, 0.02))
        for seed in (1, *found.fresh_seeds)
    )
    rates = first.grid("bandwidth_gb_s")
    for row in found.rows:
        place = tuple(values.index(row[key]) for key, values in first.axes.items())
        if row["seeds"] > 1:
            rates[place] = statistics.fmean(each.grid("bandwidth_gb_s")[place] for each in fresh)
        assert row["bandwidth_gb_s"] == rates[place]
    assert {row["seeds"] for row in found.rows} == {1, 4}
    assert (found.recommended["pmem.dimms"], found.recommended["pmem.power"]) == ("2", "15W")

    effects = {effect.name: effect for effect in found.effects}
    gaps = 100 * (1 - rates.min(axis=0) / rates.max(axis=0))
    assert effects["pmem.dimms"].mean_percent == pytest.approx(gaps.mean())
    assert effects["pmem.dimms"].best == "2"
    assert found.effects[-1] == effects["dram.banks"]
    assert (effects["dram.banks"].largest_percent, effects["dram.banks"].best) == (0, None)


@pytest.mark.parametrize("within", [0, 5])
def test_the_front_covers_every_design_and_wastes_nothing(within):
    found = xpsim.explore(
        op="ntstore",
        size="4K",
        threads=[1, 2, 8],
        settings={"pmem.dimms": [1, 2, 3], "pmem.power": [12, 15]},
        costs=["pmem.dimms * pmem.power", "threads"],
        within=within,
        runner=QUICK,
    )
    ties = Ties.among(len(found.rows), within)

    def rate(row):
        return Estimate(row["bandwidth_gb_s"], row["bandwidth_gb_s"] * row["relative_error"])

    def no_dearer(row, among):
        return [each for each in among if all(each[cost] <= row[cost] for cost in found.costs)]

    assert 2 < len(found.front) < len(found.rows)
    for row in found.rows:
        assert not all(ties.beats(rate(row), rate(each)) for each in no_dearer(row, found.front))
    for each in found.front:
        rivals = no_dearer(each, found.rows)
        assert [row for row in rivals if row["bandwidth_gb_s"] >= each["bandwidth_gb_s"]] == [each]


def test_a_search_finds_an_inner_optimum_in_a_huge_space():
    keys = ("dram.banks", "dram.wpq", "controller.rpq")
    distance = " + ".join(f"({key} - 96) * ({key} - 96)" for key in keys)
    options = {"settings": dict.fromkeys(keys, "8..1024"), "minimize": f"100 + {distance}"}
    options |= {"threads": 1, "samples": 120}
    found = xpsim.explore(**options, runner=Runner(precision=0.01, jobs=1))
    assert found.space > 25 * len(found.rows) and len(found.rows) == 120
    assert [found.rows[0][key] for key in keys] == ["96"] * 3
    again = xpsim.explore(**options, runner=Runner(precision=0.01, jobs=3))
    assert json.dumps(again.rows) == json.dumps(found.rows)


def test_a_fixed_machine_gets_a_recommendation(cli, tmp_path):
    arguments = ("explore", *ONE_DIMM, "--threads", "1,2,8", "--size", "64,4K", "--json", "e.json")
    first = cli(*arguments, "--csv", "e.csv", "--plot", "e.svg")
    found = json.loads((tmp_path / "e.json").read_text())
    assert found["axes"]["op"] == ["ntstore", "clwb", "clflushopt"]
    best, chosen = max(row["bandwidth_gb_s"] for row in found["designs"]), found["recommended"]
    close = [row for row in found["designs"] if row["tied"]]
    assert all(row in close for row in found["designs"] if row["bandwidth_gb_s"] >= 0.98 * best)
    assert chosen["bandwidth_gb_s"] >= best * (1 - found["resolution"] / 100)
    assert chosen in close and chosen["threads"] == min(row["threads"] for row in close)
    assert [row["access_size"] for row in found["by_size"]] == [64, 4096]
    assert f"Recommended: {chosen['op']}, " in first.stdout
    assert len(list(csv.DictReader((tmp_path / "e.csv").read_text().splitlines()))) == 18
    assert "Trade-off front" in (tmp_path / "e.svg").read_text()

    second = cli(*arguments)
    assert second.stdout == first.stdout
    count = 18 + sum(row["seeds"] for row in found["designs"] if row["seeds"] > 1)
    assert f"\n0 of {count} simulations" in "\n" + first.stderr
    assert f"{count} of {count} simulations" in second.stderr


def test_plain_stores_count_as_persistent_only_under_eadr():
    found = xpsim.explore(threads=1, size=256, settings={"cpu.eadr": True}, runner=QUICK)
    assert "store" in found.axes["op"]


def test_conditions_exclude_designs(cli):
    where = ["threads <= 2 and op != 'clwb'", "not cpu.eadr"]
    found = xpsim.explore(threads=[1, 2, 8], size=256, where=where, runner=QUICK)
    assert {(row["op"], row["threads"]) for row in found.best} == {
        (op, threads) for op in ("ntstore", "clflushopt") for threads in (1, 2)
    }
    assert len(found.rows) == 9 and all(row["allowed"] for row in found.front)
    arguments = ("--threads", "1-2", "--size", 64, "--op", "load", "--plot", "e.png")
    stderr = cli("explore", *ONE_DIMM, *arguments, "--where", "threads > 2", status=1).stderr
    assert "no design meets the conditions" in stderr


def test_a_plot_dots_the_lines_that_skip_a_value_and_shows_sizes_with_units():
    settings = {"dimm.write_buffer": [64, 192, 448], "controller.wpq": [4, 8], "pmem.dimms": 1}
    options = {"op": "ntstore", "threads": 1, "size": 256, "costs": ["buffer_bytes"]}
    found = xpsim.explore(settings=settings, runner=QUICK, **options)

    def dotted(rows):
        front, _, *panels = replace(found, rows=rows).plot().axes
        assert all(tick.get_text().endswith(" KiB") for tick in front.get_xticklabels())
        lines = [line for panel in panels for line in panel.lines]
        return [tuple(line.get_xdata()) for line in lines if line.get_linestyle() == ":"]

    assert dotted(found.rows) == []
    gap = ("192", found.recommended["controller.wpq"])
    rows = [row for row in found.rows if (row["dimm.write_buffer"], row["controller.wpq"]) != gap]
    assert dotted(rows) == [(64, 448)]


def test_a_design_that_cannot_run_is_left_out():
    with pytest.warns(UserWarning, match="left out 1 design that cannot run"):
        found = xpsim.explore(threads=16, settings={"cpu.cores": [2, 16, 18]}, runner=QUICK)
    assert sorted(found["cpu.cores"]) == ["16", "18"]
    with pytest.raises(InputError, match="threads"):
        xpsim.explore(threads=16, settings={"cpu.cores": [1, 2]}, runner=QUICK)


@pytest.mark.filterwarnings("always::xpsim.CalibrationWarning")
def test_warnings_concern_the_explored_machine_alone(cli):
    arguments = ("--op", "load", "--threads", "1,2", "--size", 64, "--machine", "fast20")
    assert "apache" not in cli("explore", *ONE_DIMM, *arguments).stderr


def test_a_suite_is_judged_by_its_geometric_mean(tmp_path):
    (tmp_path / "scan.yaml").write_text(SUITE)
    found = xpsim.explore(tmp_path / "scan.yaml", settings={"pmem.dimms": [1, 6]}, runner=QUICK)
    runs = [
        xpsim.run_permabench(tmp_path / "scan.yaml", runner=Runner(seed, 0.02))
        for seed in found.fresh_seeds
    ]
    mean = statistics.fmean(math.sqrt(run["bandwidth_gb_s"].prod()) for run in runs)
    assert found.rows[0]["pmem.dimms"] == "6"
    assert found.rows[0]["bandwidth_gb_s"] == pytest.approx(mean, rel=1e-3)


def test_a_trace_is_known_by_its_content(tmp_path):
    trace, runner = tmp_path / "t.trace", Runner(store=tmp_path / "points")
    for stride, stored in ((64, 0), (64, 2), (4096, 0)):
        trace.write_text("".join(f"LD {n * stride:#x}\n" for n in range(2000)))
        found = xpsim.explore(
            trace, settings={"pmem.dimms": [1, 6]}, minimize="simulated_ns", runner=runner
        )
        assert found.stored == stored
        assert found.rows[0]["simulated_ns"] == xpsim.replay(trace).simulated_ns


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--set dimm.write_bufer=1..4", "dimm.write_buffer"),
        ("--set pmem.dimms=6..1", "is not a range"),
        ("--set pmem.dimms=1..6:1", "is not a range"),
        ("--set pmem.dimms=0..6", "pmem.dimms is '0'"),
        ("--set pmem.dimms=1..", "pmem.dimms is ''"),
        ("--set cpu.eadr=true..false", "expected true or false"),
        ("--set pmem.dimms=1..6 --set bus.mts=1000..3000 --samples 2", "need at least 5"),
        ("--set pmem.power=10..20:999 --set bus.mts=999..3000:999 --samples 999999", "the limit"),
        ("--op load --threads 1 --size 64", "nothing varies"),
        ("--op ntstor", "expected one of"),
        ("--size 64,100", "a multiple of 64"),
        ("--maximize bandwith_gb_s", "did you mean 'bandwidth_gb_s'"),
        ("--maximize threads --minimize threads", "not both"),
        ("--cost op", "is text"),
        ("--cost threads<<2", "cannot read"),
        ("--where op>1", "mixes text and numbers"),
        ("--where open('x')", "cannot read"),
        ("--where access_size<4K", "plain numbers"),
        ("--within nan", "expected a percentage"),
        ("absent.trace --set pmem.dimms=1,2", "absent.trace: cannot read it"),
        ("absent.yaml --threads 1,2", "describes a microbenchmark"),
        ("disk.fio --set pmem.dimms=1,2", "disk.fio: cannot read it"),
        ("--store s --no-store", "not both"),
    ],
)
def test_bad_input_is_refused_before_any_design_runs(cli, tmp_path, arguments, message):
    assert message in cli("explore", *arguments.split(), status=2).stderr
    assert list(tmp_path.iterdir()) == []
