"""Chooses rows: by a condition, and as a stratified sample."""

import ast
import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence

from xpsim.formats.errors import InputError
from xpsim.formats.units import quoted
from xpsim.measurements.row import Row

MAX_CONDITION = 2000

_SYNTAX = (
    *(ast.Expression, ast.BoolOp, ast.UnaryOp, ast.Compare, ast.Name, ast.Constant),
    *(ast.List, ast.Tuple, ast.boolop, ast.cmpop, ast.Not, ast.Load),
)
_EXAMPLE = "op == 'load' and threads in (1, 4)"


def select(rows: Sequence[Row], condition: str, place: str = "--where") -> list[Row]:
    """The rows that meet a condition on their columns, such as "op == 'load' and threads > 4".

    Only names, constants, comparisons, `in`, `and`, `or` and `not` are allowed, so a condition
    can run no code.
    """
    if not condition.strip() or not rows:
        return list(rows)
    fault = InputError(f"{place}: cannot read {quoted(condition)}; expected the like of {_EXAMPLE}")
    if len(condition) > MAX_CONDITION:
        raise InputError(f"{place}: longer than the limit of {MAX_CONDITION} characters")
    try:
        tree = ast.parse(" ".join(condition.split()), mode="eval")
        code = compile(tree, place, "eval")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise fault from None
    columns = rows[0].describe()
    for node in ast.walk(tree):
        if not isinstance(node, _SYNTAX):
            raise fault
        if isinstance(node, ast.Name) and node.id not in columns:
            raise InputError(
                f"{place}: no column {quoted(node.id)}; expected text in quotes, or one of "
                + ", ".join(columns)
            )
    try:
        return [row for row in rows if eval(code, {"__builtins__": {}}, row.describe())]
    except TypeError:
        raise InputError(f"{place}: {quoted(condition)} compares text with a number") from None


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
