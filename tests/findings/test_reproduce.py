"""`xpsim reproduce`, on small findings written here."""

import json
import re
import shutil

import pytest

import xpsim
from xpsim.studies.findings import running

QUICK = ("--precision", "0.05", "--jobs", "1")

FINDING = """\
format: 1
title: Small writes are <slow> [bold]$x$
citation: Made up.
claim: 64 B writes get a quarter.
mechanism: XPLines.
machine: fast20
set: {pmem.dimms: 1}
prices: {dimm: 10}
runs:
  writes: {kind: sweep, op: ntstore, pattern: random, fence: none, size: [64, 256]}
rules:
  - what: 256 B is faster
    holds: writes(size=256) > 2 * writes(size=64)
figures:
  - {id: paper-1, what: Met, printed: 0.1, bound: lower, unit: GB/s, simulated: max(writes)}
  - {id: paper-2, what: Missed, printed: 500, unit: GB/s, simulated: max(writes)}
  - {what: Price, printed: 8, up_to: 9, unit: EUR, simulated: price("dimm")}
plots:
  - {title: $\\broken$, run: writes, x: size}
"""
MISSED = FINDING.replace("> 2 *", "> 200 *")


@pytest.fixture
def finding(tmp_path):
    def write(text=FINDING):
        path = tmp_path / "small.yaml"
        path.write_bytes(text.encode())
        return path

    return write


def verdict_of(path, **options):
    (verdict,) = xpsim.reproduce(path, runner=xpsim.Runner(precision=0.05, jobs=1), **options)
    return verdict


def rates(verdict, run="writes"):
    return [point.number("bandwidth_gb_s") for point in verdict.runs[run]]


def test_a_finding_gives_a_verdict_figures_a_plot_and_a_page(cli, finding, tmp_path):
    shown = cli("reproduce", finding(), "--json", "out.json", "--out", "report", *QUICK).stdout
    assert "small: direction" in shown
    assert "Small writes are <slow> [bold]$x$" in shown
    assert re.search(r"Missed +500 .* missed", shown)
    (entry,) = json.loads((tmp_path / "out.json").read_text())
    assert (entry["name"], entry["holds"]) == ("small", True)
    assert [figure["met"] for figure in entry["figures"]] == [True, False, True]
    assert [figure["deviation"] for figure in entry["figures"]][::2] == [0, pytest.approx(1 / 9)]
    assert (tmp_path / "report/small.png").read_bytes().startswith(b"\x89PNG")
    page = (tmp_path / "report/index.html").read_text()
    assert "&lt;slow&gt;" in page
    assert "<slow>" not in page
    assert "paper: 1 of 2 printed bandwidths" in page


def test_the_page_sets_backticks_as_code_and_escapes_them(finding, tmp_path):
    verdict = verdict_of(finding(FINDING.replace("XPLines.", "Try `--set <b>` or ` <i>.")))
    page = xpsim.write_findings([verdict], tmp_path).read_text()
    assert "Try <code>--set &lt;b&gt;</code> or ` &lt;i&gt;." in page


def test_the_result_of_one_finding_has_its_plot(finding):
    verdicts = xpsim.reproduce(finding(), runner=xpsim.Runner(precision=0.05, jobs=1))
    assert verdicts.plot().axes[0].get_xlabel() == "access size"
    verdicts.append(verdicts[0])
    with pytest.raises(xpsim.InputError, match="each of these 2 results has its own plot"):
        verdicts.plot()


def test_a_miss_is_shown_as_missed(cli, finding, tmp_path):
    assert "small: missed" in cli("reproduce", finding(MISSED), *QUICK).stdout
    assert (
        "0 reproduced, 0 direction, 1 missed"
        in (tmp_path / "xpsim-findings/index.html").read_text()
    )


@pytest.mark.parametrize(("needed", "holds"), [(2, True), (3, False)])
def test_figures_decide_only_where_the_rule_says_so(finding, needed, holds):
    assert verdict_of(finding(f"{FINDING}figures_needed: {needed}\n")).holds is holds


def test_a_price_can_be_replaced(finding):
    price = verdict_of(finding(), prices={"dimm": 4}).figures[2]
    assert (price.simulated, price.deviation, price.met) == (4, -0.5, False)


def test_a_users_change_outranks_the_file_but_not_an_axis(finding):
    plain = rates(verdict_of(finding()))
    assert rates(verdict_of(finding(), changes={"pmem.dimms": 2}))[0] > 1.5 * plain[0]
    varied = FINDING.replace("size: [64, 256]", "size: [64, 256], set: {pmem.dimms: [1, 2]}")
    assert rates(verdict_of(finding(varied), changes={"pmem.dimms": 6}))[:2] == plain


def test_another_machine_replaces_only_the_findings_own(finding):
    path = finding(FINDING.replace("size: [64", "machine: [fast20, apache-128], size: [64"))
    weak = xpsim.Machine.load("fast20", {"pmem.power": "12W"})
    before, after = rates(verdict_of(path)), rates(verdict_of(path, machine=weak))
    assert after[1] < before[1]
    assert after[2:] == before[2:]


