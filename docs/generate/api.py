"""The public Python names, from their signatures and docstrings."""

import ast
import inspect
import re
import textwrap
from collections.abc import Callable, Iterator
from enum import Enum
from itertools import pairwise
from typing import Any, Literal, get_args, get_origin

import xpsim
from docs.generate.pages import listed, table
from xpsim.engine.table import DocumentTable, ResultTable

# The page describes these once, for all the classes that derive from them.
_DESCRIBED = (ResultTable, DocumentTable)


def names() -> str:
    public = {name: getattr(xpsim, name) for name in sorted(vars(xpsim)["__all__"], key=str.lower)}
    functions = [_function(name, each) for name, each in public.items() if inspect.isfunction(each)]
    classes = [_class(name, each) for name, each in public.items() if inspect.isclass(each)]
    assert len(functions) + len(classes) == len(public)
    return "\n".join(["## Functions\n", *functions, "## Classes\n", *classes])


def _function(name: str, function: Callable[..., Any]) -> str:
    call = textwrap.fill(f"xpsim.{name}{_arguments(function)}", 88, subsequent_indent="    ")
    return f"### `{name}`\n\n```text\n{call}\n```\n\n{_doc(function)}\n"


def _class(name: str, kind: type) -> str:
    bases = [each for each in kind.__mro__ if each.__module__.startswith("xpsim")]
    members = {row[0]: row for base in bases if base not in _DESCRIBED for row in _members(base)}
    text = f"### `{name}`\n\n{_doc(kind)}\n"
    if issubclass(kind, ResultTable):
        text += "\nIt has all members of a [table of results](#tables-of-results).\n"
    if "__init__" in vars(kind) and "__enter__" in vars(kind):
        text += f"\n```text\nwith xpsim.{name}{_arguments(kind)}:\n```\n"
    return text + f"\n{table(['Member', 'Meaning'], members.values())}" * bool(members)


def _members(kind: type) -> Iterator[list[str]]:
    """Fields with the strings that stand under them, and then properties and methods."""
    (definition,) = ast.parse(inspect.getsource(kind)).body
    assert isinstance(definition, ast.ClassDef)
    for node, after in pairwise([*definition.body, None]):
        if isinstance(node, ast.AnnAssign | ast.Assign):
            shown = re.sub(r" = field\(.*", "", ast.unparse(node))
            remark = ast.literal_eval(after.value) if isinstance(after, ast.Expr) else ""
            if not shown.startswith("_"):
                name = shown.split()[0] if issubclass(kind, Enum) else shown
                yield [f"`{name}`", f"{_linked(remark)} {_choices(kind, node)}"]
        elif isinstance(node, ast.FunctionDef) and not node.name.startswith("_"):
            member = getattr(kind, node.name)
            yield [f"`{node.name}{_arguments(member) if callable(member) else ''}`", _doc(member)]


def _choices(kind: type, field: ast.stmt) -> str:
    """The values behind a type's name, such as `Order`."""
    name = ast.unparse(field.annotation) if isinstance(field, ast.AnnAssign) else ""
    named = getattr(inspect.getmodule(kind), name, None)
    return f"It is one of {listed(get_args(named))}." if get_origin(named) is Literal else ""


def _arguments(function: Callable[..., Any]) -> str:
    def plain(argument: inspect.Parameter) -> inspect.Parameter:
        default = argument.default
        simple = default is argument.empty or isinstance(default, str | float | int | tuple | None)
        return argument.replace(annotation=argument.empty, default=default if simple else ...)

    arguments = inspect.signature(function).parameters.values()
    bare = inspect.Signature([plain(each) for each in arguments if each.name != "self"])
    return str(bare).replace("Ellipsis", "...")


def _doc(thing: object) -> str:
    return _linked(inspect.getdoc(thing) or "")


def _linked(text: str) -> str:
    return re.sub(r"docs/reference/([\w-]+\.md)", r"[\1](\1)", text)
