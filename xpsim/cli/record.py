"""xpsim record."""

from pathlib import Path
from typing import Annotated

import typer

from xpsim.cli import destinations, output, programs
from xpsim.cli.arguments import flag
from xpsim.formats.units import format_size
from xpsim.workloads.programs.recording import record


def command(
    program: programs.ProgramWords,
    trace: Annotated[
        Path,
        typer.Option(
            "--output",
            "-o",
            metavar="TRACE",
            help="Where to write it; .gz or .xz packs it.",
            parser=destinations.file,
        ),
    ],
    loads: Annotated[
        bool, flag("--loads", "Record every access under Valgrind, as `xpsim profile` does.")
    ] = False,
    move: programs.Move = None,
    function: programs.Function = None,
    skip: programs.Skip = 0,
    length: programs.Length = None,
    cold: programs.Cold = False,
) -> None:
    """Trace the copies, flushes and fences of a program.

    It must use libpmem, libpmem2 or libpmemobj, but needs no persistent memory. Without --loads,
    ordinary loads and stores cannot be seen: a flushed range counts as stored. The exit status is
    the program's.
    """
    destinations.check_distinct({"output": trace, "program": program, "move": move})
    recording = record(
        program,
        trace,
        loads=loads,
        move=programs.listed(move),
        function=function,
        skip=skip,
        length=length,
        cold=cold,
    )
    output.note(
        f"Wrote {trace}: {recording.write_bytes} bytes written "
        f"({format_size(recording.write_bytes)}), {recording.flushes} flushes and "
        f"{recording.fences} fences by {recording.threads} thread{'s' * (recording.threads > 1)}."
    )
    if not loads:
        output.note(
            "Not recorded: ordinary loads, stores that were never flushed, and flush instructions "
            "in the program's own code. --loads records them."
        )
    raise programs.exit_like(recording.status)


command.context_settings = {"allow_interspersed_args": False}  # type: ignore[attr-defined]
