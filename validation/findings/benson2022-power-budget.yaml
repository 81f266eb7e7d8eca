format: 1
title: An 18 W budget buys 40% more write bandwidth than 15 W
citation: >-
  Benson, Papke and Rabl, "PerMA-Bench: Benchmarking Persistent Memory Access", PVLDB 15(11), 2022,
  sections 4.2.1, 4.2.3 and 4.3.1.
claim: >-
  The server whose DIMMs may draw 18 W writes 40% faster and scans 15% faster than the one at 15 W,
  and its flushed writes take less time under load.
mechanism: >-
  Each media access costs energy, so the budget above the DIMM's idle power sets how many can start
  in a second.
notes:
  - >-
    The two servers also differ in DIMM size, and the authors could not change either budget. The
    third case, which they did not measure, lowers only the budget.
machine: apache-256

runs:
  scan:
    kind: perma-bench
    cases: &cases
      apache-256 at 18 W: {}
      apache-128 at 15 W: {machine: apache-128}
      apache-256 at 15 W: {set: {pmem.power: 15W}}
    access_size: 4096
    memory_range: 50G
    number_threads: [4, 8, 16, 32]
  log:
    kind: perma-bench
    cases: *cases
    operation: write
    access_size: 512
    memory_range: 30G
    number_threads: [4, 8, 16, 32]
  update:
    kind: perma-bench
    cases: *cases
    exec_mode: custom
    custom_operations: r_256,w_256_cache
    latency_sample_frequency: 5000
    number_threads: 16

rules:
  - what: 18 W writes faster than 15 W
    each: [apache-128 at 15 W, apache-256 at 15 W]
    holds: max(log(case="apache-256 at 18 W")) / max(log(case=each)) > 1.2
  - what: 18 W scans faster than 15 W
    each: [apache-128 at 15 W, apache-256 at 15 W]
    holds: max(scan(case="apache-256 at 18 W")) / max(scan(case=each)) > 1.075
  - what: A read and a flushed write take less time at 18 W
    holds: update.operation_ns(case="apache-256 at 18 W") < update.operation_ns(case="apache-128 at 15 W")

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
  - id: [benson2022-036, benson2022-037]
    what: Best number of writers
    printed: {apache-256 at 18 W: 16, apache-128 at 15 W: 8}
    unit: threads
    simulated: best(log(case=each), "number_threads")

plots:
  - {title: Sequential 512 B writes, run: log, x: number_threads, y: bandwidth_gib_s}
  - {title: Sequential 4 KiB reads, run: scan, x: number_threads, y: bandwidth_gib_s}
