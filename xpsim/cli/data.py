"""`xpsim data fetch`."""

from pathlib import Path
from typing import Annotated

import typer

from xpsim.cli import output
from xpsim.cli.arguments import path_option

command = typer.Typer(help="Get the public measurements.", rich_markup_mode=None)


@command.command()
def fetch(
    into: Annotated[
        Path | None,
        path_option("DIR", "Where they go.  [default: ~/.cache/xpsim/measurements]"),
    ] = None,
    mirror: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            envvar="XPSIM_MIRROR",
            help="A server with REPOSITORY/COMMIT/PATH below this.  [default: GitHub]",
        ),
    ] = None,
    sources: Annotated[
        Path | None, path_option("FILE", "Another list of files and checksums than xpsim's.")
    ] = None,
) -> None:
    """Download the public measurements and check them. Run it again to resume."""
    from xpsim.measurements.fetch import UPSTREAM, fetch_measurements

    with output.progress("Fetching") as progress:
        fetched = fetch_measurements(
            into, mirror=UPSTREAM if mirror is None else mirror, sources=sources, progress=progress
        )
    output.say(
        f"{len(fetched.downloaded)} downloaded, {len(fetched.present)} already there, "
        f"{len(fetched.failed)} failed, in {fetched.directory}"
    )
    for cause in dict.fromkeys(fetched.failed.values()):
        first, *others = (path for path, its in fetched.failed.items() if its == cause)
        output.error(f"{first}{f' and {len(others)} more' if others else ''}: {cause}")
    if fetched.failed:
        raise typer.Exit(1)
