"""YCSB's distributions of keys and lengths, drawn for many operations at once."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from xpsim.workloads.ycsb.config import Config

Integers = NDArray[np.int64]
Reals = NDArray[np.float64]

THETA = 0.99
_SCRAMBLED_ITEMS = 10**10 + 1
"""`zipfian` draws among this many whatever the number of records, and hashes onto those."""
_DRAWS = 50
_HARMONIC = np.concatenate(([0], np.cumsum(np.arange(1, 1001) ** -THETA)))


class Keys(NamedTuple):
    """Key numbers, and for each the chance that another draw gives it too."""

    number: Integers
    chance: Reals


def fnv(values: Integers) -> Integers:
    """YCSB's hash of a number: 64-bit FNV-1a over its eight bytes, without the sign."""
    hashed = np.full(values.shape, 0xCBF29CE484222325, np.uint64)
    for shift in range(0, 64, 8):
        hashed = (hashed ^ (values >> shift & 0xFF).astype(np.uint64)) * np.uint64(0x100000001B3)
    return np.abs(hashed.view(np.int64))


def zeta(count: Any) -> Any:
    """The sum of rank^-THETA up to `count`. Past the first thousand, an integral stands for it."""
    head = np.minimum(count, len(_HARMONIC) - 1)
    rest = (count + 0.5) ** (1 - THETA) - (head + 0.5) ** (1 - THETA)
    return _HARMONIC[head] + rest / (1 - THETA)


def zipfian(uniform: Reals, count: Any, first_count: int) -> Integers:
    """Ranks from 0 to below `count`, by the approximation of Gray et al. (SIGMOD 1994).

    Where the count grows during a run, YCSB keeps the first one in a part of the formula.
    """
    total = zeta(count)
    eta = (1 - (2 / max(first_count, 3)) ** (1 - THETA)) / (
        1 - zeta(2) / zeta(np.maximum(count, 3))
    )
    later = count * np.maximum(eta * uniform - eta + 1, 0) ** (1 / (1 - THETA))
    rank = np.where(uniform * total < zeta(2), uniform * total >= 1, later)
    return np.asarray(np.minimum(rank, count - 1), np.int64)


def lengths(distribution: str, low: int, high: int, uniform: Reals) -> Integers:
    """Of fields or scans, from `low` to `high` inclusive."""
    count = high - low + 1
    if distribution == "zipfian":
        return low + zipfian(uniform, count, count)
    return low + (uniform * count).astype(np.int64)


def field_bytes(config: Config) -> int:
    """The mean length of a field."""
    if config.fieldlengthdistribution == "constant":
        return config.fieldlength
    evenly = (np.arange(10_000) + 0.5) / 10_000
    drawn = lengths(
        config.fieldlengthdistribution, config.minfieldlength, config.fieldlength, evenly
    )
    return round(float(drawn.mean()))


def keys(config: Config, newest: Integers, before: int, random: Generator) -> Keys:
    """A key for each operation, up to the `newest` that it knows. `before` others came earlier."""
    if config.requestdistribution == "sequential":
        number = config.insertstart + (before + np.arange(len(newest))) % config.key_count
        return Keys(number, np.full(len(newest), 1 / config.key_count))
    return _CHOOSERS[config.requestdistribution](config, newest, random)


def _uniform(config: Config, newest: Integers, random: Generator) -> Keys:
    number = config.insertstart + random.integers(config.key_count, size=len(newest))
    return Keys(number, np.full(len(newest), 1 / config.key_count))


def _scrambled(config: Config, newest: Integers, random: Generator) -> Keys:
    # The range has room for twice the expected inserts, so that they leave the hot keys hot.
    span = config.key_count + int(config.operationcount * config.insertproportion * 2) + 1
    # A key that is not inserted yet is drawn again. Where hardly any is, that could take minutes,
    # so in the end the newest stands in.
    number, rank = newest.copy(), np.zeros(len(newest), np.int64)
    waiting = np.arange(len(newest))
    for _ in range(_DRAWS):
        ranks = zipfian(random.random(len(waiting)), _SCRAMBLED_ITEMS, _SCRAMBLED_ITEMS)
        drawn = config.insertstart + fnv(ranks) % span
        exists = drawn <= newest[waiting]
        number[waiting[exists]], rank[waiting[exists]] = drawn[exists], ranks[exists]
        if not len(waiting := waiting[~exists]):
            break
    # The ranks beyond the range fall on all its keys alike.
    total = zeta(_SCRAMBLED_ITEMS)
    return Keys(number, ((rank + 1.0) ** -THETA + max(total - zeta(span), 0) / span) / total)


def _latest(config: Config, newest: Integers, random: Generator) -> Keys:
    count = np.maximum(newest, 1)
    rank = zipfian(random.random(len(newest)), count, config.recordcount - 1)
    return Keys(newest - rank, (rank + 1.0) ** -THETA / zeta(count))


def _hotspot(config: Config, newest: Integers, random: Generator) -> Keys:
    hot_keys = int(config.key_count * config.hotspotdatafraction)
    share = config.hotspotopnfraction if 0 < hot_keys < config.key_count else float(hot_keys > 0)
    hot = random.random(len(newest)) < share
    size = np.where(hot, hot_keys, config.key_count - hot_keys)
    number = config.insertstart + np.where(hot, 0, hot_keys) + random.integers(size)
    return Keys(number, np.where(hot, share, 1 - share) / size)


def _exponential(config: Config, newest: Integers, random: Generator) -> Keys:
    reach = config.recordcount * config.exponential_frac
    rate = -math.log1p(-config.exponential_percentile / 100) / reach
    existing = -np.expm1(-rate * (newest + 1))
    back = -np.log1p(-random.random(len(newest)) * existing) / rate
    back = np.minimum(back, newest).astype(np.int64)
    return Keys(newest - back, -math.expm1(-rate) * np.exp(-rate * back) / existing)


_CHOOSERS: dict[str, Callable[[Config, Integers, Generator], Keys]] = {
    "uniform": _uniform,
    "zipfian": _scrambled,
    "latest": _latest,
    "hotspot": _hotspot,
    "exponential": _exponential,
}
