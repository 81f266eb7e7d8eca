"""`xpsim machines`."""

from typing import Annotated

import typer

from xpsim.cli import output
from xpsim.cli.options import PluginFiles
from xpsim.engine.machine import DEFAULT_MACHINE, Machine, shipped_machines
from xpsim.engine.plugins import with_plugins


def command(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME|FILE]", help="Show this machine's parameters.")
    ] = None,
    plugins: PluginFiles = None,
) -> None:
    """List the machines, or show one."""
    with with_plugins(plugins or []):
        if name is None:
            _list()
        else:
            _show(Machine.load(name))


def _list() -> None:
    output.table(
        ["machine", "hardware"],
        [
            (
                f"{name} (default)" if name == DEFAULT_MACHINE else name,
                Machine.load(name).notes.get("description", ""),
            )
            for name in shipped_machines()
        ],
    )


def _show(machine: Machine) -> None:
    output.say(machine.name, "bold")
    for key, text in machine.notes.items():
        output.say(f"{key}: {text}")
    output.say()
    output.table(
        ["parameter", "value", "origin", "meaning"],
        [
            (key, machine.text(key), item.origin, item.meaning)
            for key, item in machine.parameters().items()
            if not (key.startswith("cxl.") and machine.native.inherits(key))
        ],
    )
