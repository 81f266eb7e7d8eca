"""Measures how fast xpsim is. Run it in the checkout, on a computer that does nothing else."""

import argparse
import os
import sys
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bench import commands, costs, error_bars, page, peers, profiles, sampling
from bench.measure import Report
from xpsim.cli import output
from xpsim.engine.machine import CalibrationWarning
from xpsim.formats.errors import InputError

NAMES = (
    *("speed", "scaling", "fixed-cost", "memory", "start-up", "figures", "validate", "perma-bench"),
    *("sampling", "error-bars", "replay", "peers"),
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
    add("--update-docs", action="store_true", help="write the figures into the manual")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(NAMES):
        parser.error(f"no benchmark is named {min(unknown)}; expected {', '.join(NAMES)}")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    warnings.simplefilter("ignore", CalibrationWarning)
    others = [find(path) for name, find in PEERS.items() if (path := getattr(arguments, name))]
    benchmarks: dict[str, Callable[[], Report]] = {
        "speed": costs.speed,
        "scaling": costs.scaling,
        "fixed-cost": costs.fixed_cost,
        "memory": commands.memory,
        "start-up": commands.start_up,
        "figures": commands.figures,
        "validate": commands.validate,
        "perma-bench": partial(commands.perma_bench, arguments.workloads),
        "sampling": sampling.sampling,
        "error-bars": error_bars.error_bars,
        "replay": lambda: peers.side_by_side([peers.first_release()]),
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
        if name == "validate" and not os.environ.get("XPSIM_DATA"):
            output.warn("validate did not run: it needs the measurements in XPSIM_DATA")
            continue
        if name == "peers" and not others:
            output.warn("peers did not run: it needs --ramulator2, --gem5 or --vans")
            continue
        report = benchmarks[name]()
        output.table(report.columns, report.rows, name)
        output.say()
        targets += [target.row() for target in report.targets]
        if arguments.update_docs:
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
