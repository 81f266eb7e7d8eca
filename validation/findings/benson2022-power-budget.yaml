format: 1
title: An 18 W budget buys 40% more write bandwidth than 15 W
citation: >-
  Benson, Papke and Rabl, "PerMA-Bench: Benchmarking Persistent Memory Access", PVLDB 15(11), 2022,
  sections 4.2.1, 4.2.3 and 4.3.1. The measured points are theirs, rounded.
claim: >-
  The server whose DIMMs may draw 18 W writes 40% faster than those at 15 W, and scans 15% faster
  than the one with 128 GB DIMMs. Its flushed writes take less time under load.
mechanism: >-
  Each media access costs energy, so the budget above the DIMM's idle power sets how many can start
  in a second.
hypothesis: false
fitted: true
notes:
  - >-
    The servers also differ in DIMM size, and the authors could not change a budget. The case
    "apache-256 at 15 W", which they did not measure, lowers only the budget.
  - >-
    An effect passes from half to twice its published size. The result files have the flushed writes
    take 8% to 19% less time.
machine: apache-256

runs:
  scan:
    kind: perma-bench
    cases: &cases
      apache-256 at 18 W: {}
      apache-128 at 15 W: {machine: apache-128}
      apache-512 at 15 W: {machine: apache-512}
      apache-256 at 15 W: {set: {pmem.power: 15W}}
    access_size: 4096
    memory_range: 50G
    number_threads: [4, 8, 16, 32]
    held_out: {number_threads: 8}
    measured: [
      16.2, 29.9, 42.4, 39.0,  # apache-256 at 18 W
      15.5, 27.8, 36.7, 30.8,  # apache-128 at 15 W
      15.6, 27.4, 29.5, 28.3,  # apache-512 at 15 W
      ~, ~, ~, ~,  # apache-256 at 15 W
    ]
  log:
    kind: perma-bench
    cases: *cases
    operation: write
    access_size: 512
    memory_range: 30G
    number_threads: [4, 8, 16, 32]
    held_out: {number_threads: 8}
    measured: [
      9.36, 16.8, 16.8, 16.5,  # apache-256 at 18 W
      9.00, 11.8, 11.3, 9.12,  # apache-128 at 15 W
      9.49, 10.9, 10.6, 9.51,  # apache-512 at 15 W
      ~, ~, ~, ~,  # apache-256 at 15 W
    ]
  update:
    kind: perma-bench
    machine: [apache-256, apache-128, apache-512]
    exec_mode: custom
    latency_sample_frequency: 5000
    number_threads: 16
    cases:
      ntstore: {custom_operations: "r_256,w_256_nocache"}
      clwb: {custom_operations: "r_256,w_256_cache"}
      clflushopt: {custom_operations: "r_256,w_256_cacheinv"}
    held_out: {case: ntstore}
    measured: [
      775, 775, 771,  # apache-256
      934, 965, 950,  # apache-128
      854, 870, 875,  # apache-512
    ]

rules:
  - what: 18 W writes about 40% faster than 15 W
    each: [apache-128 at 15 W, apache-512 at 15 W, apache-256 at 15 W]
    holds: between(max(log(case="apache-256 at 18 W")) / max(log(case=each)), 1.2, 1.8)
  - what: 18 W scans about 15% faster than 15 W
    each: [apache-128 at 15 W, apache-256 at 15 W]
    holds: between(max(scan(case="apache-256 at 18 W")) / max(scan(case=each)), 1.075, 1.3)
  - what: A read and a flushed write take less time at 18 W
    each: [apache-128, apache-512]
    holds: between(update.clocked_ns(machine="apache-256") / update.clocked_ns(machine=each), 0.62, 0.96)

broken:
  what: a budget of 15 W on the 18 W server
  set: {pmem.power: 15W}
  where: {case: apache-256 at 18 W}
  fails: 18 W writes about 40% faster than 15 W

figures:
  - id: benson2022-025
    what: Peak writes at 18 W
    printed: 17
    unit: GiB/s
    simulated: max(log.bandwidth_gib_s(case="apache-256 at 18 W"))
  - id: benson2022-026
    what: Peak writes, 18 W over 15 W
    printed: 1.4
    unit: ×
    simulated: max(log(case="apache-256 at 18 W")) / max(log(case="apache-128 at 15 W"))
  - id: benson2022-006
    what: Peak scan, 18 W over 15 W
    printed: 1.15
    unit: ×
    simulated: max(scan(case="apache-256 at 18 W")) / max(scan(case="apache-128 at 15 W"))
  - id: [benson2022-036, benson2022-037, benson2022-037]
    what: Best number of writers
    printed: {apache-256 at 18 W: 16, apache-128 at 15 W: 8, apache-512 at 15 W: 8}
    unit: threads
    simulated: best(log(case=each), "number_threads")

plots:
  - {title: Sequential 512 B writes, source: benson2022-fig5a, run: log, x: number_threads, y: [bandwidth_gib_s, measured]}
  - {title: Sequential 4 KiB reads, source: benson2022-fig4a, run: scan, x: number_threads, y: [bandwidth_gib_s, measured]}
  - {title: "Read and write 256 B, 16 threads", source: benson2022-fig7, run: update, style: bars, x: case, y: [clocked_ns, measured]}
