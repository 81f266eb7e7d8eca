"""One benchmark's settings in the files of CXL-Bench, PerMA-Bench's successor."""

import re
from typing import Annotated, Any, Literal

import pydantic

from xpsim.engine.workload import GIB, KIB, LINE, MIB
from xpsim.formats.units import format_size, quoted
from xpsim.workloads.permabench.config import (
    DEFAULT_OPERATIONS,
    MAX_THREADS,
    Count,
    Link,
    PowerOfTwo,
    Size,
    parse_chain,
    reject,
)

PERSISTS = {
    "none": "none",
    "nocache": "nocache",
    "cache": "cache",
    "write-back": "cache",
    "flush-opt": "cacheinv",
}
"""PerMA-Bench's name for each `cache_instruction`, in CXL-Bench's earlier and later spelling."""
LIST_KEYS = ("numa_memory_nodes", "secondary_numa_memory_nodes", "numa_task_nodes", "thread_cores")

_LINK = re.compile(rf"(?:m([01])_)?(?:r_([0-9]+)|w_([0-9]+)_({'|'.join(PERSISTS)})(_[-+]?[0-9]+)?)")
_NAMES = ("exec_mode", "operation", "cache_instruction", "random_distribution", "thread_pin_mode")


def _listed(value: object) -> str:
    """A list is kept as text, so that it fits a cell of a table."""
    if not isinstance(value, list | tuple):
        raise ValueError(f"expected a list such as [2, 3], not {quoted(value)}")
    for item in value:
        if not re.fullmatch("[0-9]{1,4}", str(item)):
            raise ValueError(f"expected whole numbers in the list, not {quoted(item)}")
    return ",".join(str(int(item)) for item in value)


def numbers(listed: str) -> list[int]:
    """The items of one of the LIST_KEYS."""
    return [int(item) for item in listed.split(",") if item]


def _in_perma_bench(word: str) -> str:
    """A chain's operation. The secondary region takes the place of PerMA-Bench's DRAM range."""
    match = _LINK.fullmatch(word.strip().lower())
    if not match:
        raise ValueError(
            f"{quoted(word)} is not an operation; expected r_SIZE or "
            f"w_SIZE_{'|'.join(PERSISTS)}[_OFFSET], after m1_ for the secondary region"
        )
    region = "d" if match[1] == "1" else ""
    if match[2]:
        return f"r{region}_{match[2]}"
    return f"w{region}_{match[3]}_{PERSISTS[match[4]]}{match[5] or ''}"


_List = Annotated[str, pydantic.BeforeValidator(_listed)]


