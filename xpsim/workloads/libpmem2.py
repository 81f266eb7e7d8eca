"""What a call of libpmem2's copy executes, in the AVX-512 variant of PMDK 1.13."""

from typing import Any, Literal

from xpsim.engine.workload import KIB, Range, Step

Copy = Literal["load", "ntstore", "clwb"]
"""From the mapping, or to it with non-temporal or with flushed stores."""

PIECE = 2 * KIB
"""The copy loads up to this much into registers, and then stores it."""

_INSTRUCTIONS: dict[Copy, dict[str, Any]] = {
    "load": {"op": "load"},
    "ntstore": {"op": "ntstore", "fence": "sfence"},
    "clwb": {"op": "store", "flush": "clwb", "flush_every": PIECE, "fence": "sfence"},
}


def copy_step(copy: Copy, size: int, mapping: Range) -> Step:
    """One call, without the instructions that lead to it.

    The other side of the copy is a buffer that stays in the core's caches, so its load or store
    counts as one more instruction for each line.
    """
    return Step(size=size, range=mapping, line_instructions=1, **_INSTRUCTIONS[copy])
