format: 1
title: Write large blocks with 4 to 6 threads, or small ones with many
citation: >-
  Daase, Bollmeier, Benson and Rabl, "Maximizing Persistent Memory Bandwidth Utilization for OLAP
  Workloads", SIGMOD 2021, insight 7, section 4.2 and figures 7 and 8.
claim: >-
  Four threads saturate PMem. Bandwidth stays high when either the threads or the access size grow,
  and falls to 5 or 6 GB/s when both do, so the peak of the heat map has the shape of a boomerang.
  Large writes already fall with 8 threads, to what 2 get. DRAM only gains from more threads.
mechanism: >-
  Many threads with long writes build a backlog in which lines overtake each other, so more XPLines
  are open than the write buffer holds; a fence after a short write bounds that backlog.
hypothesis: true
fitted: true
notes:
  - >-
    Where the paper prints one figure for several sizes, both the slowest and the fastest of them
    stand beside it.
  - >-
    The paper says twice that 8 threads lose bandwidth with large writes, and once that 4 to 8
    threads do not. The rule follows the first, which comes with a figure.
  - >-
    The grouped results assume that the threads have drifted apart, each to its own place in the
    shared range, as unsynchronised threads do over a real run. Nobody has measured that.
  - That waiting writes overtake each other, and which XPLine leaves the buffer, are hypotheses.
  - The DIMMs' power window was chosen with this paper's bandwidths in view.

runs:
  writes:
    kind: pmem-olap
    op: write
    pattern: [grouped, individual]
    threads: [2, 4, 6, 8, 24, 36]
    size: [256, 1K, 4K, 16K, 64K, 1M]
    measured:
      - {pattern: grouped, threads: 24, size: 256, value: 10}
      - {pattern: grouped, threads: 36, size: 256, value: 10}
      - {pattern: individual, threads: 24, size: 256, value: 10}
      - {pattern: individual, threads: 36, size: 256, value: 10}
      - {pattern: grouped, threads: 4, size: 4K, value: 12.5}
      - {pattern: grouped, threads: 6, size: 4K, value: 12.5}
      - {pattern: grouped, threads: 8, size: 4K, value: 12.5}
  cores: {kind: pmem-olap, op: write, pattern: [grouped, individual], threads: 18, size: 256}
  dram: {kind: pmem-olap, op: write, memory: dram, threads: [4, 8, 18, 36]}

rules:
  - what: 4, 6 and 8 threads saturate PMem with 4 KiB writes
    each: [grouped, individual]
    holds: near(writes(pattern=each, threads=[4, 6, 8], size="4K"), max(writes), 0.1)
  - what: 4 and 6 threads keep that with larger writes
    each: [grouped, individual]
    holds: near(writes(pattern=each, threads=[4, 6], size=["16K", "64K", "1M"]), max(writes), 0.15)
  - what: 8 threads fall to about 64% of it
    each: [grouped, individual]
    holds: between(writes(pattern=each, threads=8, size=["16K", "64K", "1M"]) / max(writes), 0.51, 0.8)
  - what: With the largest writes, 2 threads get as much as 8
    holds: near(writes(threads=2, size="1M"), writes(threads=8, size="1M"), 0.15)
  - what: 24 and 36 threads get about 80% of the peak with 256 B writes
    each: [grouped, individual]
    holds: between(writes(pattern=each, threads=[24, 36], size=256) / max(writes), 0.71, 0.89)
  - what: With large writes they get about 44% of it
    each: [grouped, individual]
    holds: between(writes(pattern=each, threads=[24, 36], size=["16K", "64K", "1M"]) / max(writes), 0.29, 0.66)
  - what: Large writes are about half as fast with 36 threads as with 4
    holds: >-
      between(writes(threads=36, size=["16K", "64K", "1M"]) /
      writes(threads=4, size=["16K", "64K", "1M"]), 0.31, 0.68)
  - what: DRAM gains from more threads, and from hyper-threads
    holds: between(dram(threads=[8, 18, 36]) / dram(threads=[4, 8, 18]), 1.05, 2.3)

broken:
  what: a write buffer of 1,024 XPLines
  set: {dimm.write_buffer: 1024}
  fails: Large writes are about half as fast with 36 threads as with 4

figures:
  - id: daase2021-041
    what: Grouped 4 KiB, by threads
    printed: {4: 12.5, 6: 12.5, 8: 12.5}
    unit: GB/s
    simulated: writes(pattern="grouped", threads=each, size="4K")
  - id: daase2021-042
    what: Grouped, above 4 KiB, 4 and 6 threads, slowest
    printed: 12
    unit: GB/s
    simulated: min(writes(pattern="grouped", threads=[4, 6], size=["16K", "64K", "1M"]))
  - id: daase2021-042
    what: Grouped, above 4 KiB, 4 and 6 threads, fastest
    printed: 12
    unit: GB/s
    simulated: max(writes(pattern="grouped", threads=[4, 6], size=["16K", "64K", "1M"]))
  - id: daase2021-043
    what: Grouped, above 4 KiB, 8 threads, slowest
    printed: 8
    unit: GB/s
    simulated: min(writes(pattern="grouped", threads=8, size=["16K", "64K", "1M"]))
  - id: daase2021-043
    what: Grouped, above 4 KiB, 8 threads, fastest
    printed: 8
    unit: GB/s
    simulated: max(writes(pattern="grouped", threads=8, size=["16K", "64K", "1M"]))
  - id: daase2021-044
    what: 256 B, 24 and 36 threads, slowest
    printed: 10
    unit: GB/s
    simulated: min(writes(threads=[24, 36], size=256))
  - id: daase2021-044
    what: 256 B, 24 and 36 threads, fastest
    printed: 10
    unit: GB/s
    simulated: max(writes(threads=[24, 36], size=256))
  - id: daase2021-045
    what: Above 4 KiB, 24 and 36 threads, slowest
    printed: 5
    up_to: 6
    unit: GB/s
    simulated: min(writes(threads=[24, 36], size=["16K", "64K", "1M"]))
  - id: daase2021-045
    what: Above 4 KiB, 24 and 36 threads, fastest
    printed: 5
    up_to: 6
    unit: GB/s
    simulated: max(writes(threads=[24, 36], size=["16K", "64K", "1M"]))
  - id: daase2021-047
    what: The lowest point of the ridge
    printed: 10
    bound: lower
    unit: GB/s
    simulated: >-
      min(writes(threads=[4, 6], size=["1K", "4K", "16K", "64K", "1M"]),
      writes(threads=[8, 24, 36], size=256), cores)

plots:
  - title: Grouped
    source: "daase2021-fig8a, in part"
    run: writes
    where: {pattern: grouped}
    style: heatmap
    x: size
    y: [bandwidth_gb_s, measured]
  - title: Individual
    source: "daase2021-fig8b, in part"
    run: writes
    where: {pattern: individual}
    style: heatmap
    x: size
    y: [bandwidth_gb_s, measured]
  - {title: "DRAM, individual 4 KiB", source: "daase2021, section 4.2", run: dram, x: threads}
