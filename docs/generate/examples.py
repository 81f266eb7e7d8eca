"""Runs the examples that are marked `<!-- rerun -->`, and puts what they print into the page.

Hosts' examples need a built host, so `hosts.study` runs those.
"""

import contextlib
import io
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from docs.generate.pages import BLOCK, CHECKOUT
from xpsim.formats.files import read_text, write_text

WIDTH = 92
"""A terminal would break longer sentences."""

_MARK = re.compile(r"<!-- rerun( slowly)?(?:, (\d+) paragraphs?)? -->\n\Z")
_COMMAND = re.compile(r"(?m)^\$ ((?:.*\\\n)*.*)")


class Block(NamedTuple):
    """A block of code, and what the comment above it asks for."""

    language: str
    file: str
    text: str
    span: tuple[int, int]
    rerun: bool
    slow: bool
    """The tests only check its options."""
    paragraphs: int | None
    """How much of each command's output is shown; None for all."""

    @property
    def commands(self) -> list[str]:
        """Those of a console block."""
        return _COMMAND.findall(self.text) if self.language == "console" else []


def blocks(text: str) -> Iterator[Block]:
    for block in BLOCK.finditer(text):
        mark = _MARK.search(text, max(0, block.start() - 60), block.start())
        slow, paragraphs = mark.groups() if mark else (None, None)
        shown = int(paragraphs) if paragraphs else None
        yield Block(block[1], block[2], block[3], block.span(3), bool(mark), bool(slow), shown)


def belong_here(text: str) -> bool:
    """Whether a page has examples to rerun, and they need no host."""
    marked = [block.text for block in blocks(text) if block.rerun]
    return bool(marked) and not any("$XPSIM_" in each for each in marked)


def with_fresh_output(page: Path) -> str:
    """Runs the page in an empty folder. A plot that it makes replaces the image of that name.

    A command's output goes under it. That of Python goes into the next block.
    """
    text, outputs = read_text(page), {}
    with tempfile.TemporaryDirectory() as name, _inside(Path(name)) as folder:
        namespace: dict[str, Any] = {"__name__": "__main__"}
        found = list(blocks(text))
        for index, block in enumerate(found):
            if block.file:
                write_text(folder / block.file, block.text)
            elif block.rerun and block.language == "python":
                with contextlib.redirect_stdout(io.StringIO()) as printed:
                    exec(compile(block.text, str(page), "exec"), namespace)
                outputs[found[index + 1].span] = _shown(printed.getvalue(), block.paragraphs)
            elif block.rerun:
                outputs[block.span] = "".join(
                    f"$ {each}\n{_shown(_run(each), block.paragraphs)}" for each in block.commands
                )
        for image in re.findall(r"!\[.*?\]\((.*?)\)", text):
            for made in folder.rglob(Path(image).name):
                shutil.copyfile(made, page.parent / image)
    for (start, end), output in reversed(outputs.items()):
        text = text[:start] + output + text[end:]
    return text


@contextlib.contextmanager
def _inside(folder: Path) -> Iterator[Path]:
    """Works in that folder, which gets the checkout's examples."""
    for name in ("examples", "traces"):
        (folder / name).symlink_to(CHECKOUT / name)
    before = Path.cwd()
    os.chdir(folder)
    try:
        yield folder
    finally:
        os.chdir(before)


def _run(command: str) -> str:
    """What a terminal would show, warnings included, for a user who has no measurements yet."""
    python = shlex.quote(sys.executable)
    shell = f'python() {{ {python} "$@"; }}\nxpsim() {{ python -m xpsim "$@"; }}\n'
    environment = {name: value for name, value in os.environ.items() if name != "XPSIM_DATA"}
    environment |= {"PYTHONPATH": str(CHECKOUT), "PYTHONUNBUFFERED": "1"}
    output = subprocess.check_output(
        ["bash", "-o", "pipefail", "-c", shell + command],
        env=environment | {"XDG_CACHE_HOME": str(Path.cwd() / "~" / ".cache")},
        stdin=subprocess.DEVNULL,
        stderr=subprocess.STDOUT,
        text=True,
    )
    # The folder's name differs each time. Blanks take its place where it stands in a table.
    path = rf"{re.escape(str(Path.cwd()))}/(\S+)(  )?"
    return re.sub(path, lambda match: match[1].ljust(len(match[0]) if match[2] else 0), output)


def _shown(output: str, paragraphs: int | None) -> str:
    parts = output.strip("\n").split("\n\n")
    if paragraphs is not None and parts[paragraphs:]:
        parts[paragraphs:] = ["..."]
    return "".join(f"{_broken(line.rstrip())}\n" for line in "\n\n".join(parts).splitlines())


def _broken(line: str) -> str:
    """A line of a table, which has wide gaps, and a command stay whole."""
    text = line.lstrip()
    if "  " in text or " " not in text or "xpsim sweep " in text:
        return line
    indent = line.removesuffix(text)
    return textwrap.fill(line, WIDTH, subsequent_indent=indent, break_on_hyphens=False)
