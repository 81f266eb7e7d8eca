format: 1
title: Write large blocks with 4 to 6 threads, or small ones with many
citation: >-
  Daase, Bollmeier, Benson and Rabl, "Maximizing Persistent Memory Bandwidth Utilization for OLAP
  Workloads", SIGMOD 2021, insight 7, section 4.2 and figures 7 and 8.
claim: >-
  Four threads saturate PMem. Bandwidth stays high when either the threads or the access size grow,
  and falls to 5 or 6 GB/s when both do, so the peak of the heat map has the shape of a boomerang.
mechanism: >-
  Many threads with long writes build a backlog in which lines overtake each other, so more XPLines
  are open than the write buffer holds; a fence after a short write bounds that backlog.
notes:
  - Where the paper prints one figure for several points, the simulated one is their mean.

runs:
  grouped:
    kind: pmem-olap
    op: write
    pattern: grouped
    threads: &threads [1, 2, 4, 6, 8, 18, 24, 36]
    size: &sizes [64, 256, 1K, 4K, 16K, 64K, 1M]
  individual: {kind: pmem-olap, op: write, threads: *threads, size: *sizes}

rules:
  - what: 4 threads saturate PMem
    holds: max(grouped(threads=4)) > 0.9 * max(grouped)
  - what: 4 and 6 threads keep that with large writes
    holds: mean(grouped(threads=[4, 6], size=["16K", "64K", "1M"])) > 0.85 * max(grouped)
  - what: Many threads stay fast with 256 B writes
    holds: grouped(threads=[24, 36], size=256) > 0.7 * max(grouped)
  - what: Many threads with large writes are slower than either
    holds: >-
      max(grouped(threads=[24, 36], size=["16K", "64K", "1M"])) <
      0.8 * min(grouped(threads=[24, 36], size=256), grouped(threads=[4, 6], size=["16K", "64K", "1M"]))

figures:
  - id: daase2021-041
    what: Grouped 4 KiB, 4 to 8 threads
    printed: 12.5
    unit: GB/s
    simulated: mean(grouped(threads=[4, 6, 8], size="4K"))
  - id: daase2021-042
    what: Grouped, above 4 KiB, 4 and 6 threads
    printed: 12
    unit: GB/s
    simulated: mean(grouped(threads=[4, 6], size=["16K", "64K", "1M"]))
  - id: daase2021-043
    what: Grouped, above 4 KiB, 8 threads
    printed: 8
    unit: GB/s
    simulated: mean(grouped(threads=8, size=["16K", "64K", "1M"]))
  - id: daase2021-044
    what: 256 B, 24 and 36 threads
    printed: 10
    unit: GB/s
    simulated: mean(grouped(threads=[24, 36], size=256), individual(threads=[24, 36], size=256))
  - id: daase2021-045
    what: Above 4 KiB, 24 and 36 threads
    printed: 5
    up_to: 6
    unit: GB/s
    simulated: >-
      mean(grouped(threads=[24, 36], size=["16K", "64K", "1M"]),
      individual(threads=[24, 36], size=["16K", "64K", "1M"]))
  - id: daase2021-047
    what: The lowest point of the ridge
    printed: 10
    bound: lower
    unit: GB/s
    simulated: >-
      min(individual(threads=[4, 6], size=["1K", "4K", "16K", "64K", "1M"]),
      individual(threads=[18, 24, 36], size=256))

plots:
  - {title: Grouped, run: grouped, x: size, style: heatmap}
  - {title: Individual, run: individual, x: size, style: heatmap}
