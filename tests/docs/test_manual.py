"""The manual's examples run, its links lead somewhere, and its reference pages are current."""

import os
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import xpsim
from xpsim.cli import COMMANDS

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"(?ms)^```(\w*)(?: file=(\S+))?[^\n]*\n(.*?)^```$")

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def examples(page):
    """The page's (kind, file name, text) in order: files to write, Python, and commands."""
    for language, file, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if file or language == "python":
            yield "file" if file else "python", file, text
        elif language == "sh":
            lines = text.replace("\\\n", " ").splitlines()
            yield from (("command", "", line) for line in lines if line.startswith("xpsim "))


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(examples(page))], ids=lambda page: page.name
)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("XPSIM_DATA", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / ".cache"))
    shell = f'xpsim() {{ {shlex.quote(sys.executable)} -m xpsim "$@"; }}\n'
    namespace = {"__name__": "__main__"}
    for kind, file, text in examples(page):
        if kind == "file":
            Path(file).write_text(text, encoding="utf-8")
        elif kind == "python":
            exec(compile(text, str(page), "exec"), namespace)
        else:
            done = subprocess.run(
                ["bash", "-o", "pipefail", "-c", shell + text],
                env=os.environ | {"PYTHONPATH": str(ROOT)},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
            )
            assert done.returncode == 0, f"{text}\n{done.stdout}{done.stderr}"


@each_page
def test_links_lead_to_files(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!\w+:)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    pages = [f"docs/{page.name}" for page in (ROOT / "docs").glob("*.md")]
    assert [page for page in pages if f"({page})" not in readme] == []


def test_every_command_and_public_name_is_documented():
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    assert [name for name in COMMANDS if f"xpsim {name}" not in manual] == []
    api = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    assert [name for name in xpsim.__all__ if not re.search(rf"`{name}\b", api)] == []


def test_parameter_reference_is_current():
    generator = runpy.run_path(str(ROOT / "docs" / "parameters.py"))
    written = (ROOT / "docs" / "parameters.md").read_text(encoding="utf-8")
    assert written == generator["page"](), "run: .venv/bin/python docs/parameters.py"
