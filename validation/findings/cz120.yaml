format: 1
title: A CXL link delivers less than its raw rate, and most with reads and writes together
citation: >-
  Measurements of one to four Micron CZ120 cards in an AMD EPYC 9745, from the research log in
  github.com/Garson-hu/CXL, experimental_results.
claim: >-
  A x8 card reads 24.2 GiB/s, writes 22.0, and moves 37 with readers and writers together. More
  cards add up. A pointer chase takes 279 ns.
mechanism: >-
  Flit framing and headers take a part of each direction, a larger one for writes, and reads and
  writes send their data in opposite directions.
hypothesis: true
fitted: true
notes:
  - >-
    These figures are one person's log, to which cxl-dram is fitted. The log has 4 to
    32 threads; here 32 run, half of them writers in the mix.
  - The log has no counters, so it does not show whether the link or the card's DRAM is the limit.
machine: cxl-dram

runs:
  load:
    kind: pmem-olap
    set: {cxl.devices: [1, 2, 4]}
    memory: cxl
    fenced: false
    cases:
      reads: {op: read, threads: 32}
      writes: {op: write, threads: 32}
      both: {op: read, threads: 16, rivals: 16}
    measured: [24.2, 22.0, 37, 45.6, 43.7, 62, 90, 85, 127]
  chase: {kind: sweep, op: load, pattern: chase, size: 64, memory: cxl}

rules:
  - what: Bandwidths are within 10%
    each: [reads, writes, both]
    holds: near(load.bandwidth_gib_s(case=each), load.measured(case=each), 0.1)
  - what: Writes are slower than reads, by under 15%
    holds: 0.85 < load(case="writes") / load(case="reads") < 1
  - what: Readers and writers together move about 1.4 times as much as readers alone
    holds: near(load(case="both") / load(case="reads"), load.measured(case="both") / load.measured(case="reads"), 0.1)
  - what: Two and four cards add up as they were measured to
    each: [reads, writes, both]
    holds: >-
      near(load(case=each, cxl_devices=[2, 4]) / load(case=each, cxl_devices=1),
      load.measured(case=each, cxl_devices=[2, 4]) / load.measured(case=each, cxl_devices=1), 0.1)
  - what: The latency is within 10%
    holds: near(chase.latency_ns, 279, 0.1)

broken:
  what: a link of 32 lanes, which limits nothing
  set: {cxl.lanes: 32}
  where: {cxl_devices: 1}
  fails: Bandwidths are within 10%

figures:
  - what: Reads, by number of cards
    printed: {1: 24.2, 2: 45.6, 4: 90}
    unit: GiB/s
    simulated: load.bandwidth_gib_s(case="reads", cxl_devices=each)
  - what: Writes, by number of cards
    printed: {1: 22.0, 2: 43.7, 4: 85}
    unit: GiB/s
    simulated: load.bandwidth_gib_s(case="writes", cxl_devices=each)
  - what: Both, by number of cards
    printed: {1: 37, 2: 62, 4: 127}
    unit: GiB/s
    simulated: load.bandwidth_gib_s(case="both", cxl_devices=each)
  - {what: Pointer chase, printed: 279, unit: ns, simulated: chase.latency_ns}

plots:
  - {title: Bandwidth of CZ120 cards, source: The research log in Garson-hu/CXL, run: load, x: cxl_devices, y: [bandwidth_gib_s, measured], labels: {cxl_devices: cards, y: GiB/s}}
