"""xpsim record."""

from pathlib import Path
from typing import Annotated

import typer

from xpsim.cli import destinations, output
from xpsim.formats.units import format_size
from xpsim.workloads.programs.recording import record


def command(
    program: Annotated[
        list[str], typer.Argument(metavar="-- PROGRAM [ARGUMENT]...", show_default=False)
    ],
    trace: Annotated[
        Path,
        typer.Option(
            "--output",
            "-o",
            metavar="TRACE",
            help="Where to write it; .gz packs it.",
            parser=destinations.file,
        ),
    ],
) -> None:
    """Trace the copies, flushes and fences of a program that uses libpmem or libpmemobj.

    No persistent memory is needed. Ordinary loads and stores cannot be seen: a flushed range
    counts as stored. The exit status is the program's.
    """
    recording = record(program, trace)
    output.note(
        f"Wrote {trace}: {recording.write_bytes} bytes written "
        f"({format_size(recording.write_bytes)}), {recording.flushes} flushes and "
        f"{recording.fences} fences by {recording.threads} thread{'s' * (recording.threads > 1)}."
    )
    output.note(
        "Not recorded: ordinary loads, stores that were never flushed, and flush instructions in "
        "the program's own code."
    )
    raise typer.Exit(recording.status if recording.status >= 0 else 128 - recording.status)


command.context_settings = {"allow_interspersed_args": False}  # type: ignore[attr-defined]
