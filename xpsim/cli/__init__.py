"""The command line. Each command is a module here, and only the one that runs is imported.

This module imports little, so that Ctrl-C is handled before the slow imports begin.
"""

import atexit
import gc
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING, NoReturn

from xpsim.cli import streams
from xpsim.engine.signals import on_stop

if TYPE_CHECKING:
    import typer

# Each module defines `command`: a function, or a typer.Typer if it has subcommands.
COMMANDS = (
    "reproduce",
    "sweep",
    "run",
    "replay",
    "loaded-latency",
    "profile",
    "record",
    "explore",
    "validate",
    "calibrate",
    "machines",
    "policies",
    "data",
)

SIGNALLED = 128


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Runs a command and exits: 0, 1 for a failed check, 2 for bad input, 128 + a signal."""
    if arguments is None:  # The process is ours. Collections would take a fifth of a short run.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
        if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            signal.signal(signal.SIGINT, signal.SIG_DFL)  # No traceback while Python shuts down.
    arguments = list(sys.argv[1:] if arguments is None else arguments) or ["--help"]
    stops: list[signal.Signals] = []

    def stop(number: signal.Signals) -> None:
        stops.append(number)
        raise KeyboardInterrupt

    with streams.guarded() as stdout:
        try:
            with on_stop(stop):
                from xpsim.cli.application import run

                status = run(_application(arguments[0]), arguments, stdout)
        except BaseException as error:  # An import that is interrupted may raise anything.
            if not stops and not isinstance(error, KeyboardInterrupt):
                raise
            stops.append(signal.SIGINT)
        if stops:
            print(f"Stopped by {stops[0].name}.", file=sys.stderr)
            status = SIGNALLED + stops[0]
    sys.exit(status)


def _application(wanted: str) -> "typer.Typer":
    from xpsim.cli.application import build

    names = [wanted] if wanted in COMMANDS else COMMANDS
    modules = {name: import_module(f"xpsim.cli.{name.replace('-', '_')}") for name in names}
    return build({name: module.command for name, module in modules.items()})
