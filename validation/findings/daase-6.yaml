format: 1
title: Write in chunks of 4 KiB, or else of 256 B
citation: >-
  Daase, Bollmeier, Benson and Rabl, "Maximizing Persistent Memory Bandwidth Utilization for OLAP
  Workloads", SIGMOD 2021, insight 6, section 4.1 and figure 7.
claim: >-
  Writes peak at 4 KiB. With many threads there is a second peak at 256 B, and 64 B writes are much
  faster in a region for each thread than in a shared one.
mechanism: >-
  An XPLine is written once only if all its lines meet in the write buffer: a fenced 256 B write
  delivers them together, a longer one mixes with other threads' lines, and lines of one XPLine
  from different threads seldom meet at all.

runs:
  writes:
    kind: pmem-olap
    op: write
    pattern: [grouped, individual]
    threads: [4, 6, 36]
    size: [64, 256, 1K, 4K, 16K, 64K, 1M]

rules:
  - what: 4 KiB writes reach the peak
    each: [grouped, individual]
    holds: max(writes(pattern=each, size="4K")) > 0.95 * max(writes(pattern=each))
  - what: With 36 threads, 256 B beats 64 B and large writes
    holds: writes(pattern="grouped", threads=36, size=256) > writes(pattern="grouped", threads=36, size=[64, "16K", "64K", "1M"])
  - what: Individual 64 B writes are over twice as fast as grouped ones
    holds: writes(pattern="individual", threads=36, size=64) / writes(pattern="grouped", threads=36, size=64) > 2

figures:
  - id: daase2021-038
    what: Grouped 64 B, 36 threads
    printed: 2.6
    unit: GB/s
    simulated: writes(pattern="grouped", threads=36, size=64)
  - id: daase2021-039
    what: Individual 64 B, 36 threads
    printed: 9.6
    unit: GB/s
    simulated: writes(pattern="individual", threads=36, size=64)
  - id: daase2021-040
    what: Grouped 4 KiB, peak
    printed: 12.6
    unit: GB/s
    simulated: max(writes(pattern="grouped", size="4K"))

plots:
  - {title: Grouped, run: writes, x: size, where: {pattern: grouped}}
  - {title: Individual, run: writes, x: size, where: {pattern: individual}}
