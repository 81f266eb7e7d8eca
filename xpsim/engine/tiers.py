"""Says which tier of a tiered memory limits a run, and whether moving pages does."""

from xpsim.engine.bottleneck import WASTED, Limit, busiest
from xpsim.engine.result import Counters

_DRAM, _SLOW, _BOTH = "DRAM", "the slow tier", "both tiers"
_BYTES = {_DRAM: "tiering.dram_bytes", _SLOW: "tiering.slow_bytes"}
_IN_FLIGHT = {_DRAM: "tiering.dram_in_flight", _SLOW: "tiering.slow_in_flight"}
_HELD = "tiering.held"
_WAITS = ("fill buffers", "source credits", "latency", "fences", "flushes")
"""Nothing is saturated, and the run takes as long as its requests do."""
_NO_TIER = (
    *("software", "core", "request rate", "cluster link", "cluster trackers"),
    *("UPI link", "UPI trackers", "far write retries"),
)


def with_tier(counters: Counters, limit: Limit) -> Limit:
    """The limit, with the tier that it lies in. That of a run without tiered memory is kept."""
    if not busiest(counters, *_BYTES.values()):
        return limit
    in_dram = counters.ratio(_BYTES[_DRAM], *_BYTES.values())
    split = f"DRAM serves {in_dram:.0%} of the tiered memory's traffic"
    if seconds := counters["tiering.settling"]:
        split += f", once the pages have had about {float(f'{seconds:.2g}'):g} s to settle"
    tier = _tier(counters, limit)
    if moves := _moves(counters, limit, tier):
        return Limit("page moves", f"{moves} {limit.sentence} {split}.")
    if limit.name in _WAITS:
        share = counters.ratio(_IN_FLIGHT[tier], *_IN_FLIGHT.values(), _HELD)
        split += f", and requests spend {share:.0%} of their time waiting for {tier}"
    elif tier:
        split += f", and the limit lies in {tier}"
    return Limit(limit.name, f"{limit.sentence} {split}.")


def _tier(counters: Counters, limit: Limit) -> str:
    if limit.name in _NO_TIER:
        return ""
    if limit.name in _WAITS:
        return max(_IN_FLIGHT, key=lambda tier: counters[_IN_FLIGHT[tier]])
    if limit.name == "DRAM banks":  # The plain counter is the mean of the host's and the devices'.
        in_device = busiest(counters, "cxl.dram.bank_utilisation")
        return _SLOW if in_device >= counters["dram.bank_utilisation"] else _DRAM
    if limit.name == "memory bus":
        if busiest(counters, "cxl.channel_utilisation") > counters["bus.utilisation"]:
            return _SLOW
        # Optane DIMMs that are not in a device share the channels with DRAM.
        shared = any(
            counters[f"pmem.{way}_bytes"] > busiest(counters, f"cxl.pmem.{way}_bytes")
            for way in ("read", "write")
        )
        return _BOTH if shared and counters[_BYTES[_DRAM]] else _SLOW if shared else _DRAM
    if limit.name == "CPU prefetcher":  # It stands for whichever resource it overloads.
        return ""
    return _SLOW


def _moves(counters: Counters, limit: Limit, tier: str) -> str:
    """A sentence if faults and copies take a real share of the time or of the limiting tier."""
    held = counters.ratio(_HELD, _HELD, *_IN_FLIGHT.values())
    if limit.name in _WAITS and held > WASTED:
        return f"Requests spend {held:.0%} of their time waiting for faults and copies of pages."
    if limit.name in _WAITS or tier not in _BYTES:
        return ""
    # Each line that is copied is read from one tier and written to the other.
    copies = counters.ratio("tiering.copied_bytes", "tiering.copied_bytes", _BYTES[tier])
    return f"Copies of pages are {copies:.0%} of the traffic of {tier}." * (copies > WASTED)
