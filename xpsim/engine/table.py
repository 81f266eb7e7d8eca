"""Many results as rows of plain values."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from os import PathLike
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from xpsim.engine.costs import cost_columns
from xpsim.engine.ensemble import ranges
from xpsim.engine.explanation import explain
from xpsim.engine.presentation import Plottable
from xpsim.engine.result import Result
from xpsim.formats.writers import write_csv, write_json

if TYPE_CHECKING:
    import pandas
    from numpy.typing import NDArray

Row = dict[str, Any]
Document = TypeVar("Document")
Item = TypeVar("Item")
Table = TypeVar("Table", bound="ResultTable")


def grouped(items: Iterable[Item], key: Callable[[Item], Any]) -> dict[Any, list[Item]]:
    """The items by their keys, in the order in which they come."""
    groups: dict[Any, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def reasons(result: Result) -> Row:
    """The columns that say why a result is what it is, what it costs, and how well it was sampled."""
    explanation = explain(result.counters)
    return {
        **explanation.figures,
        **cost_columns(result),
        "bottleneck": explanation.bottleneck,
        "explanation": explanation.sentence,
        "dimm_load": " ".join(f"{share:.3f}" for share in explanation.dimm_load),
        "simulated_ns": result.simulated_ns,
        "simulated_accesses": result.simulated_accesses,
        "relative_error": result.relative_error,
        "caveats": " ".join(result.caveats),
    }


@dataclass(frozen=True)
class PrintedTable:
    """Cells under headings, for the terminal, a page or the manual."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]


@dataclass(frozen=True)
class ResultTable(Plottable):
    """Rows by column name, and for each the Result that it came from."""

    rows: Sequence[Row] = field(repr=False)
    results: Sequence[Result] = field(repr=False)
    names: Sequence[str] = field(default=(), repr=False, kw_only=True)
    """For each of `results`, a few words that tell its row from the others."""

    def __getitem__(self, column: str) -> "NDArray[Any]":
        """A column as a numpy array, with NaN where a row lacks it."""
        import numpy

        if not any(column in row for row in self.rows):
            raise KeyError(column)
        values = [row.get(column, numpy.nan) for row in self.rows]
        mixed = len({isinstance(value, str) for value in values}) > 1
        return numpy.array(values, dtype=object if mixed else None)

    def to_frame(self) -> "pandas.DataFrame":
        """The rows as a pandas DataFrame."""
        import pandas

        return pandas.DataFrame(list(self.rows))

    def to_csv(self, path: str | PathLike[str]) -> None:
        """Writes the rows as CSV."""
        write_csv(path, self.rows)

    def _with_ranges(self: Table, others: Sequence[Table]) -> Table:
        """Adds the ranges over itself and the same table under the other fits."""
        named = [rows_by_part(table) for table in (self, *others)]
        for name, row in named[0].items():
            row.update(ranges([rows[name] for rows in named if name in rows]))
        return self


def ranged(tables: Sequence[Table]) -> Table:
    """The first of one table for each fit, with the ranges over all if there are several."""
    return tables[0]._with_ranges(tables[1:]) if tables[1:] else tables[0]


def part_names(table: ResultTable) -> list[str]:
    """The names of a table's rows. One that comes again is numbered."""
    seen: Counter[str] = Counter()
    names = []
    for name in table.names:
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} #{seen[name]}")
    return names


def rows_by_part(table: ResultTable) -> dict[str, Row]:
    """Its rows by those names."""
    return dict(zip(part_names(table), table.rows, strict=True))


@dataclass(frozen=True)
class DocumentTable(ResultTable, Generic[Document]):
    """The results of a benchmark tool that has a JSON format of its own."""

    document: Document = field(repr=False)
    """What that tool's result file would hold."""

    def to_json(self, path: str | PathLike[str]) -> None:
        """Writes `document`."""
        write_json(path, self.document)
