"""Waits that leave the memory idle, and whose causes are only hypotheses."""

from xpsim.engine.result import Counters
from xpsim.engine.workload import LINE


def hypothetical_wait(counters: Counters) -> tuple[str, str] | None:
    """The bottleneck and its sentence, for a run that fills neither a link nor the memory."""
    if counters.values.get("thread.busy", 0) > 0.6:
        return None
    if (retried := counters.ratio("upi.retries", "upi.write_bytes") * LINE) > 0.5:
        return "far write retries", (
            f"The home agent's buffers have overflowed: it turns {min(retried, 1):.0%} of the far "
            f"writes away, and calls them back one at a time. This cause is a hypothesis."
        )
    if (early := counters.ratio("media.unsettled_reads", "read_buffer.misses")) > 0.25:
        return "media settling", (
            f"{min(early, 1):.0%} of the media's reads wait for an XPLine that was written just "
            f"before and cannot be read yet. This cause is a hypothesis."
        )
    return None
