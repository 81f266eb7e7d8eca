"""The arguments that choose a workload's file, for `run`, `sweep` and `explore`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from xpsim.workloads.micro import MEMORIES

FILES = "PerMA-Bench workloads (a file or a directory), a fio job file, or a trace"


def option(metavar: str, meaning: str) -> Any:
    """An option that takes a value."""
    return typer.Option(metavar=metavar, help=meaning)


WorkloadFile = Annotated[
    Path | None, typer.Argument(metavar="[FILE|DIR]", help=f"{FILES}. Else a microbenchmark.")
]
MemoryName = Annotated[str, option("|".join(MEMORIES), "What holds the data.")]
Far = Annotated[bool, typer.Option("--far", help="Run on the other socket.")]
TraceFormat = Annotated[str | None, option("NAME", "A trace's format, as for replay.")]
FullReads = Annotated[
    bool,
    typer.Option("--full-reads", help="Load a chain's reads whole; PerMA-Bench stops at 512 B."),
]
