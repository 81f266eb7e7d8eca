"""Finds the examples on a page of a manual, and runs them."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"(?ms)^```(\w*)(?: file=(\S+))?[^\n]*\n(.*?)^```$")


def examples(page):
    """The page's (kind, file name, text) in order: files to write, Python, and commands."""
    for language, file, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if file or language == "python":
            yield "file" if file else "python", file, text
        elif language == "sh":
            lines = text.replace("\\\n", " ").splitlines()
            yield from (("command", "", line) for line in lines if line.startswith("xpsim "))


def run(steps, folder, monkeypatch):
    """Runs examples in order, as a user without measurements would in an empty folder."""
    monkeypatch.chdir(folder)
    monkeypatch.delenv("XPSIM_DATA", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder / ".cache"))
    shell = f'xpsim() {{ {shlex.quote(sys.executable)} -m xpsim "$@"; }}\n'
    namespace = {"__name__": "__main__"}
    for kind, file, text in steps:
        if kind == "file":
            Path(file).write_text(text, encoding="utf-8")
        elif kind == "python":
            exec(compile(text, "example", "exec"), namespace)
        else:
            done = subprocess.run(
                ["bash", "-o", "pipefail", "-c", shell + text],
                env=os.environ | {"PYTHONPATH": str(ROOT)},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
            )
            assert done.returncode == 0, f"{text}\n{done.stdout}{done.stderr}"
