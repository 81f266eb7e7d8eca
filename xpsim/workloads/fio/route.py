"""The software between fio and the PMem, and how often an I/O is the first to touch its pages."""

import math

from xpsim.engine.machine import Machine
from xpsim.formats.units import format_size
from xpsim.workloads.fio.job import Job
from xpsim.workloads.fio.server import PAGE


class Route:
    """The layers that a job's I/O passes."""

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
