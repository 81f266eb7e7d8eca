"""Selective caching: which DimensionLists of an Elf in PMem have a copy in DRAM."""

import heapq
from collections import OrderedDict, defaultdict

from xpsim.workloads.elf.index import Elf


class NaiveCache:
    """Keeps the first lists that it meets, and never replaces one."""

    reorders = False
    """Whether each hit also moves an entry in a linked list."""
    remembers = False
    """Whether each miss also goes through a second table, of lists that have missed before."""

    def __init__(self, elf: Elf, capacity: int) -> None:
        self.elf = elf
        self.capacity = capacity
        self.levels = elf.columns
        """Searches look for the lists of this many levels in the cache's hash table."""
        self.copies: OrderedDict[int, int] = OrderedDict()
        """The first word of each copy in DRAM, by the first word of the original."""
        self._words = 0

    def visit(self, node: int) -> bool:
        """Notes that a search enters a list. True if the list is copied to DRAM now."""
        if node in self.copies or not (len(self.copies) < self.capacity or self._evict_for(node)):
            return False
        self.copies[node] = self._words
        self._words += self.elf.lists[node][1]
        return True

    def _evict_for(self, node: int) -> bool:
        return False


class StaticCache(NaiveCache):
    """Holds all the lists of the top levels from the start."""

    def __init__(self, elf: Elf, levels: int) -> None:
        nodes = sorted(node for node, (level, _, _) in elf.lists.items() if level < levels)
        super().__init__(elf, len(nodes))
        self.levels = levels
        for node in nodes:
            self.visit(node)


class LruCache(NaiveCache):
    """Replaces the least recently used list."""

    reorders = True

    def visit(self, node: int) -> bool:
        """Also makes the list the most recently used."""
        copied = super().visit(node)
        self.copies.move_to_end(node)
        return copied

    def _evict_for(self, node: int) -> bool:
        self.copies.popitem(last=False)
        return True


class LfuCache(NaiveCache):
    """Replaces the list with the fewest uses since it was copied, and of those the oldest."""

    reorders = True

    def __init__(self, elf: Elf, capacity: int) -> None:
        super().__init__(elf, capacity)
        self._uses: dict[int, int] = {}
        self._by_uses: defaultdict[int, OrderedDict[int, None]] = defaultdict(OrderedDict)

    def visit(self, node: int) -> bool:
        """Also counts the use."""
        copied = super().visit(node)
        uses = 0 if copied else self._forget(node)
        self._uses[node] = uses + 1
        self._by_uses[uses + 1][node] = None
        return copied

    def _evict_for(self, node: int) -> bool:
        victim = next(iter(self._by_uses[1 if 1 in self._by_uses else min(self._by_uses)]))
        self._forget(victim)
        del self.copies[victim]
        return True

    def _forget(self, node: int) -> int:
        uses = self._uses.pop(node)
        del self._by_uses[uses][node]
        if not self._by_uses[uses]:
            del self._by_uses[uses]
        return uses


class TwoQueueCache(LruCache):
    """2Q: copies a list only at its second miss, if the first is among the last `capacity`."""

    remembers = True

    def __init__(self, elf: Elf, capacity: int) -> None:
        super().__init__(elf, capacity)
        self._missed: OrderedDict[int, None] = OrderedDict()

    def visit(self, node: int) -> bool:
        """A list that is new to both queues is read where it lies."""
        if node in self.copies or node in self._missed:
            self._missed.pop(node, None)
            return super().visit(node)
        self._missed[node] = None
        if len(self._missed) > self.capacity:
            self._missed.popitem(last=False)
        return False


class LlaCache(NaiveCache):
    """Replaces the least likely to be accessed: the list with the fewest tuples below it."""

    def __init__(self, elf: Elf, capacity: int) -> None:
        super().__init__(elf, capacity)
        self._by_tuples: list[tuple[int, int]] = []

    def visit(self, node: int) -> bool:
        """A list takes another's place only if it has more tuples."""
        if copied := super().visit(node):
            heapq.heappush(self._by_tuples, (self.elf.lists[node][2], node))
        return copied

    def _evict_for(self, node: int) -> bool:
        if self._by_tuples[0][0] >= self.elf.lists[node][2]:
            return False
        del self.copies[heapq.heappop(self._by_tuples)[1]]
        return True
