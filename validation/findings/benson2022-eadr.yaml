format: 1
title: eADR makes flushes optional, not useless
citation: >-
  Benson, Papke and Rabl, "PerMA-Bench: Benchmarking Persistent Memory Access", PVLDB 15(11), 2022,
  sections 4.2.4, 4.3.1 and 4.4.4.
claim: >-
  Where the caches are persistent, dropping the flush nearly doubles random 64 B writes. Sequential
  and 256 B writes become slower without it, although in DRAM it makes no difference.
mechanism: >-
  Without a flush no thread waits at a fence, but neighbouring lines are evicted at different
  times, so the DIMM can no longer combine them into one XPLine.
notes:
  - The paper's figure 12 runs four real key-value stores, which are not simulated here.
machine: barlow-256

runs:
  writes:
    kind: perma-bench
    operation: write
    number_threads: 32
    persist_instruction: [nocache, cache, none]
    cases:
      random 64 B: {exec_mode: random, access_size: 64}
      sequential 512 B: {access_size: 512, memory_range: 30G}
  dram:
    kind: perma-bench
    memory_type: dram
    operation: write
    access_size: 512
    memory_range: 30G
    number_threads: 32
    persist_instruction: [nocache, none]
  update:
    kind: perma-bench
    exec_mode: custom
    latency_sample_frequency: 5000
    number_threads: 16
    cases:
      clwb: {custom_operations: "r_256,w_256_cache"}
      no flush: {custom_operations: "r_256,w_256_none"}

rules:
  - what: Random 64 B writes gain without the flush
    holds: writes(case="random 64 B", persist_instruction="none") / writes(case="random 64 B", persist_instruction="cache") > 1.5
  - what: Sequential writes lose over half without it
    holds: writes(case="sequential 512 B", persist_instruction="none") / writes(case="sequential 512 B", persist_instruction="nocache") < 0.5
  - what: A 256 B update takes longer without it
    holds: update.operation_ns(case="no flush") > update.operation_ns(case="clwb")
  - what: In DRAM, sequential writes are as fast either way
    holds: near(dram(persist_instruction="none"), dram(persist_instruction="nocache"), 0.15)

figures:
  - id: benson2022-042
    what: Random 64 B writes, no flush over clwb
    printed: 2
    unit: ×
    simulated: writes(case="random 64 B", persist_instruction="none") / writes(case="random 64 B", persist_instruction="cache")
  - id: benson2022-031
    what: Sequential ntstore to DRAM
    printed: 80
    bound: lower
    unit: GiB/s
    simulated: dram.bandwidth_gib_s(persist_instruction="nocache")
  - id: benson2022-032
    what: Sequential ntstore, DRAM over Optane
    printed: 4
    unit: ×
    simulated: dram(persist_instruction="nocache") / writes(case="sequential 512 B", persist_instruction="nocache")

plots:
  - {title: "32 threads: ntstore (nocache), clwb (cache), no flush", run: writes, style: bars, x: case, y: bandwidth_gib_s}
  - {title: What the media writes, run: writes, style: bars, x: case, y: write_amplification}
