"""Figures by name, on a small paper written here."""

import json
import math
import re

import pytest

import xpsim
from xpsim.studies.findings import catalogue, running

QUICK = ("--precision", "0.05", "--jobs", "1")

PAPER = """\
format: 1
paper: Doe et al., $DaMoN$ 2021
citation: Doe, in full.
count: {fig: 4, table: 1}
named:
  fig2:
    title: Write bandwidth
    machine: fast20
    fitted: true
    runs:
      writes:
        kind: sweep
        op: ntstore
        pattern: [individual, random]
        size: [64, 256]
        held_out: {size: 256}
        measured: [~, 1.4, 90, 1.3]
    plots:
      - &panel {title: In order, source: doe2021-fig2a, run: writes, where: {pattern: individual}, x: size, y: [bandwidth_gb_s, measured]}
      - {<<: *panel, title: Random, source: doe2021-fig2b, where: {pattern: random}, levels: {peak: 2}}
  fig3: {title: Borrowed, finding: lender}
not_reproduced:
  fig1: It is a diagram.
  fig2c: It needs a database.
  fig4: It is a diagram.
  table1: It describes the server.
"""  # noqa: E501

LENDER = """\
format: 1
title: Reads scale
citation: Doe.
claim: They do.
mechanism: More lines in flight.
runs:
  reads: {kind: sweep, op: load, threads: [1, 2, 4], measured: [{threads: 2, value: 8}]}
  other: {kind: sweep, op: ntstore, threads: [1, 2]}
rules:
  - {what: They scale, holds: reads(threads=2) > reads(threads=1)}
plots:
  - {source: doe2021-fig3, run: reads, where: {threads: [1, 2]}, x: threads, y: [bandwidth_gb_s, measured]}
  - {source: "doe2021-fig3, with writes", run: other, x: threads}
"""  # noqa: E501


@pytest.fixture(autouse=True)
def paper(tmp_path, monkeypatch):
    for folder in ("figures", "findings"):
        (tmp_path / folder).mkdir()
    monkeypatch.setattr(catalogue, "figures_directory", lambda: tmp_path / "figures")
    monkeypatch.setattr(running, "shipped_directory", lambda: tmp_path / "findings")
    (tmp_path / "findings/lender.yaml").write_text(LENDER)

    def write(text):
        (tmp_path / "figures/doe2021.yaml").write_bytes(text.encode())
        catalogue.read_paper.cache_clear()

    write(PAPER)
    return write


def simulated(name):
    (figure,) = xpsim.reproduce(name, runner=xpsim.Runner(precision=0.05, jobs=1))
    return figure


def points(name):
    (figure,) = running.load_findings([name])
    return {run: [[*task.axes.values()] for task in tasks] for run, tasks in figure.tasks.items()}


def test_a_figure_has_a_table_a_plot_and_a_page_but_no_verdict(cli, tmp_path):
    shown = cli("reproduce", "doe2021-fig2", "--json", "out.json", *QUICK).stdout
    assert re.search(r"(?m)^ *64 B +[0-9.]+ +90\.0$", shown)
    assert "1 of its 3 measured points took part in a fit" in shown
    assert "2 of its 3 measured points are met" in shown
    (entry,) = json.loads((tmp_path / "out.json").read_text())
    assert (entry["name"], entry["verdict"], entry["holds"]) == ("doe2021-fig2", None, None)
    assert (tmp_path / "xpsim-findings/doe2021-fig2.png").read_bytes().startswith(b"\x89PNG")
    assert "None" not in re.sub(
        r"base64,\S+", "", (tmp_path / "xpsim-findings/index.html").read_text()
    )


def test_only_the_points_of_a_figure_are_simulated():
    assert len(points("doe2021-fig2")["writes"]) == 4
    assert points("doe2021-fig2b") == {"writes": [["random", "64"], ["random", "256"]]}
    assert points("doe2021-fig3") == {"reads": [["1"], ["2"]]}
    assert [each.name for each in running.load_findings()] == ["lender"]


@pytest.mark.parametrize("name", ["Doe2021-Fig2B", "doe-figure-2b", "doe2021 fig. 02(b)"])
def test_a_name_may_be_spelled_loosely(name):
    assert [each.name for each in running.load_findings([name])] == ["doe2021-fig2b"]


