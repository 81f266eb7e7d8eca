format: 1
title: Read with all cores, but not with hyper-threads
citation: >-
  Daase, Bollmeier, Benson and Rabl, "Maximizing Persistent Memory Bandwidth Utilization for OLAP
  Workloads", SIGMOD 2021, insight 2, section 3.2 and figure 3.
claim: >-
  Read bandwidth grows with the number of cores up to about 40 GB/s. Hyper-threads add nothing, and
  24 or 32 threads read less than 18. The prefetcher helps when threads are few, and harms when
  they share cores.
mechanism: >-
  A core has only so many lines in flight, so it takes many cores to keep the media busy; once its
  power budget is spent, further threads only lengthen the queues.
hypothesis: false
fitted: true
notes:
  - The paper puts the loss with hyper-threads down to their sharing an L2 cache, which xpsim lacks.
  - The DIMMs' power window was chosen with this paper's bandwidths in view.

runs:
  reads:
    kind: pmem-olap
    op: read
    threads: &threads [1, 4, 8, 16, 18, 24, 32, 36]
    measured: [{threads: 16, value: 40}, {threads: 18, value: 40}]
  unprefetched:
    kind: pmem-olap
    set: {cpu.prefetcher: false}
    op: read
    threads: *threads
    measured: [{threads: 36, value: 40}]

rules:
  - what: More cores read more
    holds: >-
      between(reads(threads=4) / reads(threads=1), 2, 4.2) and
      between(reads(threads=8) / reads(threads=4), 1.1, 2.1)
  - what: 8 threads get about 85% of what 36 do
    holds: between(reads(threads=8) / reads(threads=36), 0.78, 0.92)
  - what: 16 and 18 threads reach the peak
    holds: near(reads(threads=[16, 18]), max(reads), 0.05)
  - what: 24 and 32 threads read less than 18
    holds: between(reads(threads=[24, 32]) / reads(threads=18), 0.68, 0.98)
  - what: 36 threads read about as much as 18, and no more
    holds: between(reads(threads=36) / reads(threads=18), 0.85, 1.02)
  - what: The prefetcher helps fewer than 8 threads
    holds: between(reads(threads=[1, 4]) / unprefetched(threads=[1, 4]), 1.05, 3)
  - what: It harms 24 and 32 threads
    holds: between(reads(threads=[24, 32]) / unprefetched(threads=[24, 32]), 0.68, 0.98)
  - what: Without it, 36 threads reach the peak
    holds: near(unprefetched(threads=36), max(reads), 0.05)

broken:
  what: a single DIMM, which a few cores keep busy
  set: {pmem.dimms: 1}
  fails: More cores read more

figures:
  - id: daase2021-009
    what: Peak, by threads
    printed: {16: 40, 18: 40}
    unit: GB/s
    simulated: reads(threads=each)
  - id: daase2021-017
    what: 36 threads, prefetcher off
    printed: 40
    unit: GB/s
    simulated: unprefetched(threads=36)
  - id: daase2021-013
    what: 8 threads over 36
    printed: 0.85
    unit: ×
    simulated: reads(threads=8) / reads(threads=36)

plots:
  - title: Individual reads
    source: "daase2021-fig3b, at 4 KiB"
    run: reads
    x: threads
    y: [bandwidth_gb_s, measured]
  - title: The same without the prefetcher
    source: "daase2021, section 3.2"
    run: unprefetched
    x: threads
    y: [bandwidth_gb_s, measured]
