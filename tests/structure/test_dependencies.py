"""Imports and includes point one way, and make no cycles."""

import pytest

from tests.structure.dependencies import cycle, imports, includes, wrong_imports, wrong_includes


def test_imports_point_one_way(checkout):
    graph = imports(checkout)
    assert "xpsim._core" in graph["xpsim.engine.machine"]
    assert wrong_imports(graph) == []


def test_includes_point_one_way(checkout):
    graph = includes(checkout)
    assert "model/xpsim" in graph["hosts/common/bridge"]
    assert wrong_includes(graph) == []


@pytest.mark.parametrize("read", [imports, includes])
def test_there_is_no_cycle(checkout, read):
    assert cycle(read(checkout)) == []


# The tests below show, on small made-up checkouts, that those above can fail.

SOUND = {
    "xpsim/__init__.py": "",
    "xpsim/__init__.pyi": "from .studies.sweep import sweep as sweep",
    "xpsim/_core.pyi": "",
    "xpsim/engine/__init__.py": "",
    "xpsim/engine/machine.py": "import json",
    "xpsim/engine/runner.py": "from xpsim.engine import machine",
    "xpsim/studies/__init__.py": "",
    "xpsim/studies/sweep.py": "from xpsim.engine.runner import Runner",
    "model/xpsim.h": "#include <vector>",
    "model/xpsim_policy.h": '#include "xpsim.h"',
    "model/kernel/ring.h": "",
    "model/kernel/part.h": "",
    "model/kernel/part.cpp": '#include "kernel/part.h"\n#include "kernel/ring.h"',
    "model/policies/replacement/ages.h": "",
    "model/policies/replacement/lru.cpp": '#include "xpsim_policy.h"\n#include "ages.h"',
    "model/system/tree.h": '#include "kernel/part.h"',
    "model/cpu/core.h": '#include "system/tree.h"',
    "hosts/common/bridge.h": '#include "system/tree.h"',
    "hosts/gem5/memory.cc": '#include "common/bridge.h"\n#include "sim/system.hh"',
    "examples/policies/mine.cpp": "#include <xpsim_policy.h>",
}


@pytest.fixture
def made_up(tmp_path):
    def write(changes):
        for name, text in (SOUND | changes).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        return tmp_path

    return write


def faults(root):
    return wrong_imports(imports(root)) + wrong_includes(includes(root))


def test_a_sound_checkout_passes(made_up):
    root = made_up({})
    assert faults(root) == cycle(imports(root)) == cycle(includes(root)) == []


@pytest.mark.parametrize(
    ("text", "used"),
    [
        ("import xpsim.studies.sweep", "xpsim.studies.sweep"),
        ("from xpsim.studies import sweep", "xpsim.studies.sweep"),
        ("from ..studies.sweep import sweep", "xpsim.studies.sweep"),
        ("def later():\n    from xpsim.studies.sweep import sweep", "xpsim.studies.sweep"),
        ("if TYPE_CHECKING:\n    from xpsim.studies.sweep import Sweep", "xpsim.studies.sweep"),
        ("import_module('xpsim.studies.sweep')", "xpsim.studies.sweep"),
        ("from xpsim import sweep", "xpsim"),
    ],
)
def test_every_form_of_import_counts(made_up, text, used):
    root = made_up({"xpsim/engine/machine.py": text})
    assert faults(root) == [f"xpsim.engine.machine must not depend on {used}"]
    assert {"xpsim.engine.machine", used} < set(cycle(imports(root)))


@pytest.mark.parametrize(
    ("file", "included", "used"),
    [
        ("model/xpsim.h", '"xpsim_policy.h"', "model/xpsim_policy"),
        ("model/kernel/ring.h", '"system/tree.h"', "model/system/tree"),
        ("model/kernel/part.cpp", '"../cpu/core.h"', "model/cpu/core"),
        ("model/kernel/ring.h", "<cpu/core.h>", "model/cpu/core"),
        ("model/cpu/core.h", '"common/bridge.h"', "hosts/common/bridge"),
        ("model/policies/replacement/lru.cpp", '"kernel/ring.h"', "model/kernel/ring"),
        (
            "model/policies/mapping/xor.cpp",
            '"../replacement/ages.h"',
            "model/policies/replacement/ages",
        ),
        ("examples/policies/mine.cpp", '"kernel/ring.h"', "model/kernel/ring"),
        ("hosts/gem5/memory.cc", '"cpu/core.h"', "model/cpu/core"),
    ],
)
def test_a_wrong_include_is_found(made_up, file, included, used):
    root = made_up({file: f"#include {included}"})
    assert faults(root) == [f"{file.partition('.')[0]} must not depend on {used}"]


def test_a_cycle_within_one_part_is_found(made_up):
    root = made_up(
        {
            "xpsim/engine/machine.py": "def later():\n    from . import runner",
            "model/kernel/ring.h": '#include "kernel/part.h"',
        }
    )
    assert faults(root) == []
    assert set(cycle(imports(root))) == {"xpsim.engine.machine", "xpsim.engine.runner"}
    assert set(cycle(includes(root))) == {"model/kernel/part", "model/kernel/ring"}


@pytest.mark.parametrize(
    ("file", "module"), [("xpsim/tools.py", "xpsim.tools"), ("model/misc/x.h", "model/misc/x")]
)
def test_a_module_outside_the_layout_is_found(made_up, file, module):
    assert faults(made_up({file: ""})) == [f"{module} has no place in the layout"]


def test_the_imports_of_the_dispatchers_count(checkout):
    graph = imports(checkout)
    assert "xpsim.workloads.fio.subject" in graph["xpsim.workloads.kinds"]
    assert "xpsim.reports.plots.sweep" in graph["xpsim.reports"]
    assert "xpsim.cli.sweep" in graph["xpsim.cli"]
