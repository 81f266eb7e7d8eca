"""One benchmark's settings, with PerMA-Bench's defaults and the rules by which it rejects them."""

import re
from dataclasses import dataclass
from typing import Annotated, Any, Literal, NoReturn

import pydantic

from xpsim.engine.workload import GIB, LINE, MIB, Memory
from xpsim.formats.units import format_size, quoted

MAX_THREADS = 1024
DEFAULT_OPERATIONS = 100_000_000
MAX_LINKS = 1024
MAX_BYTES = 1 << 30

_SIZE = re.compile(r"([0-9]{1,18})(?:\.[0-9]*)?\s*([kmg]?)", re.IGNORECASE)
_READ = re.compile(r"r([pd]?)_([0-9]{1,12})")
_WRITE = re.compile(r"w([pd]?)_([0-9]{1,12})_(nocache|cache|cacheinv|none)(?:_([-+]?[0-9]{1,12}))?")


@dataclass(frozen=True)
class Link:
    """One read or write of a chain, such as `r_256,w_64_cache_128`."""

    size: int
    dram: bool
    persist: str | None = None
    """None for a read."""
    offset: int = 0

    def __str__(self) -> str:
        """As result files spell it."""
        memory = "d" if self.dram else "p"
        if self.persist is None:
            return f"r{memory}_{self.size}"
        return f"w{memory}_{self.size}_{self.persist}" + (f"_{self.offset}" if self.offset else "")


def parse_chain(text: str) -> tuple[Link, ...]:
    """The chain's links. Raises ValueError with the cause."""
    words = text.lower().split(",")
    if len(words) > MAX_LINKS:
        raise ValueError(f"longer than the limit of {MAX_LINKS} operations")
    chain: list[Link] = []
    for word in words:
        link = _parse_link(word.strip())
        if link.persist and not chain:
            raise ValueError(f"starts with {quoted(word)}; expected a read first")
        if link.persist and link.dram != chain[-1].dram:
            raise ValueError(f"{quoted(word)} must use the same memory as the operation before it")
        chain.append(link)
    return tuple(chain)


def _parse_link(word: str) -> Link:
    if match := _READ.fullmatch(word):
        link = Link(int(match[2]), match[1] == "d")
    elif match := _WRITE.fullmatch(word):
        link = Link(int(match[2]), match[1] == "d", match[3], int(match[4] or 0))
    else:
        raise ValueError(
            f"{quoted(word)} is not an operation; expected r_SIZE or "
            "w_SIZE_nocache|cache|cacheinv|none[_OFFSET], with rd_ and wd_ for DRAM"
        )
    if link.size.bit_count() != 1 or link.size > MAX_BYTES:
        raise ValueError(f"the size in {quoted(word)} must be a power of two, up to {MAX_BYTES}")
    if link.offset % 64 or abs(link.offset) > MAX_BYTES:
        raise ValueError(
            f"the offset in {quoted(word)} must be a multiple of 64, up to {MAX_BYTES}"
        )
    return link


def _size(value: object) -> int:
    """Like PerMA-Bench, this cuts off a fraction: 1.5G is 1G."""
    match = _SIZE.fullmatch(str(value).strip())
    if not match:
        raise ValueError(
            f"{quoted(value)} is not a size; expected bytes such as 256, 4K, 64M or 2G"
        )
    return int(match[1]) << {"": 0, "k": 10, "m": 20, "g": 30}[match[2].lower()]


def _whole_lines(size: int) -> int:
    if size < LINE or size.bit_count() != 1:
        raise ValueError(f"expected a power of two of at least {LINE}, not {size}")
    return size


Size = Annotated[int, pydantic.BeforeValidator(_size), pydantic.Field(le=1 << 43)]
PowerOfTwo = Annotated[Size, pydantic.AfterValidator(_whole_lines)]
Count = Annotated[int, pydantic.Field(ge=0, le=10**18)]
_NAMES = ("exec_mode", "operation", "persist_instruction", "numa_pattern", "random_distribution")


