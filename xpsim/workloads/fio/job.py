"""What a section of a job file asks for, on the server that it runs on."""

import math
import re
from dataclasses import dataclass
from typing import Literal

from xpsim.engine.machine import Machine
from xpsim.engine.workload import KIB, MIB
from xpsim.formats.errors import InputError
from xpsim.workloads.fio.jobfile import Section
from xpsim.workloads.fio.options import Options

Direction = Literal["read", "write"]
DIRECTIONS: tuple[Direction, Direction] = ("read", "write")

PAGE = 4 * KIB
MAX_BLOCK_SIZE = 64 * MIB
MAX_BLOCK_SIZES = 64
MAX_NUMJOBS = 4096
RANGE_SAMPLES = 8
"""How many block sizes stand for a `bsrange`."""

_DEFAULT_BLOCK_SIZE = 4 * KIB
_DEFAULT_PERCENTILES = (1, 5, *range(10, 100, 10), 95, 99, 99.5, 99.9, 99.95, 99.99)
_ENGINES = ("psync", "libpmem", "dev-dax", "mmap")
_LIKE_PSYNC = ("sync", "vsync", "pvsync", "pvsync2", "libaio", "io_uring", "posixaio")
_PATTERNS = ("read", "write", "rw", "readwrite", "randread", "randwrite", "randrw")


@dataclass(frozen=True)
class Transfer:
    """One kind of I/O, and its share of all that a job issues."""

    direction: Direction
    size: int
    alignment: int
    random: bool
    share: float


class Server:
    """The machine as Linux shows it. CPUs count socket by socket, and then their hyper-threads."""

    def __init__(self, machine: Machine) -> None:
        self.sockets = int(machine["cpu.sockets"])
        self.cores = int(machine["cpu.cores"])
        self.cpus = range(self.sockets * self.cores * int(machine["cpu.threads_per_core"]))
        on_cxl = machine["cxl.replaces_pmem"] and machine.text("cxl.media") == "optane"
        pmem = "cxl.pmem" if on_cxl else "pmem"
        self.pmem_bytes = int(machine[f"{pmem}.dimms"] * machine[f"{pmem}.dimm_capacity"])
        self.dram_bytes = int(machine["dram.capacity"])
        """Like the cores and the PMem, for each socket."""
        memory = self.sockets * self.dram_bytes // MIB
        self.keywords = {"pagesize": PAGE, "ncpus": len(self.cpus), "mb_memory": memory}
        """What `$name` stands for in a job file."""

    def socket_of(self, cpu: int) -> int:
        """The socket that holds a CPU."""
        return cpu // self.cores % self.sockets

    def allowed_cpus(self, options: Options) -> frozenset[int]:
        """The CPUs that a job's options leave it; none if it is not pinned."""
        # The policy is only checked: under both, each thread gets a CPU of its own here.
        options.choice("cpus_allowed_policy", ("shared", "split"))
        nodes, listed = options.get("numa_cpu_nodes"), options.get("cpus_allowed", "cpumask")
        if nodes:  # fio applies it last, so it overrides a list of CPUs.
            if listed:
                options.note(listed, "is overridden by numa_cpu_nodes, as in fio")
            sockets = range(self.sockets) if nodes.value == "all" else options.numbers(nodes)
            if max(sockets) >= self.sockets:
                raise nodes.error(f"nodes of this machine: 0 to {self.sockets - 1}")
            return frozenset(cpu for cpu in self.cpus if self.socket_of(cpu) in sockets)
        if not listed:
            return frozenset()
        if listed.name == "cpumask":
            mask = options.parse(listed, listed.value, 1)
            cpus = frozenset(bit for bit in range(mask.bit_length()) if mask >> bit & 1)
        else:
            cpus = options.numbers(listed)
        if max(cpus) not in self.cpus:
            raise listed.error(f"CPUs of this machine: 0 to {self.cpus[-1]}")
        first_threads = self.sockets * self.cores
        if any(cpu >= first_threads for cpu in cpus):
            options.note(listed, "names hyper-threads; threads take a socket's free cores first")
        return cpus

    def bound_node(self, options: Options) -> int | None:
        """The socket of a job's DRAM, if `numa_mem_policy` names one."""
        option = options.get("numa_mem_policy")
        if not option or option.value.lower() in ("default", "local"):
            return None
        match = re.fullmatch(r"(?:bind|prefer|interleave):([0-9]{1,4})", option.value.lower())
        if not match:
            options.note(option, "is not modelled; each thread uses its own socket's DRAM")
            return None
        if int(match[1]) >= self.sockets:
            raise option.error(f"a node of this machine: 0 to {self.sockets - 1}")
        return int(match[1])


