"""Says why a run was as fast as it was, from its counters alone."""

import math
import re
from dataclasses import dataclass

from xpsim.engine.hypotheses import hypothetical_wait
from xpsim.engine.result import Counters
from xpsim.engine.workload import LINE

SATURATED = 0.85
"""A resource that is busy for this share of the time limits the run."""
CONGESTED = 0.45
"""So does one this busy if requests wait for it: they come in bursts or crowd on one DIMM."""
AMPLIFIED = 1.15
FEW_HITS = 0.75
"""With a lower hit rate in the DRAM cache, threads that wait for memory wait for its misses."""

_WORKING_PARTS = ("media.channel_utilisation", "media.bank_utilisation", "dimm.intake_utilisation")
_MEDIA_PARTS = (*_WORKING_PARTS, "media.power_utilisation", "media.slot_utilisation")
_LINKS = {
    "UPI link": ("The link between the sockets", ("upi.utilisation0", "upi.utilisation1")),
    "CXL link": ("A device's link", ("cxl.down_utilisation", "cxl.up_utilisation")),
}
_QUEUES = {
    "UPI trackers": ("upi.tracker_utilisation",),
    "CXL credits": ("cxl.read_credit_utilisation", "cxl.write_credit_utilisation"),
    "DRAM cache trackers": ("dram_cache.tracker_utilisation",),
}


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
    figures = _figures(counters, load)
    media, bus = figures["media_utilisation"], figures["bus_utilisation"]
    limit = _link_limit(counters, media) or _memory_limit(counters, media, bus)
    limit = _added_traffic(counters, limit) or limit
    limit = limit or hypothetical_wait(counters) or _queue_limit(counters)
    if limit is None:
        limit = _core_limit(counters)
        if limit[0] in ("fill buffers", "latency") and figures["dram_cache_hit_rate"] < FEW_HITS:
            limit = _cache_misses(counters, limit)
    return Explanation(*limit, figures, load)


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
        "media_utilisation": _busiest(counters, _MEDIA_PARTS),
        "bus_utilisation": _busiest(counters, ("bus.utilisation", "cxl.channel_utilisation")),
        "link_utilisation": max(_busiest(counters, names) for _, names in _LINKS.values()),
        "dram_cache_hit_rate": hit_rate("dram_cache"),
        "busiest_dimm_share": max(load, default=math.nan),
    }


def _busiest(counters: Counters, names: tuple[str, ...]) -> float:
    return max(counters.values.get(name, 0) for name in names)


def _link_limit(counters: Counters, media: float) -> tuple[str, str] | None:
    for name, (words, directions) in _LINKS.items():
        if (busy := _busiest(counters, directions)) > max(SATURATED, media):
            return name, f"{words} is busy with data and headers {busy:.0%} of the time."
    return None


def _added_traffic(counters: Counters, limit: tuple[str, str] | None) -> tuple[str, str] | None:
    """The part in front of the media that loads it with more than the program asks for."""
    if limit is None or limit[0] in (*_LINKS, "memory bus", "wear levelling"):
        return None
    if counters.values.get("dram_cache.misses"):
        return _cache_misses(counters, limit)
    if (share := counters.ratio("directory.updates", "pmem.write_bytes") * LINE) > 0.2:
        return "coherence directory", (
            f"A line records which socket uses it, and {share:.0%} of the writes to the DIMMs "
            f"only change that record. {limit[1]}"
        )
    return None


def _cache_misses(counters: Counters, limit: tuple[str, str]) -> tuple[str, str]:
    missed = counters.ratio("dram_cache.misses", "dram_cache.hits", "dram_cache.misses")
    dirty = counters.ratio("dram_cache.write_backs", "dram_cache.misses")
    return "DRAM cache misses", (
        f"{missed:.0%} of the accesses miss the DRAM cache and read PMem, and {dirty:.0%} of "
        f"those also write a dirty line back. {limit[1]}"
    )


