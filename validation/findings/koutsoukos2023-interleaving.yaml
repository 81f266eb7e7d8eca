format: 1
title: A second DIMM hardly helps a database whose checkpoints have one writer
citation: >-
  Koutsoukos, Bhartia, Friedman, Klimovic and Alonso, "NVM: Is it Not Very Meaningful for
  Databases?", PVLDB 16(10), 2023, section 5.3.7 and table 7.
claim: >-
  Interleaving two DIMMs doubles the bandwidth, yet PostgreSQL gains only 11% to 24% in TPC-C with
  16 users or more, since it waits for its checkpoints. With fewer checkpoints, the DIMMs' bandwidth
  becomes the limit.
mechanism: >-
  One thread spends much of each write in the kernel, so it can use little more than one DIMM, while
  many threads are limited by the media, of which there is twice as much.
hypothesis: false
fitted: false
notes:
  - >-
    Only PostgreSQL's I/O is simulated: random pages of 8 KiB, written through a file system with
    DAX. One thread stands for the checkpointer, and 16 for backends that write their own pages.
    Their bandwidth stands in for the rate of transactions, which leaves out the transactions, the
    log, reads, syncs and locks.
  - >-
    The paper measures the run with fewer checkpoints only on two DIMMs. So the doubling is what it
    states of the hardware, and not one of its measurements.
set: {cpu.cores: 24, bus.channels: 4, dram.capacity: 64G}

runs:
  pages:
    kind: fio
    set: {pmem.dimms: [1, 2]}
    ioengine: psync
    rw: randwrite
    bs: 8k
    size: 4g
    norandommap: 1
    cases: {checkpointer: {numjobs: 1}, backends: {numjobs: 16}}

rules:
  - what: The checkpointer gains about a fifth
    holds: >-
      between(pages(case="checkpointer", pmem_dimms=2) / pages(case="checkpointer", pmem_dimms=1),
      1.09, 1.31)
  - what: Many writers get about twice as much
    holds: >-
      between(pages(case="backends", pmem_dimms=2) / pages(case="backends", pmem_dimms=1), 1.41, 2.83)

broken:
  what: a kernel whose write calls take no time
  set: {os.write_call: 0ns}
  where: {case: checkpointer}
  fails: The checkpointer gains about a fifth

figures:
  - what: Two DIMMs over one
    printed: {checkpointer: 1.11}
    up_to: 1.24
    unit: ×
    simulated: pages(case=each, pmem_dimms=2) / pages(case=each, pmem_dimms=1)

plots:
  - title: What the second DIMM adds
    source: koutsoukos2023-table7, on a stand-in
    run: pages
    against: {pmem_dimms: 1}
    style: bars
    x: case
    levels: {"checkpoints, 128 users": 1.11, "checkpoints, 64 users": 1.24}
    labels: {bandwidth_gb_s: two DIMMs over one (×)}
