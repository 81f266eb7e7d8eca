"""Each study takes each kind of workload, and all of them share one store."""

import csv
import json
import math
import re
from dataclasses import replace
from pathlib import Path

import numpy
import pytest

import xpsim
from xpsim import InputError, Runner, _core

QUICK = ("--precision", 0.02)
RUNNER = Runner(precision=0.02)
DIMMS = ("--set", "pmem.dimms=1,6")

FILES = {
    "job.fio": """[global]
ioengine=libpmem
size=1g
norandommap
time_based
runtime=2
[table]
rw=randread
bs=256
numjobs=8
[log]
rw=write
bs=4k
numjobs=2
direct=1
""",
    "scan.yaml": """scan:
  matrix: {number_threads: [2, 8]}
  args: {operation: read, exec_mode: sequential, access_size: 4K, memory_range: 1G}
""",
    "loads.trace": "".join(f"LD {n * 4096:#x}\n" for n in range(2000)),
}
PARTS = {
    "job.fio": ["table read", "log write"],
    "scan.yaml": ["scan (2 threads)", "scan (8 threads)"],
    "loads.trace": ["loads.trace"],
}
FINDING = """format: 1
title: More DIMMs are faster
citation: Made up.
claim: Six beat one.
mechanism: They work in parallel.
runs:
  mine: {ARGUMENTS, set: {pmem.dimms: [1, 6]}}
rules:
  - {what: Six beat one, holds: sum(mine(pmem_dimms=6)) > sum(mine(pmem_dimms=1))}
plots:
  - {run: mine, x: pmem_dimms}
"""

pytestmark = pytest.mark.filterwarnings("ignore::xpsim.CalibrationWarning")
each_file = pytest.mark.parametrize("file", FILES)


