format: 1
title: Write only to near PMem
citation: >-
  Daase, Bollmeier, Benson and Rabl, "Maximizing Persistent Memory Bandwidth Utilization for OLAP
  Workloads", SIGMOD 2021, insight 9, section 4.4 and figure 10.
claim: >-
  Near writes reach 12.5 GB/s with 4 threads, far ones 7 GB/s with 8. Far non-temporal stores also
  read the media. With 18 far threads, the DIMMs write ten bytes for each one stored, and the
  threads get 500 MB/s.
mechanism: >-
  A far store must first gain ownership, which reads the line's directory state from the media and
  writes it back changed; only then does its data cross the link and get written.
hypothesis: true
fitted: true
notes:
  - >-
    The paper gives the 500 MB/s as an example of the worst amplification that it saw. PMIdioBench
    and Yang et al. measured a collapse of far writes to about the same rate.
  - >-
    The steps of a far store are a hypothesis. They were chosen among three with this finding in
    view, and the paper's far writes set `upi.directory_cache`.
  - The DIMMs' power window was chosen with this paper's bandwidths in view.

runs:
  writes:
    kind: pmem-olap
    op: write
    placement: [near, far]
    threads: [1, 4, 6, 8, 18, 24, 36]
    measured:
      - {placement: near, threads: 4, value: 12.5}
      - {placement: far, threads: 8, value: 7}
      - {placement: far, threads: 18, value: 0.5}

rules:
  - what: Far writes get about 56% of the near peak
    holds: between(max(writes(placement="far")) / max(writes(placement="near")), 0.42, 2 / 3)
  - what: Near writes reach their peak with 4 threads
    holds: near(writes(placement="near", threads=4), max(writes(placement="near")), 0.05)
  - what: Far writes reach theirs with 8 threads, and not with 4
    holds: >-
      near(writes(placement="far", threads=8), max(writes(placement="far")), 0.05) and
      between(writes(placement="far", threads=4) / max(writes(placement="far")), 0.5, 0.95)
  - what: For each byte stored, far writes read more of the media than near ones
    holds: >-
      between(writes.media_read_gb_s(placement="far") / writes(placement="far") -
      writes.media_read_gb_s(placement="near") / writes(placement="near"), 0.1, 10)
  - what: 18 far threads get about a fourteenth of what 8 do
    holds: between(writes(placement="far", threads=18) / writes(placement="far", threads=8), 0.048, 0.11)
  - what: The DIMMs then write about ten times what the threads store
    holds: >-
      between(writes.media_write_gb_s(placement="far", threads=18) /
      writes(placement="far", threads=18), 6.7, 15)
  - what: Still more far threads do not recover
    holds: between(writes(placement="far", threads=[24, 36]) / writes(placement="far", threads=8), 0.01, 0.11)

broken:
  what: a link without latency, and coherence that needs no directory in the memory
  set: {upi.latency: 0ns, upi.grant_latency: 0ns, upi.directory: false}
  where: {placement: far}
  fails:
    - Far writes get about 56% of the near peak
    - For each byte stored, far writes read more of the media than near ones

figures:
  - id: daase2021-055
    what: Near, 4 threads
    printed: 12.5
    unit: GB/s
    simulated: writes(placement="near", threads=4)
  - id: daase2021-056
    what: Far, 8 threads
    printed: 7
    unit: GB/s
    simulated: writes(placement="far", threads=8)
  - id: daase2021-059
    what: Far, 18 threads
    printed: 500
    unit: MB/s
    simulated: 1000 * writes(placement="far", threads=18)
  - id: daase2021-060
    what: Far, 18 threads, inside the DIMMs
    printed: 5
    unit: GB/s
    simulated: writes.media_write_gb_s(placement="far", threads=18)

plots:
  - title: Individual 4 KiB writes
    source: "daase2021-fig10, for one socket"
    run: writes
    x: threads
    y: [bandwidth_gb_s, measured]
