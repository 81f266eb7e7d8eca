"""Finds the resource that limits a run, from its counters alone.

A slow resource fills every queue in front of it, so the search goes from the media to the cores.
"""

from typing import NamedTuple

from xpsim.engine.flash import flash_limit, waits_for_flash
from xpsim.engine.hypotheses import hypothetical_wait
from xpsim.engine.result import Counters
from xpsim.engine.workload import LINE

SATURATED = 0.85
"""A resource that is busy for this share of the time limits the run."""
CONGESTED = 0.45
"""So does one this busy if requests wait for it: they come in bursts or crowd on one DIMM."""
FULL = 0.7
"""A queue this full on average is often quite full."""
BLOCKING = 0.1
"""A DIMM's queue that is full for this share of the time holds up the other DIMMs' requests too."""
AMPLIFIED = 1.15
WASTED = 1 - 1 / AMPLIFIED
FEW_HITS = 0.75
"""With a lower hit rate in the DRAM cache, threads that wait for memory wait for its misses."""

_POWER = "media.power_utilisation"
_SLOTS = "media.slot_utilisation"
MEDIA_PARTS = {
    "media.channel_utilisation": "channels",
    "media.bank_utilisation": "banks",
    "dimm.intake_utilisation": "intake of reads",
    _POWER: "power budget",
    _SLOTS: "write slots",
}
BUSES = ("bus.utilisation", "cxl.channel_utilisation")
LINKS = {
    "UPI link": ("The link between the sockets", ("upi.utilisation0", "upi.utilisation1")),
    "CXL switch": (
        "The link that a switch's devices share",
        ("cxl.switch_down_utilisation", "cxl.switch_up_utilisation"),
    ),
    "CXL link": ("A device's link", ("cxl.down_utilisation", "cxl.up_utilisation")),
    "host bridge": ("The path through a host bridge", ("bridge.path_utilisation",)),
    "cluster link": ("The link that a cluster's cores share", ("cluster.link_utilisation",)),
}
_ALL_LINKS = tuple(name for _, directions in LINKS.values() for name in directions)
_QUEUES = {
    "UPI trackers": ("upi.tracker_utilisation",),
    "device cache trackers": ("cxl.dram_cache.tracker_utilisation",),
    "CXL credits": ("cxl.read_credit_utilisation", "cxl.write_credit_utilisation"),
    "host bridge trackers": ("bridge.read_utilisation", "bridge.write_utilisation"),
    "cluster trackers": ("cluster.read_utilisation",),
    "DRAM cache trackers": ("dram_cache.tracker_utilisation",),
}
_HYPOTHESES = ("host bridge", "host bridge trackers")
_CREDITS = {
    f"core.{kind}_credit_utilisation": f"source.{kind}_credits"
    for kind in ("read", "write", "write_back")
}


class Limit(NamedTuple):
    """A bottleneck, and the sentence that shows it."""

    name: str
    sentence: str


def limit_of(counters: Counters) -> Limit:
    """The resource of which more would speed the run up."""
    if flash := flash_limit(counters, max(FULL, busiest(counters, *BUSES, *_ALL_LINKS))):
        return Limit(*flash)
    if limit := _link(counters) or _memory(counters):
        return _added_traffic(counters, limit) or limit
    if wait := hypothetical_wait(counters):
        return Limit(*wait)
    if limit := _queue(counters):
        return _flash_latency(counters, limit) or limit
    limit = _cores(counters) if "thread.busy" in counters.values else _trace(counters)
    if limit.name not in ("fill buffers", "source credits", "latency"):
        return limit
    if waiting := _flash_latency(counters, limit):
        return waiting
    if counters.ratio("dram_cache.hits", "dram_cache.hits", "dram_cache.misses") < FEW_HITS:
        return _cache_misses(counters, limit)
    if (media := busiest(counters, *MEDIA_PARTS)) > FULL:
        loaded = Limit("media", f"The media is busy {media:.0%} of the time.")
        return _wasted_prefetches(counters, loaded) or limit
    return limit


