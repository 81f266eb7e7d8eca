"""Tables and text on standard output; progress, warnings and errors on standard error.

Nothing here reads markup, so users' text can be passed as it is.
"""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from xpsim.cli.narrowing import Column, fitted
from xpsim.formats.errors import InputError
from xpsim.formats.text import figure as figure
from xpsim.formats.text import printable

_FIGURE = re.compile(r"-|inf|[-+±]?[0-9][0-9.,e+-]*( ?[A-Za-z%/×]{1,5})?")

unwritten: dict[Path, str] = {}
"""Why each file that failed did. The command goes on, and ends with these errors."""


def say(text: str = "", style: str = "") -> None:
    """A paragraph on standard output. `style` is one of Rich's, such as "bold"."""
    console = _console()
    console.print(_text(text, style), soft_wrap=not console.is_terminal)


def verbatim(text: str) -> None:
    """A line to copy, such as a command. Only the terminal may wrap it."""
    _console().print(_text(text), soft_wrap=True)


def note(text: str) -> None:
    """A remark on standard error, such as which file was written."""
    _console(stderr=True).print(_text(text, "dim"), soft_wrap=True)


def write(path: Path | None, writer: Callable[[Path], object]) -> None:
    """Writes a file if it was asked for. A failure costs neither the other files nor the table."""
    if path:
        try:
            writer(path)
        except InputError as failure:
            if not isinstance(failure.__context__, BrokenPipeError):  # The reader has had enough.
                unwritten[path] = str(failure)


def save(result: object, **paths: Path | None) -> None:
    """The same for a result's `csv`, `json` and `plot`. It comes before the result is printed."""
    for kind, path in paths.items():
        if path:
            write(path, getattr(result, kind if kind == "plot" else f"to_{kind}"))


def wrote(*paths: Path | None) -> None:
    """Names the files that a command wrote. One in a directory that failed is left out."""
    if names := [str(path) for path in paths if path and not {path, path.parent} & {*unwritten}]:
        note("Wrote " + ", ".join(names))


def warn(text: str) -> None:
    """A warning. The API's `warnings.warn` ends up here too."""
    _console(stderr=True).print(_text("warning:", "yellow"), _text(text), soft_wrap=True)


def error(text: str) -> None:
    """The message of an error."""
    _console(stderr=True).print(_text("error:", "bold red"), _text(text), soft_wrap=True)


def table(columns: Sequence[str], rows: Iterable[Sequence[object]], title: str = "") -> None:
    """A table, with columns of figures aligned right. Put units in the column names."""
    cells = [[printable(figure(value)) for value in row] for row in rows]
    whole = [
        Column(printable(heading), [row[index] for row in cells])
        for index, heading in enumerate(columns)
    ]
    if title:
        say(title, "bold")
    sys.stdout.write("\n".join(map(_drawn, fitted(whole, _console().width))))


def _drawn(columns: Sequence[Column]) -> str:
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for each in columns:
        figures = all(_FIGURE.fullmatch(cell) for cell in each.cells if cell)
        grid.add_column(Text(each.heading), justify="right" if figures else "left", overflow="fold")
    for row in zip(*(column.cells for column in columns), strict=True):
        grid.add_row(*map(Text, row))
    console = _console()
    with console.capture() as drawn:
        console.print(grid)
    return re.sub(r"(?m) +$", "", drawn.get())


@contextmanager
def progress(description: str) -> Iterator[Callable[[int, int], None]]:
    """Yields a function to call with (done, total). The bar shows only on a terminal."""
    console = _console(stderr=True)
    if not console.is_terminal:
        yield lambda done, total: None
        return
    from rich import progress as bars

    with bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeElapsedColumn(),
        bars.TimeRemainingColumn(),
        console=console,
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        task = bar.add_task(_text(description).plain, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total or None)


def _console(stderr: bool = False) -> Console:
    console = Console(stderr=stderr, highlight=False)
    if not console.is_terminal:
        console.width = 10_000  # A pipe gets one line for each row.
    return console


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)
