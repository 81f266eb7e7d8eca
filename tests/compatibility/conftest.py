import shutil
from pathlib import Path

import pytest


@pytest.fixture
def release(tmp_path):
    """A copy of the files of release 0.1.0, which generate.py made."""
    return shutil.copytree(Path(__file__).with_name("release"), tmp_path / "release")
