format: 1
title: Read from separate regions, or in 4 KiB chunks
citation: >-
  Daase, Bollmeier, Benson and Rabl, "Maximizing Persistent Memory Bandwidth Utilization for OLAP
  Workloads", SIGMOD 2021, insight 1, section 3.1 and figure 3.
claim: >-
  Threads that scan a region each get nearly the peak at any access size. Threads that take turns
  in one region reach it at 4 KiB, get far less at 64 B, and dip at 1 and 2 KiB unless the
  prefetcher is off.
mechanism: >-
  A thread that takes only a small piece of a shared region uses a part of each XPLine that the
  DIMM fetches, and from about 1 KiB on its prefetcher runs into the next thread's piece, so the
  media reads bytes that nobody uses.
notes:
  - >-
    The authors suppose that small grouped accesses crowd onto one DIMM. Their threads do not
    synchronise, and xpsim takes them to have drifted apart.

runs:
  reads:
    kind: pmem-olap
    op: read
    pattern: [grouped, individual]
    threads: [18, 36]
    size: &sizes [64, 128, 256, 512, 1K, 2K, 4K, 16K, 64K]
  unprefetched:
    kind: pmem-olap
    set: {cpu.prefetcher: false}
    op: read
    pattern: grouped
    threads: 36
    size: *sizes

rules:
  - what: Individual reads get three quarters of their peak at every size
    each: [18, 36]
    holds: min(reads(pattern="individual", threads=each)) / max(reads(pattern="individual", threads=each)) > 0.75
  - what: Grouped reads peak at 4 KiB
    holds: max(reads(pattern="grouped", size="4K")) > 0.95 * max(reads(pattern="grouped"))
  - what: Grouped 64 B reads get under half of that
    holds: reads(pattern="grouped", size=64) / reads(pattern="grouped", size="4K") < 0.5
  - what: Grouped reads dip at 1 and 2 KiB
    holds: >-
      max(reads(pattern="grouped", threads=36, size=["1K", "2K"])) <
      min(reads(pattern="grouped", threads=36, size=[512, "4K"]))
  - what: Without the prefetcher they do not
    holds: unprefetched(size=["1K", "2K"]) > 0.95 * min(unprefetched(size=[512, "4K"]))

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
  - {title: Prefetcher on, run: reads, x: size}
  - {title: "Prefetcher off, grouped, 36 threads", run: unprefetched, x: size}
