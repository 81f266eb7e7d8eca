"""Two stores that update records in place: a hash table and a B+-tree.

Both point into a heap, where records lie in the order of their insertion. A write first goes to a
redo log. The counts of instructions are assumed.
"""

import numpy as np

from xpsim.engine.workload import LINE
from xpsim.workloads.trace.arrays import Op
from xpsim.workloads.ycsb.client import Kind
from xpsim.workloads.ycsb.config import Config
from xpsim.workloads.ycsb.distributions import Integers, fnv
from xpsim.workloads.ycsb.layout import ENTRY_BYTES, KEY_BYTES, Order
from xpsim.workloads.ycsb.script import Script, round_up

BUCKET_BYTES = 256
BUCKET_KEYS = BUCKET_BYTES // ENTRY_BYTES // 2
"""The table is half full, so that hardly a bucket overflows."""
NODE_BYTES = 512
NODE_KEYS = 22
"""Of 32: random inserts leave a B+-tree 69% full."""

_HASH_INSTRUCTIONS = 40
_SEARCH_INSTRUCTIONS = 60
"""To find a key in a bucket or a node, with a mispredicted branch."""
_RECORD_INSTRUCTIONS = 20
"""For each further record of a scan."""


def hash_table(script: Script, config: Config) -> None:
    """A call reads its key's bucket, and an insert then adds an entry to it."""
    calls = script.calls
    buckets = -(-calls.records // BUCKET_KEYS)
    bucket, slot = np.divmod(fnv(calls.key) % (buckets * BUCKET_KEYS), BUCKET_KEYS)
    address = script.allocate(buckets * BUCKET_BYTES, config.index) + bucket * BUCKET_BYTES
    script.add(calls.of(*Kind), Op.LOAD, address, BUCKET_BYTES, instructions=_HASH_INSTRUCTIONS)
    _Heap(script, config).use()
    new = calls.of(Kind.INSERT)
    script.persist(new, (address + slot * ENTRY_BYTES)[new], ENTRY_BYTES, config.index)


def btree(script: Script, config: Config) -> None:
    """A call descends from the root to its key's leaf. A scan goes on through the next leaves."""
    calls = script.calls
    order = Order(calls.records, config.insertorder == "hashed")
    rank = order.rank(calls.key)
    spans = [NODE_KEYS]
    while spans[0] < calls.records:
        spans.insert(0, spans[0] * NODE_KEYS)
    path, used = [], NODE_KEYS * ENTRY_BYTES
    for span in spans:
        level = script.allocate(-(-calls.records // span) * NODE_BYTES, config.index)
        path.append(level + rank // span * NODE_BYTES)
        script.add(
            calls.of(*Kind), Op.DEPENDENT_LOAD, path[-1], used, instructions=_SEARCH_INSTRUCTIONS
        )
    leaf, slot = path[-1], rank % NODE_KEYS
    heap = _Heap(script, config)
    heap.use()

    # A scan follows the chain of leaves, and then reads their records, which can overlap.
    further = np.minimum(calls.count, calls.records - rank) - 1
    who, step = _counting((slot + further) // NODE_KEYS)
    script.add(who, Op.DEPENDENT_LOAD, leaf[who] + step * NODE_BYTES, used)
    who, step = _counting(further)
    heap.read(who, order.key(rank[who] + step), Op.LOAD, _RECORD_INSTRUCTIONS)

    # An insert moves the later entries of its leaf up. One in NODE_KEYS adds a leaf, which takes
    # half of a full one, and an entry of the parent.
    new = calls.of(Kind.INSERT)
    moved = (NODE_KEYS + 1 - slot[new]) * ENTRY_BYTES
    script.persist(new, leaf[new] + slot[new] * ENTRY_BYTES, moved, config.index)
    splits = new[calls.key[new] % NODE_KEYS == 0]
    if len(splits):
        fresh = script.allocate(len(splits) * NODE_BYTES, config.index)
        fresh_leaf = fresh + np.arange(len(splits)) * NODE_BYTES
        script.persist(splits, fresh_leaf, NODE_BYTES // 2, config.index)
        script.persist(splits, path[max(len(path) - 2, 0)][splits], used // 2, config.index)


class _Heap:
    """Each record follows its key, and starts on a line of its own."""

    def __init__(self, script: Script, config: Config) -> None:
        self._script, self._config = script, config
        self._spacing: int = round_up(KEY_BYTES + script.calls.record_bytes, LINE)
        self._start = script.allocate(script.calls.records * self._spacing, config.data)

    def use(self) -> None:
        """Each call reads or writes the record that the index has found."""
        script, calls = self._script, self._script.calls
        readers = calls.of(Kind.READ, Kind.SCAN)
        self.read(readers, calls.key[readers], Op.DEPENDENT_LOAD, _SEARCH_INSTRUCTIONS)
        writers = calls.of(Kind.UPDATE, Kind.INSERT)
        script.append(writers, KEY_BYTES + calls.size[writers], self._config.log)
        key_bytes = np.where(calls.kind[writers] == Kind.INSERT, KEY_BYTES, 0)
        address = self._fields(writers, calls.key[writers]) - key_bytes
        script.persist(writers, address, key_bytes + calls.size[writers], self._config.data)

    def read(self, who: Integers, key: Integers, op: Op, instructions: int) -> None:
        """The fields that these calls want of those keys' records."""
        size = self._script.calls.size[who]
        self._script.add(who, op, self._fields(who, key), size, instructions=instructions)

    def _fields(self, who: Integers, key: Integers) -> Integers:
        return self._start + key * self._spacing + KEY_BYTES + self._script.calls.offset[who]


def _counting(counts: Integers) -> tuple[Integers, Integers]:
    """Each call as often as its count says, and beside it 1, 2, 3 and so on."""
    who = np.repeat(np.arange(len(counts)), counts)
    return who, np.arange(len(who)) - (np.cumsum(counts) - counts)[who] + 1
