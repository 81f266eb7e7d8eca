format: 1
title: A slower memory bus hardly slows Optane
citation: >-
  Benson, Papke and Rabl, "PerMA-Bench: Benchmarking Persistent Memory Access", PVLDB 15(11), 2022,
  section 4.5.2 and figure 14.
claim: >-
  Lowering the bus from 2666 to 2133 MT/s costs DRAM 20% of its bandwidth, but slows Optane's reads
  only a little and its writes not at all. The same holds for the second generation at 2933 MT/s.
mechanism: >-
  A channel carries over twice what the DIMM's media can deliver, so the media is the limit at every
  speed, whereas DRAM fills the channel.
machine: apache-256

runs:
  first:
    kind: perma-bench
    set: {bus.mts: [2133, 2400, 2666]}
    number_threads: 32
    cases: &cases
      sequential reads: {access_size: 4096, memory_range: 50G}
      random reads: {exec_mode: random, access_size: 256}
      sequential writes: {operation: write, access_size: 512, memory_range: 30G}
      DRAM reads: {access_size: 4096, memory_range: 50G, memory_type: dram}
  second:
    kind: perma-bench
    machine: barlow-256
    set: {bus.mts: [2933, 3200]}
    number_threads: 32
    cases: *cases

rules:
  - what: At 2133 MT/s, reads lose under 10%
    each: [sequential reads, random reads]
    holds: first(case=each, bus_mts=2133) / first(case=each, bus_mts=2666) > 0.9
  - what: At 2133 MT/s, writes are unchanged
    holds: near(first(case="sequential writes", bus_mts=2133), first(case="sequential writes", bus_mts=2666), 0.05)
  - what: At 2133 MT/s, DRAM loses over 10%
    holds: first(case="DRAM reads", bus_mts=2133) / first(case="DRAM reads", bus_mts=2666) < 0.9
  - what: At 2933 MT/s, the second generation loses under 5%
    each: [sequential reads, random reads, sequential writes]
    holds: second(case=each, bus_mts=2933) / second(case=each, bus_mts=3200) > 0.95

figures:
  - id: benson2022-073
    what: DRAM bandwidth lost at 2133 MT/s
    printed: 20
    unit: "%"
    simulated: 100 - 100 * first(case="DRAM reads", bus_mts=2133) / first(case="DRAM reads", bus_mts=2666)
  - id: benson2022-012
    what: DRAM scan of barlow-256
    printed: 157
    unit: GiB/s
    simulated: second.bandwidth_gib_s(case="DRAM reads", bus_mts=3200)

plots:
  - {title: apache-256, run: first, style: bars, x: case, y: bandwidth_gib_s}
  - {title: barlow-256, run: second, style: bars, x: case, y: bandwidth_gib_s}
