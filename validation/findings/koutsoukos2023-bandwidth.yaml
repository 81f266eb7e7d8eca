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
notes:
  - >-
    The server is apache-128 with the 24 cores, 2 Optane DIMMs and 4 DRAM channels that the paper
    states. Accesses are 64 B in DRAM and 256 B in Optane.
  - >-
    The paper flushes and fences "after each store", which is taken to mean each 64 B line. Its
    loads are too fast for a fence that orders loads, so these have none.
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
  writes:
    kind: sweep
    op: clwb
    fence_every: 64
    cases: *memories
    pattern: [individual, random]
    threads: [1, 8]

rules:
  - what: One thread reads about 2 to 3 times as fast from DRAM
    holds: 1.7 < reads(case="DRAM", threads=1) / reads(case="Optane", threads=1) < 3.5
  - what: One thread writes about equally fast
    holds: near(writes(case="DRAM", threads=1), writes(case="Optane", threads=1), 0.25)
  - what: Eight threads read over 4 times as fast from DRAM
    holds: reads(case="DRAM", threads=8) / reads(case="Optane", threads=8) > 4
  - what: Eight threads write over twice as fast to DRAM
    holds: writes(case="DRAM", threads=8) / writes(case="Optane", threads=8) > 2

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
  - {title: Reads, run: reads, style: bars, x: threads}
  - {title: "Writes, each line flushed and fenced", run: writes, style: bars, x: threads}
