format: 1
title: A slower memory bus hardly slows Optane
citation: >-
  Benson, Papke and Rabl, "PerMA-Bench: Benchmarking Persistent Memory Access", PVLDB 15(11), 2022,
  section 4.5.2. The measured points are theirs, rounded.
claim: >-
  Lowering the bus from 2666 to 2400 or 2133 MT/s costs DRAM up to 20% of its bandwidth, but slows
  Optane's reads and index operations only a little, and its writes not at all. The same holds for
  the second generation at 2933 MT/s.
mechanism: >-
  A channel carries over twice what the DIMM's media can deliver, so the media is the limit at every
  speed, whereas DRAM fills the channel.
hypothesis: false
fitted: false
notes:
  - >-
    The machines were fitted at their full bus speed, and only those points are shown as measured.
    "A little" is taken as under 10%, half of what DRAM loses.
machine: apache-256

runs:
  first:
    <<: &first {kind: perma-bench, set: {bus.mts: [2133, 2400, 2666]}, number_threads: 32, fitted: true}
    cases: &streams
      sequential reads: {access_size: 4096, memory_range: 50G}
      random reads: {exec_mode: random, access_size: 256}
      sequential writes: {operation: write, access_size: 512, memory_range: 30G}
      DRAM reads: {access_size: 4096, memory_range: 50G, memory_type: dram}
    measured: [
      ~, ~, ~, ~,  # 2133
      ~, ~, ~, ~,  # 2400
      39.0, 35.6, 16.5, 98.4,  # 2666
    ]
  first_latency:
    <<: [*first, &read {exec_mode: custom, custom_operations: r_256, latency_sample_frequency: 5000}]
    measured: [~, ~, 541]
  first_index:
    <<: *first
    exec_mode: custom
    cases: &chains
      hash updates: {custom_operations: "r_512,w_64_cache_128,w_64_cache_-128"}
      tree lookups: {custom_operations: "r_512,r_512,r_512"}
    held_out: {case: hash updates}
    measured: [~, ~, ~, ~, 27.2, 17.8]
  second:
    <<: &second {kind: perma-bench, machine: barlow-256, set: {bus.mts: [2933, 3200]}, number_threads: 32, fitted: true}
    cases: *streams
    measured: [~, ~, ~, ~, 58.6, 46.2, 20.2, 158]
  second_latency:
    <<: [*second, *read]
    measured: [~, 646]
  second_index:
    <<: *second
    exec_mode: custom
    cases: *chains
    held_out: {case: hash updates}
    measured: [~, ~, 35.5, 23.3]

rules:
  - what: On a slower bus, reads lose under 10%
    each: [sequential reads, random reads]
    holds: between(first(case=each, bus_mts=[2133, 2400]) / first(case=each, bus_mts=2666), 0.9, 1.05)
  - what: Writes are unchanged
    holds: near(first(case="sequential writes", bus_mts=[2133, 2400]), first(case="sequential writes", bus_mts=2666), 0.05)
  - what: Read latency grows by under 10%
    holds: between(first_latency.clocked_ns(bus_mts=[2133, 2400]) / first_latency.clocked_ns(bus_mts=2666), 0.95, 1.1)
  - what: Index operations lose under 10%
    each: [hash updates, tree lookups]
    holds: between(first_index.operations_m_s(case=each, bus_mts=[2133, 2400]) / first_index.operations_m_s(case=each, bus_mts=2666), 0.9, 1.05)
  - what: At 2133 MT/s, DRAM loses about 20%
    holds: between(first(case="DRAM reads", bus_mts=2133) / first(case="DRAM reads", bus_mts=2666), 0.7, 0.9)
  - what: At 2933 MT/s, the second generation's bandwidth is within 5%
    each: [sequential reads, random reads, sequential writes]
    holds: near(second(case=each, bus_mts=2933), second(case=each, bus_mts=3200), 0.05)
  - what: So is its read latency
    holds: near(second_latency.clocked_ns(bus_mts=2933), second_latency.clocked_ns(bus_mts=3200), 0.05)
  - what: So are its index operations
    holds: near(second_index.operations_m_s(bus_mts=2933), second_index.operations_m_s(bus_mts=3200), 0.05)

broken:
  what: one channel for all six DIMMs
  set: {bus.channels: 1}
  fails: On a slower bus, reads lose under 10%

figures:
  - id: benson2022-073
    what: DRAM bandwidth, 2133 over 2666 MT/s
    printed: 0.8
    unit: ×
    simulated: first(case="DRAM reads", bus_mts=2133) / first(case="DRAM reads", bus_mts=2666)
  - id: benson2022-012
    what: DRAM scan of barlow-256
    printed: 157
    unit: GiB/s
    fitted: true
    simulated: second.bandwidth_gib_s(case="DRAM reads", bus_mts=3200)

plots:
  - &panel {title: "Bandwidth, apache-256", source: benson2022-fig14, run: first, style: bars, x: bus_mts, y: [bandwidth_gib_s, measured]}
  - {<<: *panel, title: "Random 256 B reads, apache-256", run: first_latency, y: [clocked_ns, measured]}
  - {<<: *panel, title: "Indexes, apache-256", run: first_index, y: [operations_m_s, measured]}
  - {<<: *panel, title: "Bandwidth, barlow-256", run: second}
  - {<<: *panel, title: "Random 256 B reads, barlow-256", run: second_latency, y: [clocked_ns, measured]}
  - {<<: *panel, title: "Indexes, barlow-256", run: second_index, y: [operations_m_s, measured]}
