"""Writes results as CSV and JSON."""

import csv
import io
import json
import math
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from xpsim.formats.files import write_text

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_csv(path: str | PathLike[str], rows: Iterable[Mapping[Any, object]]) -> None:
    """Writes one line per row, under every key that occurs. None and NaN become empty cells."""
    rows = list(rows)
    columns = list(dict.fromkeys(key for row in rows for key in row))
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_cell, columns))
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)
    write_text(Path(path), text.getvalue())


def write_json(path: str | PathLike[str], document: object) -> None:
    """Writes strict JSON: NaN and infinities become null, and numpy's values plain ones."""
    write_text(Path(path), json.dumps(_plain(document), indent=2, allow_nan=False) + "\n")


def _cell(value: object) -> object:
    value = _plain(value)
    if isinstance(value, float):
        return f"{value:.10g}"
    if not isinstance(value, str):
        return value
    # A spreadsheet would run such text as a formula; the apostrophe keeps it text.
    guard = "'" if value.lstrip(" \n").startswith(_FORMULA_STARTS) else ""
    return guard + value.replace("\r", " ")


def _plain(value: object) -> object:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
