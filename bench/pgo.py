"""Builds the model twice, so that GCC can optimise it for what it saw the first build do."""

import os
import sys
import tempfile
import warnings
from itertools import islice
from pathlib import Path

from bench.measure import CHECKOUT, run
from xpsim.formats.errors import InputError

RECORDING = "-fprofile-generate"
# A file that has changed since then is optimised as usual.
USING = "-fprofile-use -fprofile-partial-training -Wno-missing-profile -Wno-coverage-mismatch"
_POINTS = 40
_REQUESTS = 200_000


def exercise() -> None:
    """Runs a little of everything. It takes one thread, since GCC's counters have no locks."""
    import xpsim
    from bench.peers import Trace
    from bench.points import random_points

    warnings.simplefilter("ignore")
    for point in islice(random_points(seed=3), _POINTS):
        xpsim.simulate(point.workload(), point.machine(), precision=0.02)
    with tempfile.TemporaryDirectory() as folder:
        for trace in Trace.all(Path(folder)):
            xpsim.replay(trace.written("ramulator2", _REQUESTS), format="ramulator2")
    xpsim.replay(CHECKOUT / "traces" / "xpsim.trace")


def build(flags: str, linker_flags: str = "") -> None:
    variables = {"CXXFLAGS": flags, "LDFLAGS": linker_flags}
    variables = {name: f"{os.environ.get(name, '')} {more}" for name, more in variables.items()}
    run(
        [sys.executable, "-m", "SCons", "-Q", "core"], variables=variables | {"CCACHE_DISABLE": "1"}
    )


def main() -> None:
    build(RECORDING, RECORDING)
    for counts in (CHECKOUT / "build").rglob("*.gcda"):
        counts.unlink()
    run([sys.executable, "-c", "from bench.pgo import exercise; exercise()"])
    build(USING)
    print(f"Later builds keep the gain if you set CXXFLAGS='{USING}'.")


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
