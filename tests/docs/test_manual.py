"""The manual's examples run, its links lead somewhere, and its reference pages are current."""

import re
import runpy

import pytest

import xpsim
from tests.docs.examples import BLOCK, ROOT, examples, run
from xpsim.cli import COMMANDS

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(examples(page))], ids=lambda page: page.name
)
def test_examples_run(page, tmp_path, monkeypatch):
    run(examples(page), tmp_path, monkeypatch)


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
