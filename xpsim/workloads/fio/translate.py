"""Turns each I/O into the accesses and the busy time of fio, libpmem and the kernel.

Data and metadata move as real accesses, so their cost comes from the model. Only the time spent
on instructions is a parameter. fio's own buffer is taken to stay in the CPU's caches.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from xpsim import _core
from xpsim.engine.machine import Machine
from xpsim.engine.workload import LINE, MIB, Operation, Order, Range, Step
from xpsim.workloads.fio.placement import Allocator, Team
from xpsim.workloads.fio.route import Route
from xpsim.workloads.fio.server import BTT_MAP_ENTRY, HUGE_PAGE, PAGE
from xpsim.workloads.fio.transfers import Transfer, share_of

_TLB_ENTRIES = 1536
_PAGE_TABLE_ENTRY = 8
_BTT_LOG_ENTRY = 16
_MAX_BTT_SECTORS = 16
"""A longer I/O moves its sectors in this many batches."""
_CACHED_TABLE = MIB
"""A table that fits in a core's own cache adds no access."""
_PIECE = HUGE_PAGE
"""A longer block is simulated in pieces of this size, since a sample could not hold many of it."""
_MANY = 1 << 60
"""A number of I/Os that stands for a long run."""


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
    pieces: float = 1
    """How many of these make up one call."""


