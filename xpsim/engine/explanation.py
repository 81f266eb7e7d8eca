"""Says why a run was as fast as it was, from its counters alone."""

import math
import re
from dataclasses import dataclass

from xpsim.engine.bottleneck import BUSES, LINKS, MEDIA_PARTS, busiest, limit_of
from xpsim.engine.flash import FLASH_PARTS
from xpsim.engine.result import Counters
from xpsim.engine.tiers import with_tier


@dataclass(frozen=True)
class Explanation:
    """The resource that limits a run, and the figures that show it."""

    bottleneck: str
    sentence: str
    figures: dict[str, float]
    """By column name; NaN where the run has no such traffic."""
    dimm_load: tuple[float, ...]
    """Each DIMM's share of the traffic, on the sockets that had any."""


def explain(counters: Counters) -> Explanation:
    """Finds the resource that limits the run."""
    load = _dimm_load(counters)
    return Explanation(*with_tier(counters, limit_of(counters)), _figures(counters, load), load)


def _dimm_load(counters: Counters) -> tuple[float, ...]:
    traffic, in_use = [], False
    for name, value in counters.values.items():  # The counter of a set precedes its DIMMs'.
        if re.fullmatch(r"dimm_set\d+\.bytes", name):
            in_use = value > 0
        elif in_use and re.fullmatch(r"dimm\d+\.bytes", name):
            traffic.append(value)
    return tuple(part / sum(traffic) for part in traffic) if any(traffic) else ()


def _figures(counters: Counters, load: tuple[float, ...]) -> dict[str, float]:
    def hit_rate(part: str) -> float:
        return counters.ratio(f"{part}.hits", f"{part}.hits", f"{part}.misses")

    # A program waits for its reads, and for writes that it flushes; evictions are not its own.
    own_writes = counters["write.count"] - counters.values.get("cache.evictions", 0)
    waited = "write" if own_writes > 0.9 * counters["read.count"] else "read"

    def latency(suffix: str) -> float:
        return counters[f"{waited}.latency{suffix}"] if counters[f"{waited}.count"] else math.nan

    return {
        "latency_ns": latency(""),
        "latency_p50_ns": latency("_p50"),
        "latency_p99_ns": latency("_p99"),
        "latency_p999_ns": latency("_p999"),
        "write_amplification": counters.write_amplification,
        "read_amplification": counters.read_amplification,
        "controller_read_bytes": counters["pmem.read_bytes"],
        "controller_write_bytes": counters["pmem.write_bytes"],
        "media_read_bytes": counters["media.read_bytes"],
        "media_write_bytes": counters["media.write_bytes"],
        "read_buffer_hit_rate": hit_rate("read_buffer"),
        "write_buffer_hit_rate": hit_rate("write_buffer"),
        "ait_hit_rate": hit_rate("ait"),
        "cache_hit_rate": hit_rate("cache"),
        "rpq_occupancy": counters["rpq.occupancy"],
        "wpq_occupancy": counters["wpq.occupancy"],
        "writes_awaiting_wpq": counters["pool.occupancy"],
        "media_utilisation": busiest(counters, *MEDIA_PARTS, *FLASH_PARTS),
        "bus_utilisation": busiest(counters, *BUSES),
        "link_utilisation": max(busiest(counters, *names) for _, names in LINKS.values()),
        "dram_cache_hit_rate": hit_rate("dram_cache"),
        "busiest_dimm_share": max(load, default=math.nan),
    }
