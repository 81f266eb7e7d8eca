"""Gives jobs that run together their sockets, and their files and tables their addresses."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from xpsim.engine.machine import Machine
from xpsim.engine.workload import Memory, Range
from xpsim.formats.units import format_size
from xpsim.workloads.fio.files import Extent
from xpsim.workloads.fio.job import Job
from xpsim.workloads.fio.server import HUGE_PAGE, Server


@dataclass(frozen=True)
class Team:
    """Threads of one job that run on one socket, and have equally much to do."""

    job: Job
    count: int
    socket: int
    file: Range
    extent: Extent
    """That of its first thread."""
    first: int
    """The number of that thread among all that run at the same time."""


class Allocator:
    """Hands out the addresses of each memory on each socket."""

    def __init__(self, server: Server) -> None:
        self.server = server
        self._used: Counter[tuple[Memory, int]] = Counter()

    def take(self, job: Job, memory: Memory, socket: int, size: int, copies: int = 1) -> Range:
        """A range that thread i has the i-th copy of, or that all share if there is one."""
        spacing = -(-size // HUGE_PAGE) * HUGE_PAGE
        base = self._used[memory, socket]
        self._used[memory, socket] += spacing * copies
        capacity = self.server.dram_bytes
        if memory == self.server.memory:
            capacity = self.server.usable_bytes(job.sector_mode)
        if self._used[memory, socket] > capacity:
            name = {"pmem": "PMem", "dram": "DRAM"}.get(memory, f"{memory} memory")
            raise job.error(
                f"brings the use of socket {socket}'s {name} to "
                f"{format_size(self._used[memory, socket])}; it has {format_size(capacity)}"
            )
        return Range(size, memory=memory, socket=socket, base=base, spacing=spacing * (copies > 1))


def place(jobs: Sequence[Job], machine: Machine, allocator: Allocator) -> list[Team]:
    """The teams of these jobs."""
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

    teams: list[Team] = []
    shared: dict[tuple[str, int], Range] = {}
    for index, job in enumerate(jobs):
        path = job.files.path
        for socket, extents in _alike(job.extents, counts[index]):
            home = _file_socket(job, socket, machine, server)
            extent, count = extents[0], len(extents)
            if not job.files.shared:
                file = allocator.take(job, server.memory, home, extent.size, count)
            else:
                if (path, home) not in shared:
                    users = [j for j in jobs if j.files.shared and j.files.path == path]
                    end = max(each.offset + each.size for j in users for each in j.extents)
                    shared[path, home] = allocator.take(job, server.memory, home, end)
                whole = shared[path, home]
                spacing = extents[1].offset - extent.offset if count > 1 else 0
                base = whole.base + extent.offset
                file = replace(whole, size=extent.size, base=base, spacing=spacing)
            first = teams[-1].first + teams[-1].count if teams else 0
            teams.append(Team(job, count, socket, file, extent, first))
    return teams


def _alike(extents: Sequence[Extent], counts: Counter[int]) -> Iterator[tuple[int, list[Extent]]]:
    """Runs of threads with one socket, whose extents differ only by even steps of their offsets."""
    left = iter(extents)
    for socket, count in sorted(counts.items()):
        run = [next(left)]
        for extent in islice(left, count - 1):
            step = run[1].offset - run[0].offset if run[1:] else extent.offset - run[0].offset
            if extent != replace(run[-1], offset=run[-1].offset + step):
                yield socket, run
                run = []
            run.append(extent)
        yield socket, run


def _named_socket(job: Job, server: Server) -> int:
    """The socket that a path such as /mnt/pmem1 or /dev/dax1.0 suggests, else 0."""
    match = re.search(r"(?:pmem|dax)([0-9]{1,4})", job.files.path)
    return int(match[1]) if match and int(match[1]) < server.sockets else 0


def _file_socket(job: Job, socket: int, machine: Machine, server: Server) -> int:
    rule = machine.text("os.file_socket")
    if rule == "far" and server.sockets == 1:
        raise job.error("has no far socket; expected os.file_socket=by-name or near")
    return {"near": socket, "far": 1 - socket}.get(rule, _named_socket(job, server))
