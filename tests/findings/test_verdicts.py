"""The three verdicts, the record, and the broken machines."""

import json
from dataclasses import replace

import pytest

import xpsim
from xpsim.engine import jobs

QUICK = ("--precision", "0.05", "--jobs", "1")
RUNNER = xpsim.Runner(precision=0.05, jobs=1)

FINDING = """\
format: 1
title: Small writes are slow
citation: Made up.
claim: 64 B writes get a quarter.
mechanism: XPLines.
hypothesis: true
fitted: false
machine: fast20
set: {pmem.dimms: 1}
prices: {one: 1}
runs:
  writes: {kind: sweep, op: ntstore, pattern: random, fence: none, size: [64, 256, 512]}
rules:
  - what: A quarter
    holds: between(writes(size=64) / writes(size=256), 0.1, 0.5)
  - what: Data moves
    holds: writes > 0
broken:
  what: a slow <bus>
  set: {bus.mts: 100}
  fails: A quarter
plots:
  - {run: writes, x: size}
"""
MISSED = FINDING.replace("0.1, 0.5", "0.01, 0.02")


def figures(met, missed):
    printed = [1] * met + [9] * missed
    entries = (
        f'{{what: F{n}, printed: {x}, unit: EUR, simulated: price("one")}}'
        for n, x in enumerate(printed)
    )
    return f"figures: [{', '.join(entries)}]\n"


@pytest.fixture
def judged(tmp_path):
    def run(text, **options):
        (tmp_path / "small.yaml").write_text(text)
        (verdict,) = xpsim.reproduce(tmp_path / "small.yaml", runner=RUNNER, **options)
        return verdict

    return run


@pytest.fixture
def altered(monkeypatch):
    """Gives every simulation these fields in place of its own, and lists the simulations."""

    def alter(**fields):
        simulate, machines = jobs.simulate, []

        def changed(workload, machine, **options):
            machines.append(machine)
            return replace(simulate(workload, machine, **options), **fields)

        monkeypatch.setattr(jobs, "simulate", changed)
        return machines

    return alter


@pytest.mark.parametrize(
    ("text", "level"),
    [
        (FINDING + figures(3, 1), "reproduced"),
        (FINDING + figures(2, 1), "direction"),
        (FINDING, "direction"),
        (MISSED + figures(4, 0), "missed"),
    ],
    ids=["three quarters", "two thirds", "no figures", "a failed rule"],
)
def test_the_verdict_follows_from_rules_and_figures(judged, text, level):
    entry = judged(text).to_dict()
    assert (entry["verdict"], entry["holds"]) == (level, level != "missed")


def test_the_error_of_a_simulation_reaches_rules_and_figures(judged, altered):
    rate = judged(FINDING).runs["writes"][1].number("bandwidth_gb_s")
    text = (
        f"{FINDING}figures: [{{what: F, printed: {rate}, unit: GB/s, simulated: writes(size=256)}}]"
    )
    altered(relative_error=0.01)
    assert judged(text).verdict == "reproduced"
    altered(relative_error=0.4)
    noisy = judged(text)
    assert (noisy.verdict, noisy.rules[0].clear, noisy.figures[0].met) == ("missed", False, False)
    assert noisy.figures[0].error == pytest.approx(0.4 * noisy.figures[0].simulated)


def test_a_point_that_runs_again_has_a_longer_sample(judged, altered):
    altered(relative_error=0.4)
    first, _, unread = judged(FINDING).runs["writes"]
    assert (first.precision, unread.precision) == (16 * RUNNER.precision, RUNNER.precision)
    assert first.number("simulated_ns") > unread.number("simulated_ns")


def test_terminal_page_and_json_say_what_the_verdict_rests_on(cli, tmp_path, altered):
    altered(caveats=("The buffer never filled.",))
    text = FINDING + figures(1, 1).replace("F0,", "F0, fitted: true,")
    (tmp_path / "small.yaml").write_text(text)
    done = cli("reproduce", "small.yaml", "--json", "out.json", *QUICK)
    page = (tmp_path / "xpsim-findings/index.html").read_text()
    for shown in (done.stdout + done.stderr, page):
        assert "fast20, with pmem.dimms=1" in shown
        assert "1 of its 2 figures, marked †, took part in a fit" in shown
        assert "It is a hypothesis" in shown
        assert "xpsim sweep --op ntstore --pattern random --fence none" in shown
        assert "writes(size=64) and 2 more: The buffer never filled." in shown
    assert "by default `sweep` fences" in done.stdout + done.stderr
    assert "by default <code>sweep</code> fences" in page
    assert "a slow &lt;bus&gt;" in page
    (entry,) = json.loads((tmp_path / "out.json").read_text())
    assert (entry["machines"], entry["settings"]) == (["fast20"], {"pmem.dimms": "1"})
    assert (entry["hypothesis"], entry["fitted"]) == (True, False)
    assert [figure["fitted"] for figure in entry["figures"]] == [True, False]
    assert entry["commands"][0]["line"] in done.stdout
    assert entry["runs"]["writes"][0]["caveats"] == ["The buffer never filled."]


