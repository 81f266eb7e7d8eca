"""Parses the command line, runs the command, and turns what goes wrong into one line."""

import warnings
from collections.abc import Mapping
from typing import Annotated, Any

import typer

import xpsim
from xpsim.cli import output
from xpsim.cli.destinations import Refusal
from xpsim.cli.streams import Stream
from xpsim.formats.errors import InputError

BAD_INPUT = 2


def run(application: typer.Typer, arguments: list[str], stdout: Stream) -> int:
    """Returns the exit status."""
    status, faults = 0, []
    output.unwritten.clear()
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: output.warn(str(message))
            application(arguments, prog_name="xpsim")
    except SystemExit as ending:
        status = int(ending.code or 0)
    except (InputError, Refusal) as error:
        faults.append(str(error))
    except OSError as error:
        if error.filename is None:
            raise
        faults.append(f"{error.filename}: {error.strerror}")
    faults += output.unwritten.values()
    # A reader such as `head` closes the pipe once it has all that it wants.
    if stdout.failure and not isinstance(stdout.failure, BrokenPipeError):
        faults.append(f"standard output: cannot write it: {stdout.failure.strerror}")
    for fault in faults:
        output.error(fault)
    return BAD_INPUT if faults else status


def build(commands: Mapping[str, Any]) -> typer.Typer:
    """The program with these commands, by name."""
    application = typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    application.callback()(_xpsim)
    for name, command in commands.items():
        if isinstance(command, typer.Typer):
            application.add_typer(command, name=name)
        else:
            settings = getattr(command, "context_settings", None)
            cls = getattr(command, "cls", None)
            application.command(name, cls=cls, context_settings=settings)(command)
    return application


def _show_version(wanted: bool) -> None:
    if wanted:
        output.say(f"xpsim {xpsim.__version__}")
        raise typer.Exit


def _xpsim(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """How fast would this access pattern run on Optane, or on a design like it, and why?"""
