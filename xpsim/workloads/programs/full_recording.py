"""Writes every access of an unmodified program as a trace in xpsim's format."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from xpsim.formats.files import atomic_output, check_output
from xpsim.workloads.programs.areas import Area
from xpsim.workloads.programs.packing import packed
from xpsim.workloads.programs.tracing import Command, Part, Traced, trace_program
from xpsim.workloads.trace.files import MAX_THREADS


def record_every_access(command: Command, output: Path, part: Part, move: Sequence[str]) -> Traced:
    """What does not move is placed in DRAM, so a replay's --memory chooses that of the rest."""
    check_output(output)
    traced = trace_program(command, part, move, MAX_THREADS, {})
    with atomic_output(output) as path, path.open("wb") as file, packed(file, output) as text:
        text.write("".join(_header(traced.areas)).encode())
        traced.native.write(text.write)
    return traced


def _header(areas: Sequence[Area]) -> Iterator[str]:
    yield "xpsim-trace 2\n# Every access of a program.\n"
    for area in areas:
        name = ascii(area.name) if area.kind == "file" else area.name
        span = f"{area.start:#x} {area.size:#x}"
        if area.moved:
            yield f"# {span} goes to the memory of the replay: {name}\n"
        else:
            yield f"place {span} dram  # {name}\n"
