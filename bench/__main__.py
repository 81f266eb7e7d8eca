"""Measures how fast xpsim is. Run it in the checkout, on a machine that does nothing else."""

import argparse
import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bench import commands, model
from bench.measure import Report
from xpsim.cli import output
from xpsim.errors import InputError

NAMES = ("speed", "scaling", "memory", "start-up", "perma-bench", "sampling")
TARGET_COLUMNS = ("What", "Measured", "Target", "Verdict")


def main() -> None:
    parser = argparse.ArgumentParser("python -m bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(NAMES)}; or all")
    samples = os.environ.get("XPSIM_SAMPLES")
    parser.add_argument(
        "--workloads",
        type=Path,
        metavar="DIR",
        default=Path(samples, "workloads") if samples else None,
        help="PerMA-Bench's workloads/ folder; by default the one in $XPSIM_SAMPLES",
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(NAMES):
        parser.error(f"no benchmark is named {min(unknown)}; expected {', '.join(NAMES)}")

    benchmarks: dict[str, Callable[[], Report] | str] = {
        "speed": model.speed,
        "scaling": model.scaling,
        "memory": commands.memory,
        "start-up": commands.start_up,
        "perma-bench": partial(commands.perma_bench, arguments.workloads)
        if arguments.workloads
        else "--workloads",
        "sampling": model.sampling,
    }
    reports = {}
    for name in arguments.names or NAMES:
        benchmark = benchmarks[name]
        if isinstance(benchmark, str):
            output.warn(f"{name} did not run: it needs {benchmark}")
            continue
        reports[name] = benchmark()
        output.table(reports[name].columns, reports[name].rows, name)
        output.say()
    targets = [target.row() for report in reports.values() for target in report.targets]
    output.table(TARGET_COLUMNS, targets, "targets")


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        output.error(str(error))
        sys.exit(2)
