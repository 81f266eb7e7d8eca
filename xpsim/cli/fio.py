"""`xpsim run` for a fio job file."""

from pathlib import Path

from xpsim.cli import output, why
from xpsim.cli.options import Options
from xpsim.workloads.fio.run import run_fio

_COLUMNS = {
    "job": "job",
    "route": "path",
    "threads": "threads",
    "direction": "I/O",
    "iops": "IOPS",
    "bandwidth_gb_s": "GB/s",
    "p50_ns": "p50 ns",
    "p99_ns": "p99 ns",
    "bottleneck": "limited by",
}


def run_job_file(
    options: Options,
    path: Path,
    explain: bool,
    json: Path | None,
    csv: Path | None,
    plot: Path | None,
) -> None:
    """Simulates the jobs, writes the files that were asked for, and prints a table."""
    machine = options.machine()
    with options.runner() as runner:
        results = run_fio(path, machine, runner=runner)
    for target, write in ((json, results.to_json), (csv, results.to_csv), (plot, results.plot)):
        if target:
            write(target)
    output.table(
        list(_COLUMNS.values()),
        ([row[key] for key in _COLUMNS] for row in results.rows),
        f"{path.name} on {machine.name}",
    )
    # Jobs that run at the same time share one simulation, and so one explanation.
    names: dict[int, dict[str, None]] = {}
    for row, result in zip(results.rows, results.results, strict=True):
        names.setdefault(id(result), {})[row["job"]] = None
    runs = {id(result): result for result in results.results}
    why.show([(", ".join(names[key]), run) for key, run in runs.items()], every=explain)
    output.wrote(json, csv, plot)
