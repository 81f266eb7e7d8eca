"""What the sampling error does to verdicts, reports and the record, on made-up rates."""

import json
from dataclasses import replace

import pytest

import xpsim
from xpsim.engine.jobs import Plan
from xpsim.reports import findings as words
from xpsim.studies.findings import reruns, running
from xpsim.studies.findings.points import Point

FINDING = """\
format: 1
title: Any
citation: Made up.
claim: None.
mechanism: None.
machine: fast20
runs:
  it: {kind: sweep, op: load, threads: [1, 2], size: [64, 256]}
tables: [{run: it, y: bandwidth_gb_s, bar: bandwidth_gb_s}]
plots: [{run: it, x: size, style: heatmap}]
"""
RATES = {("1", "64"): 10, ("1", "256"): 50, ("2", "64"): 100, ("2", "256"): 94}
TOP = "it(threads=2, size=64)"
"""It is 100, with a standard error of 4 at precision 1, 2 at precision 4, and 1 at 16."""


def rules(*conditions):
    entries = (f"  - what: R{n}\n    holds: {text}\n" for n, text in enumerate(conditions))
    return f"{FINDING}rules:\n{''.join(entries)}"


def figures(*printed, simulated=TOP):
    entries = (
        f"  - what: F\n    printed: {x}\n    unit: x\n    simulated: {simulated}\n" for x in printed
    )
    return f"figures:\n{''.join(entries)}"


@pytest.fixture(autouse=True)
def asked(monkeypatch):
    """Plans no simulation, and lists the precision of each point that is asked for."""
    precisions = []

    def plan(finding, run, task, runner, choices):
        precisions.append(runner.precision)
        metrics = {"bandwidth_gb_s": RATES[task.axes["threads"], task.axes["size"]]}
        point = Point(task.axes, metrics, "fast20", 0.04 / runner.precision**0.5)
        return Plan([], lambda _: replace(point, precision=runner.precision))

    monkeypatch.setattr(running, "_plan", plan)
    return precisions


@pytest.fixture
def judged(tmp_path):
    def run(text, precision=1):
        (tmp_path / "any.yaml").write_text(text)
        return xpsim.reproduce(tmp_path / "any.yaml", runner=xpsim.Runner(precision=precision))[0]

    return run


@pytest.mark.parametrize(
    ("text", "level", "again"),
    [
        (rules(f"{TOP} > 90"), "direction", []),
        (rules(f"{TOP} > 95"), "direction", [4]),
        (rules(f"{TOP} > 97"), "direction", [4, 16]),
        (rules(f"{TOP} > 99"), "missed", [4, 16]),
        (rules(f"{TOP} > 105"), "missed", [4]),
        (rules(f"{TOP} > 97", "min(it) > 20"), "missed", []),
        (rules(f"{TOP} > 97", "min(it) / 0 > 1"), "missed", []),
        (rules("it > 0") + figures(91), "reproduced", [4]),
        (rules("it > 0") + figures(91, 5), "direction", []),
        (rules("it > 0") + figures(91, 100, 100, 100), "reproduced", []),
        (rules("it > 0") + figures(91, 5) + "figures_needed: 1", "direction", [4]),
        (rules("it > 0") + figures(64, simulated="best(it, 'size')"), "reproduced", [4, 4]),
    ],
    ids=[
        "clear",
        "one round",
        "two rounds",
        "still unclear",
        "fails after all",
        "missed anyway",
        "undefined",
        "a figure decides",
        "too few figures anyway",
        "enough figures anyway",
        "figures as a rule",
        "a tie for the best",
    ],
)
def test_only_points_that_can_change_the_verdict_run_again(judged, asked, text, level, again):
    assert judged(text).verdict == level
    assert asked == [1] * 4 + again


def test_reruns_are_bounded(judged, asked, monkeypatch):
    monkeypatch.setattr(reruns, "MOST_POINTS", 1)
    verdict = judged(rules("sum(it) > 254"), precision=16)
    assert asked == [16] * 4 + [64]
    assert [point.precision for point in verdict.runs["it"]] == [16, 16, 64, 16]


def test_a_verdict_says_which_points_ran_again(judged):
    verdict = judged(rules(f"{TOP} > 95"))
    assert (
        "1 of its 4 points ran again, at a precision of up to 4" in words.facts(verdict)["Reruns"]
    )
    assert verdict.commands[-1].line.endswith(
        "--threads 2 --size 64 --machine fast20 --precision 4"
    )


def test_what_is_within_the_error_is_not_said_to_fail(judged):
    unclear = judged(rules(f"{TOP} > 101", "it > 0") + figures(86.5))
    assert words.grounds(unclear).startswith("No rule fails, but 1 of 2 rules is unclear")
    assert "1 missed (1 of them only unclear" in words.summary([unclear])
    assert words.figure_table(unclear.figures).rows[0][-1] == "unclear"
    failed = judged(rules("it(threads=2) > 99", "it > 99"))
    assert words.grounds(failed) == "1 of 2 rules fails, and 1 is unclear."
    assert "only unclear" not in words.summary([failed])
    assert failed.rules[0].evidence.startswith("2 of 2 cases are unclear.")
    assert failed.rules[1].evidence.startswith("2 of 4 cases fail, and 2 are unclear.")


@pytest.mark.parametrize(("precision", "shown"), [(1, True), (100, False)])
def test_tables_show_the_intervals_that_matter(cli, tmp_path, precision, shown):
    (tmp_path / "any.yaml").write_text(rules("it > 0") + figures(100))
    terminal = cli("reproduce", "any.yaml", "--precision", str(precision)).stdout
    for text in (terminal, (tmp_path / "xpsim-findings/index.html").read_text()):
        assert text.count("±8.0%") == 5 * shown
        assert ("± is the 95% interval" in text) == shown


def test_a_heat_map_shows_them_too(judged):
    drawn = judged(rules("it > 0")).plot().axes
    assert "100\n±8.0%" in [text.get_text() for text in drawn[0].texts]
    assert "95% interval" in drawn[0].get_xlabel()


def test_a_missed_finding_must_not_lose_another_rule(cli, shipped):
    def run(second, *arguments, status=0):
        (shipped / "any.yaml").write_text(rules("it > 500", second, f"{TOP} > 99"))
        return cli("reproduce", *arguments, status=status).stderr

    run(f"{TOP} > 50", "--update-record")
    entry = json.loads((shipped / "held.json").read_text())["findings"]["any"]
    assert (entry["failed_rules"], entry["unclear_rules"]) == (["R0"], ["R2"])
    run(f"{TOP} > 50", "--check")
    run(f"{TOP} > 101", "--check")
    for lost in (f"{TOP} > 200", f"{TOP} / 0 > 50"):
        assert "'R1' is not on record as failing" in run(lost, "--check", status=1)
