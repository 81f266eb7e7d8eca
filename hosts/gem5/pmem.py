"""Memory systems for gem5's standard library: `gem5.components.memory.pmem`."""

from collections.abc import Mapping

import m5
from gem5.components.boards.abstract_board import AbstractBoard
from gem5.components.memory.abstract_memory_system import AbstractMemorySystem
from gem5.components.memory.miss_latency import miss_latency_ns
from m5.objects import AddrRange, Port, Process, XpsimMemory
from m5.util.convert import toMemorySize

Overrides = Mapping[str, object] | None


def _memory(machine: str, overrides: Overrides, **settings: object) -> XpsimMemory:
    assignments = [f"{key}={value}" for key, value in (overrides or {}).items()]
    return XpsimMemory(machine=machine, overrides=assignments, **settings)


class _Memories(AbstractMemorySystem):  # type: ignore[misc]
    """Memories that follow each other in the board's one address range. The last is `pmem`."""

    def __init__(self, *sizes: str) -> None:
        super().__init__()
        self._sizes = [toMemorySize(size) for size in sizes]

    def unproxyParams(self) -> None:
        """gem5 calls this once the caches are connected, and before it builds the memories."""
        super().unproxyParams()
        if not self.pmem.host_latency:
            self.pmem.host_latency = f"{miss_latency_ns(self.pmem):.3f}ns"

    def incorporate_memory(self, board: AbstractBoard) -> None:
        board.mmap_using_noreserve = True  # PMem is often larger than the simulating computer's.

    def get_mem_ports(self) -> list[tuple[AddrRange, Port]]:
        return [(memory.range, memory.port) for memory in self.get_memory_controllers()]

    def get_mem_interfaces(self) -> list[XpsimMemory]:
        """gem5 24.1 asks for the objects that hold the data, which are the controllers here."""
        return list(self.get_memory_controllers())

    def get_size(self) -> int:
        return sum(self._sizes)

    def get_uninterleaved_range(self) -> list[AddrRange]:
        return [memory.range for memory in self.get_memory_controllers()]

    def set_memory_range(self, ranges: list[AddrRange]) -> None:
        if len(ranges) != 1 or ranges[0].size() != self.get_size():
            raise ValueError(f"{type(self).__name__} needs one range of {self.get_size()} bytes")
        start = int(ranges[0].start)
        for memory, size in zip(self.get_memory_controllers(), self._sizes, strict=True):
            memory.range = AddrRange(start, size=size)
            start += size


class Pmem(_Memories):
    """All of the board's memory is one memory of an xpsim machine: its PMem, by default.

    `overrides` changes parameters of the machine, such as `{"pmem.dimms": 1}`. Other keywords
    are settings of XpsimMemory, such as `home=1` or `memory="cxl"`. Unless it is given,
    `host_latency` is what the board's caches and crossbars add to a miss.
    """

    def __init__(
        self,
        machine: str = "apache-128",
        size: str = "2GiB",
        overrides: Overrides = None,
        **settings: object,
    ) -> None:
        super().__init__(size)
        self.pmem = _memory(machine, overrides, **settings)

    def get_memory_controllers(self) -> list[XpsimMemory]:
        return [self.pmem]


class DramAndPmem(_Memories):
    """The machine's DRAM, which holds ordinary pages, and above it its PMem, which is mapped.

    The two are one machine, and share its channels. The arguments are those of Pmem. The settings
    that say where a memory is and how its port works apply to the PMem alone.
    """

    def __init__(
        self,
        machine: str = "apache-128",
        dram_size: str = "1GiB",
        pmem_size: str = "1GiB",
        overrides: Overrides = None,
        **settings: object,
    ) -> None:
        super().__init__(dram_size, pmem_size)
        self.pmem = _memory(machine, overrides, conf_table_reported=False, **settings)
        self.dram = XpsimMemory(machine=machine, memory="dram", shares=self.pmem)
        self._mappings: list[tuple[Process, int, int]] = []

    def get_memory_controllers(self) -> list[XpsimMemory]:
        return [self.dram, self.pmem]

    def map_pmem(self, process: Process, address: int, size: int) -> None:
        """Shows the first `size` bytes of PMem to an SE process at the virtual `address`.

        Call it before the simulation starts. A restored checkpoint brings its own mapping.
        """
        if address % 4096 or size % 4096 or not 0 < size <= self._sizes[1]:
            raise ValueError(
                f"map_pmem needs whole 4 KiB pages, and at most the PMem's {self._sizes[1]} bytes;"
                f" got {size} bytes at {address:#x}"
            )
        self._mappings.append((process, address, size))

    def _post_instantiate(self) -> None:
        if m5.curTick() > 0:
            return
        for process, address, size in self._mappings:
            process.map(address, int(self.pmem.range.start), size, cacheable=True)
