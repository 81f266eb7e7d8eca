format: 1
title: Pin threads that write
citation: >-
  Daase, Bollmeier, Benson and Rabl, "Maximizing Persistent Memory Bandwidth Utilization for OLAP
  Workloads", SIGMOD 2021, insight 8, section 4.3 and figure 9.
claim: >-
  Pinned threads write 13 GB/s and unpinned ones 7. That is a smaller loss than for reads.
mechanism: >-
  The scheduler puts half of the threads on the other socket, where each of their stores costs the
  media a read and two writes.
notes:
  - >-
    xpsim has no scheduler. Threads that are not pinned are dealt to the sockets in turn, and each
    page was last used from either. Pinning to a core and to a socket are the same here, so the
    paper's small gain of the first over the second is not simulated.
  - >-
    The benchmark splits its work evenly, so an unpinned run lasts as long as its slowest thread.
    That thread would speed up once the others end, so with many threads the figure here is too low.
  - The writes are not fenced, as in the authors' script for this figure.

runs:
  writes:
    kind: pmem-olap
    op: write
    fenced: false
    placement: [near, unpinned]
    threads: [1, 4, 8, 18, 24, 36]
  reads: {kind: pmem-olap, op: read, placement: [near, unpinned], threads: [8, 18, 36]}

rules:
  - what: Pinning raises the peak by over a quarter
    holds: max(writes(placement="near")) / max(writes(placement="unpinned")) > 1.25
  - what: Reads gain more from it
    holds: >-
      max(reads(placement="near")) / max(reads(placement="unpinned")) >
      max(writes(placement="near")) / max(writes(placement="unpinned"))

figures:
  - id: daase2021-050
    what: Unpinned, peak
    printed: 7
    unit: GB/s
    simulated: max(writes(placement="unpinned"))
  - id: daase2021-051
    what: Pinned, peak
    printed: 13
    unit: GB/s
    simulated: max(writes(placement="near"))

plots:
  - {title: Individual 4 KiB writes, run: writes, x: threads}
