"""How the flash in a CXL device limits a run, from its counters alone."""

from xpsim.engine.result import Counters

FLASH_PARTS = ("flash.chip_utilisation", "flash.channel_utilisation")

_COPYING = 1 / 3
"""Garbage collection is the cause if it makes this share of the programs."""
_IN_CACHE = 0.6
"""A hit spends most of its time on the link. Requests that spend this share in the cache miss."""


def flash_limit(counters: Counters, saturated: float) -> tuple[str, str] | None:
    """The bottleneck and its sentence, if the flash is busier than that or holds up writes."""
    chips, channels = (counters.values.get(name, 0) for name in FLASH_PARTS)
    writes_wait = counters.values.get("flash.waiting_writes", 0) > 1
    if max(chips, channels) <= saturated and not writes_wait:
        return None
    state = f"The flash's chips are busy {chips:.0%} of the time, and its channels {channels:.0%}."
    state += _traffic(counters)
    if (copies := counters.ratio("flash.copy_bytes", "flash.program_bytes")) > _COPYING:
        return "flash garbage collection", (
            f"{copies:.0%} of the pages that are programmed only copy valid data out of blocks "
            f"that are to be erased. {state}"
        )
    # A chip that waits for its channel is busy too.
    if channels > saturated:
        return "flash channels", state
    if chips > saturated:
        return "flash chips", state
    return "flash write buffer", f"Writes wait for room in flash.write_buffer. {state}"


def waits_for_flash(counters: Counters) -> str:
    """A sentence, if requests spend much of their time waiting for a flash that has room."""
    if not counters.values.get("flash.read_bytes"):
        return ""
    if 0 < counters.ratio("cxl.dram_cache.in_progress", "cxl.in_flight") < _IN_CACHE:
        return ""
    return f"The flash has room to spare, but requests wait for its reads.{_traffic(counters)}"


def _traffic(counters: Counters) -> str:
    if not counters.values.get("cxl.dram_cache.misses"):
        return ""
    hits, misses = "cxl.dram_cache.hits", "cxl.dram_cache.misses"
    fetched = counters.ratio("flash.read_bytes", "cxl.read_bytes", "cxl.write_bytes")
    return (
        f" {counters.ratio(misses, hits, misses):.1%} of the accesses miss the device's cache, "
        f"which reads {fetched:.1f} bytes of flash for each byte on the link."
    )
