"""Where a record lies among the others.

No store is built. Addresses follow from key numbers, so a billion records cost no more to simulate
than a thousand.
"""

import math
from itertools import count

from xpsim.workloads.ycsb.distributions import Integers

KEY_BYTES = 32
"""A key of YCSB, "user" and up to 19 digits, with the lengths of itself and its record."""
ENTRY_BYTES = 16
"""An entry of an index: eight bytes of a key or of its hash, and a pointer."""


class Order:
    """The order of the keys. Hashed ones are spread evenly, by steps of the golden ratio."""

    def __init__(self, records: int, hashed: bool) -> None:
        self._records = records
        steps = count(round(records * (math.sqrt(5) - 1) / 2)) if hashed else count(1)
        self._step = next(step for step in steps if math.gcd(step, records) == 1)

    def rank(self, key: Integers) -> Integers:
        """How many keys come before each."""
        return key * self._step % self._records

    def key(self, rank: Integers) -> Integers:
        """The inverse of `rank`."""
        return rank * pow(self._step, -1, self._records) % self._records
