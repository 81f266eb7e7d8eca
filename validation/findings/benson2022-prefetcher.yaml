format: 1
title: The prefetcher slows random reads of about 1 KiB
citation: >-
  Benson, Papke and Rabl, "PerMA-Bench: Benchmarking Persistent Memory Access", PVLDB 15(11), 2022,
  section 4.5.1 and figure 13.
claim: >-
  Random 1 KiB reads are faster with the prefetchers off on Cascade Lake. On Ice Lake, 512 B and
  1 KiB reads are faster with 16 threads, and with 32 the setting hardly matters.
mechanism: >-
  An access long enough to look like a stream makes the prefetcher run past its end, and the lines
  that nobody wanted use up media bandwidth.
notes:
  - The paper prints no numbers for this. The four figures are from its authors' result files.
machine: apache-256

runs:
  first: &reads
    kind: perma-bench
    set: {cpu.prefetcher: [true, false]}
    exec_mode: random
    number_operations: 200000000
    number_threads: [16, 32]
    access_size: [256, 512, 1024]
  second:
    <<: *reads
    machine: barlow-256

rules:
  - what: Cascade Lake reads 1 KiB faster without it
    holds: first(cpu_prefetcher=false, access_size=1024) / first(cpu_prefetcher=true, access_size=1024) > 1.1
  - what: It does not affect smaller reads there
    holds: near(first(cpu_prefetcher=true, access_size=[256, 512]), first(cpu_prefetcher=false, access_size=[256, 512]), 0.1)
  - what: Ice Lake with 16 threads reads 512 B and 1 KiB faster without it
    holds: >-
      second(cpu_prefetcher=false, number_threads=16, access_size=[512, 1024]) /
      second(cpu_prefetcher=true, number_threads=16, access_size=[512, 1024]) > 1.1
  - what: Ice Lake with 32 threads is hardly affected
    holds: near(second(cpu_prefetcher=true, number_threads=32), second(cpu_prefetcher=false, number_threads=32), 0.1)

figures:
  - what: 1 KiB reads with the prefetcher, by threads
    printed: {16: 18.1, 32: 19.3}
    unit: GiB/s
    simulated: first.bandwidth_gib_s(cpu_prefetcher=true, access_size=1024, number_threads=each)
  - what: 1 KiB reads without it, by threads
    printed: {16: 34.0, 32: 36.7}
    unit: GiB/s
    simulated: first.bandwidth_gib_s(cpu_prefetcher=false, access_size=1024, number_threads=each)

plots:
  - {title: "Random reads, apache-256", run: first, x: access_size, y: bandwidth_gib_s}
  - {title: "Random reads, barlow-256", run: second, x: access_size, y: bandwidth_gib_s}
