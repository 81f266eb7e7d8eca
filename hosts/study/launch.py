"""Starts the hosts that the environment names, and reads what they print."""

import csv
import json
import os
import re
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from ruamel.yaml import YAML

from xpsim.formats.errors import InputError

CHECKOUT = Path(__file__).resolve().parents[2]
BUILD = CHECKOUT / "build"
VARIABLES = {
    "gem5": ("XPSIM_GEM5", "a gem5 binary that was built with hosts/gem5"),
    "ramulator2": ("XPSIM_RAMULATOR2", "the tree of a built Ramulator 2.1"),
    "sst": ("XPSIM_SST", "the prefix of an installed SST 16"),
}
PATIENCE_S = 1800
"""A run that takes longer is taken to hang."""


class HostError(Exception):
    """A host ended with an error; the message is all that it printed."""


def missing(host: str) -> str | None:
    """Why the host cannot be used, if it cannot."""
    variable, meaning = VARIABLES[host]
    return None if os.environ.get(variable) else f"{variable} is not set to {meaning}"


def location(host: str) -> Path:
    if reason := missing(host):
        raise InputError(reason)
    return Path(os.environ[VARIABLES[host][0]]).resolve()


def run(*command: object, folder: Path, environment: Mapping[str, str] | None = None) -> str:
    """What a program prints to standard output."""
    words = [str(word) for word in command]
    try:
        done = subprocess.run(
            words,
            cwd=folder,
            env={**os.environ, **(environment or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PATIENCE_S,
            check=False,
        )
    except OSError as error:
        raise HostError(f"{words[0]}: cannot run it: {error.strerror}") from None
    if done.returncode != 0:
        raise HostError(f"{' '.join(words)}\n{done.stdout}{done.stderr}")
    return done.stdout


def build(*targets: str) -> None:
    """Brings xpsim's own targets up to date: `alone`, `ramulator2`, `sst`."""
    hosts = {VARIABLES[name][0]: str(location(name)) for name in targets if name in VARIABLES}
    run(sys.executable, "-m", "SCons", *targets, folder=CHECKOUT, environment=hosts)


def gem5(script: str | Path, *arguments: object, folder: Path) -> str:
    """Runs a script of gem5-configs, whose output goes to `folder`/m5out."""
    return run(location("gem5"), CHECKOUT / "gem5-configs" / script, *arguments, folder=folder)


def gem5_table(output: str) -> list[dict[str, str]]:
    """The CSV with which the scripts end."""
    return list(csv.DictReader(output.strip().split("\n\n")[-1].splitlines()))


def gem5_statistics(folder: Path) -> dict[str, float]:
    text = (folder / "m5out" / "stats.txt").read_text()
    return {name: float(value) for name, value in re.findall(r"(?m)^(\S+) +([-\d.]+) ", text)}


def ramulator2(*arguments: object, folder: Path) -> str:
    """Runs this interpreter with Ramulator and the adapter on its path."""
    folders = [location("ramulator2") / "python", BUILD / "ramulator2"]
    path = {"PYTHONPATH": os.pathsep.join(map(str, folders))}
    return run(sys.executable, *arguments, folder=folder, environment=path)


def ramulator2_traces(*arguments: object, folder: Path) -> dict[str, dict[str, float]]:
    """The statistics of examples/run_trace.py, under `frontend` and `memory_system`."""
    script = CHECKOUT / "hosts" / "ramulator2" / "examples" / "run_trace.py"
    output = ramulator2(script, *arguments, folder=folder)
    return dict(YAML(typ="safe").load(output[output.index("frontend:") :]))


def sst(script: str | Path, *arguments: object, folder: Path) -> str:
    """Runs one of the SST examples."""
    path = CHECKOUT / "hosts" / "sst" / "examples" / script
    program = location("sst") / "bin" / "sst"
    return run(program, "--add-lib-path", BUILD / "sst", path, "--", *arguments, folder=folder)


def sst_statistics(output: str) -> dict[str, tuple[float, int]]:
    """The sum and the count of each statistic that SST printed."""
    line = r"(?m)^ *(\S+) : Accumulator : Sum\.\w+ = (\S+);.* Count\.u64 = (\d+);"
    return {name: (float(total), int(count)) for name, total, count in re.findall(line, output)}


def alone(*assignments: str) -> dict[str, float]:
    """Runs alone.cpp."""
    return dict(json.loads(run(BUILD / "alone", *assignments, folder=CHECKOUT)))
