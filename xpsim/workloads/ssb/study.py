"""One query of the benchmark as the subject of a study."""

import threading
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

import pydantic

from xpsim.engine.coverage import calibration_warnings
from xpsim.engine.jobs import Job, Plan, Setup
from xpsim.engine.machine import Machine
from xpsim.engine.simulation import poll
from xpsim.engine.workload import Memory
from xpsim.formats.errors import InputError
from xpsim.formats.paths import data_directory
from xpsim.formats.units import quoted
from xpsim.formats.yamlfile import read_json
from xpsim.workloads.micro import MAX_THREADS
from xpsim.workloads.ssb.joins import Database
from xpsim.workloads.ssb.queries import QUERIES
from xpsim.workloads.ssb.sample import Sample, history_for, take_sample
from xpsim.workloads.ssb.tables import FACT_ROWS, ROW
from xpsim.workloads.ssb.threads import Pinning, groups
from xpsim.workloads.ssb.timing import BLOCKS, Costs, Layout, time_sample
from xpsim.workloads.subject import Outcome, Subject

_JOINED, _SCANNED = 24_000, 96_000
"""The tuples that are simulated at precision 1. Flight 1 drops most of its own before any probe."""
_MOST_TUPLES = 960_000
_LEAST_IN_BLOCK = 20
_COLD = (
    "The DRAM cache starts almost empty, so dimension rows that a whole run would find there are "
    "read from PMem, and the query seems slower than it is."
)
_building = threading.Lock()


def costs_path() -> Path:
    """The file that calibration/ssb.py writes."""
    return data_directory("calibration") / "ssb.json"


@cache
def shipped_costs() -> Costs:
    """Those that were fitted to the DRAM times of Daase et al."""
    return read_json(costs_path(), Costs, "the costs of the Star Schema Benchmark")


def _query(given: object) -> str:
    if (name := str(given).lower().removeprefix("q")) not in QUERIES:
        raise ValueError(f"expected one of {', '.join(QUERIES)}, not {quoted(given)}")
    return name


Instructions = Annotated[float, pydantic.Field(ge=0, le=1e6)]


class StarQuery(pydantic.BaseModel, Subject, extra="forbid"):
    """One run, with the arguments that docs/reference/ssb.md lists."""

    judged_by: ClassVar = ("bandwidth_gb_s", "runtime_s", "tuple_ns", "selectivity")
    shown: ClassVar = ("runtime_s", "bandwidth_gb_s")

    query: Annotated[str, pydantic.BeforeValidator(_query)]
    threads: Annotated[int, pydantic.Field(ge=1, le=MAX_THREADS)] | None = None
    sockets: Annotated[int, pydantic.Field(ge=1, le=2)] | None = None
    placement: Pinning = "near"
    memory: Memory = "pmem"
    dimensions: Literal[Memory, None] = None
    scale_factor: Annotated[int, pydantic.Field(ge=1, le=300)] = 100
    tuple_instructions: Instructions = pydantic.Field(default_factory=lambda: shipped_costs().tuple)
    probe_instructions: Instructions = pydantic.Field(default_factory=lambda: shipped_costs().probe)

    def on(self, machine: Machine) -> "StarQuery":
        """The same with the defaults that depend on the machine, or on other arguments."""
        odd = self.threads and self.threads % 2
        sockets = self.sockets or (1 if odd else int(machine["cpu.sockets"]))
        threads = self.threads or sockets * int(machine["cpu.cores"])
        whole = {
            "sockets": sockets,
            "threads": threads,
            "dimensions": self.dimensions or self.memory,
        }
        return self.model_copy(update=whole)

    def outcomes(self, setup: Setup) -> Plan[list[Outcome]]:
        point: Any = self.on(setup.machine)
        groups(point.threads, point.sockets, point.placement, setup.machine)
        for key in "memory", "dimensions":
            if getattr(point, key) == "cxl" and not setup.machine["cxl.devices"]:
                raise InputError(f"{key} is cxl; expected a machine with cxl.devices above 0")
        job = Job(point, setup, _measure, Outcome, f"Q{self.query}")
        memories = (point.memory, point.dimensions)
        return Plan([job], list, calibration_warnings(setup.machine, memories))


def _measure(point: Any, setup: Setup) -> Outcome:
    machine = setup.machine
    teams = groups(point.threads, point.sockets, point.placement, machine)
    least = sum(team.threads for team in teams) * BLOCKS * _LEAST_IN_BLOCK
    wanted = (_SCANNED if QUERIES[point.query].filters else _JOINED) * setup.precision
    tuples = max(least, min(round(wanted), _MOST_TUPLES))
    history = history_for(machine["cache.size"])
    with _building:
        poll()
        sample = _sample(point.query, point.scale_factor, history, tuples, setup.seed % 2**64)
    rows = FACT_ROWS * point.scale_factor
    layout = Layout(rows // point.sockets, point.memory, point.dimensions)
    costs = Costs(tuple=point.tuple_instructions, probe=point.probe_instructions)
    result = time_sample(sample, teams, layout, costs, setup)
    if result.counters.values.get("dram_cache.misses"):
        result = replace(result, caveats=(*result.caveats, _COLD))
    rate = result.groups[0].thread_bytes_per_second[0]
    figures = {
        "runtime_s": rows * ROW / (rate * point.threads),
        "bandwidth_gb_s": rate * point.threads / 1e9,
        "tuple_ns": ROW / rate * 1e9,
        "selectivity": sample.selectivity,
    }
    return Outcome(figures, result)


@lru_cache(maxsize=1)
def _database(scale_factor: int, tuples: int, seed: int) -> Database:
    return Database(scale_factor, tuples, seed)


@lru_cache(maxsize=4)
def _sample(query: str, scale_factor: int, history: int, tuples: int, seed: int) -> Sample:
    return take_sample(_database(scale_factor, history + tuples, seed), QUERIES[query], history)