class Job:
    """A section's options, checked and with fio's defaults. Sizes are bytes, times seconds."""

    def __init__(self, section: Section, server: Server) -> None:
        options = Options(section.options(), server.keywords)
        self.section = section
        self.engine = _engine(options)
        self.transfers = _transfers(options)
        self.mean_block_size = round(sum(each.size * each.share for each in self.transfers), 6)
        self.name = section.own_values().get("name") or section.name
        options.get("name")  # In a global section it has no effect in fio either.

        filename = options.text("filename")
        self.shared_file = bool(filename)
        self.path = "/".join(filter(None, (options.text("directory"), filename)))
        """The directory and name of the file, as far as they are given."""
        if ":" in self.path.replace("\\:", "") and (option := options.get("filename", "directory")):
            options.note(option, "is simulated as one file")
        whole = _file_size(options) or (server.pmem_bytes if filename.startswith("/dev/") else 0)
        self.offset = options.share_of("offset", whole)
        self.size = size = options.share_of("size", whole) or whole - self.offset
        if size < max(transfer.size for transfer in self.transfers):
            fault = "has a file smaller than its block" if size else "gives no size for its file"
            raise self.error(f"{fault}; expected size= of at least bs")
        ios = (options.share_of("io_size", size) or size) // self.mean_block_size

        self.runtime = options.seconds("runtime")
        self.zipf = _zipf(options)
        """The exponent, or 0 for uniform offsets."""
        self.sync_every = min(filter(None, map(options.number, ("fsync", "fdatasync"))), default=0)
        direct = options.get("direct", "buffered")
        self.numjobs = options.number("numjobs", 1, 1, MAX_NUMJOBS)
        self.random_map = not options.flag("norandommap") and not self.zipf
        """fio keeps a bit for each block, so that it visits none twice in a pass."""
        self.offset_increment = options.share_of("offset_increment", whole)
        self.ios_per_loop = max(1, min(ios, options.number("number_ios") or math.inf))
        self.loops = options.number("loops", 1, 1)
        self.ramp_time = options.seconds("ramp_time")
        self.time_based = options.flag("time_based") and self.runtime > 0
        self.think_time = _think_time(options)
        """For each I/O."""
        self.direct = direct is not None and options.flag(direct.name) == (direct.name == "direct")
        self.sync = options.choice("sync", ("0", "1", "none", "sync", "dsync")) not in ("0", "none")
        self.invalidate = options.flag("invalidate", True)
        self.threaded = options.flag("thread")
        self.cpus = server.allowed_cpus(options)
        self.dram_socket = server.bound_node(options)
        self.stonewall = options.flag("stonewall")
        self.new_group = options.flag("new_group")
        self.group_reporting = options.flag("group_reporting")
        self.percentiles = _percentiles(options)
        self.description = options.text("description")
        self.notes = tuple(options.notes())  # Last, since it names the options not read by now.

    def error(self, text: str) -> InputError:
        """An error that no single option causes."""
        return InputError(self.describe(text))

    def describe(self, text: str) -> str:
        """A message about this job, with its file and line."""
        return f"{self.section.place}: job {self.name!r} {text}"


def _engine(options: Options) -> str:
    option = options.get("ioengine")
    engine = option.value.lower() if option else "psync"
    if option and engine in _LIKE_PSYNC:
        options.note(option, "is simulated as psync: the PMem driver finishes each I/O at once")
        engine = "psync"
    elif option and engine not in _ENGINES:
        raise InputError(option.describe(f"is not modelled; expected {', '.join(_ENGINES)}"))
    if options.number("iodepth", 1, 1) > 1 and (option := options.get("iodepth")):
        options.note(option, "is simulated as 1")
    return engine


def _transfers(options: Options) -> tuple[Transfer, ...]:
    option = options.get("rw")
    pattern, _, modifier = (option.value.lower() if option else "read").partition(":")
    if option and pattern not in _PATTERNS:
        raise option.error(f"one of {', '.join(_PATTERNS)}; trims are not modelled")
    if option and modifier:
        options.note(option, f"is simulated as {pattern}")
    reads = 0.5
    if mix := options.get("rwmixread", "rwmixwrite"):
        reads = options.number(mix.name, high=100) / 100
        reads = reads if mix.name == "rwmixread" else 1 - reads
    reads = {"read": 1.0, "write": 0.0}.get(pattern.removeprefix("rand"), reads)

    transfers = []
    for index, direction in enumerate(DIRECTIONS):
        sizes = _block_sizes(options, index)
        alignment = _for_direction(options, "ba", index, min(sizes), 1, MAX_BLOCK_SIZE)
        percent = _for_direction(options, "percentage_random", index, 100, 0, 100)
        jumps = percent / 100 if pattern.startswith("rand") else 0
        for size, weight in sizes.items():
            for random, part in ((True, jumps), (False, 1 - jumps)):
                if share := (1 - reads if index else reads) * weight * part:
                    step = alignment if random else size
                    transfers.append(Transfer(direction, size, step, random, share))
    return tuple(transfers)


