"""How an option is declared, and the arguments that choose a workload's file."""

from pathlib import Path
from typing import Annotated, Any

import typer

from xpsim.cli import destinations
from xpsim.workloads.micro import MEMORIES

FILES = (
    "PerMA-Bench workloads (a file or a directory), a fio job, a YCSB workload, .ssb queries, "
    "or a trace"
)


def option(metavar: str | None, meaning: str, name: str = "", **checks: Any) -> Any:
    """An option that takes a value. Without a `name` it has that of its argument."""
    return typer.Option(*filter(None, [name]), metavar=metavar, help=meaning, **checks)


def flag(name: str, meaning: str) -> Any:
    """An option that takes no value."""
    return typer.Option(name, help=meaning)


def path_option(metavar: str, meaning: str, name: str = "") -> Any:
    """An option that names a file or directory."""
    return option(metavar, meaning, name, parser=destinations.name)


WorkloadFile = Annotated[
    Path | None,
    typer.Argument(
        metavar="[FILE|DIR]", help=f"{FILES}. Else a microbenchmark.", parser=destinations.name
    ),
]
MemoryName = Annotated[str, option("|".join(MEMORIES), "What holds the data.")]
Far = Annotated[bool, flag("--far", "Run on the other socket.")]
Ensemble = Annotated[
    bool, flag("--ensemble", "Repeat it on the machine's other fits, and show the range.")
]
TraceFormat = Annotated[str | None, option("NAME", "A trace's format, as for replay.")]
FullReads = Annotated[
    bool, flag("--full-reads", "Load a chain's reads whole; PerMA-Bench stops at 512 B.")
]