def busiest(counters: Counters, *names: str) -> float:
    """The highest of these counters. One that the machine lacks is 0."""
    return max(counters.values.get(name, 0) for name in names)


def _marked(name: str, sentence: str) -> Limit:
    return Limit(name, sentence + " This limit is a hypothesis." * (name in _HYPOTHESES))


def _link(counters: Counters) -> Limit | None:
    media = busiest(counters, *MEDIA_PARTS)
    for name, (words, directions) in LINKS.items():
        if (busy := busiest(counters, *directions)) > max(SATURATED, media):
            return _marked(name, f"{words} is busy with data and headers {busy:.0%} of the time.")
    return None


def _memory(counters: Counters) -> Limit | None:
    if counters["wear.utilisation"] > 0.25:
        return Limit(
            "wear levelling",
            f"A hot block is moved again and again, which stops its DIMM for "
            f"{counters['wear.utilisation']:.0%} of the time.",
        )
    writes_wait = counters["pool.occupancy"] > 2
    reads_wait = counters["media.waiting_reads"] > 4 or busiest(counters, "rpq.full") > BLOCKING
    media, bus = busiest(counters, *MEDIA_PARTS), busiest(counters, *BUSES)
    drain = busiest(counters, "wpq.drain_utilisation")
    if bus > max(media, drain, CONGESTED if writes_wait else SATURATED):
        return Limit("memory bus", f"The memory channels are busy {bus:.0%} of the time.")
    if (banks := busiest(counters, "dram.bank_utilisation")) > max(media, FULL):
        return Limit("DRAM banks", f"The DRAM's banks open rows for {banks:.0%} of the time.")
    if writes_wait and drain > max(media, CONGESTED):
        return _drain(drain)
    if media > (CONGESTED if writes_wait or reads_wait else _media_ceiling(counters)):
        return _media(counters, media)
    if counters["pool.occupancy"] <= min(2, 0.04 * counters["write.in_flight"]):
        return None
    # Even a few writes are held up, since they go to one DIMM at a time.
    if (full := busiest(counters, "write_buffer.full")) > BLOCKING / 2:
        return Limit(
            "write buffer",
            f"The media has room, but for {full:.0%} of the time a DIMM takes no writes: its write "
            f"buffer waits for XPLines to leave (dimm.write_buffer, dimm.write_queue).",
        )
    return _drain(drain) if drain > bus else None


def _drain(busy: float) -> Limit:
    crowded = " The writes crowd onto one DIMM at a time." if busy < CONGESTED else ""
    return Limit(
        "WPQ",
        f"Writes wait for a WPQ, which sends its DIMM one line in each controller.write_interval "
        f"and is busy {busy:.0%} of the time on average.{crowded}",
    )


def _media_ceiling(counters: Counters) -> float:
    """Unused power is saved up for bursts, so useful work can spend almost all of it unhindered."""
    amplified = counters.write_amplification > AMPLIFIED or counters.read_amplification > AMPLIFIED
    working = busiest(counters, *MEDIA_PARTS.keys() - {_POWER})
    return SATURATED if amplified or working > SATURATED else 0.95


def _media(counters: Counters, busy: float) -> Limit:
    state = f"The media is busy {busy:.0%} of the time"
    if limit := _amplified_writes(counters, state) or _amplified_reads(counters, state):
        return limit
    if busy < SATURATED:
        return Limit(
            "DIMM contention",
            f"{state} on average, yet requests queue for it: they crowd onto one DIMM at a time "
            f"while others idle.",
        )
    # A write that waits for power keeps its slot, so busy slots do not count against this cause.
    power = counters[_POWER]
    if power >= max(SATURATED, busiest(counters, *MEDIA_PARTS.keys() - {_SLOTS})):
        return Limit("media power", f"{state}: the DIMM's power budget allows no more.")
    full = (words for name, words in MEDIA_PARTS.items() if busiest(counters, name) >= SATURATED)
    return Limit("media", f"{state}: it is at the limit of its {' and '.join(full)}.")


