format: 1
title: Bandwidth grows at least in proportion to the number of DIMMs
citation: >-
  Benson, Papke and Rabl, "PerMA-Bench: Benchmarking Persistent Memory Access", PVLDB 15(11), 2022,
  section 4.5.3 and figure 15.
claim: >-
  With 16 threads, random writes scale linearly from one DIMM to six, and sequential writes and
  reads scale better than that. With 32 threads, six DIMMs write 11.9 times as fast as one.
mechanism: >-
  Each DIMM adds its own media and its own buffers, and the fewer streams share a buffer, the fewer
  XPLines it evicts before they are used up.
notes:
  - >-
    The authors blame the slow reads of one DIMM on an unbalanced population, which xpsim does not
    model. Their own results show one DIMM at full speed with 8 threads.
machine: apache-256

runs:
  load:
    kind: perma-bench
    set: &dimms {pmem.dimms: [1, 2, 4, 6]}
    number_threads: 16
    cases:
      sequential reads: {access_size: 4096, memory_range: 50G}
      random reads: {exec_mode: random, access_size: 256}
      sequential writes: {operation: write, access_size: 512, memory_range: 30G}
      random writes: {operation: write, exec_mode: random, access_size: 64}
  crowd:
    kind: perma-bench
    set: {pmem.dimms: [1, 6]}
    operation: write
    access_size: 512
    memory_range: 30G
    number_threads: 32
  lookup:
    kind: perma-bench
    set: *dimms
    exec_mode: custom
    custom_operations: r_256
    latency_sample_frequency: 5000
    number_threads: 16

rules:
  - what: Random writes scale linearly
    holds: near(load(case="random writes") / load.pmem_dimms(case="random writes"), load(case="random writes", pmem_dimms=1), 0.1)
  - what: Sequential writes scale better than linearly
    holds: load(case="sequential writes", pmem_dimms=6) / load(case="sequential writes", pmem_dimms=1) > 6.2
  - what: With 32 threads they scale better still
    holds: >-
      crowd(pmem_dimms=6) / crowd(pmem_dimms=1) >
      1.2 * load(case="sequential writes", pmem_dimms=6) / load(case="sequential writes", pmem_dimms=1)
  - what: Scans more than double from 1 DIMM to 2 and from 2 to 4
    holds: load(case="sequential reads", pmem_dimms=[2, 4]) / load(case="sequential reads", pmem_dimms=[1, 2]) > 2
  - what: Read latency falls with more DIMMs
    holds: lookup.operation_ns(pmem_dimms=1) > lookup.operation_ns(pmem_dimms=2) > lookup.operation_ns(pmem_dimms=6)

figures:
  - id: [benson2022-080, benson2022-078]
    what: Scan, by number of DIMMs
    printed: {1: 5, 6: 42}
    unit: GiB/s
    simulated: load.bandwidth_gib_s(case="sequential reads", pmem_dimms=each)
  - id: benson2022-076
    what: Sequential writes of 32 threads, six DIMMs over one
    printed: 11.9
    unit: ×
    simulated: crowd(pmem_dimms=6) / crowd(pmem_dimms=1)

plots:
  - {title: 16 threads, run: load, x: pmem_dimms, y: bandwidth_gib_s}
  - {title: Random 256 B reads, run: lookup, x: pmem_dimms, y: operation_ns}
