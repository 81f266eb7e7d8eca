"""What benchmarks build their Steps from: a way to access memory, and the cost of their loop."""

from typing import Any, Literal

from xpsim.engine.machine import Machine
from xpsim.engine.workload import LINE

OPS: dict[str, dict[str, Any]] = {
    "load": {"op": "load"},
    "ntstore": {"op": "ntstore"},
    "clwb": {"op": "store", "flush": "clwb", "flush_every": LINE},
    "clflushopt": {"op": "store", "flush": "clflushopt", "flush_every": LINE},
    "store": {"op": "store"},
}
"""The fields of a Step for each name that `--op` takes. A fence is the benchmark's own choice."""

PERSISTING = ("ntstore", "clwb", "clflushopt")
"""Those that make a write durable once a fence follows, also without eADR."""

Loop = Literal[
    "strided",
    "random",
    "called",
    "listed",
    "batched",
    "chain_first",
    "chain_read",
    "chain_write",
    "pmem2",
    "unoptimised",
]

# The `software.*` parameters that add up to instructions, line_instructions and spills.
_LOOPS: dict[Loop, tuple[tuple[str, ...], ...]] = {
    "strided": (("strided",), ("strided_line",), ()),
    "random": (("random",), (), ()),
    "called": (("called",), (), ("spills",)),
    "listed": (("listed",), ("listed_line",), ("spills",)),
    "batched": (("batched",), (), ()),
    "chain_first": (("chain", "chain_read"), ("chain_line",), ("chain_spills",)),
    "chain_read": (("chain_read",), ("chain_line",), ("chain_spills",)),
    "chain_write": (("chain_write",), ("chain_line",), ("chain_write_spills",)),
    "pmem2": (("pmem2",), (), ("spills",)),
    "unoptimised": (("unoptimised",), (), ("unoptimised_spills",)),
}


def loop_cost(machine: Machine, loop: Loop) -> dict[str, Any]:
    """The fields of a Step that say what one access of that loop costs on the machine's CPU."""
    access, line, spills = (
        sum(machine[f"software.{name}"] for name in names) for names in _LOOPS[loop]
    )
    if loop in ("chain_first", "chain_read"):  # Its address is a remainder.
        access += machine["cpu.division"]
    return {"instructions": access, "line_instructions": line, "spills": spills}
