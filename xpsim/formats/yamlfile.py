"""Reads YAML into a tree that remembers its lines, so that every error can name its place.

Scalars stay text: the reader that knows what a key means converts its value.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import pydantic
from ruamel import yaml
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.reader import ReaderError

from xpsim.formats.errors import InputError
from xpsim.formats.files import read_text
from xpsim.formats.units import quoted, suggestion

MAX_BYTES = 1 << 20
MAX_DEPTH = 32
MAX_NODES = 200_000
"""Counted with every alias written out."""

Model = TypeVar("Model", bound=pydantic.BaseModel)

_PASTED = str.maketrans("\xa0\x85\u2028\u2029", " \n\n\n")
"""Text that was pasted from a web page has no-break spaces and Unicode's own line breaks."""
_TOO_MANY = f"more than the limit of {MAX_NODES} values, aliases written out"
_TOO_DEEP = f"nested deeper than the limit of {MAX_DEPTH} levels"


@dataclass(frozen=True)
class Node:
    """A scalar, a list or a map. An empty value is None."""

    value: "str | list[Node] | dict[str, Node] | None"
    place: str
    """file:line. For an entry of a map, the line of its key."""

    def error(self, cause: str) -> InputError:
        """An error at this node, to raise."""
        return InputError(f"{self.place}: {cause}")

    def text(self, what: str) -> str:
        """The scalar. `what` names this node in the error."""
        if not isinstance(self.value, str):
            raise self.error(f"expected one value for {what}")
        return self.value

    def sequence(self, what: str) -> "list[Node]":
        """The items of a list."""
        if not isinstance(self.value, list):
            raise self.error(f"expected a list such as [1, 2] for {what}")
        return self.value

    def mapping(self, what: str, keys: Collection[str] | None = None) -> "dict[str, Node]":
        """The entries of a map. With `keys`, only these are allowed, in any letter case."""
        if not isinstance(self.value, dict):
            raise self.error(f"expected 'key: value' lines for {what}")
        if keys is None:
            return self.value
        entries: dict[str, Node] = {}
        for key, node in self.value.items():
            if key.lower() not in keys:
                raise node.error(f"unknown key {quoted(key)} in {what}; {suggestion(key, keys)}")
            if entries.setdefault(key.lower(), node) is not node:
                raise node.error(f"the key {quoted(key)} appears twice")
        return entries

    def plain(self) -> Any:
        """The tree as dicts, lists and strings."""
        if isinstance(self.value, dict):
            return {key: node.plain() for key, node in self.value.items()}
        if isinstance(self.value, list):
            return [node.plain() for node in self.value]
        return self.value

    def validate(self, model: type[Model]) -> Model:
        """The tree as a pydantic model; its first fault is reported at the line that has it."""
        try:
            return model.model_validate(self.plain())
        except pydantic.ValidationError as error:
            node, (path, cause) = self, first_fault(error)
            for step in path:
                if isinstance(node.value, dict) and step in node.value:
                    node = node.value[str(step)]
                elif isinstance(node.value, list) and isinstance(step, int):
                    node = node.value[step]
            raise node.error(cause) from None


