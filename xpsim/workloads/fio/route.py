"""The layers of Linux that a job's I/O passes."""

import math

from xpsim.engine.machine import Machine
from xpsim.formats.units import format_size
from xpsim.workloads.fio.placement import Team
from xpsim.workloads.fio.server import PAGE
from xpsim.workloads.fio.touches import first_touches


class Route:
    """The layers that a job's I/O passes, and how often it is the first to touch its pages."""

    def __init__(self, team: Team, machine: Machine) -> None:
        """They follow from the engine, the name of a device, and the `os.*` parameters."""
        self._team, job = team, team.job
        if machine.text("pmem.mode") == "memory":
            raise job.error("needs a namespace, and Memory Mode has none; expected App Direct")
        self.mapped = job.engine != "psync"
        """Loads and stores from user space, not system calls."""
        device = job.files.device
        devdax = job.engine == "dev-dax" or device.startswith("dax")
        self.btt = job.sector_mode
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
        job, extent = self._team.job, self._team.extent
        if not self.mapped and not (self.page_cache and job.invalidate):
            return 0
        # Threads share the page cache, but each has a mapping of its own.
        threads = job.extents.count(extent) if self.page_cache and job.files.shared else 1

        def touched(count: float) -> float:
            return first_touches(job, extent, count, self.page, threads)

        # With each pass, fio drops the page cache and maps the file anew. A time-based run keeps
        # its mapping, and has passes only if it can tell that it has been everywhere.
        period = job.ios_per_pass(extent, job.mean_block_size)
        if job.time_based:
            ends = job.random_map or not any(each.random for each in job.transfers)
            period = extent.size / job.mean_block_size if ends and not self.mapped else math.inf
        if ios <= period:
            return touched(ios)
        return ios // period * touched(period) + touched(ios % period)
