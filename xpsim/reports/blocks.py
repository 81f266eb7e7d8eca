"""Replaces the blocks of a manual's page that a command writes."""

from collections.abc import Mapping

END = "<!-- end -->"


def with_blocks(text: str, by_name: Mapping[str, str]) -> str:
    """The page with each of these texts between its `<!-- NAME -->` and the next end mark."""
    for name, content in by_name.items():
        before, start, rest = text.partition(f"<!-- {name} -->\n")
        _, end, after = rest.partition(END)
        if not end:
            raise LookupError(f"the page has no block '{name}'")
        text = f"{before}{start}\n{content.strip()}\n\n{end}{after}"
    return text
