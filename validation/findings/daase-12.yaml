format: 1
title: Access PMem in order, or in pieces as large as possible
citation: >-
  Daase, Bollmeier, Benson and Rabl, "Maximizing Persistent Memory Bandwidth Utilization for OLAP
  Workloads", SIGMOD 2021, insight 12, section 5.2 and figures 12 and 13.
claim: >-
  Random access is slower than sequential access, and the more so the smaller it is. Random reads
  gain from hyper-threads; large random writes are fastest with 4 to 6 threads.
mechanism: >-
  A random read waits for the one before it and gets no help from the prefetcher, and below 256 B
  the media reads or writes a whole XPLine for a part of it.
notes:
  - >-
    The benchmark's random reads follow a chain of pointers. Here a read waits for the whole of the
    one before it; on the hardware only for its first line.

runs:
  reads:
    kind: pmem-olap
    op: read
    pattern: random
    threads: [4, 18, 36]
    size: &sizes [64, 256, 512, 1K, 4K, 8K]
  writes: {kind: pmem-olap, op: write, pattern: random, threads: [4, 6, 18, 36], size: *sizes}
  scan: {kind: pmem-olap, op: read, threads: 18}
  log: {kind: pmem-olap, op: write, threads: [4, 6]}

rules:
  - what: Larger random reads are faster
    holds: reads(threads=18, size=64) < reads(threads=18, size=256) < reads(threads=18, size="4K")
  - what: Larger random writes are faster
    holds: writes(threads=4, size=64) < writes(threads=4, size=256) < writes(threads=4, size="4K")
  - what: No random access beats sequential access
    holds: max(reads) < 1.02 * scan and max(writes) < 1.02 * max(log)
  - what: Hyper-threads help small random reads
    holds: reads(threads=36, size=[64, 256]) > reads(threads=18, size=[64, 256])
  - what: Large random writes are fastest with few threads
    holds: max(writes(threads=[4, 6], size="8K")) > max(writes(threads=[18, 36], size="8K"))

figures:
  - id: daase2021-077
    what: Random reads of 4 KiB and more, over sequential
    printed: 0.67
    unit: ×
    simulated: max(reads(size=["4K", "8K"])) / scan
  - id: daase2021-079
    what: Random 256 B reads, over sequential
    printed: 0.5
    unit: ×
    simulated: max(reads(size=256)) / scan
  - id: daase2021-081
    what: Large random writes, over sequential
    printed: 0.67
    unit: ×
    simulated: max(writes(size=["4K", "8K"])) / max(log)

plots:
  - {title: Random reads, run: reads, x: size}
  - {title: Random writes, run: writes, x: size}
