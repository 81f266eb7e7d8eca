"""Records a stretch of a simulation as a trace that Perfetto opens."""

import warnings
from contextvars import ContextVar, Token
from os import PathLike
from pathlib import Path

from xpsim.formats.errors import InputError
from xpsim.formats.files import write_text
from xpsim.formats.units import format_time

DEFAULT_LENGTH_NS = 10_000
MAX_NS = 1e14
MAX_SAMPLED_NS = 1e7
"""A sampled workload never ends, so it would be simulated for as long as it is asked to."""

Stretch = tuple[int, int]
"""A start and a length in ps."""
Recorded = tuple[str, int, int | None]
"""The JSON, its number of requests, and the ps after which it was full."""


class Journeys:
    """Within its `with` block, the first simulation records its requests and its queues' levels.

    The stretch starts `start_ns` after the start of a trace, or into a workload's steady state.
    """

    def __init__(self, start_ns: float = 0, length_ns: float = DEFAULT_LENGTH_NS) -> None:
        for name, ns, least in (("starts at", start_ns, 0), ("lasts", length_ns, 1)):
            if not least <= ns <= MAX_NS:
                raise InputError(f"the stretch {name} {ns:g} ns; expected {least} to {MAX_NS:g} ns")
        self.start_ns, self.length_ns = start_ns, length_ns
        self.requests = 0
        """How many were recorded."""
        self._json = ""
        self._tokens: list[Token[Journeys | None]] = []

    def __enter__(self) -> "Journeys":
        self._tokens.append(_current.set(self))
        return self

    def __exit__(self, *_: object) -> None:
        _current.reset(self._tokens.pop())

    def to_perfetto(self, path: str | PathLike[str]) -> None:
        """Writes the record as JSON for ui.perfetto.dev."""
        if not self._json:
            raise InputError(f"{path}: nothing was simulated, so there are no journeys to write")
        write_text(Path(path), self._json)

    def _keep(self, recorded: Recorded) -> None:
        self._json, self.requests, full_after_ps = recorded
        if full_after_ps is not None:
            warnings.warn(
                f"the record of journeys was full after {format_time(full_after_ps / 1000)} of "
                f"{format_time(self.length_ns)}; a shorter stretch shows the levels more finely",
                stacklevel=1,
            )
        elif not self.requests:
            warnings.warn(
                f"no request reached the memory in the {format_time(self.length_ns)} from "
                f"{format_time(self.start_ns)} on, so the record has no journeys",
                stacklevel=1,
            )


_current: ContextVar[Journeys | None] = ContextVar("journeys", default=None)


def wanted_stretch(sampled: bool = False) -> Stretch | None:
    """What the next simulation of this thread has to record."""
    journeys = _current.get()
    if journeys is None or journeys._json:
        return None
    if sampled and (end := journeys.start_ns + journeys.length_ns) > MAX_SAMPLED_NS:
        raise InputError(
            f"the stretch to record ends at {format_time(end)}; expected at most "
            f"{format_time(MAX_SAMPLED_NS)} for a workload that is sampled"
        )
    return round(journeys.start_ns * 1000), round(journeys.length_ns * 1000)


def hand_over(recorded: Recorded | None) -> None:
    """Gives what a simulation has recorded to those who wanted it."""
    if recorded and (journeys := _current.get()):
        journeys._keep(recorded)
