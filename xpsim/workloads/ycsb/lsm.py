"""A log-structured merge tree with levels, whose files are read and written by system calls.

A write goes to the log and to a memtable in DRAM, and later sinks through sorted levels, each ten
times as large as the one above. The counts of instructions are assumed.
"""

import numpy as np
from numpy.typing import ArrayLike

from xpsim.engine.machine import Machine
from xpsim.engine.workload import KIB, LINE, MIB
from xpsim.workloads.trace.arrays import Op
from xpsim.workloads.ycsb.client import Calls, Kind
from xpsim.workloads.ycsb.config import Config
from xpsim.workloads.ycsb.distributions import Integers, Reals, fnv
from xpsim.workloads.ycsb.layout import ENTRY_BYTES, KEY_BYTES, Order
from xpsim.workloads.ycsb.script import Script

MEMTABLE_BYTES = 64 * MIB
GROWTH = 10
BLOCK_BYTES = 4 * KIB
"""A block ends with the record that fills this."""
FILTER_BITS = 10
FALSE_POSITIVES = 0.01
"""Of a Bloom filter with that many bits for each key."""

_COMPARE_INSTRUCTIONS = 30
_BLOCK_INSTRUCTIONS = 2000
"""A checksum, and the search within the block."""
_MERGE_INSTRUCTIONS = 500
"""For each record that a merge moves."""


def capacities(calls: Calls) -> list[int]:
    """The records that the memtable holds when it is full, then those of each level."""
    memtable = MEMTABLE_BYTES // (KEY_BYTES + calls.record_bytes)
    levels = [calls.records]
    while levels[0] // GROWTH > memtable:
        levels.insert(0, levels[0] // GROWTH)
    return [memtable, *levels]


def depths(calls: Calls) -> Integers:
    """Where each call's record is: 0 for the memtable, 1 for the top level, and so on."""
    memtable, *levels = capacities(calls)
    # The memtable starts empty, and is half full on average.
    flushed = calls.age >= np.minimum(calls.writes_before, memtable / 2)
    return flushed * (1 + np.searchsorted(memtable / 2 + np.cumsum(levels[:-1]), calls.age))


def merged_records(calls: Calls) -> float:
    """How many records the merges write for each update or insert, on average over these calls.

    A record that enters a level is merged with its share of what the level holds. It gets that far
    only if it is the last write of its key among those that the levels above have gathered.
    """
    sizes = np.array(capacities(calls))
    rewritten = calls.rewritten[calls.of(Kind.UPDATE, Kind.INSERT)]
    rivals = np.maximum(np.outer(rewritten, np.cumsum(sizes[:-1])), 1e-9)
    survives = -np.expm1(-rivals) / rivals
    return float((survives * (1 + sizes[1:] / sizes[:-1])).sum()) / max(len(rewritten), 1)


def serve(script: Script, config: Config, machine: Machine) -> None:
    """A read looks in each level until it finds its key. An update reads, then writes it all."""
    calls = script.calls
    entry = KEY_BYTES + calls.record_bytes
    memtable, *levels = capacities(calls)
    place = Order(calls.records, config.insertorder == "hashed").rank(calls.key) / calls.records
    writers, scanning = calls.of(Kind.UPDATE, Kind.INSERT), calls.kind == Kind.SCAN
    nodes = script.allocate(MEMTABLE_BYTES, "dram")
    if len(writers):
        # A skip list reads about as many nodes as a binary search, and they lie in no order.
        for probe in _bisection(place, memtable // 2):
            _compare(script, calls.of(*Kind), nodes + fnv(probe) % memtable * entry)

    depth = np.where(scanning, len(levels), depths(calls) * (calls.kind != Kind.INSERT))
    per_block = -(-BLOCK_BYTES // entry)
    for level, records in enumerate(levels, 1):
        who = np.flatnonzero(depth >= level)
        if config.filters:
            asking = who[~scanning[who]]
            lines = -(-records * FILTER_BITS // (8 * LINE))
            line = fnv(calls.key[asking] * len(levels) + level) % lines
            _compare(script, asking, script.allocate(lines * LINE, config.index) + line * LINE)
            mistaken = script.random.random(len(who)) < FALSE_POSITIVES
            who = who[(depth[who] == level) | scanning[who] | mistaken]
        blocks = -(-records // per_block)
        index = script.allocate(blocks * ENTRY_BYTES, config.index)
        for probe in _bisection(place[who], blocks):
            _compare(script, who, index + probe * ENTRY_BYTES)
        # A scan finds its records in each level in proportion to the level's size.
        first = (place[who] * records).astype(np.int64)
        last = np.minimum(first + (calls.count[who] - 1) * records // calls.records, records - 1)
        read = last // per_block - first // per_block + 1
        block = per_block * entry
        address = script.allocate(blocks * block, config.data) + first // per_block * block
        _read_file(script, who, address, read * block, read * machine["os.read_call"])
        script.add(who, Op.MFENCE, instructions=read * _BLOCK_INSTRUCTIONS)

    script.add(writers, Op.MFENCE)
    script.append(writers, entry, config.log, machine["os.write_call"])
    script.add(writers, Op.STORE, nodes + calls.writes_before[writers] % memtable * entry, entry)


def merge(script: Script, config: Config, machine: Machine, records: float) -> None:
    """After each write, its thread merges so many records. They stand for background work."""
    calls = script.calls
    who = calls.of(Kind.UPDATE, Kind.INSERT)
    # Files are written in whole blocks. Rounding at random keeps the mean.
    exact = records * (KEY_BYTES + calls.record_bytes) / BLOCK_BYTES
    blocks = (exact + script.random.random(len(who))).astype(np.int64)
    who, blocks = who[blocks > 0], blocks[blocks > 0]
    if len(who):
        size = blocks * BLOCK_BYTES
        address = script.stream(who, size, config.data)
        _read_file(script, who, address, size, blocks * machine["os.read_call"])
        script.add(who, Op.MFENCE, instructions=blocks / exact * records * _MERGE_INSTRUCTIONS)
        script.append(who, size, config.data)


def _bisection(place: Reals, count: int) -> list[Integers]:
    """The entries that a binary search reads in turn, for a place from 0 to 1 among `count`."""
    parts = [1 << step for step in range(count.bit_length())]
    return [((np.floor(place * n) + 0.5) / n * count).astype(np.int64) for n in parts]


def _compare(script: Script, who: Integers, address: Integers) -> None:
    script.add(who, Op.DEPENDENT_LOAD, address, ENTRY_BYTES, instructions=_COMPARE_INSTRUCTIONS)


def _read_file(
    script: Script, who: Integers, address: Integers, size: Integers, ns: ArrayLike
) -> None:
    """Nothing overlaps a system call, so a fence stands on either side."""
    script.add(who, Op.MFENCE)
    script.add(who, Op.LOAD, address, size, delay_ns=ns)
    script.add(who, Op.MFENCE)
