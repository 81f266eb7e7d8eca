"""Finds the examples on a page of a manual, and runs them."""

import shlex
from pathlib import Path

import pytest

from docs.generate.pages import BLOCK
from docs.generate.pages import CHECKOUT as ROOT
from xpsim.cli import main

__all__ = ["BLOCK", "ROOT", "examples", "run", "words"]


def examples(page):
    """The page's (kind, file name, text) in order: files to write, Python, and commands."""
    for language, file, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if file or language == "python":
            yield "file" if file else "python", file, text
        elif language == "sh":
            lines = text.replace("\\\n", " ").splitlines()
            yield from (("command", "", line) for line in lines if line.startswith("xpsim "))


def words(command):
    """The arguments that a shell gives to `xpsim`."""
    return shlex.split(command.replace("\\\n", " "), comments=True)[1:]


def run(steps, folder, monkeypatch):
    """Runs examples in order, as a user without measurements would in an empty folder.

    Commands run in this process, since starting Python would take longer than most of them.
    """
    monkeypatch.chdir(folder)
    monkeypatch.delenv("XPSIM_DATA", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder / ".cache"))
    namespace = {"__name__": "__main__"}
    for kind, file, text in steps:
        if kind == "file":
            Path(file).write_text(text, encoding="utf-8")
        elif kind == "python":
            exec(compile(text, "example", "exec"), namespace)
        else:
            with pytest.raises(SystemExit) as stop:
                main(words(text))
            assert not stop.value.code, text
