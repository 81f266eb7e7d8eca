format: 1
title: Larger DIMMs read more slowly; the second generation is faster
citation: >-
  Benson, Papke and Rabl, "PerMA-Bench: Benchmarking Persistent Memory Access", PVLDB 15(11), 2022,
  sections 4.2.1 to 4.2.3.
claim: >-
  At the same 15 W, 128 GB DIMMs scan 24% faster than 512 GB ones, and both write about 12 GiB/s.
  Eight second-generation DIMMs beat six first-generation ones by more than their number explains.
mechanism: >-
  Bandwidth is the number of XPLines that the media can move within its power budget, and each DIMM
  model spends a different amount of energy on one.
notes:
  - The media of each DIMM model is fitted to that server, so this checks the fit and predicts nothing.

runs:
  scan:
    kind: perma-bench
    machine: &servers [apache-128, apache-256, apache-512, barlow-256]
    access_size: 4096
    memory_range: 50G
    number_threads: [4, 8, 16, 32]
  log:
    kind: perma-bench
    machine: *servers
    operation: write
    access_size: 512
    memory_range: 30G
    number_threads: [4, 8, 16, 32]

rules:
  - what: 128 GB DIMMs scan faster than 512 GB ones
    holds: max(scan(machine="apache-128")) / max(scan(machine="apache-512")) > 1.12
  - what: Both write equally fast
    holds: near(max(log(machine="apache-512")), max(log(machine="apache-128")), 0.15)
  - what: The second generation scans faster than 8 DIMMs against 6 explain
    holds: max(scan(machine="barlow-256")) / max(scan(machine="apache-128")) > 8 / 6
  - what: It also writes faster than that
    holds: max(log(machine="barlow-256")) / max(log(machine="apache-128")) > 8 / 6

figures:
  - id: [benson2022-001, benson2022-002, benson2022-003]
    what: Peak scan
    printed: {apache-512: 29, apache-256: 42, barlow-256: 58}
    unit: GiB/s
    simulated: max(scan.bandwidth_gib_s(machine=each))
  - id: [benson2022-024, benson2022-024, benson2022-027]
    what: Peak of sequential 512 B writes
    printed: {apache-128: 12, apache-512: 12, barlow-256: 21.6}
    unit: GiB/s
    simulated: max(log.bandwidth_gib_s(machine=each))
  - id: [benson2022-005, benson2022-004]
    what: Peak scan over that of apache-512
    printed: {apache-128: 1.24, apache-256: 1.44}
    unit: ×
    simulated: max(scan(machine=each)) / max(scan(machine="apache-512"))
  - id: [benson2022-008, benson2022-007]
    what: Peak scan of barlow-256 over that of another
    printed: {apache-128: 1.6, apache-256: 1.4}
    unit: ×
    simulated: max(scan(machine="barlow-256")) / max(scan(machine=each))

plots:
  - {title: Sequential 4 KiB reads, run: scan, x: number_threads, y: bandwidth_gib_s}
  - {title: Sequential 512 B writes, run: log, x: number_threads, y: bandwidth_gib_s}
