format: 1
title: Read with all cores, but not with hyper-threads
citation: >-
  Daase, Bollmeier, Benson and Rabl, "Maximizing Persistent Memory Bandwidth Utilization for OLAP
  Workloads", SIGMOD 2021, insight 2, section 3.2 and figure 3.
claim: >-
  Read bandwidth grows with the number of cores up to about 40 GB/s. Hyper-threads add nothing, and
  the prefetcher helps when threads are few.
mechanism: >-
  A core has only so many lines in flight, so it takes many cores to keep the media busy; once its
  power budget is spent, further threads only lengthen the queues.
notes:
  - >-
    The paper also finds 24 to 32 threads slower than 18, and faster again without the prefetcher.
    The rule asks only that they are no faster; the plot shows the rest.

runs:
  reads:
    kind: pmem-olap
    set: {cpu.prefetcher: [true, false]}
    op: read
    threads: [1, 4, 8, 16, 18, 24, 32, 36]

rules:
  - what: More cores read more
    holds: reads(cpu_prefetcher=true, threads=[1, 4, 8]) < reads(cpu_prefetcher=true, threads=[4, 8, 18])
  - what: Hyper-threads add nothing
    holds: reads(cpu_prefetcher=true, threads=[24, 32, 36]) < 1.02 * reads(cpu_prefetcher=true, threads=18)
  - what: The prefetcher helps few threads
    holds: reads(cpu_prefetcher=true, threads=[1, 4]) > reads(cpu_prefetcher=false, threads=[1, 4])

figures:
  - id: daase2021-009
    what: Peak, with 16 or 18 threads
    printed: 40
    unit: GB/s
    simulated: max(reads(cpu_prefetcher=true, threads=[16, 18]))
  - id: daase2021-017
    what: 36 threads, prefetcher off
    printed: 40
    unit: GB/s
    simulated: reads(cpu_prefetcher=false, threads=36)
  - what: 8 threads over 36
    printed: 0.85
    unit: ×
    simulated: reads(cpu_prefetcher=true, threads=8) / reads(cpu_prefetcher=true, threads=36)

plots:
  - {title: Individual 4 KiB reads, run: reads, x: threads}
