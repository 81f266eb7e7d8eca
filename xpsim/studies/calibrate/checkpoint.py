"""What a fit has simulated so far, saved so that it survives a kill.

A fit is seeded, so after a kill it asks for the same trials again, and finds them here.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import pydantic

from xpsim.formats.errors import InputError
from xpsim.studies.calibrate.seal import read_sealed, write_sealed


class _State(pydantic.BaseModel):
    trials: dict[str, list[float]] = {}


class Checkpoint:
    """Trials are named by a hash of all that they depend on, so stale ones are never used."""

    def __init__(self, path: Path | None = None) -> None:
        """Without a path, the trials are kept only in memory."""
        self.path = path
        self.trials = _State(**read_sealed(path)).trials if path else {}

    def add(self, trials: Mapping[str, list[float]]) -> None:
        """Keeps each trial's log ratios."""
        self.trials |= trials
        if self.path:
            write_sealed(self.path, {"trials": self.trials})


@contextmanager
def resuming(out: Path) -> Iterator[Checkpoint]:
    """The checkpoint beside an output. It goes once the output is written."""
    path = Path(f"{out.resolve()}.resume")
    checkpoint = Checkpoint(path)
    checkpoint.add({})  # An output that cannot be written should fail now.
    try:
        yield checkpoint
    except InputError:
        if not checkpoint.trials:
            path.unlink()
        raise
    with suppress(OSError):
        path.unlink()
