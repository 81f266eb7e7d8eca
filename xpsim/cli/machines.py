"""`xpsim machines`."""

from typing import Annotated

import typer

from xpsim.cli import output
from xpsim.cli.options import PluginFiles
from xpsim.engine.machine import DEFAULT_MACHINE, Machine, part_descriptions, shipped_machines
from xpsim.engine.plugins import with_plugins


def command(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME|FILE]", help="Show this machine's parameters.")
    ] = None,
    plugins: PluginFiles = None,
) -> None:
    """List the machines and their parts, or show one machine."""
    with with_plugins(plugins or []):
        if name is None:
            _list()
        else:
            _show(Machine.load(name))


def _list() -> None:
    machines = [Machine.load(name) for name in shipped_machines()]
    output.table(
        ["machine", "hardware", "parts"],
        [
            (
                machine.name + " (default)" * (machine.name == DEFAULT_MACHINE),
                machine.notes.get("description", ""),
                ", ".join(machine.parts),
            )
            for machine in machines
        ],
    )
    output.say()
    output.table(["part", "hardware"], part_descriptions().items())


def _show(machine: Machine) -> None:
    output.say(machine.name, "bold")
    output.say(f"parts: {', '.join(machine.parts) or 'none'}")
    for key, text in machine.notes.items():
        output.say(f"{key}: {text}")
    output.say()
    files = {key: layer.path.stem for layer in machine.layers for key in layer.keys}
    output.table(
        ["parameter", "value", "set by", "origin", "meaning"],
        [
            (key, machine.text(key), files.get(key, ""), item.origin, item.meaning)
            for key, item in machine.parameters().items()
            if not (key.startswith("cxl.") and machine.native.inherits(key))
        ],
    )
