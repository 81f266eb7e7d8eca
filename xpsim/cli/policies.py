"""`xpsim policies`."""

from itertools import groupby
from pathlib import Path
from typing import Annotated

from xpsim.cli import destinations, output
from xpsim.cli.arguments import option
from xpsim.cli.options import PluginFiles
from xpsim.engine.machine import parameters, policies
from xpsim.engine.plugins import defaults, loaded, with_plugins
from xpsim.formats.errors import InputError
from xpsim.formats.files import atomic_output


def command(
    plugins: PluginFiles = None,
    out: Annotated[
        Path | None,
        option(
            "FILE.so", "Write the compiled plugin, for a host to load.", parser=destinations.file
        ),
    ] = None,
) -> None:
    """List the policies and their parameters."""
    if out is not None and (len(plugins or []) != 1 or out.suffix != ".so"):
        raise InputError("--out: expected one --plugin FILE.cpp, and a name that ends in .so")
    with with_plugins(plugins or []) as compiled:
        if out is not None:
            with atomic_output(out) as temporary:
                temporary.write_bytes(compiled[0].read_bytes())
        _list()


def _list() -> None:
    default = defaults(loaded()).text
    known = sorted(policies(), key=lambda policy: policy.keys)
    for keys, group in groupby(known, lambda policy: policy.keys):
        for key in keys:
            output.say(f"{key} (default {default(key)}): {parameters()[key].meaning}", "bold")
        output.table(["policy", "meaning"], [(policy.name, policy.meaning) for policy in group])
        output.say()
    output.table(
        ["parameter", "policy", "default", "meaning"],
        [
            (key, policy.name, default(key), parameters()[key].meaning)
            for policy in known
            for key in policy.parameters
        ],
    )
