"""Gives jobs that run together their sockets, and their files and tables their addresses."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from xpsim.engine.machine import Machine
from xpsim.engine.workload import MIB, Memory, Range
from xpsim.formats.units import format_size
from xpsim.workloads.fio.job import Job, Server

_ALIGNMENT = 2 * MIB


@dataclass(frozen=True)
class Team:
    """The threads of one job on one socket."""

    job: Job
    count: int
    socket: int
    file: Range


class Allocator:
    """Hands out the addresses of each memory on each socket."""

    def __init__(self, server: Server) -> None:
        self.server = server
        self._used: Counter[tuple[Memory, int]] = Counter()

    def take(self, job: Job, memory: Memory, socket: int, size: int, copies: int = 1) -> Range:
        """A range that thread i has the i-th copy of, or that all share if there is one."""
        spacing = -(-size // _ALIGNMENT) * _ALIGNMENT
        base = self._used[memory, socket]
        self._used[memory, socket] += spacing * copies
        capacity = self.server.pmem_bytes if memory == "pmem" else self.server.dram_bytes
        if self._used[memory, socket] > capacity:
            raise job.error(
                f"brings the use of socket {socket}'s {'PMem' if memory == 'pmem' else 'DRAM'} to "
                f"{format_size(self._used[memory, socket])}; it has {format_size(capacity)}"
            )
        return Range(size, memory=memory, socket=socket, base=base, spacing=spacing * (copies > 1))


def place(jobs: Sequence[Job], machine: Machine, allocator: Allocator) -> list[Team]:
    """A team for each socket that each job runs on."""
    server = allocator.server
    free = set(server.cpus)
    counts: dict[int, Counter[int]] = {}
    # The most constrained job first. It takes whole cores before hyper-threads.
    for index, job in sorted(enumerate(jobs), key=lambda pair: len(pair[1].cpus or server.cpus)):
        home = _named_socket(job, server)
        usable = sorted(
            sorted(free.intersection(job.cpus or free)),
            key=lambda cpu: (cpu // (server.sockets * server.cores), server.socket_of(cpu) != home),
        )
        if len(usable) < job.numjobs:
            raise job.error(
                f"has {job.numjobs} threads and {len(usable)} free CPUs on {machine.name}; "
                "expected a CPU for each thread"
            )
        free.difference_update(usable[: job.numjobs])
        counts[index] = Counter(map(server.socket_of, usable[: job.numjobs]))

    teams = []
    shared: dict[tuple[str, int], Range] = {}
    for index, job in enumerate(jobs):
        first = 0
        for socket, count in sorted(counts[index].items()):
            home = _file_socket(job, socket, machine, server)
            if not job.shared_file:
                file = allocator.take(job, "pmem", home, job.size, count)
            else:
                if (job.path, home) not in shared:
                    users = [j for j in jobs if j.shared_file and j.path == job.path]
                    shared[job.path, home] = allocator.take(
                        job, "pmem", home, max(map(_end, users))
                    )
                start = shared[job.path, home].base + job.offset + first * job.offset_increment
                file = replace(
                    shared[job.path, home], size=job.size, base=start, spacing=job.offset_increment
                )
            teams.append(Team(job, count, socket, file))
            first += count
    return teams


def _end(job: Job) -> int:
    return job.offset + (job.numjobs - 1) * job.offset_increment + job.size


def _named_socket(job: Job, server: Server) -> int:
    """The socket that a path such as /mnt/pmem1 or /dev/dax1.0 suggests, else 0."""
    match = re.search(r"(?:pmem|dax)([0-9]{1,4})", job.path)
    return int(match[1]) if match and int(match[1]) < server.sockets else 0


def _file_socket(job: Job, socket: int, machine: Machine, server: Server) -> int:
    rule = machine.text("os.file_socket")
    if rule == "far" and server.sockets == 1:
        raise job.error("has no far socket; expected os.file_socket=by-name or near")
    return {"near": socket, "far": 1 - socket}.get(rule, _named_socket(job, server))
