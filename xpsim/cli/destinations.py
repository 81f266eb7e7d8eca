"""Reads the names of files, and finds out before a long run that an output has nowhere to go.

They take the text as it was typed, since a Path has forgotten that it was empty or ended in "/".
"""

import os
from collections.abc import Callable, Mapping
from pathlib import Path

from xpsim.formats.errors import InputError
from xpsim.formats.files import check_output, check_plot_path

_RESULTS = ("csv", "json", "html", "plot", "perfetto", "mess", "out", "output")
_MAY_NAME_INPUTS = ("traces", "path", "names", "machine_name", "plan", "program", "move")
"""The arguments that come as text, since they can be something else than a file."""


class Refusal(Exception):
    """Carries an InputError's message past Typer, which drops that of a ValueError."""


def name(text: str | Path) -> Path:
    """Any name but the empty one of an unset shell variable, which would be the current folder."""
    if not os.fspath(text):
        raise Refusal("a path is empty; expected the name of a file or directory")
    return Path(text)


def file(text: str) -> Path:
    """A file that can be written."""
    if text.endswith(os.sep):
        raise Refusal(f"{text}: names a directory; expected the name of a file to write")
    _require(check_output, name(text))
    return Path(text)


def plot(text: str) -> Path:
    """The same, with the suffix of a plot."""
    _require(check_plot_path, name(text))
    return file(text)


def folder(text: str) -> Path:
    """A directory in which files can be written. It need not be there yet."""
    _require(check_output, name(text) / "file", Path(text))
    return Path(text)


def store(text: str) -> Path:
    """A directory that can be made. One that is there is worth reading even if it is read-only."""
    if os.path.isdir(name(text)):  # noqa: PTH112 (It never raises.)
        return Path(text)
    return folder(text)


def _require(check: Callable[..., None], *paths: Path) -> None:
    try:
        check(*paths)
    except InputError as error:
        raise Refusal(error) from None


def check_distinct(arguments: Mapping[str, object]) -> None:
    """Refuses a result file that would replace another, or one of the command's inputs."""
    paths = [
        (key, os.path.realpath(str(each)))
        for key, value in arguments.items()
        for each in (value if isinstance(value, list) else [value])
        if isinstance(each, Path) or (key in _MAY_NAME_INPUTS and os.path.lexists(str(each or "")))
    ]
    for key, path in paths:
        replaced = key in _RESULTS and not str(arguments[key]).startswith("/dev/")
        # A fit may improve the machine file that it starts from, and a directory is not replaced.
        spared = (key, "machine_name", "store") if key == "out" else (key,)
        if replaced and any(path == other and by not in spared for by, other in paths):
            raise InputError(
                f"--{key} {arguments[key]}: the command names that file twice; expected another"
            )
