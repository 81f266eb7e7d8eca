"""Runs the same simulations here and in another built checkout, and compares figures and speed.

The exit status is 1 if a figure of the other checkout differs here, or is missing.
"""

import argparse
import json
import shutil
import subprocess
import sys
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bench.measure import CHECKOUT, DRIVERS, run
from xpsim.cli import output
from xpsim.formats.errors import InputError

# Each is a function in drivers/figures.py.
GROUPS = (
    *("patterns", "machines", "dram", "memory-mode", "far", "cxl"),
    *("replays", "fio", "perma-bench"),
)
_LONG_TRACE_LINES = 200_000
_SHOWN = 5


@dataclass(frozen=True)
class Outcome:
    """What one checkout made of one group of cases."""

    model: str
    """The compiled module that ran them."""
    cpu_s: float
    figures: dict[str, str]


def differences(theirs: Mapping[str, str], ours: Mapping[str, str]) -> list[str]:
    """A line for each of their figures that is not exactly ours. We may have more than they do."""
    return [
        f"{name}: {value} there, {ours.get(name, 'missing')} here"
        for name, value in theirs.items()
        if ours.get(name) != value
    ]


def compare(other: Path, groups: list[str]) -> bool:
    """Prints the comparison, and says whether all figures are equal."""
    rows: list[tuple[Any, ...]] = []
    with TemporaryDirectory() as folder, ThreadPoolExecutor(2) as pool:
        inputs = _write_inputs(Path(folder))
        for group in groups:
            # Both run at once, so that other work on the computer slows them alike.
            theirs, ours = pool.map(partial(_run_group, group, inputs), (other, CHECKOUT))
            differing = differences(theirs.figures, ours.figures)
            for line in differing[:_SHOWN]:
                output.say(line)
            rows.append((group, len(theirs.figures), len(differing), theirs.cpu_s, ours.cpu_s))
    rows.append(("all", *map(sum, list(zip(*rows, strict=True))[1:])))
    output.table(
        ["Group", "Figures", "Differ", "CPU-s there", "CPU-s here", "Speed, here over there"],
        [[*row, row[3] / row[4]] for row in rows],
        f"{CHECKOUT} against {other}",
    )
    _, total, unequal, *_ = rows[-1]
    output.say(f"{unequal} of {total} figures differ." if unequal else "All figures are equal.")
    return not unequal


def _write_inputs(folder: Path) -> Path:
    for file in (*CHECKOUT.glob("traces/*.trace"), *CHECKOUT.glob("bench/inputs/*")):
        shutil.copy(file, folder)
    generate = [sys.executable, str(CHECKOUT / "traces" / "generate.py")]
    requests = subprocess.check_output([*generate, "ramulator2", str(_LONG_TRACE_LINES)])
    (folder / "long.requests").write_bytes(requests)
    return folder


def _run_group(group: str, inputs: Path, checkout: Path) -> Outcome:
    command = [sys.executable, DRIVERS / "figures.py", group, inputs]
    printed = run(command, checkout, {"PYTHONPATH": str(checkout)}).output
    outcome = Outcome(**json.loads(printed.splitlines()[-1]))
    if Path(outcome.model).parent != checkout / "xpsim":
        raise InputError(f"{checkout} ran the model in {outcome.model}; expected its own")
    return outcome


def main() -> None:
    parser = argparse.ArgumentParser("python -m bench.compare", description=__doc__)
    parser.add_argument("other", type=Path, metavar="OTHER_CHECKOUT")
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=", ".join(GROUPS))
    arguments = parser.parse_args()
    if unknown := set(arguments.groups) - set(GROUPS):
        parser.error(f"no group is named {min(unknown)}; expected {', '.join(GROUPS)}")
    if not any(arguments.other.glob("xpsim/_core*.so")):
        parser.error(f"{arguments.other} is not a built checkout; call `./run --version` in it")
    try:
        sys.exit(0 if compare(arguments.other.resolve(), arguments.groups or list(GROUPS)) else 1)
    except InputError as error:
        output.error(str(error))
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
