"""Reads a sheet of measurements from an Excel workbook."""

import warnings
import zipfile
from pathlib import Path

from xpsim.engine.workload import MIB
from xpsim.formats.errors import InputError

_MOST_ROWS, _MOST_COLUMNS, _MOST_BYTES = 1000, 100, 16 * MIB

Cells = list[list[str]]
"""A sheet's rows, in lower case and with single spaces."""


def read_sheet(path: Path, name: str) -> Cells:
    """The values of the sheet's cells."""
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
                raise InputError(f"{path}: larger than the limit of {_MOST_BYTES >> 20} MiB")
        with path.open("rb") as file, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # About styles and charts.
            sheet = openpyxl.load_workbook(file, read_only=True, data_only=True)[name]
            rows = sheet.iter_rows(max_row=_MOST_ROWS, max_col=_MOST_COLUMNS, values_only=True)
            return [[_text(cell) for cell in row] for row in rows]
    except InputError:
        raise
    except Exception:  # A damaged workbook fails in the zip, XML or cell reader, each in its way.
        raise InputError(f"{path}: expected an Excel workbook with a sheet {name}") from None


def _text(cell: object) -> str:
    return "" if cell is None else " ".join(str(cell).lower().split())
