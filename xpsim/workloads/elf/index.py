"""Elf, a multi-dimensional index: a prefix tree over column values, laid out in one array.

The array holds 32-bit words, each node directly before the nodes below it:

    root           a pointer for each value of the first column
    DimensionList  (value, pointer) pairs in ascending order; the last value is marked
    MonoList       the remaining values of one tuple, then its row numbers; the last is marked

A marked pointer leads to a MonoList. The design is that of Broneske et al., as section 2.2 of
Jibril et al. (Distributed and Parallel Databases 40, 2022) describes it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xpsim.formats.errors import InputError

WORD = 4
MARK = 1 << 31
MAX_VALUE = (1 << 24) - 1
_ABSENT = (1 << 32) - 1


class Read(NamedTuple):
    """Adjacent words that a search reads from one node."""

    node: int
    """The node's first word."""
    level: int
    """The column that it indexes, or -1 for a MonoList."""
    skip: int
    """The words of the node before this read; 0 when the search enters the node."""
    words: int


class Elf:
    """An index over a table with a row for each tuple and two or more columns."""

    def __init__(self, table: NDArray[np.integer]) -> None:
        if table.ndim != 2 or len(table) == 0 or table.shape[1] < 2 or table.dtype.kind not in "iu":
            raise InputError("the table must hold integers, in one row and two columns or more")
        if table.min() < 0 or table.max() > MAX_VALUE:
            raise InputError(f"the table's values must lie between 0 and {MAX_VALUE}")
        self.columns: int = table.shape[1]
        self.lists: dict[int, tuple[int, int, int]] = {}
        """The level, words and tuples of each DimensionList and of the root, by first word."""
        self._root_words = int(table[:, 0].max()) + 1
        self.array = self._build(table)
        self._words = self.array.data

    def search(self, lower: Sequence[int], upper: Sequence[int]) -> tuple[list[int], list[Read]]:
        """The rows within the bounds, which are inclusive, and what was read to find them."""
        rows: list[int] = []
        reads: list[Read] = []
        words = self._words

        def descend(pointer: int, level: int) -> None:
            if pointer >= MARK:
                read_monolist(pointer - MARK, level)
                return
            low, high = lower[level], upper[level]
            start = at = pointer
            while True:
                word = words[at]
                at += 2
                value = word & (MARK - 1)
                last = value >= high or word >= MARK
                if last or value >= low:
                    reads.append(Read(pointer, level, start - pointer, at - start))
                    start = at
                    if low <= value <= high:
                        descend(words[at - 1], level + 1)
                if last:
                    return

        def read_monolist(node: int, level: int) -> None:
            at = node
            for column in range(level, self.columns):
                at += 1
                if not lower[column] <= words[at - 1] <= upper[column]:
                    break
            else:
                while words[at] < MARK:
                    rows.append(words[at])
                    at += 1
                rows.append(words[at] - MARK)
                at += 1
            reads.append(Read(node, -1, 0, at - node))

        for value in range(max(lower[0], 0), min(upper[0] + 1, self._root_words)):
            reads.append(Read(0, 0, value, 1))
            if words[value] != _ABSENT:
                descend(words[value], 1)
        return rows, reads

    def _build(self, table: NDArray[np.integer]) -> NDArray[np.uint32]:
        order = np.lexsort(table.T[::-1])
        rows = table[order]
        count, columns = rows.shape
        # In sorted order, the tuples below a node are adjacent, and the node belongs to the first.
        differs = rows[1:] != rows[:-1]
        shared = np.concatenate(([0], np.where(differs.any(1), differs.argmax(1), columns)))
        distinct = np.flatnonzero(shared < columns)
        copies = np.diff(distinct, append=count)
        rows, shared = rows[distinct], shared[distinct]
        depth = np.maximum(shared, np.append(shared[1:], 0)) + 1  # Where its MonoList starts.

        # A tuple has an entry in each level from where it leaves its predecessor to its MonoList.
        levels = []
        used = np.zeros(len(rows), np.int64)
        for level in range(1, int(depth.max())):
            entries = np.flatnonzero((shared <= level) & (level < depth))
            firsts = np.flatnonzero(shared[entries] < level)
            lengths = np.diff(firsts, append=len(entries))
            levels.append((level, entries, firsts, lengths, used[entries[firsts]]))
            used[entries[firsts]] += 2 * lengths
        sizes = used + columns - depth + copies
        starts = self._root_words + np.cumsum(sizes) - sizes
        array = np.full(self._root_words + int(sizes.sum()), _ABSENT, np.uint32)

        monolists = starts + used
        for column in range(1, columns):
            has = np.flatnonzero(depth <= column)
            array[monolists[has] + column - depth[has]] = rows[has, column]
        row_numbers = monolists + columns - depth
        array[np.repeat(row_numbers - distinct, copies) + np.arange(count)] = order
        array[row_numbers + copies - 1] |= MARK

        below = monolists + MARK  # For each tuple, its topmost node so far.
        ends = np.append(distinct, count)
        for level, entries, firsts, lengths, within in reversed(levels):
            owners = entries[firsts]
            nodes = starts[owners] + within
            slots = np.repeat(nodes - 2 * firsts, lengths) + 2 * np.arange(len(entries))
            array[slots] = rows[entries, level]
            array[slots + 1] = below[entries]
            array[nodes + 2 * lengths - 2] |= MARK
            below[owners] = nodes
            cuts = np.append(np.flatnonzero(shared < level), len(rows))
            tuples = ends[cuts[np.searchsorted(cuts, owners, "right")]] - ends[owners]
            for node, length, held in zip(
                nodes.tolist(), lengths.tolist(), tuples.tolist(), strict=True
            ):
                self.lists[node] = (level, 2 * length, held)
        tops = np.flatnonzero(shared == 0)
        array[rows[tops, 0]] = below[tops]
        self.lists[0] = (0, self._root_words, count)
        return array
