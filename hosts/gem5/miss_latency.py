"""How long gem5's own caches and crossbars take for a load that misses them all."""

from m5.objects import BaseCache, BaseXBar, DerivedClockDomain, SimObject
from m5.params import VectorPortRef, isNullPointer
from m5.proxy import isproxy
from m5.ticks import fromSeconds


def miss_latency_ns(memory: SimObject) -> float:
    """From a core to this memory's port and back; 0 unless classic caches lead there from one."""
    way = _way_up(memory, set()) or []
    return sum(cycles * _period_ns(each) for each in way if (cycles := _cycles(each)))


def _way_up(below: SimObject, seen: set[SimObject]) -> list[SimObject] | None:
    """What lies between the object and the first data port of a core, with that core."""
    seen.add(below)
    for ports in below._port_refs.values():
        for port in ports.elements if isinstance(ports, VectorPortRef) else [ports]:
            if port.is_source or port.peer is None or isproxy(port.peer):
                continue
            above = port.peer.simobj
            if port.peer.name == "dcache_port":
                return [above]
            if above not in seen and (way := _way_up(above, seen)):
                return [above, *way]
    return None


def _cycles(part: SimObject) -> int:
    """A cache passes a miss on after its tags, and the answer without reading its data."""
    if isinstance(part, BaseCache):
        return int(part.tag_latency) + int(part.response_latency)
    if isinstance(part, BaseXBar):
        cycles = int(part.frontend_latency) + int(part.forward_latency) + int(part.response_latency)
        snoops = getattr(part, "snoop_filter", None)
        return cycles + (
            0 if snoops is None or isNullPointer(snoops) else int(snoops.lookup_latency)
        )
    return int(getattr(part, "issueToExecuteDelay", 0))  # Of an out-of-order core.


def _period_ns(part: SimObject) -> float:
    domain = part.clk_domain.unproxy(part) if isproxy(part.clk_domain) else part.clk_domain
    if isinstance(domain, DerivedClockDomain):
        return int(domain.clk_divider) * _period_ns(domain)
    ticks = domain.clock[int(domain.init_perf_level)].getValue()
    return float(ticks / fromSeconds(1.0) * 1e9)