def test_a_file_that_is_silent_on_a_fit_is_not_said_to_be_independent(cli, tmp_path):
    (tmp_path / "small.yaml").write_text(FINDING.replace("fitted: false\n", ""))
    assert "Fit: The finding's file does not say" in cli("reproduce", "small.yaml", *QUICK).stdout


def test_the_broken_run_can_be_seen(cli, tmp_path):
    (tmp_path / "small.yaml").write_text(FINDING)
    shown = cli("reproduce", "small.yaml", "--broken", *QUICK).stdout
    assert "small: missed" in shown
    assert "This run has a slow <bus>" in shown
    assert "--set bus.mts=100" in shown


def test_a_check_simulates_only_the_broken_points_that_its_rule_reads(judged, altered):
    machines = altered()
    (control,) = judged(FINDING, check=True).controls
    assert control.noticed
    assert [machine["bus.mts"] for machine in machines] == [2666] * 3 + [100] * 2


HARMLESS = ("set: {bus.mts: 100}", "set: {os.dax: false}")


@pytest.mark.parametrize(
    ("text", "noticed"),
    [
        (FINDING.replace(*HARMLESS), False),
        (FINDING.replace("fails: A quarter", "fails: Data moves"), False),
        (MISSED.replace(*HARMLESS), False),
        (MISSED, True),
        (FINDING.replace("0.1, 0.5", "5, 6"), False),
    ],
    ids=["harmless break", "blind rule", "missed anyway", "missed by more", "missed by less"],
)
def test_a_rule_must_fail_because_of_the_break(judged, text, noticed):
    assert [control.noticed for control in judged(text, check=True).controls] == [noticed]


def test_a_failure_within_the_error_is_not_noticed(judged, altered):
    altered(relative_error=0.4)
    (control,) = judged(FINDING, check=True).controls
    assert not control.noticed
    assert "sampling error" in control.evidence


def test_a_break_outranks_an_axis_and_keeps_to_its_points(judged):
    text = FINDING.replace("512]}", "512], set: {bus.mts: [2400, 2666]}}").replace(
        "  fails:", "  where: {size: 512, machine: fast20}\n  fails:"
    )
    sound, broken = (judged(text, broken=flag).runs["writes"] for flag in (False, True))
    slower = [
        b.number("bandwidth_gb_s") < a.number("bandwidth_gb_s")
        for a, b in zip(sound, broken, strict=True)
    ]
    assert slower == [False, False, True] * 2


def test_a_break_can_be_another_machine(judged):
    text = FINDING.replace("set: {bus.mts: 100}", "machine: barlow-256")
    assert judged(text, broken=True).machines == ["barlow-256"]


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("fails: A quarter", "fails: A quater", 21, "did you mean 'A quarter'"),
        ("  set: {bus.mts: 100}\n", "", 19, "nothing is broken"),
        ("bus.mts: 100", "bus.mst: 100", 20, "bus.mst"),
        ("set: {bus.mts: 100}", "machine: slow20", 20, "slow20"),
        ("  fails:", "  where: {size: 128}\n  fails:", 21, "no point has these values"),
        ("fitted: false", "fitted: partly", 7, "fitted"),
    ],
)
def test_a_faulty_key_names_its_line(cli, tmp_path, old, new, line, cause):
    (tmp_path / "small.yaml").write_text(FINDING.replace(old, new))
    message = cli("reproduce", "small.yaml", "--check", *QUICK, status=2).stderr
    assert f"small.yaml:{line}: " in message
    assert cause in message


def test_check_fails_when_a_verdict_falls_or_a_break_goes_unnoticed(cli, shipped):
    def run(text, *arguments, status=0):
        (shipped / "small.yaml").write_text(text)
        return cli("reproduce", *arguments, status=status).stderr

    best = FINDING + figures(1, 0)
    run(best, "--update-record")
    run(best, "--check", *QUICK)
    assert "as reproduced, and is now direction" in run(FINDING, "--check", *QUICK, status=1)
    harmless = best.replace(*HARMLESS)
    assert "'A quarter' does not notice a slow" in run(harmless, "--check", *QUICK, status=1)
    assert "drop the other options" in run(best, "--update-record", "--broken", status=2)
    run(FINDING, "--update-record")
    run(best, "--check", *QUICK)
    assert "as direction, and is now missed" in run(MISSED, "--check", *QUICK, status=1)


def test_a_record_of_format_1_still_guards(cli, shipped):
    (shipped / "held.json").write_text('{"format": 1, "held": ["small"], "bandwidths_met": {}}')
    for text, status in ((FINDING, 0), (MISSED, 1)):
        (shipped / "small.yaml").write_text(text)
        cli("reproduce", "--check", *QUICK, status=status)
