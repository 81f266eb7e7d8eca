"""The 13 queries. The order of their joins and the places of their fields are Daase et al.'s."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Filter(NamedTuple):
    """Keeps the rows whose column has one of the values."""

    column: str
    values: Sequence[int]
    offset: int
    """Where the column's text starts in a row."""
    size: int


class Query(NamedTuple):
    """A fact is dropped at the first filter that it, or a row joined to it, fails."""

    filters: tuple[Filter, ...]
    """Those on the fact table itself."""
    joins: Mapping[str, tuple[Filter, ...]]
    """The dimensions in the order in which they are probed, each with its filters."""
    record: int
    """The bytes that are appended to the thread's results for each match."""


# Five regions have five nations each, and a nation has ten cities.
_AMERICA, _ASIA, _EUROPE = 1, 2, 3
_UNITED_STATES = 9
_TWO_BRITISH_CITIES = (191, 195)


def _sales(discount: range, quantity: range, *dates: Filter) -> Query:
    filters = Filter("discount", discount, 83, 2), Filter("quantity", quantity, 62, 2)
    return Query(filters, {"date": dates}, 16)


def _products(region: int, part: Filter) -> Query:
    return Query((), {"date": (), "supplier": _place("region", region), "part": (part,)}, 24)


def _places(date: Filter, place: tuple[Filter]) -> Query:
    return Query((), {"date": (date,), "supplier": place, "customer": place}, 72)


def _profits(dates: tuple[Filter, ...], supplier: tuple[Filter], part: Filter) -> Query:
    customer = _place("region", _AMERICA)
    joins = {"date": dates, "supplier": supplier, "customer": customer, "part": (part,)}
    return Query((), joins, 88)


def _place(column: str, *values: int) -> tuple[Filter]:
    # These are a supplier's offsets. A customer's are one byte further on, which is left out.
    offset, size = {"city": (54, 10), "nation": (66, 13), "region": (82, 7)}[column]
    return (Filter(column, values, offset, size),)


def _years(first: int, last: int) -> Filter:
    return Filter("year", range(first, last + 1), 48, 4)


def _category(maker: int, number: int) -> Filter:
    """MFGR#12 is the second of the five categories of the first maker."""
    return Filter("category", [(maker - 1) * 5 + number - 1], 40, 7)


def _brands(maker: int, number: int, first: int, last: int) -> Filter:
    """Some of the 40 brands of that category."""
    before = _category(maker, number).values[0] * 40 - 1
    return Filter("brand", range(before + first, before + last + 1), 49, 9)


_TWO_MAKERS = Filter("maker", (0, 1), 32, 6)

QUERIES = {
    "1.1": _sales(range(1, 4), range(1, 25), _years(1993, 1993)),
    "1.2": _sales(range(4, 7), range(26, 36), Filter("year_month", [199401], 53, 6)),
    "1.3": _sales(range(5, 8), range(36, 41), _years(1994, 1994), Filter("week", [6], 80, 2)),
    "2.1": _products(_AMERICA, _category(1, 2)),
    "2.2": _products(_ASIA, _brands(2, 2, 21, 28)),
    "2.3": _products(_EUROPE, _brands(2, 3, 39, 39)),
    "3.1": _places(_years(1992, 1997), _place("region", _ASIA)),
    "3.2": _places(_years(1992, 1997), _place("nation", _UNITED_STATES)),
    "3.3": _places(_years(1992, 1997), _place("city", *_TWO_BRITISH_CITIES)),
    "3.4": _places(Filter("year_month", [199712], 60, 7), _place("city", *_TWO_BRITISH_CITIES)),
    "4.1": _profits((), _place("region", _AMERICA), _TWO_MAKERS),
    "4.2": _profits((_years(1997, 1998),), _place("region", _AMERICA), _TWO_MAKERS),
    "4.3": _profits((_years(1997, 1998),), _place("nation", _UNITED_STATES), _category(1, 4)),
}
