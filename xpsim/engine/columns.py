"""What the columns that all results share mean. The manual and a notebook's tables show this."""

MEANINGS = {
    "bandwidth_gb_s": "The bytes that the workload asks for, in units of 10^9 a second.",
    "latency_ns": "The mean time of one 64 B request in the memory system.",
    "latency_p50_ns": "The median of that time.",
    "latency_p99_ns": "The time that 99% of the requests stay within.",
    "latency_p999_ns": "The time that 99.9% of the requests stay within.",
    "write_amplification": (
        "The bytes written to the media for each byte sent to the DIMMs, or else to flash devices."
    ),
    "read_amplification": (
        "The bytes read from the media for each byte read from the DIMMs, or else flash devices."
    ),
    "controller_read_bytes": "The bytes that the memory controllers read from the DIMMs.",
    "controller_write_bytes": "The bytes that the memory controllers wrote to the DIMMs.",
    "media_read_bytes": "The bytes that reads fetched from the media.",
    "media_write_bytes": "The bytes that were written to the media.",
    "read_buffer_hit_rate": "The share of lines read whose XPLine was in the read buffer.",
    "write_buffer_hit_rate": "The share of lines written whose XPLine was in the write buffer.",
    "ait_hit_rate": "The share of media accesses whose address translation was cached.",
    "cache_hit_rate": "The share of L1 misses that found their line in L2 or L3.",
    "dram_cache_hit_rate": "The share of accesses that found their line in a DRAM cache.",
    "rpq_occupancy": "The mean number of RPQ entries in use, for each DIMM in use.",
    "wpq_occupancy": "The mean number of WPQ entries in use, for each DIMM in use.",
    "writes_awaiting_wpq": "The mean backlog of writes, for each controller that has one.",
    "media_utilisation": (
        "The share in use of the media's power, channels, banks, write slots or intake of reads, "
        "whichever is highest."
    ),
    "bus_utilisation": "The share of time for which the memory channels are busy.",
    "link_utilisation": "The share of time for which the busiest kind of link is busy.",
    "busiest_dimm_share": "The largest share of the traffic that one DIMM takes.",
    "dimm_load": "Each DIMM's share of the traffic.",
    "energy_nj_per_byte": "The energy of the memories and links for each byte that was asked for.",
    "watts": "The mean power of the memories and links in use, with their idle power.",
    "lifetime_years": "The time until the first part wears out, if the run never pauses.",
    "buffer_bytes": "The data that the read and write buffers of the memories in use can hold.",
    "wears_fastest": "The part that wears out first, and its most written block if one stands out.",
    "bottleneck": "The resource that limits the run.",
    "explanation": "A sentence that says why that resource limits it.",
    "simulated_ns": "The simulated time that was measured.",
    "simulated_accesses": "The loads and stores that were measured.",
    "relative_error": "The standard error of the rate over independent seeds, as a share of it.",
    "caveats": "Why the result may be wrong by more than that error. It is usually empty.",
}
