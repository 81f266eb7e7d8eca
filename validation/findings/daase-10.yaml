format: 1
title: Do not write to one PMem from both sockets
citation: >-
  Daase, Bollmeier, Benson and Rabl, "Maximizing Persistent Memory Bandwidth Utilization for OLAP
  Workloads", SIGMOD 2021, insight 10, section 4.5 and figure 10.
claim: >-
  Two sockets write twice what one does, whether near or far, and far they get half as much as
  near. When both write to the same PMem they get 8 GB/s, less than its own socket gets alone.
mechanism: >-
  The far threads spend the same media budget as the near ones, but at a read and two writes for
  each store.
hypothesis: true
fitted: true
notes:
  - How deep far writes fall with many threads is judged by daase-9; here they only have to fall.
  - >-
    The steps of a far store are a hypothesis. They were chosen among three with this finding in
    view, and the paper's far writes set `upi.directory_cache`.
  - The DIMMs' power window was chosen with this paper's bandwidths in view.

runs:
  writes:
    kind: pmem-olap
    op: write
    placement: [near, far, both near, both far, shared]
    threads: [4, 6, 8, 18, 36]
    measured:
      - {placement: near, threads: 4, value: 12.5}
      - {placement: far, threads: 8, value: 7}
      - {placement: far, threads: 18, value: 0.5}
      - {placement: both far, threads: 8, value: 13}

rules:
  - what: Near writes double with the second socket
    holds: near(max(writes(placement="both near")) / max(writes(placement="near")), 2, 0.1)
  - what: So do far writes
    holds: near(max(writes(placement="both far")) / max(writes(placement="far")), 2, 0.1)
  - what: Both sockets write about half as much far as near
    holds: between(max(writes(placement="both far")) / max(writes(placement="both near")), 0.37, 0.6)
  - what: Far, they peak with 8 threads each, and more threads write less
    holds: >-
      near(writes(placement="both far", threads=8), max(writes(placement="both far")), 0.05) and
      between(writes(placement="both far", threads=[18, 36]) / writes(placement="both far", threads=8), 0.01, 0.95)
  - what: Together they write about 64% as much to one PMem as its own socket alone
    holds: between(max(writes(placement="shared")) / max(writes(placement="near")), 0.51, 0.8)

broken:
  what: a link without latency, and coherence that needs no directory in the memory
  set: {upi.latency: 0ns, upi.grant_latency: 0ns, upi.directory: false}
  where: {placement: shared}
  fails: Together they write about 64% as much to one PMem as its own socket alone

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
  - title: Individual 4 KiB writes
    source: "daase2021-fig10, in part"
    run: writes
    x: threads
    y: [bandwidth_gb_s, measured]
    labels: {threads: threads on a socket}
    levels: {shared peak: 8}
