"""What a benchmark's own loop costs: one figure for each kind of loop and each CPU."""

from typing import Literal, TypedDict

from xpsim.engine.machine import Machine

Loop = Literal["strided", "random", "called", "listed", "chain_first", "chain_read", "chain_write"]


class Cost(TypedDict):
    """Fields of a Step."""

    instructions: float
    line_instructions: float
    spills: int


# The `software.*` parameters that add up to each field.
_LOOPS: dict[Loop, tuple[tuple[str, ...], ...]] = {
    "strided": (("strided",), ("strided_line",), ()),
    "random": (("random",), (), ("spills",)),
    "called": (("called",), (), ("spills",)),
    "listed": (("listed",), ("listed_line",), ("spills",)),
    "chain_first": (("chain", "chain_read"), ("chain_line",), ()),
    "chain_read": (("chain_read",), ("chain_line",), ()),
    "chain_write": (("chain_write",), ("chain_line",), ()),
}


def loop_cost(machine: Machine, loop: Loop) -> Cost:
    """The cost of one access of that loop."""
    access, line, spills = (
        sum(machine[f"software.{name}"] for name in names) for names in _LOOPS[loop]
    )
    return Cost(instructions=access, line_instructions=line, spills=int(spills))
