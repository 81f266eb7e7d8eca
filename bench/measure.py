"""Times simulations and programs, and holds what a benchmark reports."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from xpsim.errors import InputError

CHECKOUT = Path(__file__).resolve().parent.parent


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
    """One benchmark's table, and the targets that it bears on."""

    columns: Sequence[str]
    rows: Sequence[Sequence[object]]
    targets: Sequence[Target] = field(default_factory=list)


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
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        try:
            process = subprocess.Popen(
                words, cwd=folder, env={**os.environ, **(variables or {})}, stdout=log, stderr=log
            )
        except OSError as error:
            raise InputError(f"{words[0]}: cannot run it: {error.strerror}") from None
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        output = log.read().decode(errors="replace")
    if process.returncode:
        raise InputError(f"{' '.join(words)} exited with {process.returncode}:\n{output[-1000:]}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Usage(wall, usage.ru_utime + usage.ru_stime, peak / 1e6, output)


def run_xpsim(*arguments: object) -> Usage:
    """Runs this checkout's command line."""
    return run([sys.executable, "-m", "xpsim", *arguments])
