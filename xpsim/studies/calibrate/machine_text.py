"""Writes fitted values and notes into the text of a machine file, and keeps all else."""

import re
from collections.abc import Mapping
from pathlib import Path

from xpsim.engine.machine import SUFFIX, shipped_directory, shipped_machines
from xpsim.formats.files import read_text

_LINE = re.compile(r"\s*([^\s=#]+)\s*=\s*([^#]*?)\s*(#.*)?")


def starting_text(machine: str, out: Path, derive: bool) -> str:
    """The text to change: the machine's own, or with `derive` one that has it as its base."""
    if machine in shipped_machines():
        if derive:
            return f"format = 1\nbase = {machine}\n"
        return read_text(shipped_directory() / f"{machine}{SUFFIX}")
    path = Path(machine)
    text = read_text(path)
    lines = filter(None, map(_LINE.fullmatch, text.split("\n")))
    base = {line[1].lower(): line[2] for line in lines}.get("base")
    if base and base not in shipped_machines() and path.parent.resolve() != out.parent.resolve():
        return updated(text, {"base": str((path.parent / base).resolve())})
    return text


def without_notes(text: str, *prefixes: str) -> str:
    """The text without the notes whose names start so."""
    starts = tuple(f"note.{prefix}" for prefix in prefixes)
    return "\n".join(line for line in text.split("\n") if not line.startswith(starts))


def bare_text(machine: str) -> str:
    """A shipped machine's parts and values, without the notes and comments about that server."""
    lines = map(_LINE.fullmatch, starting_text(machine, Path(), derive=False).split("\n"))
    kept = (line for line in lines if line and not line[1].startswith("note."))
    return "".join(f"{line[1]} = {line[2]}\n" for line in kept)


def updated(text: str, entries: Mapping[str, str]) -> str:
    """The text with these values. New parameters join the old ones, and new notes go last."""
    lines = text.rstrip("\n").split("\n")
    missing = {key: " ".join(value.replace("#", "").split()) for key, value in entries.items()}
    values = dict(missing)
    after_values = 0
    for index, line in enumerate(lines):
        if match := _LINE.fullmatch(line):
            key = match[1].lower()
            if not key.startswith("note.") or key == "note.description":
                after_values = index + 1
            if key in values:
                lines[index] = f"{key} = {values[key]}" + (f"  {match[3]}" if match[3] else "")
                missing.pop(key, None)
    notes = [f"{key} = {value}" for key, value in missing.items() if key.startswith("note.")]
    settings = [f"{key} = {value}" for key, value in missing.items() if not key.startswith("note.")]
    if notes and after_values == len(lines):
        notes.insert(0, "")
    return "\n".join([*lines[:after_values], *settings, *lines[after_values:], *notes]) + "\n"
