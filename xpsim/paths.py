"""Finds the files that ship with xpsim, in an installed package or in a checkout."""

from pathlib import Path


def data_directory(name: str) -> Path:
    """The top-level folder `calibration`, `validation` or `traces`."""
    package = Path(__file__).resolve().parent
    installed = package / "data" / name
    return installed if installed.is_dir() else package.parent / name