@pytest.fixture(autouse=True)
def _files(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    for name, text in FILES.items():
        Path(name).write_text(text)


@pytest.fixture
def simulated(monkeypatch):
    """A list that grows with each real simulation or replay."""
    calls = []

    def count(name):
        real = getattr(_core, name)
        monkeypatch.setattr(_core, name, lambda *given: calls.append(name) or real(*given))

    for name in ("simulate", "replay_files", "replay_arrays"):
        count(name)
    return calls


def rows(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def finding(arguments):
    """Its folder is not the working directory, since a finding names files from where it lies."""
    path = Path("findings/mine.yaml")
    path.parent.mkdir(exist_ok=True)
    path.write_text(FINDING.replace("ARGUMENTS", arguments))
    return path


def rates(verdict):
    return [point.number("bandwidth_gb_s") for point in verdict.runs["mine"]]


@each_file
def test_a_sweep_has_the_rows_of_a_run_on_each_machine(cli, file):
    outputs = ("--csv", "s.csv", "--json", "s.json", "--plot", "s.svg")
    shown = cli("sweep", file, *DIMMS, *outputs, *QUICK).stdout
    swept = rows("s.csv")
    assert [(row.get("part", file), row["pmem.dimms"]) for row in swept] == [
        (part, dimms) for part in PARTS[file] for dimms in "16"
    ]
    for dimms, own in (("1", swept[::2]), ("6", swept[1::2])):
        cli("run", file, "--set", f"pmem.dimms={dimms}", "--csv", "r.csv", *QUICK)
        alone = rows("r.csv")
        assert [{column: row[column] for column in alone[0]} for row in own] == alone
    assert all(part in shown for part in PARTS[file])
    assert json.loads(Path("s.json").read_text())["axes"]["pmem.dimms"] == ["1", "6"]
    assert "pmem.dimms" in Path("s.svg").read_text()


@pytest.mark.parametrize(
    ("file", "combine"),
    [("job.fio", sum), ("scan.yaml", lambda both: math.sqrt(both.prod())), ("loads.trace", sum)],
)
def test_explore_and_findings_judge_a_file_by_what_a_sweep_shows(file, combine):
    settings = {"pmem.dimms": [1, 6]}
    found = xpsim.explore(file, settings=settings, runner=RUNNER)
    assert list(found["pmem.dimms"]) == ["6", "1"]
    assert bool(found.fresh_seeds) == (file != "loads.trace")
    combined = []
    for seed in found.fresh_seeds or [1]:
        runner = replace(RUNNER, seed=seed)
        swept = xpsim.sweep(workload=file, settings=settings, runner=runner)
        combined.append([combine(each) for each in swept["bandwidth_gb_s"].reshape(-1, 2).T])
    assert found["bandwidth_gb_s"][::-1] == pytest.approx(numpy.mean(combined, axis=0), rel=1e-3)

    (verdict,) = xpsim.reproduce(finding(f"file: ../{file}"), runner=runner)
    assert verdict.holds and rates(verdict) == pytest.approx(combined[-1], rel=1e-3)
    parts = json.dumps(PARTS[file])
    (verdict,) = xpsim.reproduce(finding(f"file: ../{file}, part: {parts}"), runner=runner)
    assert rates(verdict) == list(swept["bandwidth_gb_s"].reshape(-1, 2).T.flat)


def test_a_fio_job_can_be_explored_for_its_latency(cli):
    cli("explore", "job.fio", *DIMMS, "--minimize", "p99_ns", "--csv", "e.csv", *QUICK)
    best, worst = rows("e.csv")
    assert best["pmem.dimms"] == "6" and 0 < float(best["p99_ns"]) < float(worst["p99_ns"])


def test_a_machine_that_cannot_run_the_file_is_named_or_left_out(cli):
    modes = ("job.fio", "--set", "pmem.mode=app-direct,memory", *QUICK)
    assert "with pmem.mode = memory: job.fio:7" in cli("sweep", *modes, status=2).stderr
    assert "left out 2 designs" in cli("explore", *modes, *DIMMS).stderr


@pytest.mark.parametrize(
    ("arguments", "figure"),
    [
        ({"kind": "sweep", "op": "clwb", "threads": 4}, "bandwidth_gb_s"),
        ({"kind": "pmem-olap", "op": "read", "threads": 8}, "bandwidth_gb_s"),
        ({"kind": "perma-bench", "operation": "read", "number_threads": 8}, "bandwidth_gb_s"),
        ({"kind": "fio", "rw": "read", "size": "1g", "numjobs": 4}, "bandwidth_gb_s"),
        ({"kind": "elf", "query": "exact", "placement": "pmem", "rows": 2000}, "query_ns"),
    ],
    ids=lambda value: value["kind"] if isinstance(value, dict) else "",
)
def test_a_findings_arguments_are_a_workload_for_every_study(arguments, figure, simulated):
    runner, settings = Runner(precision=0.02, store="points"), {"pmem.dimms": [1, 6]}
    text = ", ".join(f"{name}: {value}" for name, value in arguments.items())
    path = finding(text)
    # A rule that the error leaves unclear would have its points run again at another precision.
    text = re.sub(r"holds: .*}", "holds: max(mine.pmem_dimms) > 1}", path.read_text())
    path.write_text(text.replace("x:", f"y: {figure}, x:"))
    (verdict,) = xpsim.reproduce(path, runner=runner)
    expected = [point.number(figure) for point in verdict.runs["mine"]]
    simulated.clear()
    swept = xpsim.sweep(workload=arguments, settings=settings, runner=runner)
    assert list(swept[figure]) == pytest.approx(expected, rel=1e-6) and not simulated
    found = xpsim.explore(arguments, settings=settings, maximize=figure, runner=runner)
    assert found.stored * (1 + len(found.fresh_seeds)) == found.simulations
    simulated.clear()
    again = [
        xpsim.sweep(workload=arguments, settings=settings, runner=replace(runner, seed=seed))
        for seed in found.fresh_seeds
    ]
    means = numpy.mean([each[figure] for each in again], axis=0)
    assert sorted(found[figure]) == pytest.approx(sorted(means), rel=1e-6) and not simulated


def test_run_shows_and_writes_a_trace_as_replay_does(cli):
    outputs = {}
    for command in ("replay", "run"):
        files = Path(f"{command}.json"), Path(f"{command}.svg")
        shown = cli(command, "loads.trace", "--far", "--json", files[0], "--plot", files[1]).stdout
        outputs[command] = shown, *(file.read_bytes() for file in files)
    assert outputs["run"] == outputs["replay"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_permabench_workloads_need_no_suffix(cli, encoding):
    Path("scan.txt").write_text(FILES["scan.yaml"], encoding)
    assert cli("run", "scan.txt", *QUICK).stdout == cli("run", "scan.yaml", *QUICK).stdout


@each_file
def test_all_commands_share_the_store(cli, simulated, file):
    store = ("--store", "points", *QUICK)

    def run(*more):
        return cli("run", file, "--json", "r.json", *more).stdout, Path("r.json").read_bytes()

    fresh = run(*QUICK)
    cli("sweep", file, *DIMMS, *store)
    simulated.clear()
    assert run(*store) == fresh
    cli("reproduce", finding(f"file: ../{file}"), *store)
    assert simulated == []
    stored, _, simulations, *_ = (
        cli("explore", file, *DIMMS, *store).stderr.splitlines()[-1].split()
    )
    reruns = 0 if file == "loads.trace" else 4
    assert int(stored) * (1 + reruns) == int(simulations) > 0


def test_validate_keeps_its_points_too(cli, simulated, monkeypatch):
    monkeypatch.delenv("XPSIM_DATA", raising=False)
    arguments = ("validate", "--sample", 3, "--store", "points", *QUICK)
    assert cli(*arguments).stdout == cli(*arguments).stdout
    assert len(simulated) == 3


def test_equal_jobs_run_once(simulated):
    Path("twice.fio").write_text("[a]\nsize=1g\n[a]\nstonewall\nsize=1g\n")
    swept = xpsim.sweep(workload="twice.fio", runner=RUNNER)
    assert swept.axes == {"part": ["a read", "a read #2"]}
    assert swept["iops"][0] == swept["iops"][1] > 0 and len(simulated) == 1


def test_a_warning_is_given_once_for_all_machines():
    Path("odd.fio").write_text("[a]\nsize=1g\nverify=md5\n")
    with pytest.warns(UserWarning) as caught:
        xpsim.explore("odd.fio", settings={"pmem.dimms": [1, 2, 3]}, runner=RUNNER)
    said = "\n".join(str(each.message) for each in caught)
    assert said.count("verify is not modelled") == said.count("pmem.dimms = 6") == 1


@pytest.mark.parametrize("command", ["sweep", "explore"])
def test_a_parameter_with_named_values_is_an_axis(cli, command):
    names = ["fsdax", "sector"]
    Path("calls.fio").write_text("[a]\nsize=1g\nrw=write\ndirect=1\n")
    outputs = ("--csv", "o.csv", "--json", "o.json", "--plot", "o.svg")
    shown = cli(command, "calls.fio", "--set", "os.namespace=FSDAX,sector", *outputs, *QUICK).stdout
    table = rows("o.csv")
    assert [row["os.namespace"] for row in table] == names
    assert float(table[0]["bandwidth_gb_s"]) > float(table[1]["bandwidth_gb_s"])
    assert json.loads(Path("o.json").read_text())["axes"] == {"os.namespace": names}
    assert all(name in text for name in names for text in (shown, Path("o.svg").read_text()))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("sweep job.fio --threads 1", "--threads describes a microbenchmark"),
        ("sweep job.fio --memory cxl", "has no cxl memory"),
        ("sweep scan.yaml --far", "--far is for trace and ycsb files"),
        ("sweep scan.yaml --memory disk", "expected one of pmem, dram, cxl"),
        ("sweep --format vans", "there is none"),
        ("sweep --full-reads", "there are none"),
        ("sweep absent.trace", "absent.trace: cannot read it"),
        ("run loads.trace --full-reads", "--full-reads is for perma-bench files"),
        ("run loads.trace --format nonsense", "unknown trace format"),
        ("run job.fio --store job.fio", "is not a directory"),
    ],
)
def test_options_that_do_not_fit_the_file_are_refused(cli, arguments, message):
    assert message in cli(*arguments.split(), status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("file: job.fio", "job.fio: cannot read it"),
        ("file: ../job.fio, part: log wrote", "did you mean 'log write'"),
        ("file: ../job.fio, bs: 4k", "bs"),
        ("kind: elf, file: ../job.fio", "reads no file"),
        ("kind: trace", "file"),
        ("op: load", "neither kind nor file"),
    ],
)
def test_a_findings_faulty_file_argument_has_its_line(arguments, message):
    with pytest.raises(InputError, match=f"mine.yaml:7: .*{message}"):
        xpsim.reproduce(finding(arguments), runner=RUNNER)


