format: 1
title: The first far read of a region is slow
citation: >-
  Daase, Bollmeier, Benson and Rabl, "Maximizing Persistent Memory Bandwidth Utilization for OLAP
  Workloads", SIGMOD 2021, insight 4, section 3.4 and figure 5.
claim: >-
  Near reads reach 40 GB/s. The first pass from the other socket reaches 8 GB/s, with only 4
  threads; later passes reach 33.
mechanism: >-
  The coherence directory is stored with the data, so the first far read of each line writes it
  back with a mark; later passes find the mark in place and are limited only by the UPI link.

runs:
  reads:
    kind: pmem-olap
    op: read
    placement: [near, far, "far, first pass"]
    threads: [1, 4, 8, 18, 24, 36]

rules:
  - what: Later far passes are slower than near ones, but not by much
    holds: 0.7 < max(reads(placement="far")) / max(reads(placement="near")) < 0.95
  - what: The first far pass gets under a third of the near peak
    holds: max(reads(placement="far, first pass")) / max(reads(placement="near")) < 1 / 3
  - what: 4 threads saturate it
    holds: reads(placement="far, first pass", threads=4) > 0.9 * max(reads(placement="far, first pass"))

figures:
  - id: daase2021-022
    what: Near
    printed: 40
    unit: GB/s
    simulated: max(reads(placement="near"))
  - id: daase2021-023
    what: Far, first pass
    printed: 8
    unit: GB/s
    simulated: max(reads(placement="far, first pass"))
  - id: daase2021-026
    what: Far, later passes
    printed: 33
    unit: GB/s
    simulated: max(reads(placement="far"))

plots:
  - {title: Individual 4 KiB reads, run: reads, x: threads}
