format: 1
title: Flushing a line twice is cheap only where clwb keeps it cached
citation: >-
  Benson, Papke and Rabl, "PerMA-Bench: Benchmarking Persistent Memory Access", PVLDB 15(11), 2022,
  section 4.3.2 and figure 8.
claim: >-
  When one line is written and flushed twice, clwb and clflushopt take equally long on Cascade
  Lake, while on Ice Lake clflushopt takes longer. Servers with less write bandwidth suffer most.
mechanism: >-
  A flush that invalidates the line makes the second store read it back from the DIMM, and Cascade
  Lake's clwb invalidates just as clflushopt does.
notes:
  - >-
    The printed factor of 2 compares 32 threads with the 16 threads and 256 B of the paper's figure
    7, and so does the simulated one.

runs:
  twice:
    kind: perma-bench
    machine: [apache-128, apache-256, apache-512, barlow-256]
    exec_mode: custom
    latency_sample_frequency: 5000
    number_threads: 32
    cases:
      ntstore: {custom_operations: "r_64,w_64_nocache,w_64_nocache"}
      no flush: {custom_operations: "r_64,w_64_none,w_64_none"}
      clwb: {custom_operations: "r_64,w_64_cache,w_64_cache"}
      clflushopt: {custom_operations: "r_64,w_64_cacheinv,w_64_cacheinv"}
  once:
    kind: perma-bench
    machine: [apache-128, apache-512]
    exec_mode: custom
    latency_sample_frequency: 5000
    number_threads: 16
    custom_operations: r_256,w_256_cache

rules:
  - what: On Cascade Lake, clwb equals clflushopt
    each: [apache-128, apache-256, apache-512]
    holds: near(twice.operation_ns(machine=each, case="clwb"), twice.operation_ns(machine=each, case="clflushopt"), 0.1)
  - what: On Ice Lake, clflushopt takes longer
    holds: twice.operation_ns(machine="barlow-256", case="clflushopt") / twice.operation_ns(machine="barlow-256", case="clwb") > 1.1
  - what: barlow-256 is quicker than apache-256
    each: [clwb, ntstore]
    holds: twice.operation_ns(machine="barlow-256", case=each) < twice.operation_ns(machine="apache-256", case=each)
  - what: barlow-256 is slower than apache-256
    each: [clflushopt, no flush]
    holds: twice.operation_ns(machine="barlow-256", case=each) > twice.operation_ns(machine="apache-256", case=each)
  - what: The 15 W servers take longer than the 18 W one
    holds: twice.operation_ns(machine=["apache-128", "apache-512"], case="clwb") > twice.operation_ns(machine="apache-256", case="clwb")

figures:
  - id: benson2022-050
    what: Two flushes over one
    printed: {apache-128: 2, apache-512: 2}
    unit: ×
    simulated: twice.operation_ns(machine=each, case="clwb") / once.operation_ns(machine=each)

plots:
  - {title: "Read a line and write it twice, 32 threads", run: twice, style: bars, x: machine, y: operation_ns}
