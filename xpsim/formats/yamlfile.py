"""Reads YAML into a tree that remembers its lines, so that every error can name its place.

Scalars stay text: the reader that knows what a key means converts its value.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import pydantic
import yaml

from xpsim.formats.errors import InputError
from xpsim.formats.files import read_text
from xpsim.formats.units import quoted, suggestion

MAX_BYTES = 1 << 20
MAX_DEPTH = 32
MAX_NODES = 200_000
"""Counted with every alias written out."""

Model = TypeVar("Model", bound=pydantic.BaseModel)

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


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
    elif fault["type"] == "extra_forbidden":
        cause = "unknown key"
    elif fault["type"] == "missing":
        cause = "this key is required"
    else:
        expected = fault["msg"].replace("Input should be", "expected").split(", unable")[0]
        cause = f"{expected}, not {quoted(fault['input'] if fault['input'] is not None else '')}"
    return fault["loc"], cause if not key or cause.startswith(key) else f"{key}: {cause}"


def read_yaml(path: Path) -> Node:
    """The file's one document."""
    # Text that was pasted from a web page has no-break spaces.
    text = _without_tabs(read_text(path, MAX_BYTES).replace("\xa0", " "), path)
    try:
        return _Composer(path, yaml.parse(text, _Loader)).document()
    except yaml.MarkedYAMLError as error:
        last = text.rstrip("\n").count("\n") + 1
        line = min(error.problem_mark.line + 1, last) if error.problem_mark else 1
        start = error.context_mark
        context = f" ({error.context} from line {start.line + 1})" if start else ""
        raise InputError(f"{path}:{line}: broken YAML: {error.problem}{context}") from None
    except yaml.YAMLError:
        bad = yaml.reader.Reader.NON_PRINTABLE.search(text)
        line = text.count("\n", 0, bad.start() if bad else 0) + 1
        raise InputError(f"{path}:{line}: broken YAML: a control character") from None


def _without_tabs(text: str, path: Path) -> str:
    """YAML forbids indenting by tabs, but that is clear enough if no line uses spaces for it."""
    text = re.sub(r"(?m)^[ \t]+(?=#|$)", "", text) if "\t" in text else text
    tabbed = re.search(r"(?m)^ *\t", text)
    if tabbed and re.search(r"(?m)^\t* ", text):
        line = text.count("\n", 0, tabbed.start()) + 1
        raise InputError(f"{path}:{line}: indented by both tabs and spaces; expected spaces only")
    return text.expandtabs(4)


class _Composer:
    """Builds nodes from the parser's events, within the limits."""

    def __init__(self, path: Path, events: Iterator[yaml.Event]) -> None:
        self.path = path
        self.events = events
        self.nodes = 0
        self.anchors: dict[str, Node] = {}

    def document(self) -> Node:
        documents = [
            self.node(next(self.events), 0)
            for event in self.events
            if isinstance(event, yaml.DocumentStartEvent)
        ]
        documents = [document for document in documents if document.value is not None]
        if len(documents) > 1:
            raise documents[1].error("a second YAML document; expected one in a file")
        return documents[0] if documents else Node(None, f"{self.path}:1")

    def node(self, event: Any, depth: int) -> Node:
        here = Node(None, f"{self.path}:{event.start_mark.line + 1}")
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise here.error(f"the alias {quoted(event.anchor)} has no anchor before it")
            self.count(self.anchors[event.anchor], depth, here)
            return self.anchors[event.anchor]
        self.count(here, depth, here)
        if isinstance(event, yaml.ScalarEvent):
            empty = not event.style and event.value in ("", "~", "null")
            node = Node(None if empty else event.value, here.place)
        elif isinstance(event, yaml.SequenceStartEvent):
            node = Node(list(self.children(depth)), here.place)
        else:
            node = Node(self.entries(self.children(depth)), here.place)
        if event.anchor:
            self.anchors[event.anchor] = node
        return node

    def children(self, depth: int) -> Iterator[Node]:
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            yield self.node(event, depth + 1)

    def entries(self, children: Iterator[Node]) -> dict[str, Node]:
        entries: dict[str, Node] = {}
        for key, node in zip(children, children, strict=True):
            if key.text("a key") in entries:
                raise key.error(f"the key {quoted(key.value)} appears twice")
            entries[key.text("a key")] = Node(node.value, key.place)
        if merge := entries.pop("<<", None):
            for source in merge.value if isinstance(merge.value, list) else [merge]:
                entries = source.mapping("'<<'") | entries
        return entries

    def count(self, node: Node, depth: int, here: Node) -> None:
        self.nodes += 1
        if self.nodes > MAX_NODES:
            raise here.error(f"more than the limit of {MAX_NODES} values, aliases written out")
        if depth > MAX_DEPTH:
            raise here.error(f"nested deeper than the limit of {MAX_DEPTH} levels")
        if isinstance(node.value, dict | list):
            for child in node.value.values() if isinstance(node.value, dict) else node.value:
                self.count(child, depth + 1, here)
