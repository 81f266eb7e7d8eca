"""The kinds of I/O that a job issues: their directions, sizes and patterns, and the mix of them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from xpsim.engine.workload import GIB, KIB
from xpsim.workloads.fio.jobfile import Option
from xpsim.workloads.fio.options import Options

Direction = Literal["read", "write"]
DIRECTIONS: tuple[Direction, Direction] = ("read", "write")

MAX_BLOCK_SIZE = 64 * GIB
MAX_BLOCK_SIZES = 64
RANGE_SAMPLES = 8
"""How many block sizes stand for a `bsrange`."""

_DEFAULT_BLOCK_SIZE = 4 * KIB
_PATTERNS = ("read", "write", "rw", "readwrite", "randread", "randwrite", "randrw")


@dataclass(frozen=True)
class Transfer:
    """One kind of I/O, and its share of all that a job issues."""

    direction: Direction
    size: int
    alignment: int
    random: bool
    share: float
    fresh: bool = False
    """Whether it is the first to touch its pages."""


class Mix:
    """What `rw` and the options for block sizes ask for."""

    def __init__(self, options: Options) -> None:
        pattern = _pattern(options)
        random = pattern.startswith("rand")
        reads = 0.5
        if mix := options.get("rwmixread", "rwmixwrite"):
            reads = options.number(mix.name, high=100) / 100
            reads = reads if mix.name == "rwmixread" else 1 - reads
        reads = {"read": 1.0, "write": 0.0}.get(pattern.removeprefix("rand"), reads)
        self.writes = not pattern.endswith("read")
        """Whether fio takes it for a job that writes, whatever the mix."""

        # fio judges a job by the sizes of all three directions, also of those that it never uses.
        sizes = [_block_sizes(options, index) for index in range(3)]
        self.least = [min(each) for each in sizes]
        """The smallest block of reads, of writes and of trims."""
        self.largest = max(map(max, sizes))
        steps = [
            options.for_direction("ba", index, 0, 0, MAX_BLOCK_SIZE) or least
            for index, least in enumerate(self.least)
        ]
        self.aligned = steps == self.least or not random
        """Whether blocks start at multiples of their smallest size, as a random map needs."""

        transfers = []
        for index, direction in enumerate(DIRECTIONS):
            jumps = options.for_direction("percentage_random", index, 100, 0, 100) / 100 * random
            for size, weight in sizes[index].items():
                for jumping, part in ((True, jumps), (False, 1 - jumps)):
                    if share := (1 - reads if index else reads) * weight * part:
                        step = steps[index] if jumping else size
                        transfers.append(Transfer(direction, size, step, jumping, share))
        self.transfers = tuple(transfers)


def share_of(direction: Direction, transfers: Sequence[Transfer]) -> float:
    """The share of the I/Os that go in one direction."""
    return sum(each.share for each in transfers if each.direction == direction)


def mean_size(transfers: Sequence[Transfer]) -> float:
    """The bytes of an average one of these I/Os."""
    total = sum(each.share for each in transfers)
    return round(sum(each.size * each.share for each in transfers) / total, 6)


def further(transfers: Sequence[Transfer]) -> float:
    """The bytes by which the busier direction moves on for each I/O of either."""
    return max(
        sum(each.share * each.size for each in transfers if each.direction == direction)
        for direction in DIRECTIONS
    )


def remixed(transfers: Sequence[Transfer], amounts: dict[Direction, float]) -> list[Transfer]:
    """The same kinds of I/O, with reads and writes in the ratio of these amounts."""
    total = sum(amounts.values())
    factors = {way: amounts[way] / total / share_of(way, transfers) for way in amounts}
    return [replace(each, share=each.share * factors[each.direction]) for each in transfers]


def _pattern(options: Options) -> str:
    option = options.get("rw")
    pattern, _, modifier = (option.value.lower() if option else "read").partition(":")
    if option and pattern not in _PATTERNS:
        raise option.error(f"one of {', '.join(_PATTERNS)}; trims are not modelled")
    if option and modifier:
        options.note(option, f"is simulated as {pattern}")
    return pattern


def _block_sizes(options: Options, index: int) -> dict[int, float]:
    """The share of each block size among one direction's I/O."""
    size = options.for_direction("bs", index, _DEFAULT_BLOCK_SIZE, 1, MAX_BLOCK_SIZE)
    span, split = options.get("bsrange"), options.get("bssplit")
    if split and (text := options.per_direction(split)[index]):
        return _split_sizes(options, split, text)
    if span and (text := options.per_direction(span)[index]):
        ends = sorted(options.parse(span, end, 1, MAX_BLOCK_SIZE) for end in re.split("[-:]", text))
        if len(ends) != 2:
            raise span.error("two sizes, such as 1k-4k")
        return _range_sizes(*ends)
    return {size: 1}


def _split_sizes(options: Options, split: Option, text: str) -> dict[int, float]:
    entries = [entry.partition("/") for entry in text.rstrip(":").split(":")]
    if len(entries) > MAX_BLOCK_SIZES:
        raise split.error(f"at most {MAX_BLOCK_SIZES} sizes")
    sizes = [options.parse(split, size, 1, MAX_BLOCK_SIZE) for size, _, _ in entries]
    given = [options.parse(split, part or "0", 0, 100) for _, _, part in entries]
    blanks, rest = given.count(0), 100 - sum(given)
    if blanks and rest < 0:
        raise split.error("percentages that add up to 100, such as 256/90:4k/10")
    if rest and not blanks:
        options.note(split, "does not add up to 100; as in fio, the largest shares make up for it")
    if any(size % min(sizes) for size in sizes):
        options.note(split, "is rounded down to multiples of its smallest size, as in fio")
    percents = [percent or rest // blanks for percent in given]
    shares: dict[int, float] = dict.fromkeys((min(sizes), max(sizes)), 0)
    left = 100
    ordered = sorted(zip(percents, sizes, strict=True), key=lambda entry: entry[0])
    for place, (percent, size) in enumerate(ordered, 1):
        taken = left if place == len(ordered) else min(percent, left)
        rounded = size - size % min(sizes)
        shares[rounded] = shares.get(rounded, 0) + taken / 100
        left -= taken
    return shares


def _range_sizes(low: int, high: int) -> dict[int, float]:
    """fio draws evenly from `low` to `low + high`, rounds down to a multiple, and caps that."""
    if high <= RANGE_SAMPLES * low:
        return {min(at + low, high): min(low, high - at) / high for at in range(0, high, low)}
    draws = [low + (2 * i + 1) * high // (2 * RANGE_SAMPLES) for i in range(RANGE_SAMPLES)]
    # Rounding takes half a block off an average draw. These few must lose as much, and no more.
    rounded = [(draw - low * (i % 2 * 2 - 1) // 4) // low * low for i, draw in enumerate(draws)]
    picks = Counter(min(max(size, low), high) for size in rounded)
    return {low: 0, high: 0} | {size: count / RANGE_SAMPLES for size, count in picks.items()}
