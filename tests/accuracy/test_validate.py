"""`xpsim validate`: its arithmetic, its sample, its outputs and its check."""

import csv
import json
from collections import Counter
from html.parser import HTMLParser

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import xpsim
from tests.accuracy.made_up import lattester, perma, run
from xpsim import InputError, Runner
from xpsim.measurements.directory import read_measurements
from xpsim.measurements.selection import sample, select
from xpsim.reports.manual import regenerate
from xpsim.studies.validate import scores

QUICK = ("--precision", 0.05, "--jobs", 1)
RUNNER = Runner(precision=0.05, jobs=1)


@pytest.fixture
def data(tmp_path):
    writes = {"operation": "NTStore", "interleaving": 0, "throughput": 2000, "ewr": 0.9}
    changes = [change | {"threads": threads} for change in ({}, writes) for threads in (2, 6, 8)]
    lattester(tmp_path / "data/bandwidth.csv", *changes)
    chains = [run(threads, latency=500, custom_operations="rp_256") for threads in (1, 8)]
    perma(tmp_path / "data/apache-256.json", operation_latency=chains)
    return tmp_path / "data"


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    path = tmp_path_factory.mktemp("rows") / "bandwidth.csv"
    changes = [{"threads": 1 + index % 4} for index in range(90)]
    return read_measurements(lattester(path, *changes, *[{"operation": "Store"}] * 10)).rows


def test_errors_are_relative_to_the_value_and_distances_to_the_interval(tmp_path):
    path = lattester(tmp_path / "bandwidth.csv", {})
    exact = xpsim.validate(path, runner=RUNNER).rows["simulated"][0] / 1.024e-3
    values = [exact / 2, exact - 25, exact * 1.25]
    lattester(path, *({"throughput": f"{value:.6f}"} for value in values))
    found = xpsim.validate(path, runner=RUNNER).rows
    assert list(found["error_percent"]) == pytest.approx([100, 2500 / values[1], -20])
    above = 100 * (exact / (values[0] + 4 * 12.8) - 1)
    assert list(found["distance_percent"]) == pytest.approx([above, 0, -20])


def test_rows_of_one_workload_share_a_simulation(data):
    totals = set()
    runner = Runner(precision=0.05, progress=lambda _, total: totals.add(total))
    assert (len(xpsim.validate(data, runner=runner).rows), totals) == (15, {10})


def targets(rows, *changes):
    """The table for a line with each dict of changes to a held-out throughput."""
    plain = rows[0].describe() | {"machine": "m", "held_out": True, "distance_percent": 0}
    table = scores.targets(pd.DataFrame([plain | change for change in changes]))
    return {line.what: (line.rows, line.error, line.met) for line in table.itertuples()}


def test_targets_count_held_out_rows_and_say_which_are_missed(rows):
    columns = ["family", "held_out", "collapse", "error_percent"]
    lines = [("a", True, True, 4), ("a", True, False, -28), ("b", True, False, 1)]
    lines.append(("b", False, True, 90))
    assert targets(rows, *(dict(zip(columns, line, strict=True)) for line in lines)) == {
        "Throughput, m": (3, 11, False),
        "Throughput, worst family (a)": (2, 16, False),
        "Collapse region": (1, 4, True),
        "Collapse region, all rows": (2, 47, False),
    }


@pytest.mark.parametrize(
    ("what", "target", "columns"),
    [
        ("Throughput, fast20", 7, {"machine": "fast20"}),
        ("Throughput, crow-256", 10, {"machine": "crow-256"}),
        ("Collapse region", 5, {"collapse": True}),
        ("Six-DIMM writes from 16 threads", 10, {"crowded": True}),
        ("Mean latency, PerMA-Bench chains", 10, {"op": "chain", "metric": "latency"}),
        ("Mean latency, DRAM under load", 10, {"family": "Mess", "metric": "latency"}),
        ("p99 latency, PerMA-Bench chains", 20, {"metric": "p99_latency"}),
        ("Probes, NVLeak", 15, {"machine": "nvleak", "probe": True}),
        ("Memory Mode, 1 to 4 times DRAM", 12, {"axis": "percent of DRAM", "x": 400}),
        ("Far over near", 30, {"metric": "far_over_near"}),
    ],
)
def test_each_target_is_met_up_to_its_error_and_missed_beyond(rows, what, target, columns):
    fitted = columns | {"held_out": False, "error_percent": 99}
    for error, met in ((target, True), (target + 0.5, False)):
        assert targets(rows, columns | {"error_percent": -error}, fitted)[what] == (1, error, met)


@given(st.integers(1, 120), st.integers())
def test_a_sample_has_its_size_and_every_stratum(rows, count, seed):
    drawn = sample(rows, count, seed)
    assert len({row.id for row in drawn}) == min(count, len(rows))
    assert len({row.family for row in drawn}) == min(count, 2)
    assert {row.id for row in drawn} == {row.id for row in sample(rows[::-1], count, seed)}


