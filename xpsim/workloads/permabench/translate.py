"""What PerMA-Bench executes for a config, as a workload."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, groupby
from typing import Any

from xpsim.engine.machine import Machine
from xpsim.engine.workload import (
    LINE,
    MIB,
    Memory,
    Operation,
    Order,
    Range,
    Step,
    Threads,
    Workload,
)
from xpsim.workloads.operations import OPS, PERSISTING, loop_cost
from xpsim.workloads.permabench.config import Config, Link

CHAIN_READ_LIMIT = 512
"""PerMA-Bench's chains load only this many bytes of a longer read."""

DENSE_TIMING = 16
"""A sampled run is too short for one latency sample in thousands of chains, so it takes one in
this many. That slows the threads a little, so throughput comes from a run of its own."""

_PAGE = 2 * MIB
PERSIST_OPS = {"nocache": "ntstore", "cache": "clwb", "cacheinv": "clflushopt", "none": "store"}
"""The operation that each `persist_instruction` stands for."""


def to_workload(
    configs: Sequence[Config],
    machine: Machine,
    *,
    full_reads: bool = False,
    for_latency: bool = False,
) -> Workload:
    """One group of threads for each config, each on ranges of its own.

    `full_reads` lifts CHAIN_READ_LIMIT. `for_latency` times chains as DENSE_TIMING explains.
    """
    used: Counter[Memory] = Counter()
    groups = []
    for config in configs:
        ranges = (
            allocate(
                used, config.chain, config.memory_type, config.memory_range, config.partitions
            ),
            allocate(used, config.chain, "dram", config.dram_memory_range, config.partitions),
        )
        if config.exec_mode == "custom":
            operations: tuple[Operation, ...] = (
                chain_of(config.chain, ranges, machine, full_reads),
            )
        else:
            operations = _listed(config, ranges, machine)
        every = config.latency_sample_frequency
        groups.append(
            Threads(
                config.number_threads,
                operations,
                socket=int(config.numa_pattern == "far"),
                timed_every=min(every, DENSE_TIMING) if for_latency else every,
            )
        )
    return Workload(tuple(groups))


def allocate(
    used: Counter[Memory], chain: Sequence[Link], memory: Memory, size: int, partitions: int = 1
) -> Range:
    """The next range after the bytes `used` in that memory, in whole huge pages."""
    # The offsets of a chain's writes may lead to addresses below its range.
    runs = groupby(chain, lambda link: link.persist is not None)
    lowest = min((min(accumulate(link.offset for link in run)) for _, run in runs), default=0)
    base = used[memory] + _whole_pages(max(-lowest, 0))
    used[memory] = base + _whole_pages(size)
    part = size // partitions
    if partitions == 1:
        return Range(size, "random", memory, base=base)
    return Range(part, "random", memory, base=base, spacing=part, partitions=partitions)


def write_fields(persist: str) -> dict[str, Any]:
    """PerMA-Bench stores a whole access before it flushes any line of it."""
    op = PERSIST_OPS[persist]
    return OPS[op] | {"flush_every": 0, "fence": "sfence" if op in PERSISTING else "none"}


def _whole_pages(size: int) -> int:
    return -(-size // _PAGE) * _PAGE


def _listed(config: Config, ranges: tuple[Range, Range], machine: Machine) -> tuple[Operation, ...]:
    """The sequential and random modes, which read their addresses from a list."""
    kind = write_fields(config.persist_instruction) if config.operation == "write" else OPS["load"]
    step = Step(size=config.access_size, **kind, **loop_cost(machine, "listed"))
    if config.exec_mode != "random":
        # Threads claim chunks in turn, so at any time each scans a block of its own.
        chunk = config.min_io_chunk_size
        part = config.memory_range // config.number_threads // chunk * chunk
        order: Order = "sequential" if config.exec_mode == "sequential" else "descending"
        scan = replace(ranges[0], order=order, size=part, spacing=part, partitions=0)
        return (Operation((replace(step, range=scan),)),)
    if config.random_distribution == "zipf":
        main, dram = (replace(each, order="zipf", zipf_alpha=config.zipf_alpha) for each in ranges)
        ranges = main, dram
    shares = (1 - config.dram_share, config.dram_share)
    return tuple(
        Operation((replace(step, range=addresses),), share)
        for addresses, share in zip(ranges, shares, strict=True)
        if share
    )


def chain_of(
    chain: Sequence[Link], ranges: Sequence[Range], machine: Machine, full_reads: bool
) -> Operation:
    """The chain as one operation. Its links to DRAM use the second range."""
    steps: list[Step] = []
    for link in chain:
        size = _touched(link)
        if link.persist:
            cost = loop_cost(machine, "chain_write")
            steps.append(Step(size=size, offset=link.offset, **write_fields(link.persist), **cost))
            continue
        addresses = ranges[link.dram]
        largest = max(_touched(other) for other in chain if other.dram == link.dram)
        looped = size > CHAIN_READ_LIMIT
        spills = machine["software.chain_line_spills"]
        spills += looped * machine["software.chain_round_spills"] * LINE / CHAIN_READ_LIMIT
        steps.append(
            Step(
                "load",
                size,
                replace(addresses, size=(addresses.size - largest) // size * size),
                dependent=bool(steps),
                wrap=CHAIN_READ_LIMIT if looped and not full_reads else 0,
                line_spills=spills,
                wrap_instructions=machine["software.chain_round"],
                **loop_cost(machine, "chain_read" if steps else "chain_first"),
            )
        )
    jitter = machine["software.chain_jitter"]
    return Operation(tuple(replace(step, jitter=jitter) for step in steps))


def _touched(link: Link) -> int:
    """PerMA-Bench has no code for sizes below a line, and runs its loop for large ones."""
    return link.size if link.size >= LINE else CHAIN_READ_LIMIT