def test_groups_run_at_once_and_every_style_is_drawn(finding, tmp_path):
    text = FINDING.replace("size: [64", "threads: [1, 2], size: [64").replace(
        "rules:",
        """\
  mixed:
    kind: groups
    groups:
      readers: {count: 2, operations: [{steps: [{op: load, size: 4K, range: {size: 1G}}]}]}
      writers: {count: 1, operations: [{steps: [{op: ntstore, size: 64, range: {size: 1G, base: 1G}}]}]}
rules:""",  # noqa: E501
    )
    text += "  - {run: writes, x: size, style: heatmap}\n  - {run: writes, x: size, style: bars}\n"
    text += "  - {run: figures, x: figure, y: [simulated, printed], style: bars}\n"
    verdict = verdict_of(finding(text))
    parts = [verdict.runs["mixed"][0].number(f"group{n}_gb_s") for n in (1, 2)]
    assert min(parts) > 0
    assert [sum(parts)] == pytest.approx(rates(verdict, "mixed"))
    assert "data:image/png" in xpsim.write_findings([verdict], tmp_path).read_text()


def test_check_fails_only_when_what_held_is_lost(cli, finding, shipped):
    def run(text, *arguments, status=0):
        shutil.copy(finding(text), shipped)
        return cli("reproduce", *arguments, status=status).stderr

    run(MISSED, "--update-record")
    run(MISSED, "--check", *QUICK)
    run(FINDING, "--update-record")
    run(FINDING, "--check", *QUICK)
    assert "as direction, and is now missed" in run(MISSED, "--check", *QUICK, status=1)
    fewer = FINDING.replace("printed: 0.1", "printed: 100")
    assert "down from 1" in run(fewer, "--check", *QUICK, status=1)
    assert "drop the other options" in run(FINDING, "--update-record", *QUICK, status=2)
    (shipped / "small.yaml").rename(shipped / "other.yaml")
    assert "as direction, and is now gone" in cli("reproduce", "--check", *QUICK, status=1).stderr


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("format: 1", "format: 2", 1, "format"),
        ("claim:", "clame:", 4, "did you mean 'claim'"),
        ("kind: sweep", "kind: sweeep", 10, "did you mean 'sweep'"),
        ("op: ntstore", "op: ntstore, thread: 2", 10, "thread: unknown key"),
        ("[64, 256]", "[64, 25x]", 10, "not a size"),
        ("[64, 256]", "[64, 256], measured: [1]", 10, "expected one a point"),
        ("[64, 256]", "[64, 256, 64]", 10, "listed twice"),
        ("[64, 256]", "[64, 256], set: {pmem.dims: 1}", 10, "pmem.dims"),
        ("[64, 256]", "[64, 256], threads: 900", 10, "threads"),
        ("size=64", "size=128", 12, "size is never 128"),
        ("writes(size=256)", "writes.speed(size=256)", 12, "no metric 'speed'"),
        ("printed: 500", "printed: 0", 16, "above 0"),
        ("x: size", "x: threads", 19, "no axis 'threads'"),
        ("x: size", "x: size, style: heatmap", 19, "heat map"),
    ],
)
def test_a_faulty_file_names_its_line(cli, finding, old, new, line, cause):
    message = cli("reproduce", finding(FINDING.replace(old, new)), *QUICK, status=2).stderr
    assert f"small.yaml:{line}: " in message
    assert cause in message


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["write-colapse"], "did you mean 'write-collapse'"),
        (["absent.yaml"], "cannot read"),
        (["write-collapse", "--price", "dram=3"], "use no prices"),
        (["benson2022", "--price", "dram=cheap"], "expected NAME=PRICE"),
        (["benson2022", "--price", "dram=nan"], "above 0"),
        (["write-collapse", "--set", "pmem.dims=1"], "pmem.dims"),
    ],
)
def test_bad_arguments_exit_2(cli, arguments, cause):
    message = cli("reproduce", *arguments, status=2).stderr
    assert cause in message
    assert "write-collapse.yaml" not in message


def test_a_file_saved_on_windows_reads_the_same(finding):
    saved = "\ufeff" + FINDING.replace("\n", "\r\n").rstrip()
    assert verdict_of(finding(saved)).figures == verdict_of(finding()).figures


def test_findings_are_listed_and_found_by_paper(cli):
    findings = cli("reproduce", "--list").stdout.partition("\n\n")[0]
    listed = [line.split()[0] for line in findings.splitlines()[2:]]
    assert listed == xpsim.shipped_findings()
    assert listed[0] == "write-collapse"
    of_paper = [each.name for each in running.load_findings(["Benson2022", "benson2022-eadr"])]
    assert of_paper == [name for name in listed if name.startswith("benson2022-")]


def test_the_first_command_shows_measured_beside_simulated_and_says_why(cli):
    shown = cli("reproduce", "write-collapse", *QUICK).stdout
    assert re.search("measured GB/s +simulated GB/s +(95% +)?amplification", shown)
    assert re.search(r"(?m)^ *24 +0\.839 +[0-9.]+ +(±[0-9.]+% +)?█", shown)
    assert "Why: " in shown
