"""The benchmarks still run, and their figures reach the page. Nothing here judges a time."""

import shutil
import sys

import pytest

from bench import baseline, commands, costs, page, peers
from bench.__main__ import NAMES
from bench.measure import CHECKOUT, Report, Target, run
from xpsim import InputError, replay


def test_refreshing_changes_one_table_and_shows_no_target(tmp_path):
    copy = shutil.copy(page.PAGE, tmp_path / "speed.md")
    for number, name in enumerate(NAMES):
        for value in (1, 2.5):
            report = Report(["Op", "Rate"], [[name, value]], Target("It", value, " s", at_most=2))
            page.update(name, report, "Somewhere.", copy)
        text = copy.read_text()
        assert f"| {name} | 2.50 |\n\nSomewhere." in text and f"| {name} | 1 |" not in text
        assert "at most 2 s" not in text
        assert text.count("Somewhere.") == number + 1


def test_peak_memory_is_the_programs_own():
    small = run([sys.executable, "-S", "-c", "pass"])
    large = run([sys.executable, "-S", "-c", "print(len(b'x' * 100_000_000))"])
    assert small.peak_mb < 30 and 100 < large.peak_mb < 130
    assert large.output.strip() == "100000000"
    with pytest.raises(InputError, match="this failed"):
        run([sys.executable, "-c", "raise SystemExit(3)"])


def test_the_models_benchmarks_run(monkeypatch):
    monkeypatch.setattr(costs, "_PRECISION", 0.01)
    monkeypatch.setattr(costs, "_REPEATS", 1)
    monkeypatch.setattr(baseline, "built", lambda: CHECKOUT)
    report = costs.scaling()
    assert report.target.value == max(row[report.columns.index("Ratio")] for row in report.rows) > 0


def test_a_baseline_without_a_model_of_its_own_is_refused(monkeypatch, tmp_path):
    monkeypatch.setattr(baseline, "built", lambda: tmp_path)
    with pytest.raises(InputError, match=tmp_path.name):
        costs.fixed_cost()


def test_the_papers_figures_are_found():
    assert "yang2020-fig5" in commands.figure_names()


@pytest.mark.parametrize("format", ["vans", "gem5"])
def test_each_peer_gets_the_same_requests(tmp_path, format):

    def result(format):
        path = tmp_path / format
        path.write_bytes(b"".join(peers.Trace(tmp_path, "random", "write")._encoded(format, 300)))
        run = replay(path, format=format, delays=False)
        return run.reads, run.writes, run.counters["dimm0.bytes"], run.counters["dimm1.bytes"]

    assert result(format) == result("ramulator2")
    assert result(format)[:2] == (0, 300)
