"""The counters, from the places in the C++ sources that give each its name, unit and meaning."""

import re
from collections.abc import Iterator

from docs.generate.pages import CHECKOUT, table
from xpsim.engine.table import grouped
from xpsim.formats.files import read_text

_TEXT = r'((?:\s*"[^"]*")+)'
_COUNTED = re.compile(rf'[({{]\s*"(\w+\.[\w.]+)",\s*"([\w/]+)",{_TEXT}')
_COSTS = re.compile(rf'\.(energy|idle_power|buffer)\(\s*"(\w+)",{_TEXT}')
_ENDINGS = {
    "energy": ("energy_nj", "nJ"),
    "idle_power": ("idle.energy_nj", "nJ"),
    "buffer": ("buffer_bytes", "B"),
}
_COLUMNS = ["Counter", "Unit", "Meaning"]


def declared(folder: str) -> Iterator[tuple[str, str, str]]:
    """Those whose name stands whole in the sources. The page itself describes the others."""
    for file in sorted((CHECKOUT / folder).rglob("*")):
        if file.suffix in (".cpp", ".h"):
            source = read_text(file)
            for name, unit, meaning in _COUNTED.findall(source):
                yield name, unit, _joined(meaning)
            for method, part, meaning in _COSTS.findall(source):
                ending, unit = _ENDINGS[method]
                yield f"{part}.{ending}", unit, _joined(meaning)


def of_the_model() -> str:
    counters = {name: [f"`{name}`", unit, meaning] for name, unit, meaning in declared("model")}
    parts = grouped(sorted(counters), lambda name: name.partition(".")[0])
    return "\n".join(
        f"### {part}\n\n{table(_COLUMNS, (counters[name] for name in names))}"
        for part, names in parts.items()
    )


def of_the_hosts() -> str:
    return table(_COLUMNS, ([f"`{name}`", *rest] for name, *rest in declared("hosts/common")))


def _joined(literals: str) -> str:
    return "".join(re.findall('"(.*?)"', literals))
