format: 1
title: Stripe data over the sockets, and read it only from near
citation: >-
  Daase, Bollmeier, Benson and Rabl, "Maximizing Persistent Memory Bandwidth Utilization for OLAP
  Workloads", SIGMOD 2021, insight 5, section 3.5 and figure 6.
claim: >-
  Two sockets that read their own memory get twice what one gets. Reading each other's is limited
  by the UPI link, and reading the same PMem from both is very slow, which is not so for DRAM.
mechanism: >-
  Far data shares each direction of the link with headers and with the other socket's requests, and
  a line that both sockets read in turn changes its directory state, and so is written, every time.
hypothesis: true
fitted: true
notes:
  - >-
    The far DRAM figures set `upi.header` and `upi.message`, and the 50 GB/s of far PMem set
    `upi.trackers`. That a shortage of trackers keeps PMem below DRAM there is a hypothesis.
  - The DIMMs' power window was chosen with this paper's bandwidths in view. Its near DRAM figures set nothing.

runs:
  pmem:
    kind: pmem-olap
    op: read
    placement: &placements [near, far, both near, both far, shared]
    threads: [4, 18, 36]
    measured:
      - {placement: both near, threads: 18, value: 80}
      - {placement: both far, threads: 18, value: 50}
  dram:
    kind: pmem-olap
    op: read
    memory: dram
    placement: *placements
    threads: [18, 36]
    measured:
      - {placement: both near, threads: 18, value: 185}
      - {placement: both far, threads: 18, value: 60}
    held_out: {placement: both near}

rules:
  - what: Near reads of PMem double with the second socket
    holds: near(max(pmem(placement="both near")) / max(pmem(placement="near")), 2, 0.1)
  - what: Those of DRAM nearly do
    holds: near(max(dram(placement="both near")) / max(dram(placement="near")), 1.85, 0.1)
  - what: Far reads of PMem from both sockets get about 62% of near ones
    holds: between(max(pmem(placement="both far")) / max(pmem(placement="both near")), 0.49, 0.79)
  - what: Far reads of DRAM get about a third of near ones
    holds: >-
      between(max(dram(placement="far")) / max(dram(placement="near")), 0.22, 0.5) and
      between(max(dram(placement="both far")) / max(dram(placement="both near")), 0.22, 0.49)
  - what: Far reads from both sockets keep the link busy
    holds: >-
      pmem.link_utilisation(placement="both far", threads=18) > 0.9 and
      dram.link_utilisation(placement="both far", threads=18) > 0.9
  - what: Two sockets get far less from the same PMem than one does
    holds: between(max(pmem(placement="shared")) / max(pmem(placement="near")), 0.05, 0.5)
  - what: Shared DRAM is nearly as fast as far DRAM from both sockets
    holds: between(max(dram(placement="shared")) / max(dram(placement="both far")), 0.7, 1)

broken:
  what: a link of 1000 GB/s, and coherence that needs no directory in the memory
  set: {upi.bandwidth: 1000GB/s, upi.directory: false}
  where: {placement: [both far, shared]}
  fails:
    - Far reads from both sockets keep the link busy
    - Two sockets get far less from the same PMem than one does

figures:
  - id: daase2021-027
    what: DRAM, near
    fitted: false
    printed: 100
    unit: GB/s
    simulated: max(dram(placement="near"))
  - id: daase2021-028
    what: DRAM, far
    printed: 33
    unit: GB/s
    simulated: max(dram(placement="far"))
  - id: daase2021-029
    what: PMem, both near, 18 threads each
    printed: 80
    unit: GB/s
    simulated: pmem(placement="both near", threads=18)
  - id: daase2021-030
    what: DRAM, both near, 18 threads each
    fitted: false
    printed: 185
    unit: GB/s
    simulated: dram(placement="both near", threads=18)
  - id: daase2021-031
    what: PMem, both far, 18 threads each
    printed: 50
    unit: GB/s
    simulated: pmem(placement="both far", threads=18)
  - id: daase2021-032
    what: DRAM, both far, 18 threads each
    printed: 60
    unit: GB/s
    simulated: dram(placement="both far", threads=18)

plots:
  - title: PMem
    source: "daase2021-fig6a, in part"
    run: pmem
    x: threads
    y: [bandwidth_gb_s, measured]
    labels: {threads: threads on a socket}
    levels: {near peak: 40, far peak: 33}
  - title: DRAM
    source: "daase2021-fig6b, in part"
    run: dram
    x: threads
    y: [bandwidth_gb_s, measured]
    labels: {threads: threads on a socket}
    levels: {near peak: 100, far peak: 33}
