format: 1
title: Do not mix reads and writes
citation: >-
  Daase, Bollmeier, Benson and Rabl, "Maximizing Persistent Memory Bandwidth Utilization for OLAP
  Workloads", SIGMOD 2021, insight 11, section 5.1 and figure 11.
claim: >-
  One writer slows 30 readers more than one more reader does. Readers and writers harm each other,
  and together get less than if they took turns.
mechanism: >-
  Reads and writes spend one power budget, in which a written byte costs about three read ones, and
  the backlog that either causes makes the DIMM's buffers work worse for the other.
notes:
  - The writes are not fenced, as in the authors' script for this figure.
  - >-
    The paper prints 31 GB/s for 30 readers here, but 40 GB/s for 18 and for 36 readers in section
    3.3. Its other read figures here are relative to the 31.

runs:
  mixed: {kind: pmem-olap, op: read, fenced: false, threads: [1, 8, 18, 30], rivals: [1, 4, 6]}
  reads: {kind: pmem-olap, op: read, threads: [18, 30]}
  writes: {kind: pmem-olap, op: write, fenced: false, threads: [4, 6]}
  joined: {kind: pmem-olap, op: read, threads: 30, rivals: 1, rival_op: read}

rules:
  - what: One writer slows 30 readers more than another reader does
    holds: mixed.group1_gb_s(threads=30, rivals=1) < joined.group1_gb_s
  - what: More writers slow them more
    holds: mixed.group1_gb_s(threads=30, rivals=[4, 6]) < mixed.group1_gb_s(threads=30, rivals=1)
  - what: More readers slow the writers
    holds: mixed.group2_gb_s(threads=30, rivals=[4, 6]) < mixed.group2_gb_s(threads=1, rivals=[4, 6])
  - what: No mix beats reads alone
    holds: max(mixed) < max(reads)
  - what: 18 readers and 6 writers would finish sooner one after the other
    holds: >-
      mixed.group1_gb_s(threads=18, rivals=6) / max(reads) +
      mixed.group2_gb_s(threads=18, rivals=6) / max(writes) < 1

figures:
  - id: daase2021-066
    what: 30 readers alone
    printed: 31
    unit: GB/s
    simulated: reads(threads=30)
  - id: daase2021-067
    what: 6 writers alone
    printed: 13
    unit: GB/s
    simulated: writes(threads=6)
  - id: daase2021-068
    what: 30 readers beside 1 writer
    printed: 26
    unit: GB/s
    simulated: mixed.group1_gb_s(threads=30, rivals=1)
  - id: daase2021-069
    what: 30 readers beside 1 reader
    printed: 29
    unit: GB/s
    simulated: joined.group1_gb_s
  - id: daase2021-071
    what: 4 writers beside 1 reader
    printed: 12
    unit: GB/s
    simulated: mixed.group2_gb_s(threads=1, rivals=4)
  - id: daase2021-072
    what: 6 writers beside 1 reader
    printed: 12
    unit: GB/s
    simulated: mixed.group2_gb_s(threads=1, rivals=6)
  - id: daase2021-070
    what: 30 readers beside 6 writers, over alone
    printed: 45
    unit: "%"
    simulated: 100 * mixed.group1_gb_s(threads=30, rivals=6) / reads(threads=30)
  - id: daase2021-073
    what: 4 writers beside 30 readers, over their peak
    printed: 40
    unit: "%"
    simulated: 100 * mixed.group2_gb_s(threads=30, rivals=4) / max(writes)

plots:
  - title: Reads
    run: mixed
    x: threads
    y: group1_gb_s
    labels: {threads: readers, rivals: writers, group1_gb_s: GB/s}
  - title: Writes
    run: mixed
    x: threads
    y: group2_gb_s
    labels: {threads: readers, rivals: writers, group2_gb_s: GB/s}
