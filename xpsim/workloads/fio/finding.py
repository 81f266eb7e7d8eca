"""A fio job as a point of a finding."""

import math
from collections.abc import Mapping
from typing import Any

from xpsim.engine.machine import Machine
from xpsim.engine.runner import Runner
from xpsim.engine.workload import GIB
from xpsim.formats.errors import InputError
from xpsim.formats.units import parse_count
from xpsim.studies.findings.kinds import Measure
from xpsim.studies.findings.points import Metrics
from xpsim.workloads.fio.job import read_job
from xpsim.workloads.fio.jobfile import Section, parse_option
from xpsim.workloads.fio.run import run_jobs
from xpsim.workloads.fio.server import Server


def kind(arguments: Mapping[str, Any]) -> Measure:
    """The arguments are fio's options. `sockets: 2` runs the job on each socket's own PMem."""
    sockets = parse_count(arguments.get("sockets", 1), "sockets")
    if sockets not in (1, 2):
        raise InputError(f"sockets is {sockets}; expected 1 or 2")
    lines = [f"{name}={value}" for name, value in arguments.items() if name != "sockets"]
    sections = []
    for node in range(sockets):
        own = [f"numa_cpu_nodes={node}", f"directory=/mnt/pmem{node}", "group_reporting", *lines]
        options = [parse_option(line, "fio run") for line in own]
        sections.append(Section(f"node{node}", "fio run", {}, options))

    def measure(machine: Machine, seed: int, precision: float) -> Metrics:
        jobs = [read_job(section, Server.of(machine)) for section in sections]
        (job,) = run_jobs(jobs, machine, Runner(seed, precision, jobs=1)).document["jobs"]
        sides = [job["read"], job["write"]]
        size = sum(side["bw_bytes"] for side in sides)
        busier = max(sides, key=lambda side: side["iops"])["clat_ns"]
        return {
            "operations_m_s": sum(side["iops"] for side in sides) / 1e6,
            "bandwidth_gb_s": size / 1e9,
            "bandwidth_gib_s": size / GIB,
            "operation_ns": busier["mean"] or math.nan,
            "p99_ns": busier.get("percentile", {}).get("99.000000", math.nan),
            "first_touch_share": job["xpsim"]["first_touch_share"],
            "bottleneck": job["xpsim"]["bottleneck"],
        }

    return measure
