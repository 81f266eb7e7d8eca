format: 1
title: Write in chunks of 4 KiB, or else of 256 B
citation: >-
  Daase, Bollmeier, Benson and Rabl, "Maximizing Persistent Memory Bandwidth Utilization for OLAP
  Workloads", SIGMOD 2021, insight 6, section 4.1 and figure 7.
claim: >-
  Writes peak at 4 KiB. With more than 18 threads the peak is at 256 B instead, and larger writes
  are slower. 64 B writes are much faster in a region for each thread than in a shared one.
mechanism: >-
  An XPLine is written once only if all its lines meet in the write buffer: a fenced 256 B write
  delivers them together, a longer one mixes with other threads' lines, and lines of one XPLine
  from different threads seldom meet at all.
hypothesis: true
fitted: true
notes:
  - >-
    The grouped results assume that the threads have drifted apart, each to its own place in the
    shared range, as unsynchronised threads do over a real run. Nobody has measured that.
  - That waiting writes overtake each other, and which XPLine leaves the buffer, are hypotheses.
  - The DIMMs' power window was chosen with this paper's bandwidths in view.

runs:
  writes:
    kind: pmem-olap
    op: write
    pattern: [grouped, individual]
    threads: [4, 6, 24, 36]
    size: [64, 256, 1K, 4K, 16K, 64K, 1M]
    measured:
      - {pattern: grouped, threads: 36, size: 64, value: 2.6}
      - {pattern: individual, threads: 36, size: 64, value: 9.6}
      - {pattern: grouped, threads: 24, size: 256, value: 10}
      - {pattern: grouped, threads: 36, size: 256, value: 10}
      - {pattern: individual, threads: 24, size: 256, value: 10}
      - {pattern: individual, threads: 36, size: 256, value: 10}
      - {pattern: grouped, threads: 4, size: 4K, value: 12.5}
      - {pattern: grouped, threads: 6, size: 4K, value: 12.5}

rules:
  - what: 4 KiB writes reach the peak
    each: [grouped, individual]
    holds: near(max(writes(pattern=each, size="4K")), max(writes(pattern=each)), 0.05)
  - what: 24 and 36 threads get about 80% of it with 256 B writes
    each: [grouped, individual]
    holds: between(writes(pattern=each, threads=[24, 36], size=256) / max(writes), 0.71, 0.89)
  - what: They get less with 4 KiB writes than with 256 B
    each: [grouped, individual]
    holds: >-
      between(writes(pattern=each, threads=[24, 36], size="4K") /
      writes(pattern=each, threads=[24, 36], size=256), 0.41, 0.95)
  - what: With still larger writes they get about 55% of it
    each: [16K, 64K, 1M]
    holds: between(writes(threads=[24, 36], size=each) / writes(threads=[24, 36], size=256), 0.41, 0.74)
  - what: With 36 threads, grouped 64 B writes get about a quarter of 256 B ones
    holds: >-
      between(writes(pattern="grouped", threads=36, size=64) /
      writes(pattern="grouped", threads=36, size=256), 0.17, 0.39)
  - what: Individual 64 B writes are about 3.7 times as fast as grouped ones
    holds: >-
      between(writes(pattern="individual", threads=36, size=64) /
      writes(pattern="grouped", threads=36, size=64), 2.5, 5.5)

broken:
  what: media that writes single lines, so that there is nothing to combine
  set: {dimm.xpline: 64, media.reference_xpline: 64}
  fails: With 36 threads, grouped 64 B writes get about a quarter of 256 B ones

figures:
  - id: daase2021-038
    what: Grouped 64 B, 36 threads
    printed: 2.6
    unit: GB/s
    simulated: writes(pattern="grouped", threads=36, size=64)
  - id: daase2021-039
    what: Individual 64 B, 36 threads
    printed: 9.6
    unit: GB/s
    simulated: writes(pattern="individual", threads=36, size=64)
  - id: daase2021-040
    what: Grouped 4 KiB, peak
    printed: 12.6
    unit: GB/s
    simulated: max(writes(pattern="grouped", size="4K"))

plots:
  - title: Grouped
    source: "daase2021-fig7a, in part"
    run: writes
    where: {pattern: grouped}
    x: size
    y: [bandwidth_gb_s, measured]
  - title: Individual
    source: "daase2021-fig7b, in part"
    run: writes
    where: {pattern: individual}
    x: size
    y: [bandwidth_gb_s, measured]
