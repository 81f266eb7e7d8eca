format: 1
title: eADR makes flushes optional, not useless
citation: >-
  Benson, Papke and Rabl, "PerMA-Bench: Benchmarking Persistent Memory Access", PVLDB 15(11), 2022,
  sections 4.2.4 and 4.3.1. The measured points are theirs, rounded.
claim: >-
  Where the caches are persistent, dropping the flush nearly doubles random 64 B writes, and does
  not delay a 64 B update. Sequential and 256 B writes become slower without it, although in DRAM
  it makes no difference.
mechanism: >-
  Without a flush no thread waits at a fence, but neighbouring lines are evicted at different
  times, so the DIMM can no longer combine them into one XPLine.
hypothesis: false
fitted: true
notes:
  - >-
    An effect passes from half to twice its published size, and the factor of up to 4 from 2 to 6.
    The result files have the unflushed 256 B update take 73% longer.
machine: barlow-256

runs:
  random:
    kind: perma-bench
    exec_mode: random
    operation: write
    access_size: 64
    number_threads: 32
    persist_instruction: [nocache, none, cache]
    measured: [6.02, 4.89, 2.57]
  sequential:
    kind: perma-bench
    operation: write
    access_size: 512
    memory_range: 30G
    number_threads: 32
    memory_type: [pmem, dram]
    persist_instruction: [nocache, none]
    measured: [20.2, 6.96, 84.4, 85.3]
  update:
    kind: perma-bench
    exec_mode: custom
    latency_sample_frequency: 5000
    number_threads: 16
    cases:
      64 B, clwb: {custom_operations: "r_64,w_64_cache"}
      64 B, no flush: {custom_operations: "r_64,w_64_none"}
      256 B, clwb: {custom_operations: "r_256,w_256_cache"}
      256 B, no flush: {custom_operations: "r_256,w_256_none"}
    measured: [718, 719, 717, 1243]
    held_out: {case: ["64 B, no flush"]}

rules:
  - what: Random 64 B writes nearly double without the flush
    holds: between(random(persist_instruction="none") / random(persist_instruction="cache"), 1.5, 3)
  - what: Sequential writes are several times slower without it
    holds: between(sequential(memory_type="pmem", persist_instruction="nocache") / sequential(memory_type="pmem", persist_instruction="none"), 2, 6)
  - what: A 64 B update takes as long either way
    holds: near(update.clocked_ns(case="64 B, no flush"), update.clocked_ns(case="64 B, clwb"), 0.15)
  - what: A 256 B update takes longer without it
    holds: between(update.clocked_ns(case="256 B, no flush") / update.clocked_ns(case="256 B, clwb"), 1.36, 2.46)
  - what: In DRAM, sequential writes are as fast either way
    holds: near(sequential(memory_type="dram", persist_instruction="none"), sequential(memory_type="dram", persist_instruction="nocache"), 0.15)

broken:
  what: media that writes single 64 B lines
  set: {dimm.xpline: 64, media.reference_xpline: 64}
  fails: Sequential writes are several times slower without it

figures:
  - id: benson2022-042
    what: Random 64 B writes, no flush over clwb
    printed: 2
    unit: ×
    simulated: random(persist_instruction="none") / random(persist_instruction="cache")
  - id: benson2022-031
    what: Sequential ntstore to DRAM
    printed: 80
    bound: lower
    unit: GiB/s
    simulated: sequential.bandwidth_gib_s(memory_type="dram", persist_instruction="nocache")
  - id: benson2022-032
    what: Sequential ntstore, DRAM over Optane
    printed: 4
    unit: ×
    simulated: sequential(memory_type="dram", persist_instruction="nocache") / sequential(memory_type="pmem", persist_instruction="nocache")

plots:
  - &panel
    title: Random 64 B writes, 32 threads
    source: benson2022-fig6b
    run: random
    style: bars
    x: persist_instruction
    y: [bandwidth_gib_s, measured]
    labels: {nocache: ntstore, none: no flush, cache: clwb, pmem: Optane, dram: DRAM}
  - {<<: *panel, title: "Sequential 512 B writes, 32 threads", source: benson2022-fig6a, run: sequential}
  - {title: "Read and write, 16 threads", source: "benson2022-fig7, and section 4.3.1", run: update, style: bars, x: case, y: [clocked_ns, measured]}
