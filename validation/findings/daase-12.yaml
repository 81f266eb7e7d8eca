format: 1
title: Access PMem in order, or in pieces as large as possible
citation: >-
  Daase, Bollmeier, Benson and Rabl, "Maximizing Persistent Memory Bandwidth Utilization for OLAP
  Workloads", SIGMOD 2021, insight 12, section 5.2 and figures 12 and 13.
claim: >-
  Random access reaches two thirds of the sequential peak, and the smaller it is, the less. Random
  reads gain from more threads, even hyper-threads; random writes are fastest with 4 to 6.
mechanism: >-
  A random read waits for the one before it and gets no help from the prefetcher, and below 256 B
  the media reads or writes a whole XPLine for a part of it.
hypothesis: false
fitted: true
notes:
  - >-
    The benchmark's random reads follow a chain of pointers. Here a read waits for the whole of the
    one before it; on the hardware only for its first line.
  - >-
    Each doubling of the size is judged, and may lose 3% where the curve is flat. Writes are judged
    with 4 and 6 threads, since the paper has large writes fall with many.
  - The DIMMs' power window was chosen with this paper's bandwidths in view.

runs:
  reads:
    kind: pmem-olap
    op: read
    pattern: random
    threads: [4, 18, 36]
    size: &sizes [64, 128, 256, 512, 1K, 2K, 4K, 8K]
  writes: {kind: pmem-olap, op: write, pattern: random, threads: [4, 6, 18, 36], size: *sizes}
  scan: {kind: pmem-olap, op: read, threads: 18}
  log: {kind: pmem-olap, op: write, threads: [4, 6]}

rules:
  - what: Random 64 B reads get a quarter to a half of 256 B ones
    holds: between(reads(size=64) / reads(size=256), 0.2, 0.5)
  - what: Random 64 B writes get a quarter to a half of 256 B ones
    holds: between(writes(size=64) / writes(size=256), 0.2, 0.5)
  - what: No larger random read is slower
    each: [4, 18, 36]
    holds: >-
      between(reads(threads=each, size=[128, 256, 512, "1K", "2K", "4K", "8K"]) /
      reads(threads=each, size=[64, 128, 256, 512, "1K", "2K", "4K"]), 0.97, 2.2)
  - what: No larger random write is slower
    each: [4, 6]
    holds: >-
      between(writes(threads=each, size=[128, 256, 512, "1K", "2K", "4K", "8K"]) /
      writes(threads=each, size=[64, 128, 256, 512, "1K", "2K", "4K"]), 0.97, 2.2)
  - what: Random reads peak at about two thirds of sequential ones
    holds: between(max(reads) / scan, 0.54, 0.82)
  - what: Those of 256 and 512 B reach about half
    each: [256, 512]
    holds: between(max(reads(size=each)) / scan, 0.35, 0.71)
  - what: Those of 4 KiB are about a third faster than those of 256 B
    holds: between(max(reads(size="4K")) / max(reads(size=256)), 1.15, 1.54)
  - what: Random writes peak at about two thirds of sequential ones
    holds: between(max(writes) / max(log), 0.54, 0.82)
  - what: 18 threads read more than 4, at every size
    holds: between(reads(threads=18) / reads(threads=4), 1.05, 4.7)
  - what: Hyper-threads add to that, at every size
    holds: between(reads(threads=36) / reads(threads=18), 1.02, 2.1)
  - what: Large random writes are fastest with 4 to 6 threads
    each: [4K, 8K]
    holds: between(writes(threads=[18, 36], size=each) / max(writes(threads=[4, 6], size=each)), 0.29, 0.95)

broken:
  what: media that reads and writes single lines instead of XPLines
  set: {dimm.xpline: 64, media.reference_xpline: 64}
  fails: Random 64 B writes get a quarter to a half of 256 B ones

figures:
  - id: daase2021-077
    what: Random reads of 4 KiB and more, over sequential
    printed: 0.67
    unit: ×
    simulated: max(reads(size=["4K", "8K"])) / scan
  - id: daase2021-079
    what: Small random reads over sequential, by bytes
    printed: {256: 0.5, 512: 0.5}
    unit: ×
    simulated: max(reads(size=each)) / scan
  - id: daase2021-081
    what: The peak of random writes, over sequential
    printed: 0.67
    unit: ×
    simulated: max(writes) / max(log)

plots:
  - title: Random reads
    source: "daase2021-fig12a, in part"
    run: reads
    x: size
    levels: {"the peak, two thirds of 40": 26.7, "256 and 512 B, half of 40": 20}
  - title: Random writes
    source: "daase2021-fig13a, in part"
    run: writes
    x: size
    levels: {"the peak, two thirds of 12.6": 8.4}
