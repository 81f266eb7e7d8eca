"""The options by which a command writes a stretch of its run for Perfetto."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from xpsim.cli import destinations, output
from xpsim.cli.arguments import option
from xpsim.engine.journeys import Journeys
from xpsim.formats.errors import InputError
from xpsim.formats.units import parse_time

_FILE = option("FILE", "Write requests' journeys and queue levels.", parser=destinations.file)


def _record(
    run: Callable[[], None],
    *,
    perfetto: Annotated[Path | None, _FILE] = None,
    perfetto_from: Annotated[str | None, option("TIME", "From then on.  [default: 0]")] = None,
    perfetto_for: Annotated[str | None, option("TIME", "For so long.  [default: 10us]")] = None,
) -> None:
    stretch = {}
    for name, flag, text in (
        ("start_ns", "--perfetto-from", perfetto_from),
        ("length_ns", "--perfetto-for", perfetto_for),
    ):
        if text is not None:
            if perfetto is None:
                raise InputError(f"{flag} has no file to write to; expected --perfetto FILE too")
            stretch[name] = parse_time(text, flag)
    if perfetto is None:
        return run()
    try:
        with Journeys(**stretch) as journeys:
            run()
    except typer.Exit:  # The command has finished, and only passes an exit status on.
        _write(perfetto, journeys)
        raise
    return _write(perfetto, journeys)


def _write(path: Path, journeys: Journeys) -> None:
    output.write(path, journeys.to_perfetto)
    output.wrote(path)


def with_perfetto(command: Callable[..., None]) -> Callable[..., None]:
    """Adds those options to a command."""
    _, *added = inspect.signature(_record).parameters.values()
    own = inspect.signature(command, eval_str=True).parameters.values()

    @functools.wraps(command)
    def wrapper(*first: Any, **arguments: Any) -> None:
        chosen = {each.name: arguments.pop(each.name) for each in added}
        _record(functools.partial(command, *first, **arguments), **chosen)

    wrapper.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
    return wrapper
