"""The parameters, from the model's one declaration, model/machine/declarations.def."""

from docs.generate.pages import table
from xpsim import _core, parameters
from xpsim.engine.machine import Parameter
from xpsim.engine.table import grouped
from xpsim.formats.units import format_size


def allowed(parameter: Parameter) -> str:
    if parameter.kind in ("flag", "choice"):
        return ", ".join(f"`{choice}`" for choice in parameter.choices or ("true", "false"))
    if parameter.kind == "weights":
        return "`A:B`, each 0 to 255"
    bounds = (parameter.minimum, parameter.maximum)
    if parameter.kind == "size":
        return " to ".join(map(format_size, bounds))
    return f"{bounds[0]:.12g} to {bounds[1]:.12g} {parameter.unit}".strip()


def parameters_by_part() -> str:
    defaults, known = _core.Machine(), parameters()

    def row(key: str) -> list[str]:
        item = known[key]
        return [
            f"`{key}`" + "&nbsp;†" * (f"cxl.{key}" in known),
            f"as `{item.inherits}`" if item.inherits else f"`{defaults.text(key)}`",
            allowed(item),
            item.origin,
            item.meaning,
        ]

    own = [key for key, item in known.items() if key != f"cxl.{item.inherits}"]
    return "\n".join(
        f"## {part}\n\n{table(['Key', 'Default', 'Range', 'Origin', 'Meaning'], map(row, keys))}"
        for part, keys in grouped(own, lambda key: key.partition(".")[0]).items()
    )
