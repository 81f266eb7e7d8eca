"""Rewrites the parts of the manual that hold results."""

import os
import re
import sys
from pathlib import Path

from hosts.study import launch
from xpsim.formats.files import read_text, write_text
from xpsim.reports.blocks import with_blocks

DOCS = launch.CHECKOUT / "docs"
EXAMPLE = re.compile(r"(?s)(?<=<!-- rerun -->\n```console\n).*?(?=```)")


def replace_block(page: str, name: str, text: str) -> None:
    """Puts `text` into the block of that name."""
    write_text(DOCS / page, with_blocks(read_text(DOCS / page), {name: text}))


def with_fresh_examples(page: str, folder: Path) -> str:
    """The page, with new output under each command of its blocks marked `<!-- rerun -->`.

    The commands run in `folder`, which is made to look like the checkout.
    """
    for name in ("build", "gem5-configs", "hosts"):
        (folder / name).symlink_to(launch.CHECKOUT / name)
    hosts = [host for host in launch.VARIABLES if not launch.missing(host)]
    environment = {launch.VARIABLES[host][0]: str(launch.location(host)) for host in hosts}
    environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def rerun(block: re.Match[str]) -> str:
        text = ""
        for command in re.findall(r"(?m)^\$ ((?:.*\\\n)*.*)", block[0]):
            shell = ("bash", "-o", "pipefail", "-c", command)
            output = launch.run(*shell, folder=folder, environment=environment)
            lines = [line.rstrip() + "\n" for line in output.splitlines() if line.strip()]
            text += f"$ {command}\n{''.join(lines)}"
        return text

    return EXAMPLE.sub(rerun, read_text(DOCS / page))
