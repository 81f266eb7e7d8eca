format: 1
title: Do not mix reads and writes
citation: >-
  Daase, Bollmeier, Benson and Rabl, "Maximizing Persistent Memory Bandwidth Utilization for OLAP
  Workloads", SIGMOD 2021, insight 11, section 5.1 and figure 11.
claim: >-
  One writer slows 30 readers more than one more reader does. Readers and writers harm each other.
  With the thread counts that suit each alone, both fall to a third, so they would finish sooner if
  they took turns.
mechanism: >-
  Reads and writes spend one power budget, in which a written byte costs about three read ones, and
  the backlog that either causes makes the DIMM's buffers work worse for the other.
hypothesis: true
fitted: true
notes:
  - How a backlog disturbs the DIMM's buffers is a hypothesis.
  - The writes are not fenced, as in the authors' script for this figure.
  - >-
    The paper prints 31 GB/s for 30 readers here, but 40 GB/s for 18 and for 36 readers in section
    3.3. Its other read figures here are relative to the 31, and so the rules compare with 30
    readers alone.
  - The thread counts that suit each alone are taken to be 18 readers, and 4 or 6 writers.
  - The DIMMs' power window was chosen with this paper's bandwidths in view.

runs:
  mixed: &mixed
    kind: pmem-olap
    op: read
    fenced: false
    threads: [1, 8, 18, 30]
    rivals: [1, 4, 6]
    measured: [{threads: 30, rivals: 1, value: 26}]
  writers: # The same points, with the rates that the paper prints for their writers.
    <<: *mixed
    measured: [{threads: 1, rivals: 4, value: 12}, {threads: 1, rivals: 6, value: 12}]
  reads: {kind: pmem-olap, op: read, threads: [18, 30]}
  writes: {kind: pmem-olap, op: write, fenced: false, threads: [4, 6]}
  joined: {kind: pmem-olap, op: read, threads: 30, rivals: 1, rival_op: read}

rules:
  - what: One writer leaves 30 readers about 84% of their rate
    holds: between(mixed.group1_gb_s(threads=30, rivals=1) / reads(threads=30), 0.77, 0.92)
  - what: One more reader leaves them about 94%
    holds: between(joined.group1_gb_s / reads(threads=30), 0.9, 0.97)
  - what: So the writer slows them more than the reader does
    holds: between(mixed.group1_gb_s(threads=30, rivals=1) / joined.group1_gb_s, 0.85, 0.95)
  - what: 6 writers leave them about 45%
    holds: between(mixed.group1_gb_s(threads=30, rivals=6) / reads(threads=30), 0.3, 0.67)
  - what: 4 and 6 writers slow any number of readers more than one does
    each: [4, 6]
    holds: between(mixed.group1_gb_s(rivals=each) / mixed.group1_gb_s(rivals=1), 0.2, 0.95)
  - what: One reader leaves 4 or 6 writers about 92% of their peak
    holds: between(mixed.group2_gb_s(threads=1, rivals=[4, 6]) / max(writes), 0.88, 0.96)
  - what: 30 readers leave 4 writers about 40%
    holds: between(mixed.group2_gb_s(threads=30, rivals=4) / max(writes), 0.27, 0.6)
  - what: 8, 18 and 30 readers slow any number of writers more than one does
    each: [8, 18, 30]
    holds: between(mixed.group2_gb_s(threads=each) / mixed.group2_gb_s(threads=1), 0.2, 0.98)
  - what: Beside those readers, 6 writers get a little less than 4
    holds: >-
      between(mixed.group2_gb_s(threads=[8, 18, 30], rivals=6) /
      mixed.group2_gb_s(threads=[8, 18, 30], rivals=4), 0.8, 1)
  - what: No mix beats reads alone
    holds: between(max(mixed) / max(reads), 0.6, 1)
  - what: 18 readers and 4 or 6 writers each fall to about a third
    each: [4, 6]
    holds: >-
      between(mixed.group1_gb_s(threads=18, rivals=each) / max(reads), 0.22, 0.5) and
      between(mixed.group2_gb_s(threads=18, rivals=each) / max(writes), 0.22, 0.5)
  - what: One after the other, they would need about two thirds of the time
    each: [4, 6]
    holds: >-
      between(mixed.group1_gb_s(threads=18, rivals=each) / max(reads) +
      mixed.group2_gb_s(threads=18, rivals=each) / max(writes), 0.54, 0.82)

broken:
  what: 48 DIMMs on as many channels, enough for readers and writers alike
  set: {pmem.dimms: 48, bus.channels: 48, bus.controllers: 16}
  fails: 6 writers leave them about 45%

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
  - id: daase2021-076
    what: 18 readers over their peak, by writers
    printed: {4: 33, 6: 33}
    unit: "%"
    simulated: 100 * mixed.group1_gb_s(threads=18, rivals=each) / max(reads)
  - id: daase2021-076
    what: Writers beside 18 readers over their peak, by writers
    printed: {4: 33, 6: 33}
    unit: "%"
    simulated: 100 * mixed.group2_gb_s(threads=18, rivals=each) / max(writes)

plots:
  - title: Reads
    source: daase2021-fig11
    run: mixed
    style: bars
    x: rivals
    y: [group1_gb_s, measured]
    labels: {threads: readers, rivals: writers, y: read bandwidth (GB/s)}
    levels: {30 readers alone: 31}
  - title: Writes
    source: daase2021-fig11
    run: writers
    style: bars
    x: rivals
    y: [group2_gb_s, measured]
    labels: {threads: readers, rivals: writers, y: write bandwidth (GB/s)}
    levels: {6 writers alone: 13}
