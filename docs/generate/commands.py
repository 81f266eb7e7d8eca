"""Every command with its options, from the argument parser."""

import inspect
import re
from collections.abc import Iterator
from typing import Any

import typer

from docs.generate.pages import listed, table
from xpsim.cli import _application

SHARED = ("--machine", "--set", "--seed", "--jobs", "--precision", "--scheduler", "--plugin")
_COLUMNS = ["Option", "Default", "Meaning"]


def parsers() -> Iterator[tuple[str, Any]]:
    """Each command's name, such as `data fetch`, and its parser."""
    program: Any = typer.main.get_command(_application("--help"))
    for name, command in program.commands.items():
        inner = getattr(command, "commands", {"": command})
        yield from ((f"{name} {word}".strip(), parser) for word, parser in inner.items())


def commands() -> str:
    shared = [_row(each) for each in dict(parsers())["sweep"].params if each.opts[0] in SHARED]
    sections = ["## Shared options\n", table(_COLUMNS, shared)]
    for name, parser in parsers():
        own = [row for row in map(_row, parser.params) if row not in shared]
        common = [each.opts[0] for each in parser.params if _row(each) in shared]
        sections += [f"## xpsim {name}\n", _marked(inspect.cleandoc(parser.help)) + "\n"]
        sections += [table(_COLUMNS, own)]
        if common:
            which = "all" if len(common) == len(shared) else f"{listed(common)} of"
            sections += [f"It also takes {which} the [shared options](#shared-options).\n"]
    return "\n".join(sections)


def _row(option: Any) -> list[str]:
    meaning, _, stated = (option.help or "").partition("  [default: ")
    flag = getattr(option, "is_flag", False)
    if option.param_type_name == "argument":
        name = option.metavar
    else:
        value = "" if flag else option.metavar or ("X" if option.name == "precision" else "N")
        name = f"{', '.join(option.opts)} {value}".strip()
    given = "" if flag or option.default in (None, "") else f"`{option.default}`"
    return [f"`{name}`", _marked(stated.removesuffix("]")) or given, _marked(meaning)]


def _marked(text: str) -> str:
    """A help text with its options marked as code."""
    return re.sub(
        r"`.*?`|(?<![\w-])(--?[a-z][\w-]*)", lambda m: f"`{m[1]}`" if m[1] else m[0], text
    )
