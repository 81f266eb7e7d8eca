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
hypothesis: false
fitted: true
notes:
  - >-
    The DIMMs' power window was chosen with this paper's bandwidths in view, and its far
    DRAM reads set the link's overheads, which limit the later passes. No value of the link was set
    from the first pass.

runs:
  reads:
    kind: pmem-olap
    op: read
    placement: [near, far, "far, first pass"]
    threads: [1, 4, 8, 18, 24, 36]
    measured:
      - {placement: near, threads: 18, value: 40}
      - {placement: "far, first pass", threads: 4, value: 8}

rules:
  - what: Near reads peak with 18 threads
    holds: near(reads(placement="near", threads=18), max(reads(placement="near")), 0.05)
  - what: Later far passes get about 82% of the near peak
    holds: between(max(reads(placement="far")) / max(reads(placement="near")), 0.75, 0.91)
  - what: The first far pass gets about a fifth of it
    holds: between(max(reads(placement="far, first pass")) / max(reads(placement="near")), 0.13, 0.3)
  - what: That pass is fastest with 4 threads
    each: [1, 8, 18, 24, 36]
    holds: >-
      between(reads(placement="far, first pass", threads=each) /
      reads(placement="far, first pass", threads=4), 0.2, 1)

broken:
  what: coherence that needs no directory in the memory
  set: {upi.directory: false}
  where: {placement: "far, first pass"}
  fails: The first far pass gets about a fifth of it

figures:
  - id: daase2021-022
    what: Near, 18 threads
    printed: 40
    unit: GB/s
    simulated: reads(placement="near", threads=18)
  - id: daase2021-023
    what: Far, first pass, 4 threads
    printed: 8
    unit: GB/s
    simulated: reads(placement="far, first pass", threads=4)
  - id: daase2021-026
    what: Far, later passes, peak
    printed: 33
    unit: GB/s
    simulated: max(reads(placement="far"))

plots:
  - title: Individual 4 KiB reads
    source: daase2021-fig5
    run: reads
    x: threads
    y: [bandwidth_gb_s, measured]
    levels: {the peak of later far passes: 33}
