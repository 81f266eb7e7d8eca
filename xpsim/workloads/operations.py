"""The ways to access memory that benchmarks choose from, by the names that `--op` takes."""

from typing import Any

from xpsim.engine.workload import LINE

OPS: dict[str, dict[str, Any]] = {
    "load": {"op": "load"},
    "ntstore": {"op": "ntstore"},
    "clwb": {"op": "store", "flush": "clwb", "flush_every": LINE},
    "clflushopt": {"op": "store", "flush": "clflushopt", "flush_every": LINE},
    "store": {"op": "store"},
}
"""The fields of a Step for each. None has a fence, which is the benchmark's own choice."""

PERSISTING = ("ntstore", "clwb", "clflushopt")
"""Those that make a write durable once a fence follows, also without eADR."""
