"""Measures how fast xpsim is. Run it in the checkout, on a computer that does nothing else."""

import argparse
import os
import sys
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bench import commands, error_bars, model, page, peers, profiles
from bench.measure import Report
from xpsim.cli import output
from xpsim.engine.machine import CalibrationWarning
from xpsim.formats.errors import InputError

NAMES = (
    *("speed", "scaling", "memory", "start-up", "perma-bench", "sampling", "error-bars", "peers"),
    *("profile-patterns", "profile-kernels", "profile-speed", "profile-memory"),
)
PEERS = {"ramulator2": peers.ramulator2, "gem5": peers.gem5, "vans": peers.vans}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m bench", description=__doc__)
    add, samples = parser.add_argument, os.environ.get("XPSIM_SAMPLES")
    add("names", nargs="*", metavar="NAME", help=f"{', '.join(NAMES)}; by default all")
    add(
        "--workloads",
        type=Path,
        metavar="DIR",
        default=Path(samples, "workloads") if samples else None,
        help="PerMA-Bench's workloads/ folder; by default the one in $XPSIM_SAMPLES",
    )
    add("--ramulator2", type=Path, metavar="DIR", help="a release build of Ramulator 2.1")
    add("--gem5", type=Path, metavar="PROGRAM", help="a gem5 with protobuf support")
    add("--vans", type=Path, metavar="DIR", help="a checkout of VANS with bin/vans")
    add("--builds", default="", metavar="TEXT", help="a sentence on how those were built")
    add("--update-docs", action="store_true", help="write the figures into docs/speed.md")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(NAMES):
        parser.error(f"no benchmark is named {min(unknown)}; expected {', '.join(NAMES)}")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    warnings.simplefilter("ignore", CalibrationWarning)
    others = [find(path) for name, find in PEERS.items() if (path := getattr(arguments, name))]
    benchmarks: dict[str, Callable[[], Report]] = {
        "speed": model.speed,
        "scaling": model.scaling,
        "memory": commands.memory,
        "start-up": commands.start_up,
        "perma-bench": partial(commands.perma_bench, arguments.workloads),
        "sampling": model.sampling,
        "error-bars": error_bars.error_bars,
        "peers": partial(peers.side_by_side, others),
        "profile-patterns": profiles.patterns,
        "profile-kernels": profiles.kernels,
        "profile-speed": profiles.speed,
        "profile-memory": profiles.memory,
    }
    targets = []
    for name in arguments.names or NAMES:
        if name == "perma-bench" and not arguments.workloads:
            output.warn("perma-bench did not run: it needs --workloads")
            continue
        if name == "peers" and not others:
            output.warn("no other simulator runs: name one with --ramulator2, --gem5 or --vans")
        report = benchmarks[name]()
        output.table(report.columns, report.rows, name)
        output.say()
        targets += [report.target.row()] if report.target else []
        if arguments.update_docs and (name != "peers" or others):
            builds = arguments.builds if name == "peers" else ""
            page.update(name, report, f"{page.conditions()} {builds}".strip())
    if targets:
        output.table(["What", "Measured", "Target", "Verdict"], targets, "targets")
    output.say(page.conditions())


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        output.error(str(error))
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
