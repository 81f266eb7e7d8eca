"""Turns each I/O into the accesses and the busy time of fio, libpmem and the kernel.

Data and metadata move as real accesses, so their cost comes from the model. Only the time spent
on instructions is a parameter. fio's own buffer is taken to stay in the CPU's caches.
"""

import math
from dataclasses import dataclass, replace

from xpsim.engine.machine import Machine
from xpsim.engine.workload import LINE, MIB, Operation, Order, Range, Step
from xpsim.formats.units import format_size
from xpsim.workloads.fio.job import PAGE, Job, Transfer
from xpsim.workloads.fio.placement import Allocator, Team

_TLB_ENTRIES = 1536
_PAGE_TABLE_ENTRY = 8
_BTT_MAP_ENTRY = 4
_BTT_LOG_ENTRY = 16
_MAX_BTT_SECTORS = 16
"""A longer I/O moves its sectors in this many batches."""
_CACHED_TABLE = MIB
"""A table that fits in a core's own cache adds no access."""
_LIBPMEM_STREAMS_FROM = 256
_LIBPMEM_FLUSHES_EVERY = 512


@dataclass(frozen=True)
class Action:
    """An operation of the workload, and what it is to fio."""

    kind: str
    """read, write or sync."""
    size: int
    first_touch: bool
    operation: Operation
    untimed_ns: float = 0
    """The part that fio spends outside the clock reads for its latencies."""
    pieces: int = 1
    """How many of these make up one call."""


class Route:
    """The layers that a job's I/O passes, and how often it is the first to touch its pages."""

    def __init__(self, job: Job, machine: Machine) -> None:
        """They follow from the engine, the name of a device, and the `os.*` parameters."""
        if machine.text("pmem.mode") == "memory":
            raise job.error("needs a namespace, and Memory Mode has none; expected App Direct")
        self._job = job
        self.mapped = job.engine != "psync"
        """Loads and stores from user space, not system calls."""
        device = job.path.rpartition("/dev/")[2] if "/dev/" in job.path else ""
        devdax = job.engine == "dev-dax" or device.startswith("dax")
        self.btt = not devdax and machine.text("os.namespace") == "sector"
        """Sector mode: the kernel's block translation table makes each sector's write atomic."""
        if device.startswith("pmem"):
            self.btt = device.endswith("s")
        self.dax = devdax or (bool(machine["os.dax"]) and not self.btt and not device)
        if devdax and not self.mapped:
            raise job.error("reads or writes a devdax device; expected ioengine=dev-dax")
        if job.engine == "libpmem" and not self.dax:
            raise job.error(
                "uses libpmem without DAX; expected a file, os.namespace=fsdax and os.dax=true"
            )
        self.page_cache = not self.dax and (self.mapped or not job.direct)
        sector = PAGE if self.btt else 512
        if not self.dax and job.direct and any(t.size % sector for t in job.transfers):
            raise job.error(f"has direct=1; expected block sizes that are multiples of {sector}")
        self.page = int(machine["os.page_size"]) if self.dax else PAGE
        namespace = "devdax" if devdax else "sector" if self.btt else "fsdax"
        access = "page cache" if self.page_cache else "O_DIRECT"
        if self.dax:
            access = f"{format_size(self.page)} pages" if self.mapped else "DAX"
        self.name = f"{namespace}, {access}"

    def first_touch_share(self, ios: float, skipped: float = 0) -> float:
        """Of a thread's `ios` I/Os that follow `skipped` others, those that find no page.

        They take a page fault, a miss in the page cache, or both.
        """
        touches = self._first_touches(skipped + ios) - self._first_touches(skipped)
        return min(touches / ios, 1) if ios else 0

    def _first_touches(self, ios: float) -> float:
        job = self._job
        if not self.mapped and not (self.page_cache and job.invalidate):
            return 0
        block = job.mean_block_size
        units = max(job.size / max(block, self.page), 1)
        sharing = job.shared_file and not job.offset_increment and (job.threaded or not self.mapped)
        threads = job.numjobs if sharing else 1
        scattered = any(transfer.random for transfer in job.transfers)
        in_passes = not scattered or job.random_map

        def touched(count: float) -> float:
            if not scattered:
                return min(count * min(block / self.page, 1), units) / threads
            if in_passes and block >= self.page and threads == 1:
                return min(count, units)
            return -units * math.expm1(-count * threads / units) / threads

        # fio drops the page cache after each pass, and maps the file anew for each loop.
        period = math.inf if job.time_based else job.ios_per_loop
        if not self.mapped and in_passes:
            period = min(period, job.size / block)
        if ios <= period:
            return touched(ios)
        return ios // period * touched(period) + touched(ios % period)


