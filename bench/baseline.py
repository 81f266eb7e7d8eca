"""Builds release 0.1.0 from the history, so that benchmarks can run it beside this checkout."""

import sys
import tempfile
from functools import cache
from pathlib import Path

from bench.measure import CHECKOUT, run

COMMIT = "8ec16e6"
NAME = "0.1.0"


@cache
def built() -> Path:
    """A built copy of that commit under build/. Only the first call has to compile it."""
    folder = CHECKOUT / "build" / f"baseline-{COMMIT}"
    if not folder.exists():
        folder.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            archive, files = Path(scratch, "files.tar"), Path(scratch, "files")
            files.mkdir()
            run(["git", "archive", "--output", archive, COMMIT])
            run(["tar", "-xf", archive], files)
            files.rename(folder)
    run([sys.executable, "-m", "SCons", "-Q", "core"], folder)
    return folder
