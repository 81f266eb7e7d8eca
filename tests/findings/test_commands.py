"""The commands that a finding prints give its numbers, when a shell runs them."""

import csv
import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import xpsim
from tests.docs.examples import ROOT

RUNNER = xpsim.Runner(seed=3, precision=0.03, jobs=1)

FINDING = """\
format: 1
title: Any
citation: Made up.
claim: None.
mechanism: None.
machine: fast20
set: {{pmem.dimms: 2}}
runs:
  it: {}
rules:
  - {{what: Data moves, holds: it > 0}}
broken: {{what: less power, set: {{pmem.power: 9W}}, where: {{threads: 2}}, fails: Data moves}}
plots:
  - {{run: it, x: threads}}
"""
HOSTILE = "it's $(touch oops) `id`; &"

pytestmark = pytest.mark.filterwarnings("ignore::xpsim.CalibrationWarning")


def in_shell(line):
    xpsim_is = f'xpsim() {{ {shlex.quote(sys.executable)} -m xpsim "$@"; }}\n'
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    subprocess.run(["bash", "-o", "pipefail", "-c", xpsim_is + line], env=environment, check=True)


@pytest.fixture
def compare(tmp_path, monkeypatch):
    """Runs a finding and then its commands, demands the same rates, and returns the commands."""
    monkeypatch.chdir(tmp_path)
    folder = Path(HOSTILE)
    folder.mkdir()
    (folder / "job.fio").write_text("[a]\nioengine=libpmem\nrw=randread\nbs=256\nsize=1g\n")

    def both(grid, axis="threads", metric="bandwidth_gb_s", **options):
        path = folder / "finding.yaml"
        path.write_text(
            FINDING.format(grid)
            .replace("x: threads", f"x: {axis}")
            .replace("{threads: 2}", f"{{{axis}: 2}}")
        )
        (verdict,) = xpsim.reproduce(path, runner=RUNNER, **options)
        again = []
        for command in verdict.commands:
            if " --run " in command.line:
                in_shell(f"{command.line} --json out")
                rows = [point["metrics"] for point in json.loads(Path("out").read_text())]
            else:
                in_shell(f"{command.line} --csv out")
                rows = list(csv.DictReader(Path("out").read_text().splitlines()))
            again += [float(row.get(metric) or float(row["ops_per_second"]) / 1e6) for row in rows]
        rates = sorted(point.number(metric) for point in verdict.runs["it"])
        assert sorted(again) == pytest.approx(rates, rel=1e-6)
        assert not Path("oops").exists()
        return [command.line for command in verdict.commands]

    return both


def test_a_grid_of_microbenchmarks_is_one_sweep(compare):
    grid = "{kind: sweep, op: ntstore, fence: none, threads: [1, 2], set: {bus.mts: [800, 2666]}}"
    (line,) = compare(grid, changes={"pmem.dimms": 1, "bus.mts": 2400})
    assert line.startswith("xpsim sweep --op ntstore --fence none --threads 1,2 ")


def test_cases_that_make_no_grid_get_a_sweep_each(compare):
    cases = "{a: {size: 64, op: load}, b: {size: 1K, op: clwb}, c: {op: load, far: true}}"
    lines = compare(f"{{kind: sweep, threads: [1, 2], cases: {cases}}}")
    assert len(lines) == 3 and all("--threads 1,2" in line for line in lines)


def test_a_programs_own_machine_and_a_break_are_spelled_out(compare):
    machine = xpsim.Machine.load("barlow-256", {"media.read_latency": "900ns"})
    assert (
        len(compare("{kind: sweep, op: load, threads: [1, 2]}", machine=machine, broken=True)) == 2
    )


@pytest.mark.parametrize(
    ("arguments", "metric"),
    [
        ("memory_type: [pmem, dram], access_size: 4K", "bandwidth_gib_s"),
        ("exec_mode: custom, custom_operations: 'r_256,w_64_cache'", "operations_m_s"),
    ],
)
def test_permabench_arguments_become_a_workload_file(compare, arguments, metric):
    grid = f"{{kind: perma-bench, number_threads: [1, 2], {arguments}}}"
    assert all(line.startswith("echo ") for line in compare(grid, "number_threads", metric))


def test_a_file_is_swept(compare):
    (line,) = compare("{file: job.fio, set: {pmem.dimms: [1, 2]}}", "pmem_dimms")
    assert line.startswith("xpsim sweep ")


@pytest.mark.parametrize(
    "grid",
    [
        "{kind: pmem-olap, op: write, threads: [1, 2]}",
        "{kind: sweep, op: clwb, fence_every: 64, threads: [1, 2]}",
    ],
)
def test_what_sweep_cannot_state_is_shown_as_a_run(compare, grid):
    (line,) = compare(grid, machine="apache-256", changes={"pmem.dimms": 1}, broken=True)
    assert line.startswith("xpsim reproduce ")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["write-collapse", "--run", "write"], "did you mean 'writes'"),
        (["daase", "--run", "writes"], "needs one finding"),
        (["--run", "writes"], "one finding"),
    ],
)
def test_a_run_must_be_one_of_one_finding(cli, arguments, cause):
    assert cause in cli("reproduce", *arguments, status=2).stderr