class Config(pydantic.BaseModel, extra="forbid", frozen=True, allow_inf_nan=False):
    """The `args` of a workload file, or the `config` of a result file."""

    memory_type: Memory = "pmem"
    """What holds `memory_range`. Result files state it; workload files cannot."""
    exec_mode: Literal["sequential", "sequential_desc", "random", "custom"] = "sequential"
    operation: Literal["read", "write"] = "read"
    persist_instruction: Literal["nocache", "cache", "cacheinv", "none"] = "nocache"
    access_size: PowerOfTwo = pydantic.Field(256, le=GIB)
    min_io_chunk_size: PowerOfTwo = 64 * MIB
    memory_range: Size = 10 * GIB
    dram_memory_range: Size = 0
    dram_operation_ratio: float = pydantic.Field(0, ge=0, le=1)
    number_operations: Count = DEFAULT_OPERATIONS
    run_time: Count = 0
    number_threads: int = pydantic.Field(1, ge=1, le=MAX_THREADS)
    number_partitions: Count = 1
    numa_pattern: Literal["near", "far"] = "near"
    random_distribution: Literal["uniform", "zipf"] = "uniform"
    zipf_alpha: float = pydantic.Field(0.9, ge=0, le=10)
    custom_operations: str = ""
    latency_sample_frequency: Count = 0
    prefault_file: bool = True
    dram_huge_pages: bool = True

    @property
    def chain(self) -> tuple[Link, ...]:
        """The custom operations; empty in the other modes."""
        return parse_chain(self.custom_operations) if self.custom_operations else ()

    @property
    def partitions(self) -> int:
        """Into how many parts the ranges are cut."""
        return self.number_partitions or self.number_threads

    @property
    def dram_share(self) -> float:
        """The share of random operations that goes to DRAM, which counts in whole percent."""
        return int(self.dram_operation_ratio * 100) / 100

    @property
    def hybrid(self) -> bool:
        """Whether the benchmark also uses its DRAM range."""
        return self.dram_operation_ratio > 0 or any(link.dram for link in self.chain)

    @property
    def chunk_operations(self) -> int:
        """How many operations or chains a thread claims at a time."""
        return self.min_io_chunk_size // self.access_size

    @property
    def total_operations(self) -> int:
        """How many operations or chains all threads do, unless `seconds` ends the run."""
        if self.exec_mode.startswith("sequential"):
            return self.memory_range // self.access_size
        return -(-self.number_operations // self.chunk_operations) * self.chunk_operations

    @property
    def seconds(self) -> int:
        """How long the run lasts, or 0 if it lasts until its work is done."""
        return 0 if self.exec_mode == "custom" else self.run_time

    def echo(self) -> dict[str, Any]:
        """The keys that a result file repeats."""
        keys = ["memory_type", "memory_range", "exec_mode", "number_partitions", "number_threads"]
        keys += ["numa_pattern", "prefault_file", "min_io_chunk_size"]
        if self.exec_mode == "custom":
            keys += ["number_operations", "custom_operations"]
        else:
            keys += ["access_size", "operation"]
            keys += ["persist_instruction"] if self.operation == "write" else []
        if self.exec_mode == "random":
            keys += ["number_operations", "random_distribution"]
            keys += ["zipf_alpha"] if self.random_distribution == "zipf" else []
        if self.hybrid:
            keys += ["dram_memory_range", "dram_operation_ratio", "dram_huge_pages"]
        if self.run_time:
            keys += ["run_time"]
        return {key: getattr(self, key) for key in sorted(keys)}

    @pydantic.field_validator(*_NAMES, mode="before")
    @classmethod
    def _in_any_case(cls, value: object) -> object:
        return value.lower() if isinstance(value, str) else value

    @pydantic.field_validator("custom_operations")
    @classmethod
    def _respell(cls, text: str) -> str:
        return ",".join(map(str, parse_chain(text))) if text else ""

    @pydantic.model_validator(mode="after")
    def _check(self) -> "Config":
        self._check_mode()
        self._check_ranges()
        self._check_work()
        return self

    def _check_mode(self) -> None:
        custom = self.exec_mode == "custom"
        if custom and not self.custom_operations:
            reject("exec_mode", "custom needs custom_operations")
        for key in ("custom_operations", "latency_sample_frequency"):
            if getattr(self, key) and not custom:
                reject(key, "needs 'exec_mode: custom'")
        if self.dram_operation_ratio and self.exec_mode != "random":
            reject("dram_operation_ratio", "needs 'exec_mode: random'")
        if self.hybrid and not self.dram_memory_range:
            key = "custom_operations" if custom else "dram_operation_ratio"
            reject(key, "accesses to DRAM need a dram_memory_range")
        if self.number_threads % self.partitions:
            reject(
                "number_partitions",
                f"{self.partitions} does not divide number_threads ({self.number_threads})",
            )

    def _check_ranges(self) -> None:
        for key, dram in (("memory_range", False), ("dram_memory_range", True)):
            size = getattr(self, key)
            if size % (self.partitions * self.access_size):
                reject(
                    key,
                    f"expected a multiple of access_size ({self.access_size}) in each of "
                    f"{self.partitions} partition(s), not {size}",
                )
            largest = max((link.size for link in self.chain if link.dram == dram), default=0)
            if largest and size // self.partitions < 2 * max(largest, 512):
                reject(key, f"a partition is too small for operations of {format_size(largest)}")
        chunk = f"min_io_chunk_size ({format_size(self.min_io_chunk_size)})"
        if self.min_io_chunk_size < self.access_size:
            reject("access_size", f"is larger than {chunk}")
        if self.memory_range % self.min_io_chunk_size:
            reject("memory_range", f"expected a multiple of {chunk}, not {self.memory_range}")
        needed = self.number_threads * self.min_io_chunk_size
        if self.memory_range < needed and self.dram_operation_ratio < 1:
            reject(
                "memory_range",
                f"expected at least {format_size(needed)}, one {chunk} for each of "
                f"{self.number_threads} thread(s)",
            )

    def _check_work(self) -> None:
        least = self.number_threads * self.chunk_operations
        if self.exec_mode.startswith("sequential"):
            if self.number_operations != DEFAULT_OPERATIONS:
                reject("number_operations", "cannot be set in a sequential mode")
        elif self.number_operations <= least:
            reject(
                "number_operations",
                f"expected more than {least}, a chunk for each of {self.number_threads} thread(s)",
            )


def reject(key: str, cause: str) -> NoReturn:
    """The reader finds the line by the key that the message starts with."""
    raise ValueError(f"{key}: {cause}")
