"""`explore` reports a tie as a tie, whatever the seed, and still finds true differences.

Most tests put a made-up model behind it, whose true rates and errors are known.
"""

import copy
import csv
import json
import random
from pathlib import Path

import pytest

import xpsim
from xpsim import Machine, Runner, _core
from xpsim.workloads.micro import Microbenchmark

SEEDS = range(1, 11)
BUFFER = "dimm.write_buffer"

pytestmark = pytest.mark.filterwarnings("ignore::xpsim.CalibrationWarning")


@pytest.fixture
def model(monkeypatch):
    """Installs a model with a true rate in GB/s for each machine. Returns its list of calls."""
    machine = Machine.load()
    workload = Microbenchmark("load").workload(machine)
    template = _core.simulate(machine.native, workload, 1, 0.01, lambda: None)

    def install(rate, error=0.02, tail_error=0.0):
        calls = []

        def simulate(native, workload, seed, *_):
            # Only what a design changes seeds its luck, so that a refit leaves these tests alone.
            keys = (BUFFER, "controller.wpq", "media.read_latency")
            values = [native.get(key) for key in keys if native.get(key) != machine[key]]
            chance = random.Random(repr((values, native.text("dimm.write_policy"), seed)))
            calls.append((native.get(BUFFER), seed))
            run = copy.deepcopy(template) | {"relative_error": error, "caveats": ()}
            measured = rate(native.get) * chance.gauss(1, error)
            run["groups"][0]["thread_bytes_per_second"] = [measured * 1e9]
            run["counters"]["read.latency"] = 300 * chance.gauss(1, error)
            run["counters"]["read.latency_p99"] = 900 * chance.gauss(1, tail_error)
            return run

        monkeypatch.setattr(_core, "simulate", simulate)
        return calls

    return install


def explore(settings, seed=1, **options):
    return xpsim.explore(settings=settings, runner=Runner(seed, jobs=1), **options)


def test_many_equal_designs_tie_for_every_seed(model):
    model(lambda _: 10)
    for seed in SEEDS:
        found = explore({BUFFER: range(16, 76)}, seed, within=0)
        assert [row[BUFFER] for row in found.rows] == [str(size) for size in range(16, 76)]
        assert found.tied == found.rows and found.front == [found.recommended] == found.rows[:1]
        (effect,) = found.effects
        assert (effect.tied, effect.largest_percent, effect.best) == (True, 0, None)
        assert found.gain.tied


def test_a_true_step_is_found_and_the_cheapest_design_above_it_is_recommended(model):
    model(lambda value: 12 if value(BUFFER) >= 192 else 10, error=0.01)
    for seed in SEEDS:
        found = explore({"controller.wpq": [4, 8, 16], BUFFER: "32..1024"}, seed)
        assert [(row[BUFFER], row["controller.wpq"]) for row in found.front] == [
            ("192", "8"),
            ("32", "8"),
        ]
        assert {int(row[BUFFER]) for row in found.tied} == {192, 256, 384, 512, 768, 1024}
        assert [(e.name, e.tied) for e in found.effects] == [
            (BUFFER, False),
            ("controller.wpq", True),
        ]
        assert not found.gain.tied and abs(found.gain.percent - 20) < 4 * found.gain.error_percent


@pytest.mark.parametrize(("rate", "winner"), [(10.15, "64"), (10.3, "128")])
def test_a_certain_difference_ties_only_if_it_is_too_small_to_matter(model, rate, winner):
    model(lambda value: rate if value(BUFFER) > 64 else 10, error=0.0001)
    assert explore({BUFFER: [64, 128]}).recommended[BUFFER] == winner


def test_finalists_share_fresh_seeds_and_lose_their_luck(model):
    calls, rates = model(lambda _: 10), []
    for seed in SEEDS:
        calls.clear()
        found = explore({BUFFER: range(64, 104)}, seed)
        finalists = [row for row in found.rows if row["seeds"] > 1]
        assert found.recommended in finalists and seed not in found.fresh_seeds
        for row in found.rows:
            seeds = {seed, *found.fresh_seeds} if row in finalists else {seed}
            assert {each for size, each in calls[1:] if size == int(row[BUFFER])} == seeds
        rates += [row["bandwidth_gb_s"] for row in finalists]
    # The first figures of the leaders were about 3% too high.
    assert sum(rates) / len(rates) == pytest.approx(10, rel=0.005)


