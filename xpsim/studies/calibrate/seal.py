"""A checkpoint's file, which names its model and has a checksum.

A fit trusts the figures in it without simulating them, so a wrong one would bend the fit unseen.
"""

import json
import warnings
from pathlib import Path
from typing import Any

import pydantic

from xpsim.engine.jobs import digest
from xpsim.engine.version import MODEL_VERSION
from xpsim.formats.errors import InputError
from xpsim.formats.files import write_text
from xpsim.formats.yamlfile import read_json

FORMAT = 2
_ADVICE = "delete it to start again"


class _File(pydantic.BaseModel, extra="allow"):
    format: int = pydantic.Field(ge=1, le=FORMAT)
    model: str = ""
    checksum: str = ""


def write_sealed(path: Path, contents: dict[str, Any]) -> None:
    """Writes plain values."""
    seal = {"format": FORMAT, "model": MODEL_VERSION, "checksum": _checksum(contents)}
    write_text(path, json.dumps(seal | contents))


def read_sealed(path: Path) -> dict[str, Any]:
    """What was written, or nothing if there is no file. Refuses one that cannot be trusted."""
    if not path.exists():
        return {}
    file = read_json(path, _File, f"a checkpoint of format {FORMAT} ({_ADVICE})")
    contents = file.model_extra or {}
    if file.format == 1:
        warnings.warn(f"{path} is from an earlier xpsim, so the fit starts again", stacklevel=2)
        return {}
    if file.checksum != _checksum(contents):
        raise InputError(f"{path}: has changed since it was written; {_ADVICE}")
    if file.model != MODEL_VERSION:
        raise InputError(f"{path}: is from another build of the model; {_ADVICE}")
    return contents


def _checksum(contents: dict[str, Any]) -> str:
    return digest(sorted(contents.items()))
