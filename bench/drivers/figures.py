"""Runs one group of cases with the xpsim in the current folder, and prints its figures as JSON.

It uses only the public API of release 0.1.0, so that it runs in every checkout since then.
Arguments: the group's name, and the folder that holds the input files.
"""

import dataclasses
import json
import sys
import time
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy

import xpsim

Cases = Iterator[tuple[str, Any]]

RUNNER = xpsim.Runner(jobs=1, precision=0.5)
OPS = ["load", "ntstore", "clwb", "clflushopt", "store"]
MAIN_OPS = ["load", "ntstore", "clwb"]
ORDERS = ["individual", "random"]
MEMORY_MODE = {"pmem.mode": "memory", "dram.capacity": "512M"}

sweep = partial(xpsim.sweep, runner=RUNNER)


def patterns(_: Path) -> Cases:
    yield "all", sweep(OPS, [*ORDERS, "grouped"], threads=[1, 12], size=[64, 1024])
    yield "chase", sweep("load", "chase", size=64, region=["8K", "4M", "256M"])
    one_dimm = {"pmem.dimms": 1}
    yield "collapse", sweep("ntstore", threads=[2, 24], fence=["none", "access"], settings=one_dimm)
    yield "wear", sweep("ntstore", size=256, region=256, settings=one_dimm)
    yield "seed", sweep(MAIN_OPS, "random", runner=dataclasses.replace(RUNNER, seed=7))


def machines(_: Path) -> Cases:
    for machine in ("apache-256", "apache-512", "barlow-256", "fast20"):
        yield machine, sweep(MAIN_OPS, ORDERS, threads=8, machine=machine)


def dram(_: Path) -> Cases:
    yield "dram", sweep(OPS, ORDERS, threads=[1, 12], memory="dram")


def memory_mode(_: Path) -> Cases:
    yield "memory", sweep(MAIN_OPS, ORDERS, threads=4, region=["32M", "1G"], settings=MEMORY_MODE)
    yield "mixed", sweep(MAIN_OPS, threads=4, settings=MEMORY_MODE | {"pmem.mode": "mixed"})


def far(_: Path) -> Cases:
    yield "far", sweep(MAIN_OPS, ORDERS, threads=[1, 8], memory=["pmem", "dram"], far=True)
    yield "memory mode", sweep(MAIN_OPS, threads=4, far=True, settings=MEMORY_MODE)


def cxl(_: Path) -> Cases:
    for machine in ("cxl-dram", "cxl-optane"):
        on_card = partial(sweep, MAIN_OPS, memory="cxl", machine=machine)
        yield machine, on_card(ORDERS, threads=[1, 8])
        yield f"{machine}, two", on_card(threads=8, settings={"cxl.devices": 2})
        yield f"{machine}, far", on_card(threads=4, far=True)
        yield f"{machine}, host", on_card(threads=8, memory="dram")


def replays(inputs: Path) -> Cases:
    for trace in sorted(inputs.glob("*.trace")):
        yield trace.name, xpsim.replay(trace, format=trace.stem)
    places: dict[str, dict[str, Any]] = {
        "pmem": {"crash_at_ns": 20_000},
        "eadr": {"machine": "barlow-256", "crash_at_ns": 20_000},
        "dram": {"memory": "dram"},
        "far": {"placements": [xpsim.Placement(0, 8 << 30, "pmem", 1)]},
        "cxl": {"machine": "cxl-optane", "memory": "cxl"},
        "memory mode": {"machine": xpsim.Machine.load("apache-128", MEMORY_MODE)},
        "placed": {"placements": [xpsim.Placement(0, 1 << 30, "dram")]},
    }
    draw = numpy.random.default_rng(1).integers
    threads = [xpsim.Accesses(64 * draw(1 << 25, size=20_000), draw(8, size=20_000)) for _ in "ab"]
    for name, place in places.items():
        yield f"at the memory, {name}", xpsim.replay(inputs / "long.requests", **place)
        yield f"on cores, {name}", xpsim.replay_arrays(threads, **place)


def fio(inputs: Path) -> Cases:
    yield "dax", xpsim.run_fio(inputs / "dax.fio", runner=RUNNER)
    for changes in ({}, {"os.page_size": "4K", "os.dax": "false"}, {"os.namespace": "sector"}):
        machine = xpsim.Machine.load("apache-128", changes)
        yield str(changes), xpsim.run_fio(inputs / "files.fio", machine, runner=RUNNER)


def perma_bench(inputs: Path) -> Cases:
    run: Any = partial(xpsim.run_permabench, inputs / "benchmarks.yaml", runner=RUNNER)
    for machine, memory in (("apache-128", "pmem"), ("apache-128", "dram"), ("barlow-256", "pmem")):
        yield f"{machine}, {memory}", run(machine, memory=memory)


def figures(value: Any, name: str) -> Iterator[tuple[str, str]]:
    """Every number and word in a result, as text that loses no digit."""
    if dataclasses.is_dataclass(value):
        members = (member for member in dir(value) if not member.startswith("_"))
        value = {member: getattr(value, member) for member in members}
    elif isinstance(value, list | tuple):
        yield f"{name}/length", str(len(value))
        value = dict(enumerate(value))
    if isinstance(value, dict):
        for key, each in value.items():
            if key != "fio version":  # It names xpsim's release.
                yield from figures(each, f"{name}/{key}")
    elif not callable(value):
        yield name, str(value)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for public in ("sweep", "replay", "replay_arrays", "run_fio", "run_permabench"):
        getattr(xpsim, public)  # This loads its modules before the clock starts.
    start = time.process_time()
    results = dict(globals()[sys.argv[1].replace("-", "_")](Path(sys.argv[2])))
    cpu_s = time.process_time() - start
    found = dict(figures(results, sys.argv[1]))
    print(
        json.dumps({"model": sys.modules["xpsim._core"].__file__, "cpu_s": cpu_s, "figures": found})
    )