class Translator:
    """Builds the actions of one team."""

    def __init__(self, team: Team, machine: Machine, allocator: Allocator) -> None:
        self.team, self.machine = team, machine
        self.job = job = team.job
        self.route = route = Route(job, machine)
        self.syncs_each_write = {"psync": job.sync, "mmap": job.direct}.get(job.engine, False)
        """O_SYNC makes a write call sync, and the mmap engine takes direct=1 to mean msync."""
        near = team.socket if job.dram_socket is None else job.dram_socket

        def dram(size: int, copies: int = team.count) -> Range:
            return replace(allocator.take(job, "dram", near, max(size, LINE), copies), stride=LINE)

        self._stack = dram(LINE)
        smallest = min(transfer.size for transfer in job.transfers)
        tables = [job.size // smallest // 8] if job.random_map else []
        if route.mapped and job.size > _TLB_ENTRIES * route.page:
            tables.append(job.size // route.page * _PAGE_TABLE_ENTRY)
        self._tables = [replace(dram(n), order="random") for n in tables if n > _CACHED_TABLE]
        copies = team.count if team.file.spacing else 1
        if route.page_cache:
            # Pages are recycled, so a share of the DRAM stands for a cache of any larger size.
            largest = max(transfer.size for transfer in job.transfers) + PAGE
            room = allocator.server.dram_bytes // 2 // len(allocator.server.cpus)
            self._cache = dram(max(min(job.size, room), largest), copies)
        if route.btt:
            entries = max(job.size // PAGE * _BTT_MAP_ENTRY, LINE)
            self._map = allocator.take(job, "pmem", team.file.socket, entries, copies)
            log = allocator.take(job, "pmem", team.file.socket, team.count * LINE)
            self._log = replace(log, size=LINE, spacing=LINE, stride=LINE)

    def actions(self, first_touch_share: float) -> list[Action]:
        """What a thread does, when this share of its I/Os finds no page."""
        actions = []
        think = self.job.think_time * 1e9
        pause = [Step("load", 8, self._stack, delay_ns=think)] if think else []
        for transfer in self.job.transfers:
            loop = self.machine["software.fio_io"]
            loop += self.machine["software.fio_random"] * transfer.random
            for cold, share in ((False, 1 - first_touch_share), (True, first_touch_share)):
                if share > 0:
                    steps = pause + _after(loop, self._lookups(transfer) + self._io(transfer, cold))
                    operation = Operation(tuple(steps), transfer.share * share)
                    actions.append(
                        Action(transfer.direction, transfer.size, cold, operation, think + loop)
                    )
        return actions + self._syncs()

    def _lookups(self, transfer: Transfer) -> list[Step]:
        """A random offset misses the caches in fio's map of blocks and in the page table."""
        return [Step("load", 8, table, fence="mfence") for table in self._tables * transfer.random]

    def _io(self, transfer: Transfer, cold: bool) -> list[Step]:
        route, writing = self.route, transfer.direction == "write"
        if route.mapped:
            busy = cold * -(-transfer.size // route.page) * self.machine["os.page_fault"]
        else:
            busy = self.machine["os.write_call" if writing else "os.read_call"]
        if route.page_cache:
            steps = self._through_page_cache(transfer, cold)
        elif not route.dax:
            steps = self._block_io(transfer, writing, transfer.size)
        elif writing:
            steps = [self._dax_write(transfer)]
        else:
            steps = [Step("load", transfer.size, self._walk(self.team.file, transfer))]
        if writing and self.syncs_each_write:
            steps += self._write_back(transfer) + self._sync_call(1)
        return _after(busy, steps)

    def _dax_write(self, transfer: Transfer) -> Step:
        job = self.job
        streamed = Step("ntstore", transfer.size, self._walk(self.team.file, transfer))
        flushed = replace(streamed, op="store", flush="clwb", flush_every=_LIBPMEM_FLUSHES_EVERY)
        # The code after libpmem's fence soon fills the store buffer, so the thread waits as it
        # would after an mfence.
        if job.engine == "libpmem":
            step = streamed if job.direct else flushed
            return replace(step, fence="mfence" if job.sync else "none")
        if job.engine == "dev-dax":
            step = streamed if transfer.size >= _LIBPMEM_STREAMS_FROM else flushed
            return replace(step, fence="mfence")
        if job.engine == "psync":
            return streamed
        synced = job.sync_every or job.direct
        return replace(streamed, op="store", flush="clwb" if synced else "none")

    def _through_page_cache(self, transfer: Transfer, cold: bool) -> list[Step]:
        writing = transfer.direction == "write"
        copy = Step(
            "store" if writing else "load", transfer.size, self._walk(self._cache, transfer)
        )
        if not cold:
            return [copy]
        size = _whole_pages(transfer.size)
        steps = [copy]
        if not writing or self.route.mapped or transfer.size < size:
            # The pages are read in first, which leaves them in the CPU's caches for the copy.
            fill = Step("store", size, self._walk(self._cache, transfer, size))
            steps = [*self._block_io(transfer, False, size), fill]
        return _after(size // PAGE * self.machine["os.cache_page"], steps)

    def _block_io(self, transfer: Transfer, writing: bool, size: int) -> list[Step]:
        """A request to the block device, which the calling thread carries out as a copy."""
        file = self.team.file
        if file.size < size:
            file = replace(file, size=size)
        if not self.route.btt:
            steps = [Step("ntstore" if writing else "load", size, self._walk(file, transfer, size))]
            return _after(self.machine["os.block_request"], steps)
        sectors = size // PAGE
        batches = next(n for n in range(_MAX_BTT_SECTORS, 0, -1) if sectors % n == 0)
        data = self._walk(file, transfer, size // batches)
        entry = replace(self._map, order=data.order, zipf_alpha=data.zipf_alpha)
        look_up = Step("load", _BTT_MAP_ENTRY, entry, fence="mfence")
        steps = [look_up, Step("load", size // batches, data)]
        if writing:
            steps = [
                Step("ntstore", size // batches, data, fence="mfence"),
                look_up,
                Step("ntstore", _BTT_MAP_ENTRY, fence="mfence"),
                Step("ntstore", _BTT_LOG_ENTRY // 2, self._log, fence="mfence"),
                Step("ntstore", _BTT_LOG_ENTRY // 2, offset=_BTT_LOG_ENTRY // 2, fence="mfence"),
            ]
        steps = _after(sectors // batches * self.machine["os.btt_sector"], steps) * batches
        return _after(self.machine["os.block_request"], steps)

    def _write_back(self, transfer: Transfer) -> list[Step]:
        """What a sync still has to do for one written block."""
        steps: list[Step] = []
        if self.route.page_cache:
            steps = self._block_io(transfer, True, _whole_pages(transfer.size))
        if self.job.engine == "mmap":
            # The kernel cleans whole pages and protects them, so the next store faults again.
            pages = -(-transfer.size // self.route.page)
            clean = (pages * self.route.page - transfer.size) // LINE * self.route.dax
            busy = pages * self.machine["os.page_fault"] + clean * self.machine["os.clean_flush"]
            steps = _after(busy, steps or [Step("load", 8, self._stack)])
        return steps

    def _sync_call(self, share: float) -> list[Step]:
        in_kernel = self.job.engine in ("psync", "mmap")
        busy = self.machine["os.sync_call"] * in_kernel * share
        return [Step("load", 8, self._stack, fence="mfence", delay_ns=busy)]

    def _syncs(self) -> list[Action]:
        """fio syncs after one I/O in `sync_every`, be that I/O a read or a write."""
        every = self.job.sync_every
        writes = [transfer for transfer in self.job.transfers if transfer.direction == "write"]
        if not every or not writes:
            return []
        loop = self.machine["software.fio_io"]
        if self.syncs_each_write or not self._write_back(writes[0]):
            operation = Operation(tuple(_after(loop, self._sync_call(1))), 1 / every)
            return [Action("sync", 0, False, operation, loop)]
        # One piece for each written block, with that block's share of the calls.
        calls = 1 / every / sum(transfer.share for transfer in writes)
        return [
            Action("sync", 0, False, Operation(tuple(steps), write.share), loop * calls, every)
            for write in writes
            for steps in [_after(loop * calls, self._write_back(write) + self._sync_call(calls))]
        ]

    def _walk(self, area: Range, transfer: Transfer, size: int = 0) -> Range:
        """The order in which a transfer, or pieces of `size` for it, visit an area."""
        order: Order = ("zipf" if self.job.zipf else "random") if transfer.random else "sequential"
        stride = transfer.alignment if size in (0, transfer.size) else size
        return replace(
            area, order=order, stride=stride, zipf_alpha=self.job.zipf or area.zipf_alpha
        )


def _whole_pages(size: int) -> int:
    return -(-size // PAGE) * PAGE


def _after(busy_ns: float, steps: list[Step]) -> list[Step]:
    """The same steps, once the thread has been busy for a time."""
    return [replace(steps[0], delay_ns=steps[0].delay_ns + busy_ns), *steps[1:]]
