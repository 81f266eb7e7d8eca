"""Simulated queries: at a small scale for their behaviour, and at the paper's for its times."""

import csv
import json
import math
import statistics
from pathlib import Path

import pytest

import xpsim
from xpsim.engine.caveats import CaveatWarning
from xpsim.engine.explanation import explain
from xpsim.workloads.ssb.study import StarQuery
from xpsim.workloads.ssb.threads import Group, groups, seated
from xpsim.workloads.ssb.timing import AVERAGE

pytestmark = pytest.mark.filterwarnings("ignore::xpsim.CalibrationWarning")

SMALL = {"cache.size": "1M"}
"""Scale factor 1 overflows this cache about as far as scale factor 100 does the real one."""


def run(changes=SMALL, precision=0.2, seed=1, machine="apache-128", **arguments):
    runner = xpsim.Runner(seed, precision, jobs=1)
    point = StarQuery(**{"query": "2.1", "scale_factor": 1, "threads": 2} | arguments)
    ((outcome,),) = runner.carry_out(
        [point.outcomes(runner.setup(xpsim.Machine.load(machine, changes)))]
    )
    return outcome


def seconds(**arguments):
    return run(**arguments).figures["runtime_s"]


def test_joins_wait_for_the_dimensions_and_scans_for_the_facts():
    def over_dram(query, memory, dimensions):
        mixed = seconds(query=query, threads=36, memory=memory, dimensions=dimensions)
        return mixed / seconds(query=query, threads=36, memory="dram")

    assert over_dram("2.1", "pmem", "dram") < 1.3 < 1.5 < over_dram("2.1", "dram", "pmem")
    assert over_dram("1.3", "dram", "pmem") < 1.5 < over_dram("1.3", "pmem", "dram")


def test_a_second_socket_halves_the_time():
    both = seconds(threads=8, sockets=2)
    assert seconds(threads=4, sockets=1) == pytest.approx(2 * both, rel=0.03)


@pytest.mark.parametrize("sockets", [1, 2])
def test_far_and_unpinned_threads_cross_the_link_and_are_slower(sockets):
    near, far, unpinned = (
        run(threads=4, sockets=sockets, placement=each) for each in ("near", "far", "unpinned")
    )

    def crossing(outcome):
        return outcome.result.counters.ratio("upi.read_bytes", "pmem.read_bytes")

    assert [crossing(each) for each in (near, far, unpinned)] == pytest.approx([0, 1, 0.5], abs=0.1)
    for slower in far, unpinned:
        assert 1.05 < slower.figures["runtime_s"] / near.figures["runtime_s"] < 2.5


def test_the_idle_threads_that_fill_socket_0_do_not_slow_the_clock():
    machine = xpsim.Machine.load("apache-128", {"cpu.turbo": 1})
    teams = groups(10, 1, "unpinned", machine)
    assert teams == [Group(0, 0, 5), Group(1, 0, 5)]
    changed, idle = seated(teams, machine)
    work, nothing = xpsim.Accesses([0], instructions=1e7), xpsim.Accesses([])
    both = xpsim.replay_arrays([work] * 5 + [nothing] * idle + [work] * 5, changed)
    assert both.notes == ("Socket 0 has too few hardware threads, so 5 threads ran on socket 1.",)
    alone = xpsim.replay_arrays([work] * 5, machine)
    assert both.simulated_ns == pytest.approx(alone.simulated_ns, rel=0.01)


def test_the_query_waits_for_the_threads_that_share_a_core():
    def tuple_ns(threads):
        busy = {"probe_instructions": 5000, "threads": threads, "sockets": 1}
        return run(SMALL | {"cpu.cores": 4}, **busy).figures["tuple_ns"]

    assert 1.5 < tuple_ns(5) / tuple_ns(4) < 2.05


