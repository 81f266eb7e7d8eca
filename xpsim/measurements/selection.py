"""Chooses rows: by a condition, and as a stratified sample."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence

from xpsim.formats.expression import Expression
from xpsim.measurements.row import Row


def select(rows: Sequence[Row], condition: str, place: str = "--where") -> list[Row]:
    """The rows that meet a condition on their columns, such as "op == 'load' and threads > 4"."""
    if not condition.strip() or not rows:
        return list(rows)
    expression = Expression(condition, place, loose=True)
    return [row for row in rows if expression.holds(row.describe())]


def sample(rows: Iterable[Row], count: int, seed: int = 1, balance: float = 0) -> list[Row]:
    """`count` rows in their given order, with some of every stratum if that many allow it.

    A stratum is a machine, family, metric and memory, fitted or held out, inside the collapse
    region or outside. With `balance` 0 each gets its share of the rows, and with 1 all get as many.
    """
    rows = list(rows)
    strata: dict[object, list[tuple[int, int]]] = defaultdict(list)
    for index, row in enumerate(rows):
        stratum = (row.server.machine, row.family, row.metric.name, row.memory)
        strata[stratum, row.held_out, row.collapse].append((_draw(seed, row.id), index))
    ranked = sorted(
        (rank / len(members) ** (1 - balance), draw, index)
        for members in strata.values()
        for rank, (draw, index) in enumerate(sorted(members))
    )
    return [rows[index] for index in sorted(index for *_, index in ranked[:count])]


def _draw(seed: int, name: str) -> int:
    return int.from_bytes(hashlib.blake2b(f"{seed} {name}".encode(), digest_size=6).digest(), "big")
