"""A bucketed hash index with the layout of Dash (Lu et al., PVLDB 2020).

A directory leads from the first bits of a key's hash to a segment. There the key lies in its own
bucket or the next, whichever was emptier, or else in a stash. A segment that overflows is split.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xpsim.engine.simulation import poll
from xpsim.workloads.ssb.tables import Column

Numbers = NDArray[np.int64]

BUCKET, HEADER, ENTRY, POINTER = 256, 32, 16, 8
"""In bytes. A bucket's header has a fingerprint of each key, so one entry is read at most."""
SLOTS = (BUCKET - HEADER) // ENTRY
BUCKETS, STASHES = 64, 2
SEGMENT = (BUCKETS + STASHES) * BUCKET
_FIRST_DEPTH = 6
_EMPTY = -1


class Probe(NamedTuple):
    """For each of some keys: its row, and the offsets in the index that lead there."""

    row: Numbers
    pointer: Numbers
    bucket: Numbers
    neighbour: Numbers
    entry: Numbers


class HashIndex:
    """Maps distinct keys to their positions. The directory comes first, then the segments."""

    def __init__(self, keys: Column) -> None:
        self.keys = keys
        hashes = _hash(keys)
        waiting = np.arange(len(keys))
        depth = max(_FIRST_DEPTH, (len(keys) // (BUCKETS * SLOTS)).bit_length())
        directory = np.full(1 << depth, _EMPTY)
        segments: list[NDArray[np.int32]] = []
        while True:
            slots, full = _fill(hashes[waiting], waiting, depth)
            kept = (directory == _EMPTY) & ~full
            directory[kept] = sum(map(len, segments)) + np.arange(np.count_nonzero(kept))
            segments.append(slots[kept])
            waiting = waiting[full[_prefix(hashes[waiting], depth)]]
            if not len(waiting):
                break
            depth, directory = depth + 1, directory.repeat(2)
        self.depth, self.directory = depth, directory
        self.rows = np.concatenate(segments).reshape(-1, SLOTS)
        """For each bucket of each segment, the rows that its entries point to."""
        self._start = -(-len(directory) * POINTER // BUCKET) * BUCKET
        self.size = self._start + len(self.rows) * BUCKET

    def probe(self, keys: Column) -> Probe:
        """Searches for keys that are in the index."""
        hashes = _hash(keys)
        pointer = _prefix(hashes, self.depth)
        buckets = self.directory[pointer] * (BUCKETS + STASHES) + _choices(hashes)
        place = np.empty(len(keys), np.int64)
        missing = np.arange(len(keys))
        for bucket in buckets:
            poll()
            rows = self.rows[bucket[missing]]
            hit, slot = np.nonzero((self.keys[rows] == keys[missing, None]) & (rows != _EMPTY))
            place[missing[hit]] = bucket[missing[hit]] * SLOTS + slot
            missing = np.delete(missing, hit)
        if len(missing):
            raise KeyError(int(keys[missing[0]]))
        own, neighbour, found = self._start + np.stack([*buckets[:2], place // SLOTS]) * BUCKET
        entry = found + HEADER + place % SLOTS * ENTRY
        row = self.rows.ravel()[place].astype(np.int64)
        return Probe(row, pointer * POINTER, own, neighbour, entry)


def _hash(keys: Column) -> NDArray[np.uint64]:
    """The mixing function of SplitMix64."""
    mixed = keys.astype(np.uint64)
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        mixed = (mixed ^ mixed >> np.uint64(shift)) * np.uint64(factor)
    return mixed ^ mixed >> np.uint64(31)


def _prefix(hashes: NDArray[np.uint64], bits: int) -> Numbers:
    return (hashes >> np.uint64(64 - bits)).astype(np.int64)


def _choices(hashes: NDArray[np.uint64]) -> Numbers:
    """The four buckets of a segment in which each key may lie, in the order of a search."""
    own = (hashes % np.uint64(BUCKETS)).astype(np.int64)
    stashes = [BUCKETS + (own + number) % STASHES for number in range(STASHES)]
    return np.stack([own, (own + 1) % BUCKETS, *stashes])


def _fill(
    hashes: NDArray[np.uint64], rows: Numbers, depth: int
) -> tuple[NDArray[np.int32], NDArray[np.bool_]]:
    """Inserts the rows into segments of that depth. Also tells which segments overflow."""
    segment = _prefix(hashes, depth)
    order = np.argsort(segment.astype(np.min_scalar_type((1 << depth) - 1)), kind="stable")
    counts = np.bincount(segment, minlength=1 << depth)
    starts = np.cumsum(counts) - counts
    slots = np.full((len(counts), BUCKETS + STASHES, SLOTS), _EMPTY, np.int32)
    used = np.zeros(slots.shape[:2], np.int8)
    full = np.zeros(len(counts), bool)
    # Segments are independent, so each turn inserts the next key of all of them at once.
    for turn in range(counts.max()):
        poll()
        active = np.flatnonzero((counts > turn) & ~full)
        keys = order[starts[active] + turn]
        choices = _choices(hashes[keys])
        loads = used[active, choices]
        loads[2:] = np.where(loads[2:] < SLOTS, SLOTS - 1, SLOTS)  # A stash is the last resort.
        bucket = np.choose(loads.argmin(axis=0), choices)
        fits = used[active, bucket] < SLOTS
        full[active[~fits]] = True
        active, bucket = active[fits], bucket[fits]
        slots[active, bucket, used[active, bucket]] = rows[keys[fits]]
        used[active, bucket] += 1
    return slots, full