@pytest.mark.parametrize(
    ("cost", "times"), [("tuple_instructions", 1), ("probe_instructions", 2.2)]
)
def test_the_costs_are_paid_for_each_tuple_and_each_probe(cost, times):
    def tuple_ns(instructions):
        return run(threads=1, memory="dram", **{cost: instructions}).figures["tuple_ns"]

    first, last = xpsim.replay_arrays(
        [xpsim.Accesses(0, xpsim.Op.CLOCK, instructions=[0, 10_000])]
    ).clocks_ns[0]
    assert tuple_ns(11_000) - tuple_ns(1000) == pytest.approx(times * (last - first), rel=0.03)


def test_a_short_sample_agrees_with_one_that_turns_an_lru_cache_over_many_times():
    lru = {"cache.size": "4M", "cache.disorder": 0}
    short, long = (run(lru, each, threads=1) for each in (0.2, 5))
    assert short.figures["runtime_s"] == pytest.approx(long.figures["runtime_s"], rel=0.05)
    # The loads that only warm the caches would double the misses, if they were counted.
    assert short.result.warm_up_accesses > short.result.counters["cache.misses"]
    for name in "cache_hit_rate", "rpq_occupancy", "latency_ns":
        few, many = (explain(each.result.counters).figures[name] for each in (short, long))
        assert few == pytest.approx(many, rel=0.15), name


def test_every_counter_that_is_subtracted_as_a_total_is_one():
    counters = run(machine="cxl-optane", memory="cxl", placement="unpinned").result.counters.values
    totals = {name for name in counters if not AVERAGE.search(name) and ".latency" not in name}
    totals = {name for name in totals if not name.endswith((".energy_nj", "_years"))}
    assert len(totals) > 20 and [name for name in totals if counters[name] % 1] == []


def test_costs_leave_out_the_warm_up():
    fixed = {"media.idle_power": 7, "dimm.read_buffer": 64, "dimm.write_buffer": 64}
    result = run({"cache.size": "64K"} | fixed, query="3.1", sockets=1).result
    assert result.watts_by_part["media.idle"] == pytest.approx(6 * 7)
    assert result.buffer_bytes == 6 * 128 * 256
    written = result.counters["media.write_bytes"] / result.simulated_ns * 365.25 * 86400e9
    lives = [result.counters[f"dimm{number}.lifetime_years"] for number in range(6)]
    assert written > 0
    assert sum(2**37 * 1.31e6 / life for life in lives if life) == pytest.approx(written, rel=0.02)


def test_the_stated_error_is_the_scatter_over_seeds():
    runs = [run(precision=0.05, seed=seed, threads=8) for seed in range(12)]
    times = [math.log(each.figures["runtime_s"]) for each in runs]
    stated = statistics.fmean(each.result.relative_error for each in runs)
    assert 0.4 < statistics.stdev(times) / stated < 2


def test_memory_mode_has_a_caveat():
    with pytest.warns(CaveatWarning, match="Q2.1 on apache-128.*DRAM cache starts almost empty"):
        run(SMALL | {"pmem.mode": "memory"})


def test_twelve_of_the_papers_sixteen_figures_are_met_within_a_fifth():
    (verdict,) = xpsim.reproduce("daase2021-ssb", runner=xpsim.Runner(jobs=1))
    assert sorted(figure.id for figure in verdict.figures) == [
        f"daase2021-{number:03}" for number in range(86, 102)
    ]
    fitted = [abs(figure.deviation) for figure in verdict.figures if figure.fitted]
    assert len(fitted) == 3 and max(fitted) < 0.05, "run: .venv/bin/python calibration/ssb.py"
    assert sum(abs(figure.deviation) <= 0.2 for figure in verdict.figures) >= 12


QUICK = ("--precision", "0.05", "--set", "cache.size=1M", "--jobs", "1")


def file(text):
    Path("mine.ssb").write_text(text)
    return "mine.ssb"


