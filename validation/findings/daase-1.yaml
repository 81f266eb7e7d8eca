format: 1
title: Read from separate regions, or in 4 KiB chunks
citation: >-
  Daase, Bollmeier, Benson and Rabl, "Maximizing Persistent Memory Bandwidth Utilization for OLAP
  Workloads", SIGMOD 2021, insight 1, section 3.1 and figure 3.
claim: >-
  Threads that scan a region each get nearly the peak at any access size. Threads that take turns
  in one region reach it at 4 KiB, get far less at 64 B, and dip at 1 and 2 KiB unless the
  prefetcher is off. DRAM has that dip too.
mechanism: >-
  A thread that takes only a small piece of a shared region uses a part of each XPLine that the
  DIMM fetches, and from about 1 KiB on its prefetcher runs into the next thread's piece, so the
  media reads bytes that nobody uses.
hypothesis: true
fitted: true
notes:
  - The authors suppose that small grouped accesses crowd onto one DIMM.
  - >-
    The grouped results assume that the threads have drifted apart, each to its own place in the
    shared range, as unsynchronised threads do over a real run. Nobody has measured that.
  - The DIMMs' power window was chosen with this paper's bandwidths in view.

runs:
  reads:
    kind: pmem-olap
    op: read
    pattern: [grouped, individual]
    threads: [18, 36]
    size: [64, 128, 256, 512, 1K, 2K, 4K, 16K, 64K]
  unprefetched:
    kind: pmem-olap
    set: {cpu.prefetcher: false}
    op: read
    pattern: grouped
    threads: [18, 36]
    size: &around [512, 1K, 2K, 4K]
  dram: {kind: pmem-olap, op: read, memory: dram, pattern: grouped, threads: 36, size: *around}

rules:
  - what: Individual reads below 256 B keep three quarters of the peak
    each: [18, 36]
    holds: near(reads(pattern="individual", threads=each, size=[64, 128]), max(reads), 0.25)
  - what: Larger individual reads all stay close to the peak
    each: [18, 36]
    holds: >-
      near(reads(pattern="individual", threads=each, size=[256, 512, "1K", "2K", "4K", "16K", "64K"]),
      max(reads), 0.15)
  - what: Grouped reads reach the peak at 4 KiB
    each: [18, 36]
    holds: near(reads(pattern="grouped", threads=each, size="4K"), max(reads), 0.05)
  - what: Grouped 64 B reads get about 30% of that
    each: [18, 36]
    holds: >-
      between(reads(pattern="grouped", threads=each, size=64) /
      reads(pattern="grouped", threads=each, size="4K"), 0.2, 0.45)
  - what: Grouped reads dip at 1 and 2 KiB
    each: [18, 36]
    holds: >-
      between(reads(pattern="grouped", threads=each, size=["1K", "2K"]) /
      min(reads(pattern="grouped", threads=each, size=[512, "4K"])), 0.3, 0.95)
  - what: Without the prefetcher they do not
    each: [18, 36]
    holds: >-
      between(unprefetched(threads=each, size=["1K", "2K"]) /
      min(unprefetched(threads=each, size=[512, "4K"])), 0.95, 1.15)
  - what: Grouped reads of DRAM dip there too
    holds: between(dram(size=["1K", "2K"]) / min(dram(size=[512, "4K"])), 0.3, 0.95)

broken:
  what: media that reads single lines instead of XPLines
  set: {dimm.xpline: 64, media.reference_xpline: 64}
  fails: Grouped 64 B reads get about 30% of that

figures:
  - id: daase2021-006
    what: Grouped, 36 threads, worst size
    printed: 12
    unit: GB/s
    simulated: min(reads(pattern="grouped", threads=36))
  - id: daase2021-007
    what: Grouped, 36 threads, best size
    printed: 40
    unit: GB/s
    simulated: max(reads(pattern="grouped", threads=36))
  - id: daase2021-012
    what: Individual, 36 threads, below 256 B
    printed: 30
    bound: lower
    unit: GB/s
    simulated: min(reads(pattern="individual", threads=36, size=[64, 128]))

plots:
  - title: Grouped
    source: "daase2021-fig3a, in part"
    run: reads
    where: {pattern: grouped}
    x: size
    levels: {"36 threads, best size": 40, "36 threads, worst size": 12}
  - title: Individual
    source: "daase2021-fig3b, in part"
    run: reads
    where: {pattern: individual}
    x: size
    levels: {peak: 40, floor below 256 B: 30}
  - {title: "Grouped, prefetcher off", source: &text "daase2021, section 3.1", run: unprefetched, x: size}
  - {title: "DRAM, grouped, 36 threads", source: *text, run: dram, x: size}