def test_a_sweep_does_not_name_a_memory_that_the_workload_chooses_itself():
    scan = {"kind": "pmem-olap", "op": "read", "threads": 2, "memory": "dram"}
    sweep = xpsim.sweep(workload=scan, runner=xpsim.Runner(precision=0.02))
    assert "pmem" not in (sweep.rows[0].get("memory"), sweep.title.split()[-1])


def test_a_list_of_files_is_refused():
    with pytest.raises(xpsim.InputError, match="a file is given alone"):
        xpsim.sweep(workload=["a.fio", "b.fio"])


def test_explore_compares_memories_under_a_trace(tmp_path):
    (tmp_path / "t.trace").write_text("".join(f"ST {n * 256:#x}\n" for n in range(2000)))
    found = xpsim.explore(tmp_path / "t.trace", memory="pmem,dram")
    assert list(found["memory"]) == ["dram", "pmem"]


def test_an_emoji_as_json_escapes_it_names_a_workload(cli, tmp_path):
    (tmp_path / "s.yaml").write_text('"w\\ud83d\\ude00 \\ud83d":\n  args: {number_threads: 1}\n')
    cli("run", "s.yaml", "--csv", "s.csv", "--precision", 0.02)
    assert "w\U0001f600 \ufffd" in (tmp_path / "s.csv").read_text(encoding="utf-8")
