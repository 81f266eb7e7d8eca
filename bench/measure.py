"""Times simulations and programs, and holds what a benchmark reports."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from xpsim.formats.errors import InputError

CHECKOUT = Path(__file__).resolve().parent.parent
DRIVERS = CHECKOUT / "bench" / "drivers"


@dataclass(frozen=True)
class Target:
    """A figure that the project holds itself to."""

    what: str
    value: float
    unit: str
    at_least: float | None = None
    at_most: float | None = None

    def row(self) -> list[object]:
        if self.at_least is not None:
            goal, met = f"at least {self.at_least:g}", self.value >= self.at_least
        else:
            assert self.at_most is not None
            goal, met = f"at most {self.at_most:g}", self.value <= self.at_most
        value = f"{self.value:.0f}" if self.value >= 100 else f"{self.value:.3g}"
        return [self.what, value + self.unit, goal + self.unit, "met" if met else "missed"]


@dataclass(frozen=True)
class Report:
    """One benchmark's table, and the target that it bears on."""

    columns: Sequence[str]
    rows: Sequence[Sequence[object]]
    target: Target | None
    lesser_targets: Sequence[Target] = ()

    @property
    def targets(self) -> list[Target]:
        return [*filter(None, [self.target]), *self.lesser_targets]


@dataclass(frozen=True)
class Usage:
    """What a program took, with its start-up."""

    wall_s: float
    cpu_s: float
    peak_mb: float
    output: str


def run(
    command: Sequence[object], folder: Path = CHECKOUT, variables: Mapping[str, str] | None = None
) -> Usage:
    """Runs a program to its end. Its failure is an InputError with the end of its output."""
    words = [str(word) for word in command]
    done = subprocess.run(
        [sys.executable, "-IS", DRIVERS / "usage.py", *words],
        cwd=folder,
        # An installed package has its bytecode, so a checkout should too.
        env={**os.environ, "PYTHONDONTWRITEBYTECODE": "", **(variables or {})},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    )
    if done.returncode:
        raise InputError(f"this failed: {' '.join(words)}\n{done.stdout[-1000:]}")
    output, _, figures = done.stdout.rstrip().rpartition("\n")
    wall_s, cpu_s, peak_mb = map(float, figures.split())
    return Usage(wall_s, cpu_s, peak_mb, output)


def run_xpsim(*arguments: object, checkout: Path = CHECKOUT) -> Usage:
    """Runs a checkout's command line."""
    return run([sys.executable, "-m", "xpsim", *arguments], checkout)
