"""PerMA-Bench's result files: the public ones, known by their names, and a user's own."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import pydantic

from xpsim.engine.machine import Machine
from xpsim.engine.result import Result
from xpsim.engine.workload import GIB, Workload
from xpsim.formats.errors import InputError
from xpsim.formats.files import read_text
from xpsim.formats.units import format_size, quoted
from xpsim.formats.yamlfile import first_fault
from xpsim.measurements.loops import timed_latency
from xpsim.measurements.row import OWN, Curve, Dropped, Metric, Row, Server, by_lot, identity
from xpsim.workloads.permabench.config import Config
from xpsim.workloads.permabench.translate import PERSIST_OPS, to_workload

HELD_OUT_THREADS = 8
HELD_OUT_BENCHMARKS = ("hash_index_update", "hash_aggregation")

SERVERS = {
    "apache-128": Server("apache-128", 6, 15, 2666, True),
    "apache-256": Server("apache-256", 6, 18, 2666, True),
    "apache-512": Server("apache-512", 6, 15, 2666, True),
    "barlow-256": Server("barlow-256", 8, 15, 3200, True),
}
_A256_THREADS = 36
_SPILLED_RANGE = 32 * GIB
_HYBRID_DRAM_RANGE = 10 * GIB
_SAMPLE_FREQUENCY = 5000
"""Result files omit these two; they are what PerMA-Bench's own workloads use."""
_LATENCIES = {"latency": ("avg", None), "p99_latency": ("percentile_99", 99)}
"""For each metric, its key in a result file and its percentile."""
_NAME = re.compile(
    r"(?:(?P<series>apache|barlow|a|b)(?:-(?P<capacity>128|256|512))?|(?P<dimms>[1246])dimms)?"
    r"-?(?P<mts>2133|2400|2666|2933|3200)?(?:-dram)?(?:-lbtree)?(?:-pf-(?P<prefetcher>on|off))?"
)


@dataclass(frozen=True)
class MeasuredConfigs:
    """One benchmark, or the two halves of a parallel one."""

    configs: tuple[Config, ...]
    for_latency: bool = False

    def workload(self, machine: Machine) -> Workload:
        """The workload, with the software costs of that machine's CPU."""
        in_dram = sum(each.memory_range for each in self.configs if each.memory_type == "dram")
        # Some runs used more DRAM than one socket has, which the model refuses. Their ranges are
        # cut down, which makes no difference while they stay far larger than the caches.
        spills = in_dram > machine["dram.capacity"]
        configs = []
        for config in self.configs:
            changes = {}
            if spills and config.memory_type == "dram":
                changes["memory_range"] = min(config.memory_range, _SPILLED_RANGE)
            if self.for_latency and config.chain:
                changes["latency_sample_frequency"] = _SAMPLE_FREQUENCY
            configs.append(config.model_copy(update=changes))
        return to_workload(configs, machine, for_latency=self.for_latency)


def server_of(path: Path) -> Server:
    """The server that a public file's name stands for; the files themselves do not say."""
    match = _NAME.fullmatch(_stem(path))
    if not match or not any(match.group("dimms", "mts", "capacity", "prefetcher")):
        return Server(OWN)
    series = "barlow" if (match["series"] or "").startswith("b") else "apache"
    server = SERVERS.get(f"{series}-{match['capacity'] or 256}")
    if server is None:
        return Server(OWN)
    return server._replace(
        dimms=int(match["dimms"] or 0) or server.dimms,
        mts=int(match["mts"] or 0) or server.mts,
        prefetcher=match["prefetcher"] != "off",
    )


def distrust(path: Path) -> int:
    """Upstream links some names to other runs than they say. Of two copies, the lower one wins."""
    if path.name.endswith(".bk"):
        return 0
    return 2 if _stem(path).startswith(("2666", "b-3200")) else 1


