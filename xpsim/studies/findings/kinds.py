"""The kinds of workload that a finding can run."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from importlib import import_module
from typing import Annotated, Any

import pydantic

from xpsim.engine.explanation import explain
from xpsim.engine.machine import Machine
from xpsim.engine.simulation import simulate
from xpsim.engine.workload import GIB, Memory, Operation, Threads, Workload
from xpsim.formats.errors import InputError
from xpsim.formats.units import parse_size, quoted, suggestion
from xpsim.formats.yamlfile import first_fault
from xpsim.studies.findings.points import Metrics
from xpsim.workloads.micro import DEFAULT_REGION, Microbenchmark
from xpsim.workloads.permabench import Config, to_workload

Measure = Callable[[Machine, int, float], Metrics]
"""Simulates one point, given the machine, the seed and the precision. Runs in a worker thread."""

Kind = Callable[[Mapping[str, Any]], Measure]
"""Checks one point's arguments, which are text. Raises InputError or pydantic.ValidationError."""

Size = Annotated[int, pydantic.BeforeValidator(parse_size)]

KINDS = {
    "elf": "xpsim.workloads.elf.study:kind",
    "fio": "xpsim.workloads.fio.finding:kind",
    "sweep": "xpsim.studies.findings.kinds:sweep",
    "perma-bench": "xpsim.studies.findings.kinds:perma_bench",
    "pmem-olap": "xpsim.studies.findings.pmem_olap:pmem_olap",
    "groups": "xpsim.studies.findings.kinds:groups",
}


def prepare(kind: str, arguments: Mapping[str, Any]) -> Measure:
    """What measures one point of the named kind."""
    if kind not in KINDS:
        raise InputError(f"unknown kind {quoted(kind)}; {suggestion(kind, KINDS)}")
    module, _, name = KINDS[kind].partition(":")
    read: Kind = getattr(import_module(module), name)
    try:
        return read(arguments)
    except pydantic.ValidationError as error:
        raise InputError(first_fault(error)[1]) from None


def sampled(workload: Callable[[Machine], Workload]) -> Measure:
    """Measures a Workload, with the metrics that docs/findings.md lists."""

    def measure(machine: Machine, seed: int, precision: float) -> Metrics:
        result = simulate(workload(machine), machine, seed=seed, precision=precision)
        explanation = explain(result.counters)
        metrics: dict[str, float | str] = {
            "bandwidth_gb_s": result.bandwidth_gb_s,
            "bandwidth_gib_s": result.bandwidth_gb_s * 1e9 / GIB,
            "operations_m_s": sum(sum(g.operations_per_second) for g in result.groups) / 1e6,
            "slowest_thread_gb_s": min(min(g.thread_bytes_per_second) for g in result.groups) / 1e9,
            "simulated_ns": result.simulated_ns,
            "bottleneck": explanation.bottleneck,
            "why": explanation.sentence,
        }
        for number, group in enumerate(result.groups, 1):
            metrics[f"group{number}_gb_s"] = group.bandwidth_gb_s
        if timed := result.groups[0].latencies[0]:
            metrics["operation_ns"] = timed.mean
        counters = {name.replace(".", "_"): n for name, n in result.counters.values.items()}
        rates = {
            name.removesuffix("bytes") + "gb_s": count / result.simulated_ns
            for name, count in counters.items()
            if name.endswith("_bytes")
        }
        return {**counters, **rates, **explanation.figures, **metrics}

    return measure


class _Sweep(pydantic.BaseModel, extra="forbid"):
    op: str
    pattern: str = "individual"
    threads: int = 1
    size: Size = 256
    fence: str | None = None
    region: Size = DEFAULT_REGION
    memory: Memory = "pmem"
    far: bool = False
    fence_every: Size = pydantic.Field(0, exclude=True)


def sweep(arguments: Mapping[str, Any]) -> Measure:
    """One point of `xpsim sweep`, with the names of its options."""
    options = _Sweep.model_validate(arguments)
    benchmark = Microbenchmark(**options.model_dump())

    def workload(machine: Machine) -> Workload:
        (threads,) = benchmark.workload(machine).groups
        step = replace(threads.operations[0].steps[0], fence_every=options.fence_every)
        return Workload((replace(threads, operations=(Operation((step,)),)),))

    return sampled(workload)


def perma_bench(arguments: Mapping[str, Any]) -> Measure:
    """One benchmark of PerMA-Bench, with the keys of its `args`, and `memory_type`."""
    config = Config.model_validate(arguments)
    timed = config.latency_sample_frequency > 0
    return sampled(lambda machine: to_workload([config], machine, for_latency=timed))


class _Groups(pydantic.BaseModel, extra="forbid", allow_inf_nan=False):
    groups: Annotated[dict[str, Threads], pydantic.Field(min_length=1)]


def groups(arguments: Mapping[str, Any]) -> Measure:
    """Any Workload: named groups of threads, written with the fields of the Python classes."""
    named = _Groups.model_validate(_with_bytes(arguments)).groups
    return sampled(lambda _: Workload(tuple(named.values())))


def _with_bytes(value: Any, key: str = "") -> Any:
    if isinstance(value, Mapping):
        return {name: _with_bytes(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_with_bytes(item) for item in value]
    if key in ("size", "base", "spacing", "stride", "window", "flush_every", "fence_every", "wrap"):
        return parse_size(value, key)
    return value
