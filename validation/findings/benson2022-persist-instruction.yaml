format: 1
title: Non-temporal stores are the fastest way to persist
citation: >-
  Benson, Papke and Rabl, "PerMA-Bench: Benchmarking Persistent Memory Access", PVLDB 15(11), 2022,
  sections 4.2.4 and 4.3.1, and figures 6 and 7.
claim: >-
  On every server, random 64 B writes are fastest with non-temporal stores, then with no flush,
  then with clwb or clflushopt. Sequential writes lose up to three quarters of their bandwidth if
  they are not flushed.
mechanism: >-
  An ordinary store first reads its line, which takes media time that a non-temporal store saves,
  and unflushed lines leave the caches scattered, so each costs a whole 256 B media write.

runs:
  random:
    kind: perma-bench
    machine: &servers [apache-128, apache-256, apache-512, barlow-256]
    exec_mode: random
    operation: write
    access_size: 64
    number_threads: 32
    cases:
      ntstore: {persist_instruction: nocache}
      no flush: {persist_instruction: none}
      clwb: {persist_instruction: cache}
      clflushopt: {persist_instruction: cacheinv}
  sequential:
    kind: perma-bench
    machine: *servers
    operation: write
    access_size: 512
    memory_range: 30G
    number_threads: 32
    cases:
      ntstore: {persist_instruction: nocache}
      no flush: {persist_instruction: none}

rules:
  - what: "Random writes: ntstore > no flush > clwb"
    each: *servers
    holds: random(machine=each, case="ntstore") > random(machine=each, case="no flush") > random(machine=each, case="clwb")
  - what: clflushopt is as fast as clwb
    holds: near(random(case="clflushopt"), random(case="clwb"), 0.1)
  - what: Sequential ntstore is over twice as fast as no flush
    holds: sequential(case="ntstore") / sequential(case="no flush") > 2

figures:
  - id: benson2022-038
    what: Sequential ntstore over no flush, at most
    printed: 4
    unit: ×
    simulated: max(sequential(case="ntstore") / sequential(case="no flush"))
  - id: [benson2022-043, benson2022-043, benson2022-043, benson2022-044]
    what: Random writes, best instruction over worst
    printed: {apache-128: 1.3, apache-256: 1.3, apache-512: 1.3, barlow-256: 2.5}
    unit: ×
    simulated: max(random(machine=each)) / min(random(machine=each))

plots:
  - {title: "Random 64 B writes, 32 threads", run: random, style: bars, x: machine, y: bandwidth_gib_s}
  - {title: "Sequential 512 B writes, 32 threads", run: sequential, style: bars, x: machine, y: bandwidth_gib_s}