def read_results(path: Path, dropped: Dropped) -> Iterator[Row]:
    """A row for each throughput, mean latency and 99th percentile. Other JSON gives none."""
    if _is_upstream_link(path):
        return
    seen: Counter[str] = Counter()
    for number, benchmark in enumerate(_benchmarks(path), 1):
        name = _get(benchmark, "bm_name", str, f"{path}: benchmark {number}")
        runs = _get(benchmark, "benchmarks", list, f"{path}: {quoted(name)}")
        for index, run in enumerate(runs, 1):
            halves = _halves(run, f"{path}: {quoted(name)}, run {index}")
            if rule := _exclusion(path, name, [half.config for half in halves]):
                dropped[f"PerMA-Bench: {rule}"] += len(halves)
                continue
            for row in _rows(path, name, halves, dropped):
                seen[row.id] += 1  # A user's file may repeat a run.
                yield replace(row, id=identity(row.id, seen[row.id]))


@dataclass(frozen=True)
class _Half:
    """A run, or one of the two that a parallel benchmark has at the same time."""

    name: str
    config: Config
    results: dict[str, Any]
    place: str


def _stem(path: Path) -> str:
    return path.name.lower().removesuffix(".bk").removesuffix(".json")


def _is_upstream_link(path: Path) -> bool:
    """Upstream's links are skipped even where a copy has turned them into files."""
    stem = _stem(path)
    if stem.startswith("z-"):
        return server_of(path.with_name(path.name[2:])).machine != OWN
    indexes = ("hash_index", "pmem_tree_index", "hybrid_tree_index")
    return path.parent.name in indexes and "lbtree" not in stem and server_of(path).machine != OWN


def _benchmarks(path: Path) -> list[Any]:
    text = read_text(path)
    if '"benchmarks"' not in text and '"bm_name"' not in text:
        return []  # Other JSON, or a link that was checked out as text.
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{path}:{error.lineno}: broken JSON: {error.msg}") from None
    except (RecursionError, ValueError):
        raise InputError(f"{path}: broken JSON: nested too deeply, or a huge number") from None
    items = document if isinstance(document, list) else [document]
    return items if any(isinstance(item, dict) and "bm_name" in item for item in items) else []


def _get(parent: Any, key: str, kind: Any, place: str) -> Any:
    value = parent.get(key) if isinstance(parent, dict) else None
    if not isinstance(value, kind):
        expected = {str: "text", list: "a list", dict: "an object"}[kind]
        raise InputError(f"{place}: expected {expected} under {quoted(key)}")
    return value


def _number(parent: dict[str, Any], key: str, place: str) -> float:
    value = parent.get(key)
    with suppress(ValueError):
        if 0 <= (number := float(str(value))) < 1e18:
            return number
    raise InputError(f"{place}: {key} is {quoted(value)}; expected a positive number")


def _halves(run: Any, place: str) -> list[_Half]:
    config, results = _get(run, "config", dict, place), _get(run, "results", dict, place)
    if not config or not all(isinstance(value, dict) for value in config.values()):
        return [_Half("", _config(config, place), results, place)]
    halves = []
    for name, values in sorted(config.items()):
        own, outcome = _config(values, place), _get(results, name, dict, place)
        halves.append(_Half(name, own, _get(outcome, "results", dict, place), place))
    return halves


def _config(values: dict[str, Any], place: str) -> Config:
    for key in ("exec_mode", "number_threads"):
        if key not in values:
            raise InputError(f"{place}: expected {key!r} in its config")
    if re.search(r"\b[rw]d_", str(values.get("custom_operations"))):
        values = {"dram_memory_range": _HYBRID_DRAM_RANGE, **values}
    try:
        return Config.model_validate(values)
    except pydantic.ValidationError as error:
        raise InputError(f"{place}: {first_fault(error)[1]}") from None


