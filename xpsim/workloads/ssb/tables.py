"""The benchmark's tables, with the columns that its queries filter or join on.

A text such as "ASIA" is held as a number, since only its share of the rows matters.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

Column = NDArray[np.int32]
Table = dict[str, Column]

ROW = 128
"""The bytes of a row, in every table."""
FACT_ROWS = 6_000_000
"""At scale factor 1."""

_DAYS = np.arange("1992-01-01", "1999-01-01", dtype="datetime64[D]")
_ORDER_DAYS = len(_DAYS) - 151
"""Nothing is ordered in the last days, so that everything can still be delivered."""


def keys(scale_factor: int) -> Table:
    """The primary key of each dimension, in the order of its rows."""
    month = _DAYS.astype("datetime64[M]")
    rows = {
        "supplier": 2000 * scale_factor,
        "customer": 30_000 * scale_factor,
        "part": 200_000 * scale_factor.bit_length(),  # That is 1 + log2, rounded down.
    }
    numbered = {name: np.arange(1, count + 1, dtype=np.int32) for name, count in rows.items()}
    return {"date": _year_month() * 100 + (_DAYS - month).astype(np.int32) + 1, **numbered}


def dimensions(scale_factor: int, seed: int) -> dict[str, Table]:
    """The four tables that describe an order."""
    random = np.random.default_rng([seed, 0])
    tables = {name: {"key": key} for name, key in keys(scale_factor).items()}
    day_of_year = (_DAYS - _DAYS.astype("datetime64[Y]")).astype(np.int32) + 1
    tables["date"] |= {
        "year": _year_month() // 100,
        "year_month": _year_month(),
        "week": day_of_year // 7 + 1,
    }
    for table in tables["supplier"], tables["customer"]:
        city = random.integers(250, size=len(table["key"]), dtype=np.int32)
        table |= {"city": city, "nation": city // 10, "region": city // 50}
    brand = random.integers(1000, size=len(tables["part"]["key"]), dtype=np.int32)
    tables["part"] |= {"brand": brand, "category": brand // 40, "maker": brand // 200}
    return tables


def facts(dimensions: Mapping[str, Table], rows: int, seed: int) -> Table:
    """A sample of the fact table. That table is shuffled, so its rows are independent."""
    random = np.random.default_rng([seed, 1])
    chosen = {name: table["key"] for name, table in dimensions.items()}
    chosen["date"] = chosen["date"][:_ORDER_DAYS]
    table = {name: random.choice(key, rows) for name, key in chosen.items()}
    # Every third customer orders nothing: the benchmark gives those orders to the next one.
    customer = table["customer"]
    customer[customer % 3 == 0] += 1
    customer[customer > len(chosen["customer"])] -= 2
    return table | {
        "quantity": random.integers(1, 51, rows, np.int32),
        "discount": random.integers(0, 11, rows, np.int32),
    }


def _year_month() -> Column:
    years, months = np.divmod(_DAYS.astype("datetime64[M]").astype(np.int32), 12)
    return np.asarray((1970 + years) * 100 + months + 1, np.int32)
