"""The papers' files, and the sources and measured points of all that ships."""

import math
import re

import pytest

import xpsim
from tests.findings import public
from xpsim.studies.findings import catalogue, running
from xpsim.studies.findings.excerpt import panels
from xpsim.studies.findings.points import Point
from xpsim.studies.findings.verdict import checks
from xpsim.workloads.lattester import Lattester

PAPERS = catalogue.paper_names()
WITH_PUBLIC_DATA = ("benson2022", "yang2020", "write-collapse")


def figures_of(name):
    return running.load_findings(f"{name}-{key}" for key in catalogue.find_paper(name).named)


@pytest.fixture(scope="module")
def shipped():
    return running.load_findings() + [figure for name in PAPERS for figure in figures_of(name)]


@pytest.mark.parametrize("name", PAPERS)
def test_every_number_is_named_or_has_a_reason(name):
    paper = catalogue.find_paper(name)
    known = {catalogue.parts(key)[:2] for key in (*paper.named, *paper.not_reproduced)}
    assert known == {(word, n + 1) for word, count in paper.count.items() for n in range(count)}
    assert all(reason.endswith(".") for reason in paper.not_reproduced.values())


def test_the_microbenchmarks_of_two_papers_are_named():
    def named(paper):
        return {
            catalogue.parts(key)[1] for key in catalogue.find_paper(paper).named if "fig" in key
        }

    assert named("yang2020") >= {2, 3, 4, 5, 9, 12, 13, 15, 17}
    assert named("benson2022") >= {4, 5, 6, 7, 8, 9, 10, 11, 13, 14, 15}


@pytest.mark.parametrize("name", PAPERS)
def test_every_figure_and_panel_can_be_planned(name, monkeypatch):
    class Planned(Exception):
        pass

    def stop(runner, plans, tally):
        assert any(plan.jobs for plan in plans)
        raise Planned

    monkeypatch.setattr(xpsim.Runner, "carry_out", stop)
    for figure in figures_of(name):
        with pytest.raises(Planned):
            xpsim.reproduce(figure.name, *panels(figure, figure.name))


def test_every_note_is_whole(shipped):
    """An unquoted comma between brackets would cut one in two."""
    notes = [note for each in shipped for note in each.document.notes]
    assert notes and [note for note in notes if not note.endswith(".")] == []


def test_gains_and_losses_are_compared_as_ratios(shipped):
    terms = [figure.simulated for each in shipped for figure in each.document.figures]
    assert terms and [term for term in terms if re.search(r"\b1(00)? -|- 1(00)?\b", term)] == []


def test_every_plot_names_its_source(shipped):
    for each in shipped:
        for plot in each.document.plots:
            if asked := catalogue.find_figure(plot.source):
                assert asked[0].entries(asked[1])
            # The CZ120's measurements are from no paper.
            said = catalogue.caption(plot.source)
            assert said != plot.source or (said and each.name == "cz120"), (each.name, plot.title)


def test_every_plot_draws_its_measured_points_and_says_whether_they_were_fitted(shipped):
    for each in shipped:
        for plot in each.document.plots:
            tasks = [task for task in each.tasks.get(plot.run, ()) if task.has(plot.where)]
            measured = [
                task for task in tasks if math.isfinite(task.given.get("measured", math.nan))
            ]
            assert all("fitted" in task.given for task in measured), each.name
            drawn = [p for p in each.document.plots if p.run == plot.run and "measured" in p.y]
            assert drawn or not measured, (each.name, plot.title)


def test_measured_points_are_those_of_the_public_data(shipped, measurements):
    compared = 0
    for each in (each for each in shipped if each.name.startswith(WITH_PUBLIC_DATA)):
        for plot in (plot for plot in each.document.plots if plot.run in each.tasks):
            for task in each.tasks[plot.run]:
                place = each.name, plot.run, task.axes
                rows = public.from_rows(measurements, each, plot.run, task, plot.y[0])
                graph = public.from_graph(measurements, each.name, plot.run, task)
                values = [value for value, _ in rows] if graph is None else [graph]
                assert "measured" in plot.y or not values, place
                if math.isfinite(measured := task.given.get("measured", math.nan)):
                    assert any(measured == pytest.approx(v, rel=0.005) for v in values), place
                    # Figure 17 set a value by hand, and is otherwise in no fit.
                    if rows and not each.name.endswith("fig17"):
                        assert task.given["fitted"] == any(fitted for _, fitted in rows), place
                    compared += 1
    assert compared > 500


def test_the_hardware_itself_passes_the_rules(shipped):
    """A rule that fails on the measured points would misstate its paper."""
    passed = 0
    for finding in (each for each in shipped if each.name.startswith(WITH_PUBLIC_DATA)):

        def as_measured(task):
            value = task.given.get("measured", math.nan)
            unknown = {"write_amplification": math.nan}
            return Point(task.axes, dict.fromkeys(public.METRICS, value) | unknown)

        runs = {name: list(map(as_measured, run)) for name, run in finding.tasks.items()}
        for index in range(len(finding.document.rules)):
            for check in checks(finding, index, runs, {}):
                assert check.holds or not check.clear, (finding.name, check.what, check.evidence)
                passed += check.holds
    assert passed > 60


@pytest.mark.parametrize("name", ["yang2020-fig2", "yang2020-fig12a", "benson2022-fig4b"])
def test_a_figure_runs_to_its_plot(cli, tmp_path, name):
    shown = cli("reproduce", name, "--precision", "0.05", "--jobs", "1").stdout
    assert "measured points are met" in shown
    assert (tmp_path / f"xpsim-findings/{name}.png").read_bytes().startswith(b"\x89PNG")


def test_the_hot_spot_is_sampled_long_enough_to_see_a_stall():
    def longest(changes):
        machine = xpsim.Machine.load("fast20", changes)
        runner = xpsim.Runner(jobs=1)
        plan = Lattester(task="Hotspot", region="4K").outcomes(runner.setup(machine))
        return runner.carry_out([plan])[0][0].figures["longest_us"]

    assert longest({"wear.stall": "0ns"}) < 5 < 40 < longest({})
