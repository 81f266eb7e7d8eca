"""Runs workload files."""

import warnings
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from xpsim.engine.machine import DEFAULT_MACHINE, Machine
from xpsim.engine.result import Result
from xpsim.engine.runner import Runner
from xpsim.engine.simulation import check
from xpsim.engine.workload import Memory, Workload
from xpsim.formats.errors import InputError
from xpsim.formats.units import quoted
from xpsim.workloads.micro import MEMORIES
from xpsim.workloads.permabench.config import Config
from xpsim.workloads.permabench.outcome import (
    latency_object,
    remaining_seconds,
    results_object,
    steady,
)
from xpsim.workloads.permabench.report import PermaBenchResults, Run, collect
from xpsim.workloads.permabench.suite import Benchmark, read_suite
from xpsim.workloads.permabench.translate import CHAIN_READ_LIMIT, to_workload
from xpsim.workloads.software import clock_read_ns


def run_permabench(
    path: str | PathLike[str],
    machine: Machine | str = DEFAULT_MACHINE,
    *,
    memory: Memory = "pmem",
    full_reads: bool = False,
    runner: Runner | None = None,
) -> PermaBenchResults:
    """Simulates a PerMA-Bench workload file, or every one below a directory, as `xpsim run` does.

    `memory` holds each benchmark's `memory_range`. With `full_reads`, the reads of a chain load all
    their bytes, although PerMA-Bench loads only the first 512.
    """
    if memory not in MEMORIES:
        raise InputError(f"memory is {quoted(memory)}; expected one of {', '.join(MEMORIES)}")
    loaded = machine if isinstance(machine, Machine) else Machine.load(machine)
    runner = runner or Runner()
    suite = read_suite(Path(path), memory)
    _warn(suite, full_reads)

    simulations = _Simulations(loaded, full_reads)
    for benchmark in suite:
        for configs in benchmark.runs:
            try:
                simulations.plan(configs)
            except InputError as error:
                raise InputError(f"{benchmark.place}: {quoted(benchmark.name)}: {error}") from None
    simulations.run(runner)
    runs = [[simulations.outcome(configs) for configs in each.runs] for each in suite]
    return collect(suite, runs, loaded, runner)


class _Simulations:
    """The simulations behind all runs. Runs that need the same one share it."""

    def __init__(self, machine: Machine, full_reads: bool) -> None:
        self.machine = machine
        self.full_reads = full_reads
        self.planned: list[Workload] = []
        self.results: dict[Workload, Result] = {}

    def workload(self, configs: Sequence[Config], for_latency: bool = False) -> Workload:
        return to_workload(
            configs, self.machine, full_reads=self.full_reads, for_latency=for_latency
        )

    def plan(self, configs: Sequence[Config]) -> None:
        check(self.workload(configs), self.machine)
        self.planned += [self.workload(configs), self.workload(configs, for_latency=True)]
        if not _end_together(configs):
            self.planned += [self.workload([config]) for config in configs]

    def run(self, runner: Runner) -> None:
        workloads = list(dict.fromkeys(self.planned))
        results = runner.simulate((workload, self.machine) for workload in workloads)
        self.results = dict(zip(workloads, results, strict=True))

    def outcome(self, configs: tuple[Config, ...]) -> Run:
        result = self.results[self.workload(configs)]
        timed = self.results[self.workload(configs, for_latency=True)]
        ends = [remaining_seconds(*half) for half in zip(configs, result.groups, strict=True)]
        objects = []
        for index, config in enumerate(configs):
            outcome = steady(result.groups[index], min(ends))
            if ends[index] > min(ends):  # The slower half goes on alone.
                (alone,) = self.results[self.workload([config])].groups
                outcome += steady(alone, remaining_seconds(config, alone, outcome))
            objects.append(results_object(config, outcome))
            if latency := timed.groups[index].latencies[0]:
                objects[-1]["latency"] = latency_object(latency, clock_read_ns(self.machine))
        return Run(configs, objects, result)


def _end_together(configs: Sequence[Config]) -> bool:
    return len(configs) == 1 or configs[0].seconds == configs[1].seconds != 0


def _warn(suite: Sequence[Benchmark], full_reads: bool) -> None:
    limited = []
    for benchmark in suite:
        configs = {config for run in benchmark.runs for config in run}
        reads = (link.size for config in configs for link in config.chain if not link.persist)
        if max(reads, default=0) > CHAIN_READ_LIMIT and not full_reads:
            limited.append(benchmark.name)
        for key in ("prefault_file", "dram_huge_pages"):
            if not all(getattr(config, key) for config in configs):
                warnings.warn(
                    f"{benchmark.place}: '{key}: false' is not modelled; it runs as if true",
                    stacklevel=3,
                )
    if limited:
        warnings.warn(
            f"chain reads above {CHAIN_READ_LIMIT} B load only their first {CHAIN_READ_LIMIT} B, "
            f"as in PerMA-Bench; --full-reads loads them whole. This affects {', '.join(limited)}",
            stacklevel=3,
        )
