"""The arguments that `profile` and `record --loads` share."""

from typing import Annotated

import typer

from xpsim.cli.arguments import flag, option

ProgramWords = Annotated[
    list[str], typer.Argument(metavar="-- PROGRAM [ARGUMENT]...", show_default=False)
]
Move = Annotated[
    list[str] | None,
    option(
        "WHAT",
        "What leaves DRAM: files, heap, static, stack, all, or a file's name. Repeatable.  "
        "[default: files, or else heap and static]",
    ),
]
Function = Annotated[
    str | None, option("NAME", "Time only from the first call of this to its last return.")
]
Skip = Annotated[int, option("COUNT", "Start timing after so many instructions.", min=0)]
Length = Annotated[int | None, option("COUNT", "Time at most so many instructions.", min=1)]
Cold = Annotated[bool, flag("--cold", "Leave out what comes before, which is else a warm-up.")]


def listed(texts: list[str] | None) -> list[str]:
    """The items of an option that takes lists and may be repeated."""
    return [word.strip() for text in texts or [] for word in text.split(",")]


def exit_like(status: int) -> typer.Exit:
    """Ends xpsim with the status that a shell gives the program."""
    return typer.Exit(status if status >= 0 else 128 - status)
