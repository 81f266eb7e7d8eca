"""Benchmarks of whole commands, each in a process of its own."""

from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from bench import baseline
from bench.measure import CHECKOUT, Report, Target, run_xpsim
from xpsim.studies.findings import catalogue
from xpsim.studies.findings.excerpt import load_figure
from xpsim.studies.findings.running import shipped_directory
from xpsim.workloads.permabench.suite import read_suite

_STARTS = 9
_SLOWEST = 5
_TWO_CORES = ("--jobs", 2)


def memory() -> Report:
    """Peak memory at a small and a huge simulated capacity."""
    rows, peaks = [], []
    for capacity, dimms, each, region in (("1 GiB", 1, "1G", "64M"), ("8 TiB", 16, "512G", "512G")):
        for op in ("load", "ntstore", "store"):
            usage = run_xpsim(
                *("sweep", "--op", op, "--pattern", "random", "--threads", 16, "--size", 64),
                *("--region", region, "--precision", 10, "--set", "bus.channels=16"),
                *("--set", f"pmem.dimms={dimms}", "--set", f"pmem.dimm_capacity={each}"),
            )
            peaks.append(usage.peak_mb)
            rows.append([capacity, op, usage.peak_mb])
    return Report(
        ["Simulated capacity", "Op", "Peak memory, MB"],
        rows,
        Target("Peak memory, up to 8 TiB of simulated capacity", max(peaks), " MB", at_most=200),
    )


def start_up() -> Report:
    """A one-point sweep, start-up included."""
    rows, walls = [], []
    checkouts = (CHECKOUT, baseline.built())
    for command in ("sweep", "sweep --op ntstore --threads 16"):
        rounds = [
            [run_xpsim(*command.split(), checkout=each) for each in checkouts]
            for _ in range(_STARTS)
        ]
        ours, theirs = zip(*rounds, strict=True)
        walls.append(median(usage.wall_s for usage in ours))
        cpu_s, their_wall_s = median(u.cpu_s for u in ours), median(u.wall_s for u in theirs)
        rows.append([f"`xpsim {command}`", walls[-1], cpu_s, their_wall_s])
    return Report(
        ["Command", "Wall time, s", "CPU time, s", f"Wall time in {baseline.NAME}, s"],
        rows,
        Target("A one-point sweep, start-up included", max(walls), " s", at_most=0.6),
    )


def figures() -> Report:
    """Each of the papers' figures on two cores. The table has the slowest."""
    with TemporaryDirectory() as out:
        options = ("--out", out, *_TWO_CORES)
        usages = {name: run_xpsim("reproduce", name, *options) for name in figure_names()}
    ranked = sorted(usages, key=lambda name: -usages[name].wall_s)
    rows = [[f"`{name}`", usages[name].wall_s, usages[name].cpu_s] for name in ranked[:_SLOWEST]]
    walls, cpus = [u.wall_s for u in usages.values()], [u.cpu_s for u in usages.values()]
    rows.append([f"The median of all {len(usages)}", median(walls), median(cpus)])
    rows.append(["All together", sum(walls), sum(cpus)])
    return Report(
        ["Figure", "Wall time, s", "CPU time, s"],
        rows,
        Target("The slowest figure of a paper, on two cores", max(walls), " s", at_most=10),
    )


def figure_names() -> list[str]:
    papers = filter(None, map(catalogue.find_paper, catalogue.paper_names()))
    return [
        figure.name
        for paper in papers
        for key in paper.named
        for figure in load_figure(paper, key, shipped_directory())
    ]


def validate() -> Report:
    """All rows of the measurements on two cores."""
    usage = run_xpsim("validate", *_TWO_CORES)
    return Report(
        ["Wall time, s", "CPU time, s", "Peak memory, MB"],
        [[usage.wall_s, usage.cpu_s, usage.peak_mb]],
        Target("`xpsim validate`, all rows, on two cores", usage.wall_s, " s", at_most=600),
    )


def perma_bench(workloads: Path) -> Report:
    """PerMA-Bench's own workloads on two cores."""
    count = sum(len(benchmark.runs) for benchmark in read_suite(workloads))
    usage = run_xpsim("run", workloads.resolve(), "--machine", "apache-128", *_TWO_CORES)
    return Report(
        ["Workloads", "Wall time, s", "CPU time, s", "Peak memory, MB"],
        [[count, usage.wall_s, usage.cpu_s, usage.peak_mb]],
        Target(f"{count} PerMA-Bench workloads on two cores", usage.wall_s, " s", at_most=30),
    )
