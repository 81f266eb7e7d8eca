"""The machine as a fio job sees it: its CPUs, its nodes and the sizes of its devices."""

import re

from xpsim import _core
from xpsim.engine.machine import Machine
from xpsim.engine.workload import KIB, MIB, Memory
from xpsim.formats.errors import InputError
from xpsim.workloads.fio.options import Options

PAGE = 4 * KIB
HUGE_PAGE = 2 * MIB
BTT_MAP_ENTRY = 4


class Server:
    """The machine as Linux shows it. CPUs count socket by socket, and then their hyper-threads."""

    def __init__(self, machine: Machine, memory: Memory = "pmem") -> None:
        self.memory = memory
        """What holds the files."""
        self.sockets = int(machine["cpu.sockets"])
        self.cores = int(machine["cpu.cores"])
        self.cpus = range(self.sockets * self.cores * int(machine["cpu.threads_per_core"]))
        capacities = _core.capacities(machine.native)
        self.file_bytes, self.dram_bytes = capacities[memory], capacities["dram"]
        """Like the cores, for each socket."""
        if not self.file_bytes:
            raise InputError(
                f"{machine.name} has no {memory} memory; expected another memory or machine"
            )
        megabytes = self.sockets * self.dram_bytes // MIB
        self.keywords = {"pagesize": PAGE, "ncpus": len(self.cpus), "mb_memory": megabytes}
        """What `$name` stands for in a job file."""
        self._sector_mode = machine.text("os.namespace") == "sector"

    def is_sector_mode(self, device: str) -> bool:
        """Whether a device, or with no name a file, lies behind the BTT."""
        if re.fullmatch(r"pmem[0-9.]+s?[0-9p]*", device):
            return "s" in device
        return self._sector_mode and not device.startswith("dax")

    def usable_bytes(self, sector_mode: bool) -> int:
        """The size of a socket's namespace. In sector mode the BTT's map and log lie beyond it."""
        size = self.file_bytes
        if sector_mode:
            size -= size // PAGE * BTT_MAP_ENTRY + HUGE_PAGE
        return max(size - size % HUGE_PAGE, 0)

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
