format: 1
title: Do not write to one PMem from both sockets
citation: >-
  Daase, Bollmeier, Benson and Rabl, "Maximizing Persistent Memory Bandwidth Utilization for OLAP
  Workloads", SIGMOD 2021, insight 10, section 4.5 and figure 10.
claim: >-
  Two sockets write twice what one does, whether near or far. When both write to the same PMem they
  get 8 GB/s, less than its own socket gets alone.
mechanism: >-
  The far threads spend the same media budget as the near ones, but at a read and two writes for
  each store.

runs:
  writes:
    kind: pmem-olap
    op: write
    placement: [near, far, both near, both far, shared]
    threads: [1, 4, 6, 8, 18, 36]

rules:
  - what: Near writes double with the second socket
    holds: near(max(writes(placement="both near")) / max(writes(placement="near")), 2, 0.1)
  - what: So do far writes
    holds: near(max(writes(placement="both far")) / max(writes(placement="far")), 2, 0.1)
  - what: Both sockets together write less to one PMem than its own socket alone
    holds: max(writes(placement="shared")) / max(writes(placement="near")) < 0.9

figures:
  - id: daase2021-062
    what: Both far, 8 threads each
    printed: 13
    unit: GB/s
    simulated: writes(placement="both far", threads=8)
  - id: daase2021-063
    what: Shared, peak
    printed: 8
    unit: GB/s
    simulated: max(writes(placement="shared"))

plots:
  - {title: Individual 4 KiB writes, run: writes, x: threads, labels: {threads: threads on a socket}}
