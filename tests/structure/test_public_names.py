"""A type checker sees each public name's real type, although none is loaded until it is used."""

import re
import subprocess
import sys

import xpsim

MISTAKES = [
    'xpsim.sweep("load", thread=4)',
    "xpsim.Machine.load().replace(6)",
    'xpsim.replay("log.trace").bandwith_gb_s',
    "xpsim.no_such_name",
]


def test_mypy_sees_real_types(checkout, tmp_path):
    names = [*xpsim.__all__, "__version__"]
    program = tmp_path / "program.py"
    lines = [*MISTAKES, *(f"reveal_type(xpsim.{name})" for name in names)]
    program.write_text("\n".join(["import xpsim", *lines]))
    # Reading the types of pandas and matplotlib would take most of the time.
    settings = tmp_path / "mypy.ini"
    settings.write_text(
        "[mypy]\nstrict = True\nfollow_imports = silent\nno_site_packages = True\n"
        f"cache_dir = {tmp_path / 'cache'}\n"
    )
    command = [sys.executable, "-m", "mypy", "--config-file", settings, program]
    said = subprocess.run(command, cwd=checkout, capture_output=True, text=True).stdout

    objected = {lines[int(line) - 2] for line in re.findall(r"program.py:(\d+): error", said)}
    assert objected == set(MISTAKES), said
    types = dict(zip(names, re.findall(r'Revealed type is "(.*)"', said), strict=True))
    assert [name for name, kind in types.items() if re.search(r"(^|-> )Any$", kind)] == []


def test_importing_the_package_loads_nothing_heavy(checkout):
    program = "import sys, xpsim; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], cwd=checkout, text=True)
    heavy = {"xpsim._core", "xpsim.studies", "xpsim.workloads", "matplotlib", "numpy", "pandas"}
    assert "xpsim" in loaded.split() and not heavy & set(loaded.split())


def test_every_listed_name_can_be_loaded():
    assert [getattr(xpsim, name).__name__ for name in xpsim.__all__] == xpsim.__all__
    assert set(xpsim.__all__) <= set(dir(xpsim))
