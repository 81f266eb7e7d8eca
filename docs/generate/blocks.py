"""Fills the blocks between `<!-- generated: NAME -->` and `<!-- end -->`. None simulates."""

import re
from collections.abc import Callable

from docs.generate import api, catalogues, commands, counters, findings, left_out_tables, parameters

GENERATORS: dict[str, Callable[[], str]] = {
    "api": api.names,
    "columns": catalogues.columns,
    "commands": commands.commands,
    "counters": counters.of_the_model,
    "figures": findings.figures,
    "findings": findings.results,
    "headline": left_out_tables.headline,
    "host counters": counters.of_the_hosts,
    "machines": catalogues.machines,
    "parameters": parameters.parameters_by_part,
    "parts": catalogues.parts,
    "policies": catalogues.policies,
}
GENERATED = re.compile(r"(?ms)^<!-- generated: (.*?) -->\n.*?^<!-- end -->")


def filled(text: str) -> str:
    """The page with today's content in each of its blocks."""
    return GENERATED.sub(
        lambda block: f"<!-- generated: {block[1]} -->\n\n{GENERATORS[block[1]]()}\n<!-- end -->",
        text,
    )
