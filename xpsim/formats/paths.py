"""Finds the files that ship with xpsim, and those that it keeps for its user."""

import os
from pathlib import Path


def data_directory(name: str) -> Path:
    """A top-level folder such as `calibration` or `tracer`, or `model` for its headers."""
    package = Path(__file__).resolve().parents[1]
    installed = package / "data" / name
    return installed if installed.is_dir() else package.parent / name


def user_cache() -> Path:
    """Where xpsim keeps what it could download or simulate again."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "xpsim"
