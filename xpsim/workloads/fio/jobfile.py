"""The syntax of fio's job files: sections, options, comments, includes and variables."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from xpsim.formats.errors import InputError
from xpsim.formats.files import read_text
from xpsim.formats.units import quoted

MAX_FILE_BYTES = 1 << 20
MAX_LINE_LENGTH = 8192
MAX_INCLUDES = 256
MAX_INCLUDE_DEPTH = 16
MAX_SECTIONS = 1024
MAX_OPTIONS = 16384

_ALIASES = {
    "blockalign": "ba",
    "blocksize": "bs",
    "blocksize_range": "bsrange",
    "fileoffset": "offset",
    "io_limit": "io_size",
    "nr_files": "nrfiles",
    "readwrite": "rw",
    "timeout": "runtime",
    "wait_for_previous": "stonewall",
}


@dataclass(frozen=True)
class Option:
    """One `name=value` line. A bare name has an empty value."""

    name: str
    value: str
    place: str
    kb_base: "Option | None" = None
    """That option as it stood when this one was read. A later one leaves this value alone."""
    refusal: str = ""
    """The error if it is not modelled. Without one that is a warning."""

    def describe(self, text: str) -> str:
        """A message about this option, with its file and line."""
        line = f"{self.name}={self.value}" if self.value else self.name
        return f"{self.place}: {quoted(line)} {text}"

    def error(self, expected: str) -> InputError:
        """The error for a value that is not of the expected form."""
        return InputError(self.describe(f"is not valid; expected {expected}"))


@dataclass
class Section:
    """A `[name]` with the options below it, and those of the global sections above it."""

    name: str
    place: str
    inherited: dict[str, Option]
    own: list[Option] = field(default_factory=list)
    in_order: bool = False
    """Whether a `kb_base` holds only from where it stands. In a file it holds for its section."""

    @property
    def is_global(self) -> bool:
        """fio takes every name that starts with `global` for one."""
        return self.name.lower().startswith("global")

    def own_values(self) -> dict[str, str]:
        """What the section itself sets. The last value of a name holds."""
        return {option.name: option.value for option in self.own}

    def options(self) -> dict[str, Option]:
        """The options in force by name, the last one given last."""
        merged = dict(self.inherited)
        if not self.in_order:
            merged |= {option.name: option for option in self.own if option.name == "kb_base"}
        kb_base = merged.get("kb_base")
        for option in self.own:
            kb_base = option if self.in_order and option.name == "kb_base" else kb_base
            merged.pop(option.name, None)
            merged[option.name] = replace(option, kb_base=kb_base)
        return merged


def read_sections(path: Path, defaults: dict[str, Option] | None = None) -> list[Section]:
    """The file's job sections, in order. They inherit the defaults like a global section's."""
    sections: list[Section] = []
    defaults = defaults or {}
    for count, (place, line, included) in enumerate(_lines(path, 0, [])):
        if count >= MAX_OPTIONS:
            raise InputError(f"{place}: more than the limit of {MAX_OPTIONS} options")
        if not line.startswith("["):
            if not sections:
                raise InputError(f"{place}: {quoted(line)} is outside a section; expected [name]")
            sections[-1].own.append(parse_option(line, place))
            continue
        if included:
            raise InputError(f"{place}: an included file cannot start a section")
        if not line.endswith("]") or not line[1:-1].strip():
            raise InputError(f"{place}: {quoted(line)} is not a section; expected [name]")
        if len(sections) == MAX_SECTIONS:
            raise InputError(f"{place}: more than the limit of {MAX_SECTIONS} sections")
        if sections and sections[-1].is_global:
            defaults = sections[-1].options()
        sections.append(Section(line[1:-1].strip(), place, defaults))
    jobs = [section for section in sections if not section.is_global]
    if not jobs:
        raise InputError(f"{path}: no job; expected a [name] section other than [global]")
    return jobs


def _lines(path: Path, depth: int, includes: list[Path]) -> Iterator[tuple[str, str, bool]]:
    """Each line that says something, with its place and whether it was included."""
    for number, text in enumerate(read_text(path, MAX_FILE_BYTES).split("\n"), 1):
        place = f"{path}:{number}"
        if len(text) > MAX_LINE_LENGTH:
            raise InputError(f"{place}: longer than the limit of {MAX_LINE_LENGTH} characters")
        line = re.split("[;#]", text, maxsplit=1)[0].strip()
        if match := re.fullmatch(r"include\s+(.+)", line, re.IGNORECASE):
            includes.append(path.parent / match[1])
            if depth == MAX_INCLUDE_DEPTH or len(includes) > MAX_INCLUDES:
                raise InputError(
                    f"{place}: more than the limit of {MAX_INCLUDES} includes, or of "
                    f"{MAX_INCLUDE_DEPTH} inside each other; does a file include itself?"
                )
            # Like fio, look in the working directory too.
            found = next(filter(os.path.isfile, (includes[-1], match[1])), None)
            if found is None:
                raise InputError(f"{place}: no file {quoted(match[1])} to include")
            yield from _lines(Path(found), depth + 1, includes)
        elif line:
            yield place, line, depth > 0


def parse_option(line: str, place: str) -> Option:
    """An option under its main name, with environment variables filled in."""
    name, _, value = (part.strip() for part in line.partition("="))
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_.-]*", name):
        raise InputError(f"{place}: {quoted(line)} is not an option; expected name or name=value")
    # A variable that is not set stays as it is, so that an error can name it.
    value = re.sub(r"\$\{(\w+)\}", lambda match: os.environ.get(match[1], match[0]), value)
    return Option(_ALIASES.get(name.lower(), name.lower()), value, place)