def first_fault(error: pydantic.ValidationError) -> tuple[tuple[int | str, ...], str]:
    """The path to the first value that pydantic refused, and the cause in a user's words."""
    fault = error.errors()[0]
    key = ".".join(step for step in fault["loc"] if isinstance(step, str))
    if fault["type"] == "value_error":
        cause = str(fault["ctx"]["error"])
    elif fault["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        cause = "unknown key"
    elif fault["type"] == "missing":
        cause = "this key is required"
    else:
        expected = fault["msg"].replace("Input should be", "expected").split(", unable")[0]
        cause = f"{expected}, not {quoted(fault['input'] if fault['input'] is not None else '')}"
    return fault["loc"], cause if not key or cause.startswith(key) else f"{key}: {cause}"


def read_json(path: Path, model: type[Model], what: str) -> Model:
    """One of xpsim's own JSON files, which are checked as its YAML is. `what` names its kind."""
    try:
        return model.model_validate_json(read_text(path))
    except pydantic.ValidationError as error:
        raise InputError(f"{path}: not {what}: {first_fault(error)[1]}") from None


def read_yaml(path: Path) -> Node:
    """The file's one document."""
    text = _without_tabs(read_text(path, MAX_BYTES).translate(_PASTED), path)
    # The parser would take many seconds to get through so many items, so they are counted first.
    for item in islice(re.finditer(r"(?m),|^ *- ", text), MAX_NODES, None):
        raise InputError(f"{path}:{_line(text, item.start())}: {_TOO_MANY}")
    tree = _Tree(path)
    documents = [tree.node(document) for document in _compose(text, path)]
    documents = [document for document in documents if document.value is not None]
    if len(documents) > 1:
        raise documents[1].error("a second YAML document; expected one in a file")
    return documents[0] if documents else Node(None, f"{path}:1")


def _compose(text: str, path: Path) -> list[yaml.Node]:
    # Only the parser in Python heeds max_depth; the one in C would overflow its stack.
    loader = yaml.YAML(typ="base", pure=True)
    loader.max_depth = MAX_DEPTH + 1
    loader.composer.warn_double_anchors = False
    try:
        return list(loader.compose_all(text))
    except MaxDepthExceededError as error:
        line, cause = error.problem_mark.line + 1, _TOO_DEEP
    except ReaderError as error:
        line, cause = _line(text, error.position), "broken YAML: a control character"
    except yaml.error.MarkedYAMLError as error:
        line = min(error.problem_mark.line + 1, _line(text, len(text.rstrip("\n"))))
        start = error.context_mark
        context = f" ({error.context} from line {start.line + 1})" if start else ""
        problem = error.problem.replace("found undefined alias", "no anchor before the alias")
        cause = f"broken YAML: {problem}{context}"
    except (AssertionError, ValueError, OverflowError):
        # The library has no error of its own for an unknown version or character code.
        bad = re.search(r"%YAML (?!1\.[12]\b)\S*|\\U(?!000|0010)\w*", text)
        line, cause = _line(text, bad.start() if bad else 0), "broken YAML: no such version or code"
    raise InputError(f"{path}:{line}: {cause}")


def _line(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def _without_tabs(text: str, path: Path) -> str:
    """YAML forbids indenting by tabs, but that is clear enough if no line uses spaces for it."""
    text = re.sub(r"(?m)^[ \t]+(?=#|$)", "", text) if "\t" in text else text
    tabbed = re.search(r"(?m)^ *\t", text)
    if tabbed and re.search(r"(?m)^\t* ", text):
        line = _line(text, tabbed.start())
        raise InputError(f"{path}:{line}: indented by both tabs and spaces; expected spaces only")
    return text.expandtabs(4)


@dataclass
class _Tree:
    """Turns the library's nodes into ours.

    The library does not limit what aliases expand to, and its nodes leave repeated keys and `<<`
    unresolved, so those are handled here.
    """

    path: Path
    values: int = 0
    furthest: int = 0
    """The last line reached. Within an alias, that is where the alias is used."""

    def node(self, source: yaml.Node, depth: int = 0) -> Node:
        line = source.start_mark.line + 1
        self.furthest = max(self.furthest, line)
        self.values += 1
        if self.values > MAX_NODES or depth > MAX_DEPTH:
            cause = _TOO_DEEP if depth > MAX_DEPTH else _TOO_MANY
            raise InputError(f"{self.path}:{self.furthest}: {cause}")
        value = source.value
        if isinstance(source, yaml.SequenceNode):
            value = [self.node(item, depth + 1) for item in value]
        elif isinstance(source, yaml.MappingNode):
            value = self.entries(value, depth + 1)
        elif not getattr(source, "style", None) and value in ("", "~", "null"):
            value = None
        else:  # JSON writes an emoji as two escapes, which the library leaves apart.
            value = value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return Node(value, f"{self.path}:{line}")

    def entries(self, pairs: list[tuple[yaml.Node, yaml.Node]], depth: int) -> dict[str, Node]:
        entries: dict[str, Node] = {}
        for key_source, source in pairs:
            key = self.node(key_source, depth)
            self.values -= 1  # A key is no value.
            if key.text("a key") in entries:
                raise key.error(f"the key {quoted(key.value)} appears twice")
            entries[key.text("a key")] = Node(self.node(source, depth).value, key.place)
        if merge := entries.pop("<<", None):
            for other in merge.value if isinstance(merge.value, list) else [merge]:
                entries = other.mapping("'<<'") | entries
        return entries