def test_a_file_runs_each_combination_of_its_lists(cli):
    path = file("Threads: [2, 8]\nquery: [Q1.1, 4.3]\nscale_factor: 1\ndimensions: DRAM\n")
    outputs = "--csv", "out.csv", "--json", "out.json", "--plot", "out.png"
    shown = cli("run", path, *QUICK, *outputs).stdout
    assert "mine.ssb in pmem on apache-128" in shown and "Q4.3, threads 8:" in shown
    rows = list(csv.DictReader(Path("out.csv").read_text().splitlines()))
    assert [(row["query"], row["threads"], row["dimensions"]) for row in rows] == [
        (query, threads, "dram") for query in ("1.1", "4.3") for threads in ("2", "8")
    ]
    for point in json.loads(Path("out.json").read_text())["points"]:
        assert point["runtime_s"] * point["bandwidth_gb_s"] == pytest.approx(6e6 * 128 / 1e9)
    assert Path("out.png").read_bytes().startswith(b"\x89PNG")


def test_a_file_that_names_no_query_runs_all_on_every_core(cli):
    cli("run", file("scale_factor: 1"), *QUICK, "--set", "cpu.cores=3", "--json", "out.json")
    points = json.loads(Path("out.json").read_text())["points"]
    assert len({point["query"] for point in points}) == 13
    assert {(point["threads"], point["sockets"]) for point in points} == {(6, 2)}


def test_sweep_and_explore_take_the_file_and_share_a_store(cli):
    path, dimms = file("query: 1.3\nscale_factor: 1"), ("--set", "pmem.dimms=1,6")
    cli("sweep", path, *QUICK, *dimms, "--memory", "pmem,dram", "--store", "s", "--json", "s.json")
    points = json.loads(Path("s.json").read_text())["points"]
    times = {(point["memory"], int(point["pmem.dimms"])): point["runtime_s"] for point in points}
    assert times["pmem", 1] > 3 * times["pmem", 6] > 3 * times["dram", 6]
    runner = xpsim.Runner(precision=0.05, store="s")
    settings = {"cache.size": "1M", "pmem.dimms": [1, 6]}
    found = xpsim.explore(path, settings=settings, minimize="runtime_s", runner=runner)
    assert found.stored == 2


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "mine.ssb:1: expected 'key: value' lines"),
        ("threads: 2\nquery:\n- 2.1\n- 2.4", "mine.ssb:4: query: expected one of 1.1, 1.2"),
        ("query: 2.1\nthread: 2", "mine.ssb:2: unknown key 'thread'"),
        ("query: []", "mine.ssb:1: query has no values"),
        ("query: [[2.1]]", "mine.ssb:1: expected one value for query"),
        ("query: 2.1\nthreads: 0", "mine.ssb:2: threads: expected greater than or equal to 1"),
        ("query: 2.1\nthreads: 74", "mine.ssb:2: threads is 74, which puts 37 on a socket"),
        ("threads: 3\nsockets: 2", "mine.ssb:1: threads is 3; expected an even number"),
        ("query: 2.1\nscale_factor: 1000", "mine.ssb:2: scale_factor: expected less than"),
        ("query: 2.1\nprobe_instructions: nan", "mine.ssb:2: probe_instructions: expected"),
        ("threads: 2\ndimensions: cxl", "mine.ssb:2: dimensions is cxl; expected a machine"),
        (f"threads: {[*range(1, 1000)]}", "a grid of 12987 points; the limit is 10000"),
    ],
    ids=lambda text: text[:30],
)
def test_a_faulty_file_gets_one_error_with_its_line(cli, text, said):
    assert said in cli("run", file(text), status=2).stderr


def test_a_machine_with_one_socket_uses_only_that(cli):
    alone = seconds(changes=SMALL | {"cpu.sockets": 1}, threads=None)
    assert alone == pytest.approx(seconds(threads=18, sockets=1), rel=0.05)
    said = cli("run", file("placement: far"), "--set", "cpu.sockets=1", status=2).stderr
    assert "the machine has one socket" in said
