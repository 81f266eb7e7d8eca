"""Keeps finished points on disk.

Each is a file of its own that appears atomically. That needs no locks, so many runs can share a
store, also over NFS, and a killed run loses only the points in progress.
"""

import json
import warnings
from collections.abc import Callable
from dataclasses import asdict
from functools import cache
from os import PathLike, fspath
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter

from xpsim.engine.jobs import digest
from xpsim.engine.version import MODEL_VERSION
from xpsim.formats.errors import InputError
from xpsim.formats.files import read_text, write_text

FORMAT = 1
MAX_FILE_BYTES = 64 << 20

Answer = TypeVar("Answer")
_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


class Store:
    """The answers of this version of the model, by the keys of their jobs."""

    def __init__(self, directory: str | PathLike[str]) -> None:
        if not fspath(directory):
            raise InputError("the store has no name; expected a directory")
        self._folder = Path(directory, MODEL_VERSION)
        self._writable = True

    def get(self, key: str, kind: type[Answer]) -> Answer | None:
        """None if the point is missing or its file is damaged."""
        try:
            entry = json.loads(read_text(self._path(key), MAX_FILE_BYTES))
            if entry != _entry(key, entry["result"]):
                return None
            answer: Answer = _adapter(kind).validate_python(entry["result"])
            return answer
        except (InputError, ValueError, LookupError, TypeError, RecursionError):
            return None

    def put(self, key: str, answer: Any) -> None:
        """A full or read-only disk is worth one warning, but not the run."""
        if self._writable:
            try:
                write_text(self._path(key), json.dumps(_entry(key, asdict(answer))) + "\n")
            except InputError as error:
                self._writable = False
                warnings.warn(f"finished points are not kept: {error}", stacklevel=2)

    def _path(self, key: str) -> Path:
        return self._folder / key[:2] / f"{key}.json"


def _entry(key: str, result: object) -> dict[str, object]:
    return {"format": FORMAT, "checksum": digest([key, result]), "result": result}