def test_a_sample_is_proportional_or_balanced(rows):
    shares = [Counter(row.op for row in sample(rows, 20, 1, balance)) for balance in (0, 1)]
    assert shares == [{"load": 18, "store": 2}, {"load": 10, "store": 10}]
    assert sample(rows, 20, 1) != sample(rows, 20, 2)


def test_conditions_choose_rows(rows):
    assert len(select(rows, "'Load' in family and not threads in (1, 2) or op == 'store'")) == 54


@pytest.mark.parametrize(
    "condition", ["len(op)", "op.upper", "op == load", "op > 4", "threads =", "(" * 500, "9**9**9"]
)
def test_a_condition_is_no_program(rows, condition):
    with pytest.raises(InputError, match="--where: "):
        select(rows, condition)


def test_the_command_prints_its_tables_and_writes_every_row(cli, data):
    text = cli("validate", "--data", data, "--csv", "rows.csv", *QUICK).stdout
    for title in ("By machine and family", "Worst points", "Throughput, fast20", "p99 latency"):
        assert title in text
    with (data.parent / "rows.csv").open() as file:
        lines = list(csv.DictReader(file))
    assert Counter(line["machine"] for line in lines) == {"fast20": 9, "apache-256": 6}
    assert all(float(line["simulated"]) > 0 and float(line["measured"]) > 0 for line in lines)


def test_a_machine_keeps_its_own_rows_and_stands_in_for_a_users(cli, data, tmp_path):
    assert set(xpsim.validate(data, machine="fast20", runner=RUNNER).rows["machine"]) == {"fast20"}
    assert "only of apache-256, fast20" in (
        cli("validate", "--data", data, "--machine", "apache-512", status=2).stderr
    )
    mine = perma(tmp_path / "mine.json", reads=[run(16)])
    assert "unknown server" in cli("validate", "--data", mine, *QUICK).stderr
    speeds = [
        xpsim.validate(mine, machine="apache-256", changes={"pmem.dimms": dimms}, runner=RUNNER)
        for dimms in (1, 6)
    ]
    assert speeds[1].rows["simulated"][0] > 2 * speeds[0].rows["simulated"][0]


def test_without_data_it_uses_published_figures_and_says_how_to_get_more(
    cli, monkeypatch, tmp_path
):
    monkeypatch.delenv("XPSIM_DATA", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    outcome = cli("validate", *QUICK)
    assert "xpsim data fetch" in outcome.stderr
    assert all(word in outcome.stdout for word in ("Figures from papers", "fast20", "barlow-256"))


def test_the_page_is_self_contained_and_keeps_users_text_as_text(cli, data, tmp_path):
    perma(data / "mine.json", **{"<script>alert(1)</script>": [run(1), run(2)]})
    assert (
        "Wrote page.html" in cli("validate", "--data", data, "--html", "page.html", *QUICK).stderr
    )
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed((tmp_path / "page.html").read_text())
    assert Counter(tag for tag, _ in tags)["circle"] == 17
    assert sum(attributes.get("class") == "simulated" for _, attributes in tags) == 7
    assert not [tag for tag, attributes in tags if tag in ("script", "link") or "src" in attributes]


def test_the_manual_gets_fresh_tables_and_plots(data, tmp_path):
    page = tmp_path / "accuracy.md"
    names = ("targets", "machines", "families")
    page.write_text("".join(f"<!-- {name} -->\nstale\n<!-- end -->\nafter\n" for name in names))
    regenerate(xpsim.validate(data, runner=RUNNER).rows, page)
    text = page.read_text()
    assert "stale" not in text and "| Throughput, fast20 | 2 |" in text and text.endswith("after\n")
    assert len(list(tmp_path.glob("images/*.png"))) == 3


class TestCheck:
    @pytest.fixture
    def check(self, cli, data):
        arguments = ("validate", "--data", data, "--baseline", "baseline.txt")
        cli(*arguments, "--update-baseline", "--precision", 0.02, "--seed", 7)
        return lambda *more, status=0: cli(*arguments, "--check", *more, status=status)

    def test_it_passes_unchanged_and_fails_for_the_family_that_got_worse(self, check):
        assert "Check passed: 0 of 6" in check().stdout
        text = check("--set", "pmem.power=8W", status=1).stdout.partition("Worse than")[2]
        assert "RandBW NTStore" in text and "Check FAILED" in text

    def test_it_compares_only_the_rows_that_both_have(self, check, data):
        (data / "bandwidth.csv").unlink()
        perma(data / "apache-512.json", random_reads=[run(value=9999)])
        assert "0 of 3 families are worse than in the baseline, on 6 rows" in check().stdout
        (data / "apache-256.json").unlink()
        assert "nothing to check" in check(status=2).stderr

    def test_another_format_is_refused(self, check, tmp_path):
        path = tmp_path / "baseline.txt"
        path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 2}))
        assert "not a baseline of format 1" in check(status=2).stderr
