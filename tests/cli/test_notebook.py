"""Every kind of result shows as tables in a notebook, and `plot()` returns its figure."""

from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path

import pytest
from matplotlib.figure import Figure

import xpsim
from xpsim.engine.columns import MEANINGS
from xpsim.engine.table import reasons
from xpsim.formats.text import figure
from xpsim.reports.notebook import MAX_ROWS
from xpsim.studies.calibrate.results import StageResult
from xpsim.workloads.programs.profiles import Cost, ProfileRun

pytestmark = pytest.mark.filterwarnings("ignore::xpsim.CalibrationWarning")

QUICK = xpsim.Runner(precision=0.01, jobs=1)
SMALL = xpsim.Machine.load(changes={"cache.size": "1M", "pmem.dimms": 1})
TEXT = "<b>&lt$x$"
"""A user's text, which must not become markup."""


class Page(HTMLParser):
    def __init__(self, result):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(result._repr_html_())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, data):
        self.texts.append(data)


def file(name, text):
    Path(name).write_text(text)
    return name


def sweep():
    result = xpsim.sweep("ntstore", threads=[1, 2], machine=SMALL, runner=QUICK)
    return replace(result, title=TEXT), result.rows[1]["bandwidth_gb_s"]


def one_result():
    (result,) = xpsim.sweep("ntstore", machine=SMALL, runner=QUICK).results
    return replace(result, caveats=(TEXT,)), result.bandwidth_gb_s


def exploration():
    result = xpsim.explore(op="ntstore", threads=[1, 2], size=256, machine=SMALL, runner=QUICK)
    return replace(result, title=TEXT), result.recommended["bandwidth_gb_s"]


def curves():
    result = xpsim.loaded_latency(100, points=2, threads=2, machine=SMALL, runner=QUICK)
    return replace(result, title=TEXT), result.rows[0]["latency_ns"]


def fio():
    job = file("a.fio", f"[{TEXT}]\nioengine=libpmem\nrw=read\nsize=1g\n")
    result = xpsim.run_fio(job, SMALL, runner=QUICK)
    return result, result.rows[0]["iops"]


def permabench():
    workloads = file("a.yaml", f"'{TEXT}':\n  args: {{number_threads: 1}}\n")
    result = xpsim.run_permabench(workloads, SMALL, runner=QUICK)
    return result, result.rows[0]["bandwidth_gb_s"]


def ycsb():
    workload = file("a.properties", "recordcount=100\noperationcount=100\n")
    result = xpsim.run_ycsb(workload, SMALL, runner=QUICK)
    return replace(result, names=[TEXT]), result.rows[0]["operations_per_second"]


def replay():
    result = xpsim.replay(file("a.trace", "0 ntstore 0 4K\n"), SMALL)
    return replace(result, notes=(TEXT,)), result.simulated_ns


def profile():
    run = ProfileRun("pmem", replay()[0], 0, (Cost(TEXT, "a.c:1", "", 42.5, 0, 0),))
    return xpsim.Profile(("./app",), "mine", 0, 1, 1, (), (run,), ()), 42.5


def recording():
    return xpsim.Recording(0, 1, (TEXT,), 1, 2, 3, 4, 5, 6789), 6789


def verdicts():
    text = (
        f"format: 1\ntitle: '{TEXT}'\ncitation: a\nclaim: b\nmechanism: c\n"
        "runs: {it: {kind: sweep, op: ntstore, threads: [1, 2]}}\n"
        "rules: [{what: It writes, holds: it > 0}]\nplots: [{run: it, x: threads}]\n"
    )
    return xpsim.reproduce(file("a.yaml", text), machine=SMALL, runner=QUICK)


def verdict():
    return verdicts()[0], "holds"


def validation():
    data = file("a.csv", "op,pattern,threads,access_size,bandwidth_gb_s\nload,random,1,256,1.75\n")
    result = xpsim.validate(data, machine=SMALL, runner=QUICK)
    return replace(result, rows=result.rows.assign(machine=TEXT)), 1.75


def calibration():
    return xpsim.Calibration(SMALL, SMALL, (StageResult(TEXT, 9, 20.0, 7.25, ()),)), 7.25


KINDS = (
    *(sweep, one_result, exploration, curves, fio, permabench, ycsb, replay, profile, recording),
    *(verdict, validation, calibration),
)


@pytest.mark.parametrize("make", KINDS)
def test_a_result_shows_its_figures_and_returns_its_plot(make, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result, value = make()
    page = Page(result)
    assert "table" in page.tags and figure(value) in page.texts
    assert "b" not in page.tags and any(TEXT in text for text in page.texts)

    files = set(tmp_path.iterdir())
    drawing = result.plot()
    assert isinstance(drawing, Figure) and drawing.axes[0].has_data()
    assert set(tmp_path.iterdir()) == files


def test_a_figure_shows_without_pyplot():
    assert recording()[0].plot()._repr_png_().startswith(b"\x89PNG")


def test_what_reproduce_returns_is_a_list_that_shows_as_a_table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    listed = verdicts()
    assert listed == [listed[0]] and "It writes" in Page(listed).texts
    listed.append(listed[0])
    assert Page(listed).tags.count("tr") == 3


def test_a_long_table_is_cut_and_says_so():
    result = sweep()[0]
    page = Page(replace(result, rows=result.rows * 50))
    assert page.tags.count("tr") == 1 + MAX_ROWS
    assert f"These are the first {MAX_ROWS} of 100 rows." in page.texts


def test_every_shared_column_has_a_meaning():
    assert {"bandwidth_gb_s", *reasons(one_result()[0])} == set(MEANINGS)