def _for_direction(
    options: Options, name: str, index: int, default: int, low: int, high: int
) -> int:
    option = options.get(name)
    if option and (text := options.per_direction(option)[index]):
        return options.parse(option, text, low, high)
    if option and not option.value:
        raise option.error("a value")
    return default


def _block_sizes(options: Options, index: int) -> dict[int, float]:
    """The share of each block size among one direction's I/O."""
    size = _for_direction(options, "bs", index, _DEFAULT_BLOCK_SIZE, 1, MAX_BLOCK_SIZE)
    span, split = options.get("bsrange"), options.get("bssplit")
    if split and (text := options.per_direction(split)[index]):
        entries = [entry.partition("/") for entry in text.split(":")]
        if len(entries) > MAX_BLOCK_SIZES:
            raise split.error(f"at most {MAX_BLOCK_SIZES} sizes")
        given = [options.parse(split, part, 0, 100) if part else None for _, _, part in entries]
        rest = 100 - sum(filter(None, given))
        if rest < 0 or (rest and None not in given):
            raise split.error("percentages that add up to 100, such as 256/90:4k/10")
        sizes: dict[int, float] = {}
        for (entry, _, _), percent in zip(entries, given, strict=True):
            size = options.parse(split, entry, 1, MAX_BLOCK_SIZE)
            share = (rest / given.count(None) if percent is None else percent) / 100
            sizes[size] = sizes.get(size, 0) + share
        return sizes
    if span and (text := options.per_direction(span)[index]):
        ends = sorted(options.parse(span, end, 1, MAX_BLOCK_SIZE) for end in re.split("[-:]", text))
        if len(ends) != 2:
            raise span.error("two sizes, such as 1k-4k")
        multiples = ends[1] // ends[0]
        count = min(multiples, RANGE_SAMPLES)
        picks = [1 + (2 * i + 1) * multiples // (2 * count) for i in range(count)]
        return {ends[0] * pick: 1 / count for pick in picks}
    return {size: 1}


def _file_size(options: Options) -> int:
    """The bytes in all of a job's files, if `filesize` gives them."""
    files = options.number("nrfiles", 1)
    if files > 1 and (option := options.get("nrfiles")):
        options.note(option, "is simulated as one file of the same total size")
    option = options.get("filesize")
    if not option:
        return 0
    ends = [options.parse(option, end, 1) for end in re.split("[-:]", option.value, maxsplit=1)]
    return sum(ends) // len(ends) * max(files, 1)


def _zipf(options: Options) -> float:
    option = options.get("random_distribution")
    if not option or option.value.lower() == "random":
        return 0
    if not option.value.lower().startswith("zipf"):
        options.note(option, "is not modelled; offsets are uniform")
        return 0
    match = re.fullmatch(r"zipf(?::([0-9]?\.?[0-9]{1,9}))?", option.value.lower())
    if not match or not 0 < float(match[1] or 1.1) < 10 or float(match[1] or 1.1) == 1:
        raise option.error("zipf:THETA with THETA between 0 and 10 but not 1, such as zipf:1.2")
    return float(match[1] or 1.1)


def _think_time(options: Options) -> float:
    time = options.seconds("thinktime", 1e-6) / options.number("thinktime_blocks", 1, 1)
    if time > 1e-5 and (option := options.get("thinktime")):
        if time > 1:
            raise option.error("at most a second for each block")
        options.note(option, "blurs latency percentiles by up to 2% of itself; means are exact")
    return time


def _percentiles(options: Options) -> tuple[float, ...]:
    option = options.get("percentile_list")
    if not option:
        return _DEFAULT_PERCENTILES
    parts = option.value.split(":")
    numbers = [float(part) for part in parts if re.fullmatch(r"[0-9]{1,3}(\.[0-9]+)?", part)]
    if len(numbers) < len(parts) or not all(0 < number <= 100 for number in numbers):
        raise option.error("percentages above 0 with colons between, such as 50:99:99.9")
    return tuple(sorted(numbers))
