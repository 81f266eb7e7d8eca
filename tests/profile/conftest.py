import subprocess
from functools import cache
from pathlib import Path

import pytest

from bench import profiles
from xpsim import InputError
from xpsim.workloads.programs.valgrind import launcher


@pytest.fixture(scope="session")
def program(tmp_path_factory):
    """Compiles a program of this folder or of bench/. Valgrind starts a static one much sooner."""
    try:
        launcher()
    except InputError as error:
        pytest.skip(str(error))
    if "avx2" not in Path("/proc/cpuinfo").read_text():
        pytest.skip("needs a processor with AVX2")

    @cache
    def build(name, static=False):
        folder, linking = tmp_path_factory.mktemp("programs"), ["-static"] * static
        source = Path(__file__).parent / "programs" / f"{name}.c"
        if not source.exists():
            return profiles.build(name, folder, *linking)
        flags = ["-O2", "-g", "-mavx2", "-mclwb", "-pthread", *linking]
        subprocess.run(["cc", *flags, source, "-o", folder / name], check=True)
        return folder / name

    return build


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    """The first test builds the tracer, as a user's first command does."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "tracer-cache"))
