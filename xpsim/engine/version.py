"""Names the code behind a result, so that results of different models are never mixed."""

import hashlib
from pathlib import Path

from xpsim import _core
from xpsim._version import __version__

# The code between a job's task and its stored answer. Code that only builds tasks is not listed,
# since the task itself is part of the key.
_GLUE = (
    "engine/jobs.py",
    "engine/pauses.py",
    "engine/result.py",
    "engine/simulation.py",
    "engine/workload.py",
    "workloads/elf/*.py",
    "workloads/ssb/*.py",
    "workloads/trace/*.py",
    "workloads/ycsb/*.py",
)


def _digest() -> str:
    # The build stamps the module with a digest of model/. Reading the sources or the module's file
    # instead would name what is on disk now, which may not be what this process runs.
    digest = hashlib.sha256(_core.SOURCE_DIGEST.encode())
    for pattern in _GLUE:
        for file in sorted(Path(__file__).parents[1].glob(pattern)):
            digest.update(file.read_bytes())
    return digest.hexdigest()


MODEL_VERSION = f"{__version__}-{_digest()[:16]}"
