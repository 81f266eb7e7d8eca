format: 1
title: Non-temporal stores are the fastest way to persist
citation: >-
  Benson, Papke and Rabl, "PerMA-Bench: Benchmarking Persistent Memory Access", PVLDB 15(11), 2022,
  sections 4.2.4, 4.3.1 and 6. The measured points are theirs, rounded.
claim: >-
  On every server, random 64 B writes are fastest with non-temporal stores, then with no flush,
  then with clwb or clflushopt. Sequential writes lose up to three quarters of their bandwidth if
  they are not flushed. A 256 B update takes as long with any flush, and longest without one.
mechanism: >-
  An ordinary store first reads its line, which takes media time that a non-temporal store saves,
  and unflushed lines leave the caches scattered, so each costs a whole 256 B media write.
hypothesis: false
fitted: true
notes:
  - >-
    An effect passes from half to twice its published size, and the factor of up to 4 from 2 to 6.
    The result files have the unflushed update take 1.7 to 2.2 times as long.
  - The DRAM is that of barlow-256.

runs:
  sequential:
    kind: perma-bench
    cases: &systems
      apache-128: {machine: apache-128}
      apache-256: {machine: apache-256}
      apache-512: {machine: apache-512}
      barlow-256: {machine: barlow-256}
      DRAM: {machine: barlow-256, memory_type: dram}
    operation: write
    access_size: 512
    memory_range: 30G
    number_threads: 32
    persist_instruction: [nocache, none]
    measured: [
      9.12, 2.63,  # apache-128
      16.5, 3.75,  # apache-256
      9.51, 2.57,  # apache-512
      20.2, 6.96,  # barlow-256
      84.4, 85.3,  # DRAM
    ]
  random:
    kind: perma-bench
    cases: *systems
    exec_mode: random
    operation: write
    access_size: 64
    number_threads: 32
    persist_instruction: [nocache, none, cache, cacheinv]
    measured: [
      2.69, 2.16, 2.11, 2.11,  # apache-128
      3.86, 3.10, 2.94, 2.94,  # apache-256
      2.69, 2.04, 1.98, 1.98,  # apache-512
      6.02, 4.89, 2.57, 2.58,  # barlow-256
      12.5, 65.3, 8.09, 8.28,  # DRAM
    ]
  update:
    kind: perma-bench
    cases: *systems
    exec_mode: custom
    latency_sample_frequency: 5000
    number_threads: 16
    custom_operations: [r_256, "r_256,w_256_nocache", "r_256,w_256_none", "r_256,w_256_cache", "r_256,w_256_cacheinv"]
    held_out: {custom_operations: ["r_256,w_256_nocache"]}
    measured: [
      558, 934, 1914, 965, 950,  # apache-128
      538, 775, 1360, 775, 771,  # apache-256
      556, 854, 1869, 870, 875,  # apache-512
      545, 720, 1243, 717, 714,  # barlow-256
      171, 203, 217, 181, 176,  # DRAM
    ]

rules:
  - what: Random writes are faster with ntstore than with no flush
    each: &servers [apache-128, apache-256, apache-512, barlow-256]
    holds: between(random(case=each, persist_instruction="nocache") / random(case=each, persist_instruction="none"), 1, 1.6)
  - what: On the first generation, no flush is marginally faster than a flush
    each: &first [apache-128, apache-256, apache-512]
    holds: between(random(case=each, persist_instruction="none") / random(case=each, persist_instruction=["cache", "cacheinv"]), 1, 1.15)
  - what: There, ntstore is about 30% faster than a flush
    each: *first
    holds: between(random(case=each, persist_instruction="nocache") / random(case=each, persist_instruction=["cache", "cacheinv"]), 1.15, 1.6)
  - what: On the second generation, no flush is nearly twice as fast as a flush
    holds: between(random(case="barlow-256", persist_instruction="none") / random(case="barlow-256", persist_instruction=["cache", "cacheinv"]), 1.5, 3)
  - what: There, ntstore is about 2.5 times as fast as a flush
    holds: between(random(case="barlow-256", persist_instruction="nocache") / random(case="barlow-256", persist_instruction=["cache", "cacheinv"]), 1.75, 4)
  - what: In DRAM, a flush is about 25% slower than ntstore
    holds: between(random(case="DRAM", persist_instruction=["cache", "cacheinv"]) / random(case="DRAM", persist_instruction="nocache"), 0.5, 0.875)
  - what: clflushopt is as fast as clwb
    holds: near(random(persist_instruction="cacheinv"), random(persist_instruction="cache"), 0.1)
  - what: Sequential ntstore is several times as fast as no flush
    each: *servers
    holds: between(sequential(case=each, persist_instruction="nocache") / sequential(case=each, persist_instruction="none"), 2, 6)
  - what: An update takes as long with any flush
    each: *servers
    holds: >-
      near(update.clocked_ns(case=each, custom_operations=["r_256,w_256_nocache", "r_256,w_256_cacheinv"]),
      update.clocked_ns(case=each, custom_operations="r_256,w_256_cache"), 0.1)
  - what: An update takes about twice as long without one
    each: *servers
    holds: >-
      between(update.clocked_ns(case=each, custom_operations="r_256,w_256_none") /
      update.clocked_ns(case=each, custom_operations="r_256,w_256_cache"), 1.35, 3.3)

broken:
  what: media that writes single 64 B lines
  set: {dimm.xpline: 64, media.reference_xpline: 64}
  where: {case: apache-128}
  fails: Sequential ntstore is several times as fast as no flush

figures:
  - id: benson2022-038
    what: Sequential ntstore over no flush, at most
    printed: 4
    unit: ×
    simulated: max(sequential(persist_instruction="nocache") / sequential(persist_instruction="none"))
  - id: [benson2022-043, benson2022-043, benson2022-043, benson2022-044]
    what: Random writes, best instruction over worst
    printed: {apache-128: 1.3, apache-256: 1.3, apache-512: 1.3, barlow-256: 2.5}
    unit: ×
    simulated: max(random(case=each)) / min(random(case=each))
  - id: benson2022-041
    what: Random writes to DRAM, clwb over ntstore
    printed: 0.75
    unit: ×
    simulated: random(case="DRAM", persist_instruction="cache") / random(case="DRAM", persist_instruction="nocache")
  - id: benson2022-046
    what: A 256 B read, Optane over DRAM
    printed: 3
    unit: ×
    simulated: update.clocked_ns(case="barlow-256", custom_operations="r_256") / update.clocked_ns(case="DRAM", custom_operations="r_256")

plots:
  - &panel
    title: Sequential 512 B writes, 32 threads
    source: benson2022-fig6a
    run: sequential
    style: bars
    x: case
    y: [bandwidth_gib_s, measured]
    log: true
    labels: {nocache: ntstore, none: no flush, cache: clwb, cacheinv: clflushopt}
  - {<<: *panel, title: "Random 64 B writes, 32 threads", source: benson2022-fig6b, run: random}
  - title: Read and write 256 B, 16 threads
    source: benson2022-fig7
    run: update
    style: bars
    x: case
    y: [clocked_ns, measured]
    labels:
      r_256: read alone
      r_256,w_256_nocache: ntstore
      r_256,w_256_none: no flush
      r_256,w_256_cache: clwb
      r_256,w_256_cacheinv: clflushopt
