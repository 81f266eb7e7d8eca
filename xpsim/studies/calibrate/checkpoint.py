"""What a fit has done so far, saved after each generation so that it survives a kill."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import pydantic

from xpsim.formats.files import write_text
from xpsim.formats.yamlfile import read_json

FORMAT = 1


class _State(pydantic.BaseModel):
    format: int = pydantic.Field(default=FORMAT, ge=FORMAT, le=FORMAT)
    losses: dict[str, list[list[float]]] = {}
    answers: dict[str, Any] = {}


class Checkpoint:
    """Entries are named by a hash of all that they depend on, so stale ones are never used."""

    def __init__(self, out: Path) -> None:
        self.path = out.with_name(f"{out.name}.resume")
        what = f"a checkpoint of format {FORMAT} (delete it to start again)"
        self.state = read_json(self.path, _State, what) if self.path.exists() else _State()

    def answer(self, entry: str, work: Callable[[], object]) -> Any:
        """The saved answer of that name. If there is none, `work` gives it, as plain values."""
        if entry not in self.state.answers:
            self.state.answers[entry] = work()
            self.save()
        return self.state.answers[entry]

    def save(self) -> None:
        """Writes the state."""
        write_text(self.path, json.dumps(self.state.model_dump()))

    def discard(self) -> None:
        """Removes the file, once the fit is written."""
        with suppress(OSError):
            self.path.unlink()
