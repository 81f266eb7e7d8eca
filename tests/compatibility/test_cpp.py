"""C++ programs written for release 0.1.0 still build with `scons library` and xpsim.h, and run."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.docs.examples import BLOCK


@pytest.fixture
def library(checkout, building):
    subprocess.run([sys.executable, "-m", "SCons", "-Q", "library"], cwd=checkout, check=True)
    return checkout / "build" / "libxpsim.a"


@pytest.fixture
def output_of(library, tmp_path):
    def build_and_run(source):
        (tmp_path / "main.cpp").write_text(source)
        compiler = [*shlex.split(os.environ.get("CXX") or "c++"), "-std=c++17"]
        flags = shlex.split(f"{os.getenv('CXXFLAGS', '')} {os.getenv('LDFLAGS', '')}")
        files = ["-I", library.parents[1] / "model", "main.cpp", library, "-o", "main"]
        subprocess.run([*compiler, *files, *flags], cwd=tmp_path, check=True)
        return subprocess.check_output([tmp_path / "main"], cwd=tmp_path, text=True)

    return build_and_run


def test_the_manuals_example_completes_every_write(release, output_of):
    ((_, _, source),) = BLOCK.findall((release / "manual" / "model.md").read_text())
    assert re.fullmatch(r"16384 writes in [1-9]\d* us\n", output_of(source))


def test_every_name_of_the_header_means_what_it_did(output_of):
    assert output_of(Path(__file__).with_name("every_name.cpp").read_text()) == ""
