"""YCSB's client: the calls that its threads make to a store during a stretch of the run."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from xpsim.workloads.ycsb import distributions
from xpsim.workloads.ycsb.config import Config
from xpsim.workloads.ycsb.distributions import Integers, Reals


class Kind(IntEnum):
    """In the order of `Config.weights`. The last is no call, but a read and then an update."""

    READ = 0
    UPDATE = 1
    INSERT = 2
    SCAN = 3
    READ_MODIFY_WRITE = 4


@dataclass(frozen=True)
class Calls:
    """Each array has an entry for each call. The threads take the operations in turn."""

    kind: Integers
    thread: Integers
    follows: NDArray[np.bool_]
    """Whether it is the update of a read-modify-write."""
    key: Integers
    count: Integers
    """The records that a scan asks for, and 1 for any other call."""
    offset: Integers
    size: Integers
    """The bytes of each record that the call reads or writes, from `offset`."""
    writes_before: Integers
    """Updates and inserts since the run began."""
    age: Reals
    """Updates and inserts, also those of the load phase, since the record's own last one."""
    rewritten: Reals
    """The chance that any later write is to this record."""
    records: int
    """How many the store holds after the last call."""
    record_bytes: int

    def of(self, *kinds: Kind) -> Integers:
        """The indexes of the calls of these kinds."""
        return np.flatnonzero(np.isin(self.kind, kinds))


def draw(config: Config, operations: int, before: int, random: Generator) -> Calls:
    """The calls of so many operations, which follow `before` others."""
    shares = np.array(config.weights) / sum(config.weights)
    updates = shares[Kind.UPDATE] + shares[Kind.READ_MODIFY_WRITE]
    inserts = shares[Kind.INSERT]
    chosen = random.choice(len(Kind), operations, p=shares)
    inserting = chosen == Kind.INSERT
    loaded = config.recordcount if config.dotransactions else config.insertstart
    newest = loaded - 1 + round(before * inserts) + np.cumsum(inserting)
    key, chance = newest.copy(), 1 / (newest + 1.0)
    key[~inserting], chance[~inserting] = distributions.keys(
        config, newest[~inserting], round(before * (1 - inserts)), random
    )

    operation = np.repeat(np.arange(operations), 1 + (chosen == Kind.READ_MODIFY_WRITE))
    follows = np.diff(operation, prepend=-1) == 0
    kind = np.where(follows, Kind.UPDATE, chosen[operation] % Kind.READ_MODIFY_WRITE)
    key, newest = key[operation], newest[operation]
    count = np.ones(len(kind), np.int64)
    count[kind == Kind.SCAN] = distributions.lengths(
        config.scanlengthdistribution,
        config.minscanlength,
        config.maxscanlength,
        random.random(np.count_nonzero(kind == Kind.SCAN)),
    )
    field = distributions.field_bytes(config)
    whole = np.where(kind == Kind.UPDATE, config.writeallfields, config.readallfields)
    whole |= kind == Kind.INSERT

    writing = np.isin(kind, (Kind.UPDATE, Kind.INSERT))
    writes_before = round(before * (updates + inserts)) + np.cumsum(writing) - writing
    rewritten = chance[operation] * updates / (updates + inserts or 1)
    inserted = np.maximum(newest - np.maximum(key, loaded - 1), 0)
    since_insert = np.where(
        key < loaded, loaded - key + writes_before, inserted * (1 + updates / (inserts or 1))
    )
    return Calls(
        kind=kind,
        thread=operation % config.threads,
        follows=follows,
        key=key,
        count=count,
        offset=np.where(whole, 0, field * random.integers(config.fieldcount, size=len(kind))),
        size=np.where(whole, field * config.fieldcount, field),
        writes_before=writes_before,
        age=_age(key, rewritten, writes_before, since_insert),
        rewritten=rewritten,
        records=int(newest[-1]) + 1,
        record_bytes=field * config.fieldcount,
    )


def _age(key: Integers, rewritten: Reals, writes_before: Integers, since_insert: Reals) -> Reals:
    """The time since a random update is exponential. The key decides it, so that calls agree."""
    luck = -np.log((distributions.fnv(key) % 1_000_003 + 1) / 1_000_003)
    since_update = luck / np.maximum(rewritten, 1e-30)
    return np.where(
        since_update < np.minimum(writes_before, since_insert), since_update, since_insert
    )
