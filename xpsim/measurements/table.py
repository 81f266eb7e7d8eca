"""Reads a CSV file of measurements, as upstream wrote it or as a spreadsheet saved it again."""

import csv
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from xpsim.formats.errors import InputError
from xpsim.formats.files import read_text
from xpsim.formats.units import quoted

_DELIMITERS = ",;\t|"
_HEADER_SEARCH = 30
"""Lines of titles and comments that may come before the header."""
_TYPE_NAMES = {"string", "integer", "float"}
_WHOLE = re.compile(r"\+?([0-9]{1,20})(?:[.,]0{1,2})?")
_NUMBER = re.compile(r"\+?(?:[0-9]{1,20}\.?[0-9]{0,30}|\.[0-9]{1,30})(?:[eE][-+]?[0-9]{1,2})?")
_COMMENT = re.compile(r"\s*#(?!N/A\b|(?:REF|VALUE|DIV/0|NUM|NULL)!|NAME\?)")
"""A line that starts with a spreadsheet's error is a row."""
_FRACTION = re.compile(r"\+?[0-9]*([.,])[0-9]+(?:[eE][-+]?[0-9]+)?")
_MAYBE_THOUSANDS = re.compile(r"\+?[1-9][0-9]{0,2}([.,])[0-9]{3}")


@dataclass(frozen=True)
class Record:
    """One line, by lower-case column name. A bad cell raises an error that names its place."""

    cells: dict[str, str]
    place: str
    decimal_comma: bool = False

    def error(self, column: str, expected: str) -> InputError:
        """An error about one cell, to raise."""
        value = quoted(self.text(column))
        return InputError(f"{self.place}: {column or 'column 1'} is {value}; expected {expected}")

    def text(self, column: str) -> str:
        """The cell; empty if the file lacks the column."""
        return self.cells.get(column, "")

    def decimal(self, column: str) -> str:
        """The cell, with a point in place of a decimal comma."""
        text = self.text(column)
        return text.replace(",", ".") if self.decimal_comma else text

    def whole(self, column: str, minimum: int = 0, maximum: int = 1 << 64) -> int:
        """A whole number within the limits."""
        match = _WHOLE.fullmatch(self.text(column))
        if not match or not minimum <= int(match[1]) <= maximum:
            limits = f"{minimum} to {maximum}" if maximum < 1 << 64 else f"{minimum} or more"
            raise self.error(column, f"a whole number in plain digits, {limits}")
        return int(match[1])

    def number(self, column: str, zero: bool = False) -> float:
        """A positive number."""
        text = self.decimal(column)
        if not _NUMBER.fullmatch(text) or not (zero or float(text)):
            raise self.error(column, "a positive number such as 1234.5")
        return float(text)

    def word(self, column: str, words: Collection[str]) -> str:
        """Which of the words the cell holds, in any letter case."""
        for word in words:
            if word.lower() == self.text(column).lower():
                return word
        raise self.error(column, f"one of {', '.join(words)}")


def read_table(path: Path, columns: Collection[str]) -> Iterator[Record]:
    """The lines under the header that names all `columns`, without blank lines and comments."""
    lines = read_text(path).split("\n")
    start, delimiter, header = _find_header(path, lines, columns)
    width = max(index for index, name in enumerate(header) if name in columns) + 1
    mark = _decimal_mark(lines[start + 1 :]) if delimiter == ";" else None
    for number, line in enumerate(lines[start + 1 :], start + 2):
        place = f"{path}:{number}"
        cells = [] if _COMMENT.match(line) else _split(line, delimiter, place)
        named = dict(reversed(list(zip(header, cells, strict=False))))
        if not any(cells) or [cell.lower() for cell in cells] == header:
            continue
        if all(named.get(column, "").lower() in _TYPE_NAMES for column in columns):
            continue  # LATTester lists the columns' types under the header.
        if len(cells) < width or any(cells[len(header) :]):
            raise InputError(
                f"{place}: {len(cells)} cells; expected {len(header)} as in the header"
            )
        if mark is not None:
            _refuse_thousands(cells, mark, place)
        yield Record(named, place, decimal_comma=delimiter == ";")


def read_columns(path: Path, columns: Sequence[str]) -> Iterator[Record]:
    """The lines of a file that has no header and blanks between its cells."""
    text = read_text(path)
    if not text.strip():
        raise InputError(f"{path}: empty; expected lines with {' and '.join(columns)}")
    for number, line in enumerate(text.split("\n"), 1):
        cells, place = line.partition("#")[0].split(), f"{path}:{number}"
        if len(cells) == len(columns):
            yield Record(dict(zip(columns, cells, strict=True)), place)
        elif cells:
            raise InputError(f"{place}: {len(cells)} cells; expected only {' and '.join(columns)}")


def _find_header(
    path: Path, lines: list[str], columns: Collection[str]
) -> tuple[int, str, list[str]]:
    nearest = (list(columns), 1)
    for index, line in enumerate(lines[:_HEADER_SEARCH]):
        for delimiter in _DELIMITERS:
            header = [cell.lower() for cell in _split(line, delimiter, f"{path}:{index + 1}")]
            missing = [column for column in columns if column not in header]
            if not missing:
                if twice := [name for name in header if name and header.count(name) > 1]:
                    raise InputError(f"{path}:{index + 1}: two columns named {quoted(twice[0])}")
                return index, delimiter, header
            if len(missing) < len(nearest[0]):
                nearest = (missing, index + 1)
    names = ", ".join(name or "(unnamed)" for name in nearest[0])
    raise InputError(f"{path}:{nearest[1]}: expected a header with the columns {names}")


def _decimal_mark(lines: list[str]) -> str:
    """That of a file with semicolons: a comma unless its numbers say otherwise. Empty for both."""
    cells = (
        cell.strip('" \t') for line in lines if not _COMMENT.match(line) for cell in line.split(";")
    )
    clear = (cell for cell in cells if not _MAYBE_THOUSANDS.fullmatch(cell))
    marks = {match[1] for match in map(_FRACTION.fullmatch, clear) if match} or {","}
    return marks.pop() if len(marks) == 1 else ""


def _refuse_thousands(cells: list[str], decimal_mark: str, place: str) -> None:
    for match in filter(None, map(_MAYBE_THOUSANDS.fullmatch, cells)):
        if match[1] != decimal_mark:
            raise InputError(
                f"{place}: {quoted(match[0])} may be thousands or a fraction; expected no "
                "thousands separators, and one decimal mark in the whole file"
            )


def _split(line: str, delimiter: str, place: str) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error as error:
        raise InputError(f"{place}: not a line of CSV: {error}") from None
    return [cell.strip() for cell in cells]
