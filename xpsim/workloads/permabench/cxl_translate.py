"""What CXL-Bench executes for a config, and how its NUMA nodes map onto a machine.

Each socket's DRAM is a node, and every higher number is a CXL device on `os.cxl_socket`.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from xpsim.engine.machine import Machine, Value
from xpsim.engine.workload import (
    KIB,
    LINE,
    Memory,
    Operation,
    Order,
    Range,
    Step,
    Threads,
    Workload,
)
from xpsim.formats.errors import InputError
from xpsim.workloads.operations import OPS, loop_cost
from xpsim.workloads.permabench.cxl_config import PERSISTS, CxlConfig, numbers
from xpsim.workloads.permabench.translate import DENSE_TIMING, allocate, chain_of, write_fields

Place = tuple[Memory, int]
"""A memory and its socket."""

_PAGE = 4 * KIB
_DEVICE_FILE = 1 << 16
"""The node that stands for a `device_path`."""


def cxl_setup(configs: Sequence[CxlConfig], machine: Machine) -> dict[str, Value]:
    """The pages and the number of devices that a run asks for, unless the user has set them."""
    named = (_nodes(config, secondary) for config in configs for secondary in (False, True))
    sets = {frozenset(n for n in nodes if n >= machine["cpu.sockets"]) for nodes in named}
    changes: dict[str, Value] = {"tlb.page_size": configs[0].page_size}
    for devices in filter(None, sets):
        if not machine["cxl.devices"]:
            raise InputError(
                f"this file of CXL-Bench uses CXL memory, but {machine.name} has none; expected "
                "--machine cxl-blade or cxl-dram"
            )
        if "cxl.devices" in changes:
            raise InputError("xpsim interleaves all devices; expected the same in every region")
        changes["cxl.devices"] = len(devices)
    return {key: value for key, value in changes.items() if key not in machine.changed}


def cxl_workload(
    configs: Sequence[CxlConfig], machine: Machine, for_latency: bool = False
) -> Workload:
    """A group of threads for each config and socket, on a machine that has its `cxl_setup`."""
    used: Counter[Memory] = Counter()
    groups = []
    for config in configs:
        every = config.latency_sample_frequency
        groups.append(
            Threads(
                config.number_threads,
                _operations(config, machine, used),
                socket=_task_socket(config, machine),
                timed_every=min(every, DENSE_TIMING) if for_latency else every,
                in_turn=_alternates(config, machine),
            )
        )
    return Workload(tuple(groups))


def _nodes(config: CxlConfig, secondary: bool = False) -> list[int]:
    if secondary and not any(link.dram for link in config.chain):
        return []
    listed = config.secondary_numa_memory_nodes if secondary else config.numa_memory_nodes
    return numbers(listed) or [_DEVICE_FILE]


def _task_socket(config: CxlConfig, machine: Machine) -> int:
    sockets = int(machine["cpu.sockets"])
    if config.thread_pin_mode == "single-fixed":  # Linux numbers hyper-threads after all cores.
        cores = numbers(config.thread_cores)[: config.number_threads]
        nodes = {core // int(machine["cpu.cores"]) % sockets for core in cores}
    else:
        nodes = {*numbers(config.numa_task_nodes)}
    if len(nodes) > 1 or max(nodes) >= sockets:
        raise InputError(f"expected the threads on one node, from 0 to {sockets - 1}")
    return nodes.pop()


def _places(nodes: Sequence[int], machine: Machine) -> Counter[Place]:
    """How many of the nodes each place has."""
    devices: Place = ("cxl", int(machine["os.cxl_socket"]))
    return Counter(("dram", node) if node < machine["cpu.sockets"] else devices for node in nodes)


def _shares(config: CxlConfig, machine: Machine) -> dict[Place, float]:
    """Of the primary region's pages."""
    nodes, percent = _nodes(config), config.percentage_pages_first_partition
    first = config.node_count_first_partition
    parts = [(nodes, 100)]
    if percent is not None:
        parts = [(nodes[:first], percent), (nodes[first:], 100 - percent)]
    shares: dict[Place, float] = {}
    for part, its_percent in parts:
        for place, count in _places(part, machine).items():
            shares[place] = shares.get(place, 0) + its_percent / 100 * count / len(part)
    return {place: share for place, share in shares.items() if share}


def _alternates(config: CxlConfig, machine: Machine) -> bool:
    """Whether a thread comes by pages of several memories in turn."""
    in_order = config.exec_mode != "random" or config.access_size > _PAGE
    return in_order and len(_shares(config, machine)) > 1


def _range(config: CxlConfig, used: Counter[Memory], place: Place, size: float) -> Range:
    whole = max(int(size) // config.access_size, config.number_threads) * config.access_size
    return replace(allocate(used, config.chain, place[0], whole), socket=place[1])


def _operations(
    config: CxlConfig, machine: Machine, used: Counter[Memory]
) -> tuple[Operation, ...]:
    ranges = {
        _range(config, used, place, config.memory_region_size * share): share
        for place, share in _shares(config, machine).items()
    }
    others = _places(_nodes(config, secondary=True), machine)
    if _alternates(config, machine) or len(others) > 1:
        if config.chain or config.times_single_reads or config.access_size > _PAGE:
            raise InputError(
                "xpsim deals a region's pages to several memories only for accesses of up to 4K, "
                "outside chains and latency modes"
            )
        pages = _places(_nodes(config), machine).values()
        weights = (count * _PAGE // config.access_size for count in pages)
        ranges = dict(zip(ranges, weights, strict=True))
    if not config.chain:
        return tuple(Operation((_step(config, r, machine),), w) for r, w in ranges.items())
    (first,) = ranges
    second = [_range(config, used, place, config.secondary_memory_region_size) for place in others]
    return (chain_of(config.chain, (first, *second), machine, full_reads=True),)


def _step(config: CxlConfig, addresses: Range, machine: Machine) -> Step:
    kind = OPS["load"]
    if config.operation.endswith("write"):
        streams = config.operation == "stream-write"
        kind = write_fields("nocache" if streams else PERSISTS[config.cache_instruction])
    step = Step(size=config.access_size, **kind, **loop_cost(machine, "batched"))
    if config.exec_mode == "random_latency":
        cycle = replace(addresses, order="shuffled", stride=max(step.size, LINE))
        return replace(step, range=cycle, dependent=True)
    if config.exec_mode == "random":
        order: Order = "zipf" if config.random_distribution == "zipf" else "random"
        return replace(step, range=replace(addresses, order=order, zipf_alpha=config.zipf_alpha))
    # Threads claim batches in turn, so at any time each scans a block of its own.
    unit = max(step.size, _PAGE)
    part = max(addresses.size // config.number_threads // unit * unit, step.size)
    order = "descending" if config.exec_mode == "sequential_desc" else "sequential"
    return replace(step, range=replace(addresses, order=order, size=part, spacing=part))
