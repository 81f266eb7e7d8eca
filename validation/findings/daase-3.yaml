format: 1
title: Pin threads that read
citation: >-
  Daase, Bollmeier, Benson and Rabl, "Maximizing Persistent Memory Bandwidth Utilization for OLAP
  Workloads", SIGMOD 2021, insight 3, section 3.3 and figure 4.
claim: Pinned threads read about 40 GB/s. Left to the scheduler, they read 9 GB/s at best.
mechanism: >-
  A thread that the scheduler has moved finds its lines recorded as the other socket's, and to
  change that record is to write the line, so a scan that only reads keeps the media busy writing.
notes:
  - >-
    xpsim has no scheduler. Threads that are not pinned are dealt to the sockets in turn, and each
    page was last used from either. Pinning to a core and to a socket are the same here, so the
    paper's small gain of the first over the second is not simulated.
  - >-
    The benchmark splits its work evenly, so an unpinned run lasts as long as its slowest thread.
    That thread would speed up once the others end, so with many threads the figure here is too low.

runs:
  reads: {kind: pmem-olap, op: read, placement: [near, unpinned], threads: [1, 4, 8, 18, 24, 36]}

rules:
  - what: Pinned threads read more
    holds: reads(placement="near", threads=[4, 8, 18, 24, 36]) > reads(placement="unpinned", threads=[4, 8, 18, 24, 36])
  - what: Unpinned threads get under half of the peak
    holds: max(reads(placement="unpinned")) / max(reads(placement="near")) < 0.5

figures:
  - id: daase2021-018
    what: Pinned, 18 threads
    printed: 41
    unit: GB/s
    simulated: reads(placement="near", threads=18)
  - id: daase2021-019
    what: Pinned, the worse of 18 and 36 threads
    printed: 40
    unit: GB/s
    simulated: min(reads(placement="near", threads=[18, 36]))
  - id: daase2021-020
    what: Unpinned, peak
    printed: 9
    unit: GB/s
    simulated: max(reads(placement="unpinned"))

plots:
  - {title: Individual 4 KiB reads, run: reads, x: threads}
