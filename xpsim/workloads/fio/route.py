"""The software between fio and the PMem, and how often an I/O is the first to touch its pages."""

import math
from dataclasses import dataclass

from xpsim.engine.machine import Machine
from xpsim.formats.units import format_size
from xpsim.workloads.fio.job import Job
from xpsim.workloads.fio.server import PAGE


@dataclass(frozen=True)
class Route:
    """The layers that a job's I/O passes."""

    name: str
    mapped: bool
    """Loads and stores from user space, not system calls."""
    dax: bool
    page_cache: bool
    btt: bool
    page: int

    @classmethod
    def of(cls, job: Job, machine: Machine) -> "Route":
        """Follows from the engine, the name of a device, and the `os.*` parameters."""
        if machine.text("pmem.mode") == "memory":
            raise job.error("needs a namespace, and Memory Mode has none; expected App Direct")
        mapped = job.engine != "psync"
        device = job.path.rpartition("/dev/")[2] if "/dev/" in job.path else ""
        devdax = job.engine == "dev-dax" or device.startswith("dax")
        btt = not devdax and machine.text("os.namespace") == "sector"
        if device.startswith("pmem"):
            btt = device.endswith("s")
        dax = devdax or (bool(machine["os.dax"]) and not btt and not device)
        if devdax and not mapped:
            raise job.error("reads or writes a devdax device; expected ioengine=dev-dax")
        if job.engine == "libpmem" and not dax:
            raise job.error(
                "uses libpmem without DAX; expected a file, os.namespace=fsdax and os.dax=true"
            )
        page_cache = not dax and (mapped or not job.direct)
        sector = PAGE if btt else 512
        if not dax and job.direct and any(t.size % sector for t in job.transfers):
            raise job.error(f"has direct=1; expected block sizes that are multiples of {sector}")
        page = int(machine["os.page_size"]) if dax else PAGE
        layers = ["devdax" if devdax else "sector" if btt else "fsdax"]
        layers.append("DAX" if dax else "page cache" if page_cache else "O_DIRECT")
        if mapped and dax:
            layers[1] = f"{format_size(page)} pages"
        return cls(", ".join(layers), mapped, dax, page_cache, btt, page)

    def first_touch_share(self, job: Job, ios: float, skipped: float = 0) -> float:
        """Of a thread's `ios` I/Os that follow `skipped` others, those that find no page.

        They take a page fault, a miss in the page cache, or both.
        """
        touches = self._first_touches(job, skipped + ios) - self._first_touches(job, skipped)
        return min(touches / ios, 1) if ios else 0

    def _first_touches(self, job: Job, ios: float) -> float:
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
