"""The manual's examples run, and the command that writes their output does so."""

import re
import subprocess
import sys

import pytest

from docs.generate import commands, examples
from docs.generate.pages import CHECKOUT, pages
from tests.docs.examples import run, words

pytestmark = pytest.mark.filterwarnings("ignore::xpsim.CalibrationWarning")

PARSERS = dict(commands.parsers())
QUICK = " --precision 0.01"


def blocks(page):
    return list(examples.blocks(page.read_text(encoding="utf-8")))


def calls(block):
    return [command for command in block.commands if re.match(r"xpsim \w", command)]


def parsed(command):
    """The command's options by name. It raises if the parser does not know one of them."""
    arguments = words(command)
    length = 1 if arguments[0] in PARSERS else 2
    parser = PARSERS[" ".join(arguments[:length])]
    return parser.make_context("xpsim", arguments[length:]).params


def steps(page):
    """Whether a command works does not depend on the length of its samples, so they are short."""
    for block in blocks(page):
        if block.file:
            yield "file", block.file, block.text
        elif block.language == "python" and not block.slow:
            yield "python", "", block.text
        elif block.rerun and not block.slow:
            yield from (("command", "", command) for command in calls(block))


def each(chosen):
    return pytest.mark.parametrize("page", chosen, ids=lambda page: str(page.relative_to(CHECKOUT)))


@each([page for page in pages() if any(kind != "file" for kind, _, _ in steps(page))])
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    quick = [
        (kind, file, text + QUICK * (kind == "command" and "precision" in parsed(text)))
        for kind, file, text in steps(page)
    ]
    run(quick, tmp_path, monkeypatch)


@each([page for page in pages() if page.parent.name == "guides" or page.stem == "tutorial"])
def test_a_readers_python_example_needs_no_other(page):
    undefined = [sys.executable, "-m", "ruff", "check", "--isolated", "--select", "F821", "-"]
    for block in blocks(page):
        if block.language == "python":
            subprocess.run(undefined, input=block.text, text=True, check=True)


def test_every_command_has_options_that_exist(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shown = [command for page in pages() for block in blocks(page) for command in calls(block)]
    assert len(list(map(parsed, shown))) > 40
    with pytest.raises(Exception, match="--gone"):
        parsed("xpsim sweep --gone")


@each(pages())
def test_output_is_shown_only_where_a_command_writes_it(page):
    """Nobody would renew output that was pasted by hand."""
    for block in blocks(page):
        if block.commands and not block.rerun:
            assert block.text == "".join(f"$ {command}\n" for command in block.commands)


PAGE = """\
```text title="in.txt"
one

two
```
<!-- rerun, 1 paragraph -->
```console
$ cat in.txt
{}$ echo warned >&2; cp in.txt plot.png
{}```
![A plot](images/plot.png)
<!-- rerun -->
```python
print(6 * 7)
```
```text
{}```
```console
$ false
```
"""


def test_fresh_output_and_plots_replace_the_old(tmp_path):
    (tmp_path / "images").mkdir()
    (tmp_path / "page.md").write_text(PAGE.format("old\n", "", "old\n"))
    fresh = examples.with_fresh_output(tmp_path / "page.md")
    assert fresh == PAGE.format("one\n\n...\n", "warned\n", "42\n")
    assert (tmp_path / "images" / "plot.png").read_text() == "one\n\ntwo\n"


def test_an_example_that_fails_writes_nothing(tmp_path):
    (tmp_path / "page.md").write_text("<!-- rerun -->\n```console\n$ false | cat\n```\n")
    with pytest.raises(subprocess.CalledProcessError):
        examples.with_fresh_output(tmp_path / "page.md")
