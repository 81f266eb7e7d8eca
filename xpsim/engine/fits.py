"""The ensemble: files of fits that explain the measurements about as well as the shipped one."""

from pathlib import Path
from typing import Literal

import pydantic

from xpsim.formats.yamlfile import read_json


class FitFile(pydantic.BaseModel):
    """How one fit differs from the shipped one."""

    format: Literal[1] = 1
    description: str = ""
    values: dict[str, dict[str, str]]
    """By the name of a shipped part or machine, and then by key."""


def read_fits(directory: Path) -> dict[str, FitFile]:
    """The fits in a directory, by name."""
    paths = sorted(directory.glob("*.json"))
    return {path.stem: read_json(path, FitFile, "a fit of format 1") for path in paths}