def _amplified_writes(counters: Counters, state: str) -> Limit | None:
    writes = counters.write_amplification
    if not writes > AMPLIFIED or counters["media.write_bytes"] < 0.2 * counters["media.read_bytes"]:
        return None
    partial = counters.ratio("media.merge_bytes", "media.write_bytes")
    state += (
        f", and writes {writes:.1f} bytes for each byte sent: {partial:.0%} of the XPLines leave "
        f"the write buffer before all their lines have arrived."
    )
    if _too_small(counters, "write_buffer", writes):
        return Limit("write buffer", state)
    evicted = counters.ratio("cache.evictions", "write.count") > 0.5
    # Stores that fetch whole XPLines also fill them.
    if evicted and not counters.read_amplification > writes / 2:
        return Limit("cache evictions", f"{state} The caches evict those lines far apart.")
    return Limit("partial XPLines", f"{state} The program writes only a part of each.")


def _amplified_reads(counters: Counters, state: str) -> Limit | None:
    if not (reads := counters.read_amplification) > AMPLIFIED:
        return None
    unused = 1 - counters.ratio("read_buffer.prefetch_hits", "read_buffer.prefetches")
    ahead = counters.ratio("read_buffer.prefetches", "read_buffer.prefetches", "read_buffer.misses")
    if unused * ahead > WASTED:
        return Limit(
            "DIMM prefetcher", f"{state}, and {unused:.0%} of the prefetches are never used."
        )
    state += f", and reads {reads:.1f} bytes for each byte asked for"
    if _too_small(counters, "read_buffer", reads):
        return Limit(
            "read buffer",
            f"{state}: XPLines leave the read buffer before all their lines are used.",
        )
    return Limit(
        "partial XPLines", f"{state}: only a part of each XPLine in the read buffer is used."
    )


def _too_small(counters: Counters, buffer: str, amplification: float) -> bool:
    """Whether much of the waste is of XPLines that a larger buffer would have kept."""
    return counters.ratio(f"{buffer}.returns", f"{buffer}.misses") > (1 - 1 / amplification) / 3


def _added_traffic(counters: Counters, limit: Limit) -> Limit | None:
    """The part in front of the resource that loads it with more than the program asks for."""
    if limit.name in ("wear levelling", "WPQ"):
        return None
    if limit.name in (*LINKS, "memory bus", "DRAM banks"):
        return _wasted_prefetches(counters, limit)
    if counters.values.get("dram_cache.misses"):
        return _cache_misses(counters, limit)
    if (share := counters.ratio("directory.updates", "pmem.write_bytes") * LINE) > 0.2:
        return Limit(
            "coherence directory",
            f"A line records which socket uses it, and {share:.0%} of the writes to the DIMMs "
            f"only change that record. {limit.sentence}",
        )
    if limit.name in ("write buffer", "cache evictions", "DIMM prefetcher"):
        return None
    return _wasted_prefetches(counters, limit)


def _wasted_prefetches(counters: Counters, limit: Limit) -> Limit | None:
    # A line that is used misses L1 once, so at least the reads beyond those misses were in vain.
    used = busiest(counters, "cache.hits") + busiest(counters, "cache.misses")
    wasted = min(counters["read.count"] - used, busiest(counters, "cache.prefetches"))
    if wasted <= WASTED * (counters["read.count"] + counters["write.count"]):
        return None
    return Limit(
        "CPU prefetcher",
        f"{wasted / counters['read.count']:.0%} of the reads are wasted prefetches: the CPU's "
        f"prefetcher fetches lines that are never used. {limit.sentence}",
    )


def _flash_latency(counters: Counters, limit: Limit) -> Limit | None:
    if sentence := waits_for_flash(counters):
        return Limit("flash latency", f"{sentence} {limit.sentence}")
    return None