@pytest.mark.parametrize(
    ("settings", "answer"),
    [
        ({"dimm.write_policy": "lru,fifo,random"}, Machine.load().text("dimm.write_policy")),
        ({"media.read_latency": "100ns,200ns,300ns"}, "300ns"),
    ],
)
def test_a_tie_goes_to_the_machine_as_it_is_or_to_the_slowest_part(model, settings, answer):
    model(lambda _: 10)
    ((key, values),) = settings.items()
    given = {key: f"{values},{answer}"}
    assert {explore(given, seed).recommended[key] for seed in SEEDS} == {answer}


def test_a_search_takes_back_the_changes_that_gain_nothing(model):
    model(lambda value: value(BUFFER) ** 0.5, error=0.002)
    settings = {BUFFER: "16..512", "controller.wpq": "4..32"}
    for seed in SEEDS:
        best = explore(settings, seed, samples=30).recommended
        assert (best[BUFFER], best["controller.wpq"]) == ("512", "8")


def test_a_figure_that_scatters_more_than_the_rate_picks_no_false_winner(model):
    model(lambda _: 10, error=0.002, tail_error=0.1)
    for seed in SEEDS:
        found = explore({BUFFER: range(64, 76)}, seed, minimize="latency_p99_ns")
        assert found.recommended[BUFFER] == "64" and found.effects[0].tied
        assert found.recommended["objective_error"] > 0.02


def test_a_formula_carries_the_errors_of_its_columns(model):
    model(lambda _: 10)
    goals = {"maximize": "bandwidth_gb_s ** 3 / pmem.power", "costs": [BUFFER, "latency_ns"]}
    for row in explore({BUFFER: range(64, 72)}, **goals).rows:
        assert row["objective_error"] == pytest.approx(3 * row["relative_error"], rel=0.01)
        assert row["cost1_error"] == 0 and row["cost2_error"] > 0.0199 / row["seeds"] ** 0.5


def test_a_condition_that_holds_only_within_the_error_is_not_met(model):
    model(lambda value: value(BUFFER) / 10, error=0.01)
    goals = {"minimize": BUFFER, "where": "bandwidth_gb_s >= 10"}
    for seed in SEEDS:
        found = explore({BUFFER: [80, 100, 120, 140]}, seed, **goals)
        assert [row[BUFFER] for row in found.borderline] == ["100"]
        assert [row[BUFFER] for row in found.best] == ["120", "140"]
    with pytest.warns(UserWarning, match="no design meets the conditions beyond the sampling"):
        assert explore({BUFFER: [80, 100]}, **goals).recommended is None


def test_every_output_shows_the_tie(cli, model):
    model(lambda value: 10 if value(BUFFER) >= 64 else 8)
    options = ("--set", f"{BUFFER}=32,64,128,256", "--where", "bandwidth_gb_s > 8", "--no-store")
    shown = cli("explore", *options, "--csv", "e.csv", "--json", "e.json", "--plot", "e.svg").stdout
    for words in ("3 tie", "No gain", "1 design that may meet", "±", "95% interval"):
        assert words in shown
    rows = list(csv.DictReader(Path("e.csv").read_text().splitlines()))
    assert [row["tied"] for row in rows] == ["True"] * 3 + ["False"]
    found = json.loads(Path("e.json").read_text())
    assert found["gain"]["tied"] and [row["borderline"] for row in found["designs"]][-1]
    plot = Path("e.svg").read_text()
    assert all(words in plot for words in ("tied for the best", "95% intervals", "only within"))


def test_a_caveat_is_warned_of_once_however_often_its_design_runs(model, monkeypatch):
    model(lambda _: 10)
    sound = _core.simulate

    def simulate(native, workload, seed, *rest):
        caveats = () if native.get(BUFFER) > 64 else (f"It is {seed % 100}% full.",)
        return sound(native, workload, seed, *rest) | {"caveats": caveats}

    monkeypatch.setattr(_core, "simulate", simulate)
    with pytest.warns(xpsim.CaveatWarning) as caught:
        found = explore({BUFFER: [64, 128]})
    (said,) = [str(each.message) for each in caught if each.category is xpsim.CaveatWarning]
    assert said.endswith(f"with {BUFFER} = 64: It is 1% full.")
    assert ["full" in row["caveats"] for row in found.rows] == [True, False]


def test_the_real_model_gives_one_answer_where_the_designs_are_equal():
    """Random writes of one line never fill an XPLine, so a larger buffer does not help them."""
    workload = {"op": "ntstore", "fence": "none", "pattern": "random", "size": 64, "threads": 16}
    settings = {BUFFER: [64, 96, 128], "pmem.dimms": 1}
    for seed in SEEDS:
        found = xpsim.explore(**workload, settings=settings, runner=Runner(seed, 0.05))
        assert found.recommended[BUFFER] == "64" and len(found.tied) == 3
