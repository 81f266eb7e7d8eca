format: 1
title: Two Optane DIMMs match DRAM for one writer, and fall behind with eight threads
citation: >-
  Koutsoukos, Bhartia, Friedman, Klimovic and Alonso, "NVM: Is it Not Very Meaningful for
  Databases?", PVLDB 16(10), 2023, section 3.2 and table 4.
claim: >-
  One thread reads 2.4 to 2.9 times as fast from DRAM as from Optane, but writes about equally fast.
  With 8 threads DRAM reads about five times and writes about three times as fast.
mechanism: >-
  One writer waits for its own fences, which cost the same on both memories, while eight threads
  reach the limit of the media.
hypothesis: false
fitted: false
notes:
  - >-
    The server is apache-128 with the 24 cores, 2 Optane DIMMs and 4 DRAM channels that the paper
    states. Accesses are 64 B in DRAM and 256 B in Optane.
  - >-
    The paper flushes and fences "after each store", which is taken to mean each 64 B line. Its
    loads are too fast for a fence that orders loads, so these have none.
  - >-
    Each rule is one of the eight ratios of table 4. A lead of DRAM may be off by a quarter, and a
    near tie by 15%.
  - >-
    In the model, eight writers still wait for their fences and not for the media, so more DIMMs
    alone do not speed them up.
set: {cpu.cores: 24, pmem.dimms: 2, bus.channels: 4, dram.capacity: 64G}

runs:
  reads:
    kind: sweep
    op: load
    cases: &memories
      DRAM: {memory: dram, size: 64}
      Optane: {size: 256}
    pattern: [individual, random]
    threads: [1, 8]
    measured: [11.46, 67.55, 3.185, 20.48, 3.977, 12.628, 1.306, 4.341]
  writes:
    kind: sweep
    op: clwb
    fence_every: 64
    cases: *memories
    pattern: [individual, random]
    threads: [1, 8]
    measured: [0.969, 7.615, 0.324, 2.529, 0.861, 2.425, 0.323, 0.83]

rules:
  - what: One thread reads sequentially 2.9 times as fast from DRAM
    holds: >-
      near(reads(case="DRAM", pattern="individual", threads=1) /
      reads(case="Optane", pattern="individual", threads=1), 11460 / 3977, 0.25)
  - what: One thread reads at random 2.4 times as fast from DRAM
    holds: >-
      near(reads(case="DRAM", pattern="random", threads=1) /
      reads(case="Optane", pattern="random", threads=1), 3185 / 1306, 0.25)
  - what: One thread writes sequentially 12% faster to DRAM
    holds: >-
      near(writes(case="DRAM", pattern="individual", threads=1) /
      writes(case="Optane", pattern="individual", threads=1), 969 / 861, 0.15)
  - what: One thread writes at random no faster to DRAM
    holds: >-
      near(writes(case="DRAM", pattern="random", threads=1) /
      writes(case="Optane", pattern="random", threads=1), 324 / 323, 0.15)
  - what: Eight threads read sequentially 5.3 times as fast from DRAM
    holds: >-
      near(reads(case="DRAM", pattern="individual", threads=8) /
      reads(case="Optane", pattern="individual", threads=8), 67550 / 12628, 0.25)
  - what: Eight threads read at random 4.7 times as fast from DRAM
    holds: >-
      near(reads(case="DRAM", pattern="random", threads=8) /
      reads(case="Optane", pattern="random", threads=8), 20480 / 4341, 0.25)
  - what: Eight threads write sequentially 3.1 times as fast to DRAM
    holds: >-
      near(writes(case="DRAM", pattern="individual", threads=8) /
      writes(case="Optane", pattern="individual", threads=8), 7615 / 2425, 0.25)
  - what: Eight threads write at random 3 times as fast to DRAM
    holds: >-
      near(writes(case="DRAM", pattern="random", threads=8) /
      writes(case="Optane", pattern="random", threads=8), 2529 / 830, 0.25)

broken:
  what: 32 Optane DIMMs with quick flushes, so that neither media nor fences hold up eight threads
  set: {pmem.dimms: 32, controller.write_back_latency: 20ns}
  where: {case: Optane}
  fails:
    - Eight threads read sequentially 5.3 times as fast from DRAM
    - Eight threads write sequentially 3.1 times as fast to DRAM

figures:
  - id: [koutsoukos2023-011, koutsoukos2023-019]
    what: Sequential reads, 1 thread
    printed: {DRAM: 11460, Optane: 3977}
    unit: MB/s
    simulated: 1000 * reads(case=each, pattern="individual", threads=1)
  - id: [koutsoukos2023-007, koutsoukos2023-015]
    what: Sequential reads, 8 threads
    printed: {DRAM: 67550, Optane: 12628}
    unit: MB/s
    simulated: 1000 * reads(case=each, pattern="individual", threads=8)
  - id: [koutsoukos2023-009, koutsoukos2023-017]
    what: Random reads, 1 thread
    printed: {DRAM: 3185, Optane: 1306}
    unit: MB/s
    simulated: 1000 * reads(case=each, pattern="random", threads=1)
  - id: [koutsoukos2023-005, koutsoukos2023-013]
    what: Random reads, 8 threads
    printed: {DRAM: 20480, Optane: 4341}
    unit: MB/s
    simulated: 1000 * reads(case=each, pattern="random", threads=8)
  - id: [koutsoukos2023-012, koutsoukos2023-020]
    what: Sequential writes, 1 thread
    printed: {DRAM: 969, Optane: 861}
    unit: MB/s
    simulated: 1000 * writes(case=each, pattern="individual", threads=1)
  - id: [koutsoukos2023-008, koutsoukos2023-016]
    what: Sequential writes, 8 threads
    printed: {DRAM: 7615, Optane: 2425}
    unit: MB/s
    simulated: 1000 * writes(case=each, pattern="individual", threads=8)
  - id: [koutsoukos2023-010, koutsoukos2023-018]
    what: Random writes, 1 thread
    printed: {DRAM: 324, Optane: 323}
    unit: MB/s
    simulated: 1000 * writes(case=each, pattern="random", threads=1)
  - id: [koutsoukos2023-006, koutsoukos2023-014]
    what: Random writes, 8 threads
    printed: {DRAM: 2529, Optane: 830}
    unit: MB/s
    simulated: 1000 * writes(case=each, pattern="random", threads=8)

plots:
  - &panel {title: Reads, source: koutsoukos2023-table4, run: reads, style: bars, x: threads, y: [bandwidth_gb_s, measured]}
  - {<<: *panel, title: "Writes, each line flushed and fenced", run: writes}