def _cache_misses(counters: Counters, limit: Limit) -> Limit:
    missed = counters.ratio("dram_cache.misses", "dram_cache.hits", "dram_cache.misses")
    dirty = counters.ratio("dram_cache.write_backs", "dram_cache.misses")
    return Limit(
        "DRAM cache misses",
        f"{missed:.0%} of the accesses miss the DRAM cache and read the media, and {dirty:.0%} of "
        f"those also write a dirty line back. {limit.sentence}",
    )


def _queue(counters: Counters) -> Limit | None:
    if (full := busiest(counters, "rpq.full")) > BLOCKING:
        return Limit("RPQ", f"An RPQ is full for {full:.0%} of the time, and reads wait for it.")
    for name, queues in _QUEUES.items():
        if (used := busiest(counters, *queues)) > SATURATED:
            return _marked(
                name, f"{used:.0%} of the {name} are in use, so further requests wait for one."
            )
    return None


def _spare(counters: Counters) -> str:
    busy = busiest(counters, *MEDIA_PARTS, *BUSES)
    if busy > FULL:
        return f"The memory is {busy:.0%} busy, but it keeps up"
    return "The memory has room to spare"


def _trace(counters: Counters) -> Limit:
    """A trace that was recorded at the memory has no cores."""
    idle, refused = busiest(counters, "trace.idle"), busiest(counters, "trace.credit_wait")
    if refused > max(idle, 1 - idle - refused):
        return Limit(
            "source credits",
            f"{_spare(counters)}: for {refused:.0%} of the time a request waits, because its "
            f"source has as many in flight as one core may.",
        )
    if idle > 1 - idle - refused or "trace.idle" not in counters.values:
        return Limit(
            "request rate", "Nothing in the memory is saturated: the requests come too slowly."
        )
    kind = "read" if counters["read.count"] else "write"
    return Limit(
        "latency",
        f"{_spare(counters)}: the trace waits for a few {kind}s at a time, which take "
        f"{counters[f'{kind}.latency']:.0f} ns each.",
    )


def _cores(counters: Counters) -> Limit:
    reads = min(counters["read.count"], counters["cache.hits"] + counters["cache.misses"])
    busy = counters["thread.busy"]
    if busy > max(0.6, min(counters["core.fill_buffer_utilisation"], 0.9)):
        return Limit(
            "software", f"{_spare(counters)}: the threads compute for {busy:.0%} of the time."
        )
    if limit := _lines_in_flight(counters):
        return limit
    if (fences := counters["thread.fence_wait"]) > (0.5 if reads else 0.25):
        return Limit(
            "fences",
            f"{_spare(counters)}: for {fences:.0%} of the time a fence waits for the controller.",
        )
    if counters["write.count"] - counters["cache.evictions"] > 0.9 * reads > 0:
        return Limit(
            "flushes", f"{_spare(counters)}: a core fetches and flushes only a few lines at a time."
        )
    if counters["cache.misses"] < 0.05 * counters["cache.hits"] or not reads:
        return Limit("core", f"{_spare(counters)}: the threads seldom wait for it.")
    return Limit(
        "latency",
        f"{_spare(counters)}: the threads wait for a few reads at a time, which take "
        f"{counters['read.latency']:.0f} ns each.",
    )


def _lines_in_flight(counters: Counters) -> Limit | None:
    buffers = counters["core.fill_buffer_utilisation"]
    credits, key = max((busiest(counters, name), key) for name, key in _CREDITS.items())
    state = f"{_spare(counters)}: a core has only so many lines in flight, and"
    if max(buffers, credits) <= FULL:
        return None
    if credits > buffers + 0.02:
        return Limit("source credits", f"{state} {credits:.0%} of its {key} are in use.")
    too = f", and as many of its {key}" * (credits > buffers - 0.02)
    return Limit("fill buffers", f"{state} {buffers:.0%} of its fill buffers are in use{too}.")
