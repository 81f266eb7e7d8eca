format: 1
title: Index operations run about four times slower than in DRAM
citation: >-
  Benson, Papke and Rabl, "PerMA-Bench: Benchmarking Persistent Memory Access", PVLDB 15(11), 2022,
  section 4.4.1 and figure 9.
claim: >-
  With 32 threads, the access patterns of hash and tree indexes run on average four times slower on
  Optane than in DRAM. The second generation narrows the gap, and so do inner nodes kept in DRAM.
mechanism: >-
  Each hop waits for a media read that takes three times as long as one from DRAM, and each flushed
  64 B update costs a 256 B media write.
notes:
  - >-
    The DRAM is that of barlow-256. As in the real benchmark, a read in a chain loads at most its
    first 512 B.
machine: barlow-256

runs:
  pmem:
    kind: perma-bench
    machine: [apache-128, apache-256, apache-512, barlow-256]
    exec_mode: custom
    number_threads: 32
    dram_memory_range: 10G
    cases: &chains
      hash lookup: {custom_operations: r_512}
      hash update: {custom_operations: "r_512,w_64_cache_128,w_64_cache_-128"}
      tree lookup: {custom_operations: "r_512,r_512,r_512"}
      tree update: {custom_operations: "r_512,r_512,r_512,w_64_cache_320,w_64_cache_-64,w_64_cache_-64,w_64_cache_-64"}
      hybrid lookup: {custom_operations: "rd_2048,rd_2048,rp_1024"}
      hybrid update: {custom_operations: "rd_2048,rd_2048,rp_1024,wp_64_cache_512,wp_64_cache_-512,wp_64_cache"}
  dram:
    kind: perma-bench
    memory_type: dram
    exec_mode: custom
    number_threads: 32
    dram_memory_range: 10G
    cases: *chains

rules:
  - what: DRAM is faster at every operation
    each: [apache-128, apache-256, apache-512, barlow-256]
    holds: min(dram.operations_m_s / pmem.operations_m_s(machine=each)) > 1
  - what: The mean factor is 3 to 5
    holds: >-
      3 < mean(dram.operations_m_s / pmem.operations_m_s(machine="apache-128"),
      dram.operations_m_s / pmem.operations_m_s(machine="apache-256"),
      dram.operations_m_s / pmem.operations_m_s(machine="apache-512"),
      dram.operations_m_s / pmem.operations_m_s(machine="barlow-256")) < 5
  - what: The second generation is faster at every operation
    each: [apache-128, apache-256, apache-512]
    holds: min(pmem.operations_m_s(machine="barlow-256") / pmem.operations_m_s(machine=each)) > 1
  - what: The hybrid tree's lookups are closer to DRAM than the plain tree's
    holds: >-
      dram.operations_m_s(case="hybrid lookup") / pmem.operations_m_s(case="hybrid lookup") <
      dram.operations_m_s(case="tree lookup") / pmem.operations_m_s(case="tree lookup")

figures:
  - id: [benson2022-060, benson2022-060, benson2022-060, benson2022-061]
    what: Tree, DRAM over Optane
    printed: {apache-128: 4, apache-256: 4, apache-512: 4, barlow-256: 3}
    unit: ×
    simulated: >-
      mean(dram.operations_m_s(case=["tree lookup", "tree update"]) /
      pmem.operations_m_s(machine=each, case=["tree lookup", "tree update"]))
  - id: benson2022-062
    what: Hybrid tree, DRAM over Optane
    printed: {barlow-256: 1.7}
    unit: ×
    simulated: >-
      mean(dram.operations_m_s(case=["hybrid lookup", "hybrid update"]) /
      pmem.operations_m_s(machine=each, case=["hybrid lookup", "hybrid update"]))

plots:
  - {title: "Optane, 32 threads", run: pmem, style: bars, x: case, y: operations_m_s}
  - {title: "DRAM, 32 threads", run: dram, style: bars, x: case, y: operations_m_s}