def _queue_limit(counters: Counters) -> tuple[str, str] | None:
    for name, queues in _QUEUES.items():
        if (used := _busiest(counters, queues)) > SATURATED:
            return name, f"{used:.0%} of the {name} are in use, so further requests wait for one."
    return None


def _memory_limit(counters: Counters, media: float, bus: float) -> tuple[str, str] | None:
    if counters["wear.utilisation"] > 0.25:
        return "wear levelling", (
            f"A hot block is moved again and again, which stops its DIMM for "
            f"{counters['wear.utilisation']:.0%} of the time."
        )
    if bus > max(media, SATURATED):
        return "memory bus", f"The memory channels are busy {bus:.0%} of the time."
    queued = counters["pool.occupancy"] > 2 or counters["media.waiting_reads"] > 4
    if media > SATURATED or (media > CONGESTED and queued):
        return _media_limit(counters, media)
    return None


def _media_limit(counters: Counters, busy: float) -> tuple[str, str]:
    writes, reads = counters.write_amplification, counters.read_amplification
    state = f"The media is busy {busy:.0%} of the time"
    if writes > AMPLIFIED and counters["media.write_bytes"] > 0.2 * counters["media.read_bytes"]:
        partial = counters.ratio("media.merge_bytes", "media.write_bytes")
        return "write buffer", (
            f"{state}, and writes {writes:.1f} bytes for each byte sent: {partial:.0%} of the "
            f"XPLines leave the write buffer before all their lines have arrived."
        )
    unused = 1 - counters.ratio("read_buffer.prefetch_hits", "read_buffer.prefetches")
    ahead = counters.ratio("read_buffer.prefetches", "read_buffer.prefetches", "read_buffer.misses")
    if reads > AMPLIFIED and unused * ahead > 1 - 1 / AMPLIFIED:
        return "DIMM prefetcher", f"{state}, and {unused:.0%} of the prefetches are never used."
    if reads > AMPLIFIED:
        return "read buffer", (
            f"{state}, and reads {reads:.1f} bytes for each byte asked for: XPLines leave the "
            f"read buffer before all their lines are used."
        )
    if busy < SATURATED:
        return "DIMM contention", (
            f"{state} on average, yet requests queue for it: they crowd onto one DIMM at a time "
            f"while others idle."
        )
    # A write that waits for power keeps its slot, so busy slots do not count against this cause.
    power = counters["media.power_utilisation"]
    if power < max(SATURATED, _busiest(counters, _WORKING_PARTS)):
        return "media", f"{state}: it cannot work faster."
    return "media power", f"{state}: the DIMM's power budget allows no more."


def _core_limit(counters: Counters) -> tuple[str, str]:
    if "thread.busy" not in counters.values:
        return "request rate", "Nothing in the memory is saturated: the requests come too slowly."
    spare = "The memory has room to spare"
    if (busy := counters["thread.busy"]) > 0.6:
        return "software", f"{spare}: the threads compute for {busy:.0%} of the time."
    if (buffers := counters["core.fill_buffer_utilisation"]) > 0.7:
        return "fill buffers", (
            f"{spare}: a core has only so many lines in flight, and {buffers:.0%} of its fill "
            f"buffers are in use."
        )
    if (fences := counters["thread.fence_wait"]) > 0.5:
        return "fences", f"{spare}: for {fences:.0%} of the time a fence waits for the controller."
    if counters["write.count"] - counters["cache.evictions"] > 0.9 * counters["read.count"] > 0:
        return "flushes", f"{spare}: a core fetches and flushes only a few lines at a time."
    if counters["cache.misses"] < 0.05 * counters["cache.hits"] or not counters["read.count"]:
        return "core", f"{spare}: the threads seldom wait for it."
    return "latency", (
        f"{spare}: the threads wait for a few reads at a time, which take "
        f"{counters['read.latency']:.0f} ns each."
    )
