"""Workloads: groups of threads that repeat operations for as long as a run lasts.

Sizes and addresses are in bytes. Every benchmark that xpsim imitates is translated into these
classes, and the model knows no other description.
"""

from dataclasses import dataclass
from typing import Literal

Memory = Literal["pmem", "dram", "cxl", "tiered"]
Order = Literal["sequential", "descending", "random", "zipf", "shuffled"]
Flush = Literal["none", "clwb", "clflushopt", "clflush"]
Fence = Literal["none", "sfence", "mfence"]

LINE = 64
KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30


@dataclass(frozen=True)
class Range:
    """The addresses that a thread visits, and their order.

    Thread i walks the `size` bytes that start at `base + (i % partitions) * spacing`. Real threads
    drift apart, so each starts its walk at a place drawn from the seed.
    """

    size: int
    """In bytes, like `base`, `spacing`, `stride` and `window`."""
    order: Order = "sequential"
    memory: Memory = "pmem"
    socket: int = 0
    """The socket that holds the memory."""
    base: int = 0
    spacing: int = 0
    """0: all threads share the range."""
    partitions: int = 0
    """0: one for each thread."""
    stride: int = 0
    """Accesses start at multiples of this. 0: the size of the access."""
    page_step: int = 1
    """Thread i uses only the 4 KiB pages whose number is i modulo this."""
    window: int = 0
    """`shuffled` visits each slot of a window once, then moves to the next. 0: the whole range."""
    zipf_alpha: float = 0.9
    """The exponent of the order `zipf`."""
    last_reader: int | None = None
    """The socket that read the range before this pass. None: the workload has run for ever."""
    zipf_shift: int | None = None
    """None: `zipf`'s popular slots lie side by side at the start. A number scatters them.

    With 0 all threads have the same ones. Otherwise thread i has those of this number plus i.
    """


@dataclass(frozen=True)
class Step:
    """One access, with the flushes and fences that go with it."""

    op: Literal["load", "store", "ntstore", "clwb", "clflushopt", "clflush"]
    """A flush here stands alone: it flushes its lines without a load or store before it."""
    size: int
    """The bytes of the access."""
    range: Range | None = None
    """Where its address comes from. None: the previous step's address plus `offset`."""
    offset: int = 0
    dependent: bool = False
    """A load that needs all the data of the load before it."""
    flush: Flush = "none"
    """The instruction that flushes its lines afterwards."""
    flush_every: int = 0
    """Stores and their flushes alternate in pieces of this size. 0: the whole access."""
    fence: Fence = "none"
    """The fence that follows it."""
    fence_every: int = 0
    """A fence follows each piece of this size, which may span accesses. 0: the whole access."""
    wrap: int = 0
    """A longer load reads its first `wrap` bytes again and again. 0: no limit."""
    wrap_instructions: float = 0
    """Other instructions each time that it starts again."""
    instructions: float = 0
    """Other instructions that come before the access."""
    line_instructions: float = 0
    """Other instructions for each of its lines."""
    jitter: float = 0
    """`instructions` and `wrap_instructions` vary evenly by up to this share of themselves."""
    spills: float = 0
    """Stores to the stack that come before the access."""
    delay_ns: float = 0
    """Time for which the thread is busy before the access."""
    line_spills: float = 0
    """Stores to the stack for each of its lines."""


@dataclass(frozen=True)
class Operation:
    """Steps that run in order. The first one needs a range."""

    steps: tuple[Step, ...]
    weight: float = 1
    """A thread draws its next operation at random, in proportion to this."""
    period_ns: float = 0
    """The next operation is due this long after this one was. Needs `timed_every=1`.

    A thread that is early waits, outside its clock reads. One that is late catches up.
    """


@dataclass(frozen=True)
class Threads:
    """Threads that run the same operations. They take whole cores first, then hyper-threads."""

    count: int
    operations: tuple[Operation, ...]
    socket: int = 0
    """The socket on which they run."""
    timed_every: int = 0
    """Clock reads surround every n-th operation. 0: none.

    A clock read waits for earlier loads, but for stores only if an `mfence` came between.
    """
    pinned: bool = True
    """False: the scheduler spreads the threads over the sockets, and moves them now and then."""
    in_turn: bool = False
    """True: the operations are not drawn, but run in their order, each `weight` times in a row."""
    duty: float = 1
    """A thread spins after each operation, so that the operations take this share of its time.

    It finds that time with its clock reads, so this needs `timed_every=1`.
    """


@dataclass(frozen=True)
class Workload:
    """Groups of threads that run at the same time."""

    groups: tuple[Threads, ...]
