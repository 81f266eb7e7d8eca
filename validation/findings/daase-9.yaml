format: 1
title: Write only to near PMem
citation: >-
  Daase, Bollmeier, Benson and Rabl, "Maximizing Persistent Memory Bandwidth Utilization for OLAP
  Workloads", SIGMOD 2021, insight 9, section 4.4 and figure 10.
claim: >-
  Near writes reach 12.5 GB/s with 4 threads, far ones 7 GB/s with 8. Far non-temporal stores also
  read the media, and more far threads make them slower.
mechanism: >-
  A far store must first gain ownership, which reads the line's directory state from the media and
  writes it back changed; only then does its data cross the link and get written.
notes:
  - >-
    For 18 far threads the paper gives 500 MB/s as an example of the worst amplification that it
    saw, a fourteenth of its own peak.

runs:
  writes: {kind: pmem-olap, op: write, placement: [near, far], threads: [1, 4, 6, 8, 18, 24, 36]}

rules:
  - what: Far writes get under two thirds of the near peak
    holds: max(writes(placement="far")) / max(writes(placement="near")) < 2 / 3
  - what: They need more threads to get there
    holds: >-
      writes(placement="far", threads=4) / max(writes(placement="far")) <
      writes(placement="near", threads=4) / max(writes(placement="near"))
  - what: They read the media
    holds: writes.media_read_bytes(placement="far") > writes.media_read_bytes(placement="near")
  - what: Many far threads write less than 8
    holds: writes(placement="far", threads=[18, 24, 36]) < writes(placement="far", threads=8)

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
    simulated: writes.media_write_bytes(placement="far", threads=18) / writes.simulated_ns(placement="far", threads=18)

plots:
  - {title: Individual 4 KiB writes, run: writes, x: threads}