def test_a_plot_names_its_source_and_tells_the_points_apart(tmp_path):
    simulated("doe2021-fig2b").plot(tmp_path / "plot.svg")
    texts = re.findall(r"<!-- (.*) -->", (tmp_path / "plot.svg").read_text())
    assert {
        "Doe et al., $DaMoN$ 2021, figure 2b",
        "simulated",
        "measured, took part in a fit",
        "measured, took part in no fit",
        "printed, took part in a fit: peak",
    } <= set(texts)


def test_a_measured_point_can_be_placed_by_its_axes():
    first, second = simulated("doe2021-fig3").runs["reads"]
    assert math.isnan(first.number("measured"))
    assert second.number("measured") == 8


@pytest.mark.parametrize(("inverse", "power"), [("false", 1), ("true", -1)])
def test_a_plot_can_show_ratios(paper, inverse, power):
    relative = f"against: {{size: 64}}, inverse: {inverse}"
    paper(PAPER.replace("levels: {peak: 2}", relative))
    figure = simulated("doe2021-fig2b")
    small, large = (point.number("bandwidth_gb_s") for point in figure.runs["writes"])
    ((_, (point,)),) = figure.panels
    assert point.number("bandwidth_gb_s") == pytest.approx((large / small) ** power)
    assert point.number("measured") == pytest.approx((1.3 / 90) ** power)


def test_the_list_has_commands_and_reasons(cli):
    listed = cli("reproduce", "--list").stdout
    assert re.search(r"xpsim reproduce doe2021-fig2 +Write bandwidth", listed)
    assert re.search(r"xpsim reproduce doe2021-fig2b +Random", listed)
    assert re.search(r"fig1, fig4 +It is a diagram\.", listed)
    assert "Reads scale" in listed
    assert "Reads scale" not in cli("reproduce", "--list", "doe2021").stdout
    assert "fig3" not in cli("reproduce", "--list", "doe2021-fig2").stdout


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("doe2021-fig1", "doe2021-fig1 is not reproduced. It is a diagram."),
        ("doe2021-fig1b", "It is a diagram."),
        ("doe2021-fig2c", "It needs a database."),
        ("doe2021-table1", "It describes the server."),
        ("doe2021-fig2d", "expected one of doe2021-fig2a, doe2021-fig2b"),
        ("doe2021-fig9", "one of fig2, fig3"),
        ("doe2021-fig0", "one of fig2, fig3"),
        ("doe2021", "one of fig2, fig3"),
        ("roe2021-fig2", "unknown paper 'roe2021'; expected one of doe2021"),
        ("fig2", "such as doe2021-fig2"),
    ],
)
def test_a_name_that_cannot_run_says_why(cli, name, cause):
    assert cause in cli("reproduce", name, status=2).stderr


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("fig4: It", "fig5: It", 25, "past the paper's last"),
        ("fig4: It", "fig3: It", 25, "both named and not reproduced"),
        ("fig4: It", "four: It", 25, "is no figure"),
        ("    fitted: true", "    rules: []", 9, "unknown key 'rules'"),
        ("[~, 1.4, 90, 1.3]", "[1, 2]", 11, "expected one a point, 4"),
        ("[~, 1.4, 90, 1.3]", "[~, 1.4, much, 1.3]", 17, "number"),
        ("[~, 1.4, 90, 1.3]", "[{size: 64, value: 1}]", 11, "fits 2 points"),
        ("[~, 1.4, 90, 1.3]", "[{size: 64, pattern: random}]", 11, "expected a number"),
        ("[~, 1.4, 90, 1.3]", "[1, {size: 64, value: 1}]", 11, "either all numbers"),
        ("held_out: {size: 256}", "held_out: {size: 512}", 11, "no point has these values"),
        ("levels: {peak: 2}", "against: {threads: 1}", 20, "no axis 'threads'"),
        ("where: {pattern: random}", "where: {pattern: chase}", 20, "pattern is never chase"),
        ("where: {pattern: random}", "run: reads", 20, "no run reads"),
    ],
)
def test_a_faulty_paper_names_its_line(cli, paper, old, new, line, cause):
    paper(PAPER.replace(old, new))
    message = cli("reproduce", "doe2021-fig2b", *QUICK, status=2).stderr
    assert f"doe2021.yaml:{line}: " in message
    assert cause in message


def test_a_paper_saved_on_windows_reads_the_same(paper):
    before = points("doe2021-fig2b")
    paper("\ufeff" + PAPER.replace("\n", "\r\n").rstrip())
    assert points("doe2021-fig2b") == before
