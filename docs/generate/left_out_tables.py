"""The errors on families and servers that were left out of the fit, and the README's summary."""

import re

import xpsim
from docs.generate.pages import DOCS
from xpsim.formats.files import read_text, write_text
from xpsim.reports.blocks import with_blocks

PAGE = DOCS / "accuracy.md"
_THROUGHPUT = re.compile(r"(?m)^\| (\S+) \| throughput \| \d+ \| [\d.]+ \| ([\d.]+) \|")


def write(table: str) -> None:
    """Puts the table of `calibrate --leave-out` on the page, with the throughputs apart."""
    header, rule, *lines = table.splitlines(keepends=True)
    tables = {"left out": header + rule, "left out, other metrics": header + rule}
    for line in lines:
        tables["left out" if _THROUGHPUT.match(line) else "left out, other metrics"] += line
    write_text(PAGE, with_blocks(read_text(PAGE), tables))


def headline() -> str:
    """The README's sentences on accuracy, from the tables of the page."""
    text, servers = read_text(PAGE), xpsim.shipped_machines()
    unseen = dict(_THROUGHPUT.findall(text))
    of_workloads = _span([error for name, error in unseen.items() if name not in servers])
    of_servers = _span([error for name, error in unseen.items() if name in servers])
    held_out = _span(re.findall(r"(?m)^\| Throughput, [\w-]+ \| \d+ \| ([\d.]+)%", text))
    return (
        f"On a kind of workload that its fit has not seen, xpsim's throughput is off by "
        f"{of_workloads} on average. On a server that it knows only from 20 measurements, it is "
        f"off by {of_servers}. On unseen measurements of the servers that it was fitted to, it is "
        f"off by {held_out}.\n"
    )


def _span(errors: list[str]) -> str:
    return f"{min(map(float, errors)):.0f}% to {max(map(float, errors)):.0f}%"