class CxlConfig(pydantic.BaseModel, extra="forbid", frozen=True, allow_inf_nan=False):
    """The `args` of a workload file. Its properties mean what those of a Config do."""

    exec_mode: Literal[
        "sequential", "sequential_desc", "random", "custom", "sequential_latency", "random_latency"
    ] = "sequential"
    operation: Literal["read", "write", "stream-read", "stream-write"] = "read"
    cache_instruction: Literal["none", "nocache", "cache", "write-back", "flush-opt"] = "none"
    access_size: Size = pydantic.Field(256, ge=4, le=GIB)
    min_io_batch_size: PowerOfTwo = 64 * MIB
    memory_region_size: Size = 10 * GIB
    numa_memory_nodes: _List = ""
    device_path: str = ""
    region_offset: Size = 0
    percentage_pages_first_partition: int | None = pydantic.Field(None, ge=0, le=100)
    node_count_first_partition: int | None = pydantic.Field(None, ge=1)
    transparent_huge_pages: bool = False
    explicit_hugepages_size: Size = 0
    secondary_memory_region_size: Size = 0
    secondary_numa_memory_nodes: _List = ""
    secondary_device_path: str = ""
    secondary_region_offset: Size = 0
    secondary_transparent_huge_pages: bool = False
    secondary_explicit_hugepages_size: Size = 0
    number_operations: Count = DEFAULT_OPERATIONS
    run_time: Count = 0
    number_threads: int = pydantic.Field(1, ge=1, le=MAX_THREADS)
    numa_task_nodes: _List = ""
    thread_pin_mode: Literal["all-numa", "single-numa", "single-fixed"] = "all-numa"
    thread_cores: _List = ""
    random_distribution: Literal["uniform", "zipf"] = "uniform"
    zipf_alpha: float = pydantic.Field(0.9, ge=0, le=10)
    custom_operations: str = ""
    latency_sample_frequency: Count = 0
    generate_read_data: bool = True
    replications: Count = 1

    @property
    def chain(self) -> tuple[Link, ...]:
        """The custom operations; empty in the other modes."""
        words = self.custom_operations.split(",")
        return parse_chain(",".join(map(_in_perma_bench, words))) if words != [""] else ()

    @property
    def times_single_reads(self) -> bool:
        """Whether it is one of the latency modes."""
        return self.exec_mode.endswith("_latency")

    @property
    def page_size(self) -> int:
        """Of the primary region. Linux maps a DAX device in huge pages without being asked."""
        huge = self.transparent_huge_pages or self.device_path
        return self.explicit_hugepages_size or (2 * MIB if huge else 4 * KIB)

    @property
    def total_operations(self) -> int:
        """How many operations or chains all threads do, unless `seconds` ends the run."""
        if self.times_single_reads:
            return self.number_operations
        if self.exec_mode.startswith("sequential"):
            return self.memory_region_size // self.access_size
        size = sum(link.size for link in self.chain) or self.access_size
        batch = max(self.min_io_batch_size // size, 1)
        return -(-self.number_operations // batch) * batch

    @property
    def seconds(self) -> int:
        """How long the run lasts, or 0 if it lasts until its work is done."""
        return 0 if self.exec_mode == "custom" or self.times_single_reads else self.run_time

    def echo(self) -> dict[str, Any]:
        """The keys that a result file repeats: all, under their names in the workload file."""
        values = self.model_dump(exclude_none=True)
        return {key: numbers(v) if key in LIST_KEYS else v for key, v in sorted(values.items())}

    @pydantic.field_validator(*_NAMES, mode="before")
    @classmethod
    def _in_any_case(cls, value: object) -> object:
        return value.lower() if isinstance(value, str) else value

    @pydantic.model_validator(mode="after")
    def _check(self) -> "CxlConfig":
        self._check_mode()
        self._check_places()
        self._check_sizes()
        return self

    def _check_mode(self) -> None:
        if (self.exec_mode == "custom") != bool(self.custom_operations):
            reject("exec_mode", "custom and custom_operations need each other")
        try:
            if any(link.size < LINE for link in self.chain):
                raise ValueError(f"expected sizes of at least {LINE}")
        except ValueError as error:
            reject("custom_operations", str(error))
        if not self.number_operations:
            reject("number_operations", "expected 1 or more")
        if not self.times_single_reads:
            if self.latency_sample_frequency and self.exec_mode != "custom":
                reject("latency_sample_frequency", "needs 'exec_mode: custom' or a latency mode")
        elif self.operation.endswith("write") or self.cache_instruction != "none":
            reject("exec_mode", "xpsim has the latency modes only for reads without a flush")
        elif self.number_threads > 1 or not self.latency_sample_frequency:
            reject("exec_mode", "a latency mode needs one thread and a latency_sample_frequency")

    def _check_places(self) -> None:
        for prefix in ("", "secondary_")[: 1 + any(link.dram for link in self.chain)]:
            nodes, device = f"{prefix}numa_memory_nodes", f"{prefix}device_path"
            if bool(getattr(self, nodes)) == bool(getattr(self, device)):
                reject(nodes, f"a file of CXL-Bench needs either this key or {device}")
        if self.thread_pin_mode != "single-fixed":
            if not self.numa_task_nodes:
                reject("numa_task_nodes", "a file of CXL-Bench needs this key, as in [0]")
        elif len(numbers(self.thread_cores)) < self.number_threads:
            reject("thread_cores", f"expected a core for each of {self.number_threads} thread(s)")
        if self.percentage_pages_first_partition is not None:
            if (
                not 0
                < (self.node_count_first_partition or 0)
                < len(numbers(self.numa_memory_nodes))
            ):
                reject(
                    "percentage_pages_first_partition",
                    "needs a node_count_first_partition that leaves a node for the second",
                )
            if self.exec_mode != "random" or self.random_distribution != "uniform":
                reject("percentage_pages_first_partition", "xpsim has it only for uniform draws")

    def _check_sizes(self) -> None:
        if self.access_size.bit_count() != 1:
            reject("access_size", f"expected a power of two, not {self.access_size}")
        if self.explicit_hugepages_size not in (0, 2 * MIB, GIB):
            reject("explicit_hugepages_size", "expected 2M or 1G")
        batch = max(self.min_io_batch_size, self.access_size)
        if self.memory_region_size % batch or self.memory_region_size < self.number_threads * batch:
            reject(
                "memory_region_size",
                f"expected whole batches of {format_size(batch)}, and at least one for each of "
                f"{self.number_threads} thread(s)",
            )
        for link in self.chain:
            key = "secondary_memory_region_size" if link.dram else "memory_region_size"
            if getattr(self, key) < 2 * max(each.size for each in self.chain):
                reject(key, "too small for the operations of the chain")
