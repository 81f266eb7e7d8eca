"""Reads what imports or includes what in a checkout, and finds where that breaks the layout."""

import ast
import graphlib
import re
from importlib.util import resolve_name
from pathlib import PurePosixPath

# A part may depend on itself and on those before it. "" is the package's own __init__, and `elf`
# and `validation` keep old import paths alive.
PYTHON_ORDER = [
    *("_version", "_core", "formats", "engine", "workloads", "measurements", "studies", "reports"),
    *("", "elf", "validation", "cli", "__main__"),
]
MODEL_ORDER = [
    *("xpsim", "xpsim_policy", "kernel", "machine", "policies", "media", "dimm", "controller"),
    *("links", "dram_cache", "tiering", "system", "cpu", "drivers", "bindings"),
]
_SOURCES = (".h", ".hh", ".cpp", ".cc", ".def")
_DISPATCH = re.compile(r"\b(import_module|resolve_name)\(")
_INCLUDE = re.compile(r'(?m)^\s*#\s*include\s*["<]([^">]+)')


def imports(root):
    """For each module of the package, those that it imports anywhere in its text or its stub."""
    files = {
        file: ".".join(file.relative_to(root).with_suffix("").parts)
        for file in sorted(root.glob("xpsim/**/*"))
        if file.suffix in (".py", ".pyi")
    }
    graph = {name.removesuffix(".__init__"): set() for name in files.values()}
    for file, name in files.items():
        module, package = name.removesuffix(".__init__"), name.rpartition(".")[0]
        text = file.read_text(encoding="utf-8")
        for node in ast.walk(ast.parse(text)):
            # A dispatcher names the modules of its own package as text, and imports them later.
            if isinstance(node, ast.Constant) and _DISPATCH.search(text):
                named = f"{package}.{node.value}".partition(":")[0]
                graph[module] |= ({named} & graph.keys()) - {module}
            for imported in _imported_names(node, package):
                while imported and imported not in graph:  # It is a name within a module.
                    imported = imported.rpartition(".")[0]
                graph[module] |= {imported} - {"", module}
    return graph


def _imported_names(node, package):
    match node:
        case ast.Import():
            return [alias.name for alias in node.names]
        case ast.ImportFrom():
            origin = resolve_name("." * node.level + (node.module or ""), package)
            return [f"{origin}.{alias.name}" for alias in node.names]
        # A module's name in a string is there to be imported later.
        case ast.Constant(value=str(text)) if re.match(r"xpsim(\.\w+){2,}(:|$)", text):
            return [text.partition(":")[0]]
    return []


def includes(root):
    """For each C++ module, the project's modules that it includes. x.h and x.cpp are one module."""
    modules = {
        file.resolve(): file.relative_to(root).with_suffix("").as_posix()
        for folder in ("model", "hosts", "examples/policies")
        for file in sorted((root / folder).rglob("*"))
        if file.suffix in _SOURCES
    }
    graph = {module: set() for module in modules.values()}
    for file, module in modules.items():
        for name in _INCLUDE.findall(file.read_text(encoding="utf-8")):
            places = [(at / name).resolve() for at in (file.parent, root / "model", root / "hosts")]
            found = [modules[place] for place in places if place in modules]
            graph[module] |= set(found[:1]) - {module}
    return graph


def wrong_imports(graph):
    """A sentence for each import that points the wrong way, and for each stray module."""
    parts = {module: [*module.split("."), ""][1] for module in graph}
    ranks = _ranks(parts, PYTHON_ORDER)
    return _faults(graph, ranks, lambda user, used: ranks[used] <= ranks[user])


def wrong_includes(graph):
    """A sentence for each include that points the wrong way, and for each stray module."""
    # A host stands where `system` does, and a user's policy where the shipped ones do.
    outside = {"hosts": "system", "examples": "policies"}
    parts = {module: outside.get(module.split("/")[0], module.split("/")[1]) for module in graph}
    ranks = _ranks(parts, MODEL_ORDER)

    def allowed(user, used):
        if parts[user] == "policies":
            beside = PurePosixPath(user).parent == PurePosixPath(used).parent
            return beside or used == "model/xpsim_policy"
        if user.startswith("model/") and not used.startswith("model/"):
            return False
        return ranks[used] <= ranks[user]

    return _faults(graph, ranks, allowed)


def cycle(graph):
    """The modules of one cycle, each of which depends on the next. Empty if there is no cycle."""
    try:
        graphlib.TopologicalSorter({user: sorted(graph[user]) for user in graph}).prepare()
    except graphlib.CycleError as error:
        return error.args[1][::-1]
    return []


def _ranks(parts, order):
    return {module: order.index(part) for module, part in parts.items() if part in order}


def _faults(graph, ranks, allowed):
    return [f"{module} has no place in the layout" for module in graph if module not in ranks] + [
        f"{user} must not depend on {used}"
        for user in ranks
        for used in sorted(graph[user])
        if used in ranks and not allowed(user, used)
    ]