def _exclusion(path: Path, benchmark: str, configs: list[Config]) -> str | None:
    """The rule that drops a run of a public file. None of them looks at a simulation."""
    server, config = server_of(path), configs[0]
    slow_apache = server.machine == "apache-256" and server.mts != 2666
    in_dram = config.memory_type == "dram"
    pmem_writes = benchmark == "random_writes" and not in_dram
    if slow_apache and (benchmark == "page_propagation" or pmem_writes):
        return f"{benchmark} on a slower bus, slowed by more than the bus"
    longest_read = max((link.size for link in config.chain if not link.persist), default=0)
    if slow_apache and server.mts == 2133 and not in_dram and longest_read >= 1024:
        return "chains with long reads at 2133 MT/s, slowed by more than the bus"
    if server.machine == "barlow-256" and server.mts == 2933 and config.chain:
        return "chains at 2933 MT/s, slowed by more than the bus"
    if server.machine == "apache-256" and config.number_threads > _A256_THREADS:
        return "more threads than the socket has"
    if server.machine == "apache-128" and (in_dram or any(half.hybrid for half in configs)):
        return "DRAM of apache-128, which ran at under half its speed"
    return None


def _rows(path: Path, benchmark: str, halves: list[_Half], dropped: Dropped) -> Iterator[Row]:
    server = server_of(path)
    configs = tuple(half.config for half in halves)
    eight = any(config.number_threads == HELD_OUT_THREADS for config in configs)
    # No run that is timed has eight threads. A run's throughput would give its latency away.
    drawn = server.machine != OWN and any(
        "latency" in half.results
        and by_lot(half.config.custom_operations, half.config.number_threads)
        for half in halves
    )
    file = (path.parent.name, path.name) if server.machine == OWN else _stem(path)
    settings = [sorted(config.echo().items()) for config in configs]
    for group, half in enumerate(halves):
        for metric, measured in _values(half, group):
            if not measured:
                dropped["PerMA-Bench: a value of 0"] += 1
                continue
            yield Row(
                id=identity(file, benchmark, settings, half.name, metric.name),
                source=path.name,
                server=server,
                benchmark=MeasuredConfigs(configs, for_latency=metric.name != "throughput"),
                family=benchmark,
                metric=metric,
                measured=measured,
                held_out=eight or drawn or benchmark in HELD_OUT_BENCHMARKS,
                alone=len(halves) == 1,
                **_describe(half, [other for other in halves if other is not half]),
            )


def _values(half: _Half, group: int) -> Iterator[tuple[Metric, float]]:
    if not half.config.chain:
        gib_s = _number(half.results, "bandwidth", half.place)
        yield Metric("throughput", "GB/s", partial(_bandwidth, group=group)), gib_s * GIB / 1e9
        return
    rate = _number(half.results, "ops_per_second", half.place)
    yield Metric("throughput", "Mop/s", partial(_chain_rate, group=group)), rate / 1e6
    if "latency" in half.results:
        latency = _get(half.results, "latency", dict, half.place)
        for name, (key, percentile) in _LATENCIES.items():
            extract = partial(timed_latency, percentile=percentile, group=group)
            yield Metric(name, "ns", extract), _number(latency, key, half.place)


def _bandwidth(result: Result, _: Machine, group: int) -> float:
    return result.groups[group].bandwidth_gb_s


def _chain_rate(result: Result, _: Machine, group: int) -> float:
    return math.fsum(result.groups[group].operations_per_second) / 1e6


def _describe(half: _Half, others: list[_Half]) -> dict[str, Any]:
    config = half.config
    memory: str = "dram" if config.dram_operation_ratio == 1 else config.memory_type
    if memory != "dram" and config.hybrid:
        memory = "hybrid"
    if config.chain:
        op, pattern, size = "chain", "chase", max(link.size for link in config.chain)
        variant = series = config.custom_operations
        panel = ""
    else:
        op = "load" if config.operation == "read" else PERSIST_OPS[config.persist_instruction]
        pattern = "random" if config.exec_mode == "random" else "sequential"
        size, variant, panel = config.access_size, "", op
        series = format_size(size)
    for other in others:
        beside = other.config.custom_operations or format_size(other.config.access_size)
        beside = f"beside {other.config.number_threads} x {beside}"
        variant, panel, series = f"{half.name} {variant} {beside}", half.name, f"{series} {beside}"
    return {
        "threads": config.number_threads,
        "size": size,
        "op": op,
        "pattern": pattern,
        "memory": memory,
        "far": config.numa_pattern == "far",
        "variant": " ".join(variant.split()),
        "curve": Curve(panel, series, "threads", config.number_threads),
    }