class Translator:
    """Builds the actions of one team."""

    def __init__(self, team: Team, machine: Machine, allocator: Allocator) -> None:
        self.team, self.machine = team, machine
        self.job = job = team.job
        self.route = route = Route(team, machine)
        self.syncs_each_write = {"psync": job.sync, "mmap": job.direct}.get(job.engine, False)
        """O_SYNC makes a write call sync, and the mmap engine takes direct=1 to mean msync."""
        near = team.socket if job.dram_socket is None else job.dram_socket
        file, server = team.file, allocator.server

        def dram(size: int, copies: int = team.count) -> Range:
            return replace(allocator.take(job, "dram", near, max(size, LINE), copies), stride=LINE)

        self._stack = dram(LINE)
        tables = [file.size // min(job.mix.least) // 8] if job.random_map else []
        if route.mapped and file.size > _TLB_ENTRIES * route.page:
            tables.append(file.size // route.page * _PAGE_TABLE_ENTRY)
        self._tables = [replace(dram(n), order="random") for n in tables if n > _CACHED_TABLE]
        if route.page_cache:
            # Pages are recycled, so a share of the DRAM stands for a cache of any larger size.
            largest = min(max(transfer.size for transfer in job.transfers), _PIECE) + PAGE
            room = server.dram_bytes // 2 // len(server.cpus)
            self._cache = dram(
                max(min(file.size, room), largest), team.count if file.spacing else 1
            )
        if route.btt:
            # Beyond the sectors lies the map, with an entry for each of them, and then the log.
            sectors, scale = server.usable_bytes(sector_mode=True), PAGE // BTT_MAP_ENTRY
            self._map = replace(
                file,
                size=max(file.size // scale, LINE),
                base=sectors + file.base // scale // LINE * LINE,
                spacing=file.spacing // scale // LINE * LINE,
            )
            lane = sectors + sectors // scale + (1 + team.first) * LINE
            self._log = replace(file, size=LINE, base=lane, spacing=LINE, stride=LINE)

    def actions(self, first_touch_share: float, transfers: Sequence[Transfer] = ()) -> list[Action]:
        """What a thread does, when this share of its I/Os finds no page.

        Weights are for each I/O. `transfers` replaces the job's own mix.
        """
        actions = []
        transfers = transfers or self.job.transfers
        for whole in transfers:
            transfer, pieces = _in_pieces(whole)
            think = self.job.think_time * 1e9 / pieces
            pause = [Step("load", 8, self._stack, delay_ns=think)] if think else []
            loop = self.machine["software.fio_io"]
            loop += self.machine["software.fio_random"] * transfer.random
            untimed = think + self._untimed(loop) / pieces
            for cold, share in ((False, 1 - first_touch_share), (True, first_touch_share)):
                if share > 0:
                    steps = self._lookups(transfer) + self._io(transfer, cold, pieces)
                    steps = pause + _after(loop / pieces, steps)
                    operation = Operation(tuple(steps), transfer.share * share)
                    actions.append(
                        Action(whole.direction, whole.size, cold, operation, untimed, pieces)
                    )
        return actions + self._syncs(transfers)

    def _untimed(self, loop_ns: float) -> float:
        """fio's own time includes its clock reads, and part of those is in what they measure."""
        return max(loop_ns - self.machine["software.clock_read"], 0)

    def _lookups(self, transfer: Transfer) -> list[Step]:
        """A random offset misses the caches in fio's map of blocks and in the page table."""
        return [Step("load", 8, table, fence="mfence") for table in self._tables * transfer.random]

    def _io(self, transfer: Transfer, cold: bool, pieces: float) -> list[Step]:
        route, writing = self.route, transfer.direction == "write"
        if route.mapped:
            pages = math.ceil(transfer.size * pieces / route.page)
            busy = cold * pages * self.machine["os.page_fault"]
        else:
            busy = self.machine["os.write_call" if writing else "os.read_call"]
        transfer = replace(transfer, fresh=cold)
        if route.page_cache:
            steps = self._through_page_cache(transfer, cold)
        elif not route.dax:
            steps = self._block_io(transfer, writing, transfer.size)
        elif writing:
            steps = [self._dax_write(transfer)]
        else:
            steps = [Step("load", transfer.size, self._walk(self.team.file, transfer))]
        if writing and self.syncs_each_write:
            steps += self._write_back(transfer) + self._sync_call(1 / pieces)
        elif self.job.engine == "mmap" and self.job.direct:  # It calls msync after a read too.
            steps += self._sync_call(1 / pieces)
        return _after(busy / pieces, steps)

    def _dax_write(self, transfer: Transfer) -> Step:
        job, where = self.job, self._walk(self.team.file, transfer)
        if job.engine == "psync":
            return Step("ntstore", transfer.size, where)
        if job.engine == "mmap":
            synced = job.sync_every or job.direct
            return Step("store", transfer.size, where, flush="clwb" if synced else "none")
        flags = 0
        if job.engine == "libpmem":
            flags = _core.LIBPMEM_FLAGS["nontemporal" if job.direct else "temporal"]
            flags |= 0 if job.sync else _core.LIBPMEM_FLAGS["nodrain"]
        copy = _core.libpmem_copy(transfer.size, flags, bool(self.machine["cpu.eadr"]))
        # The code after libpmem's last fence soon fills the store buffer, so the thread waits as
        # it would after an mfence.
        if copy["fence"] == "sfence" and not copy["fence_every"]:
            copy["fence"] = "mfence"
        return Step(size=transfer.size, range=where, **copy)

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
        entry = replace(self._walk(self._map, transfer), stride=0)
        look_up = Step("load", BTT_MAP_ENTRY, entry, fence="mfence")
        steps = [look_up, Step("load", size // batches, data)]
        if writing:
            steps = [
                Step("ntstore", size // batches, data, fence="mfence"),
                look_up,
                Step("ntstore", BTT_MAP_ENTRY, fence="mfence"),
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

    def _syncs(self, transfers: Sequence[Transfer]) -> list[Action]:
        """While a sync is due, fio issues one after each read too. So the mix leaves their rate."""
        rate = self.job.syncs(_MANY) / _MANY
        if not rate:
            return []
        writes = [_in_pieces(each)[0] for each in transfers if each.direction == "write"]
        loop = self.machine["software.fio_io"]
        if self.syncs_each_write or not self._write_back(writes[0]):
            operation = Operation(tuple(_after(loop, self._sync_call(1))), rate)
            return [Action("sync", 0, False, operation, self._untimed(loop))]
        # One piece for each written block, with that block's share of the calls.
        calls = rate / share_of("write", writes)
        return [
            Action("sync", 0, False, operation, self._untimed(loop) * calls, 1 / calls)
            for write in writes
            for steps in [_after(loop * calls, self._write_back(write) + self._sync_call(calls))]
            for operation in [Operation(tuple(steps), write.share)]
        ]

    def _walk(self, area: Range, transfer: Transfer, size: int = 0) -> Range:
        """The order in which a transfer, or pieces of `size` for it, visit an area."""
        job = self.job
        stride = transfer.alignment if size in (0, transfer.size) else size
        # The blocks that an I/O is the first to touch are not the popular ones.
        if job.zipf and transfer.random and not transfer.fresh:
            shift = 0 if job.zipf_centred else 1 + self.team.first
            return replace(area, order="zipf", stride=stride, zipf_alpha=job.zipf, zipf_shift=shift)
        order: Order = "random" if transfer.random else "sequential"
        return replace(area, order=order, stride=stride)


def _in_pieces(transfer: Transfer) -> tuple[Transfer, float]:
    """What is simulated for a transfer, and how many of that make up one I/O."""
    if transfer.size <= _PIECE:
        return transfer, 1
    pieces, step = transfer.size / _PIECE, min(transfer.alignment, _PIECE)
    return replace(transfer, size=_PIECE, alignment=step, share=transfer.share * pieces), pieces


def _whole_pages(size: int) -> int:
    return -(-size // PAGE) * PAGE


def _after(busy_ns: float, steps: list[Step]) -> list[Step]:
    """The same steps, once the thread has been busy for a time."""
    return [replace(steps[0], delay_ns=steps[0].delay_ns + busy_ns), *steps[1:]]
