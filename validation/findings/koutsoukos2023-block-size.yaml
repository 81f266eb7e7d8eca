format: 1
title: Large blocks suit random reads, and small ones suit many writers
citation: >-
  Koutsoukos, Bhartia, Friedman, Klimovic and Alonso, "NVM: Is it Not Very Meaningful for
  Databases?", PVLDB 16(10), 2023, sections 4.2, 4.3 and 5.3.5, and table 6.
claim: >-
  Random reads of 8 KiB and more get about the bandwidth of sequential ones. MySQL runs TPC-C a
  little slower on 1 KiB blocks than on 4 KiB blocks with few users, and up to 12% faster with many.
mechanism: >-
  A large block spreads the cost of a call and of its first miss over many lines, but many threads
  that write large blocks at once overflow the DIMM's write buffer.
hypothesis: true
fitted: false
notes:
  - >-
    Only the engines' I/O is simulated. The reads are PostgreSQL's pages of 8 KiB and MySQL's of
    16 KiB, by 8 threads from two DIMMs with DAX. The writes go to one DIMM, with O_DIRECT and
    without DAX. Each block is a request of its own to a random place, and the blocks of a 16 KiB
    page share the 2.5 µs of one call.
  - >-
    The paper does not say how many of its users write at once. Here one in eight does, so 1 to 16
    threads stand for 8 to 128 users, and their bandwidth for the rate of transactions. That leaves
    out the transactions, the log, the buffer pool and the file system's extents and journal, which
    all dilute the effect in the paper. So the rules allow a factor of 2, and ask for half of the
    smallest printed gain.
set: {cpu.cores: 24, bus.channels: 4, dram.capacity: 64G}

runs:
  reads:
    kind: fio
    set: {pmem.dimms: 2}
    ioengine: psync
    size: 4g
    norandommap: 1
    numjobs: 8
    rw: [read, randread]
    bs: [8k, 16k]
  writes:
    kind: fio
    set: {pmem.dimms: 1, os.dax: false, software.fio_io: 0ns, software.fio_random: 0ns}
    ioengine: psync
    direct: 1
    rw: randwrite
    size: 4g
    norandommap: 1
    cases:
      1 KiB: {bs: 1k, set: {os.write_call: 156ns}}
      4 KiB: {bs: 4k, set: {os.write_call: 625ns}}
    numjobs: [1, 2, 4, 8, 16]

rules:
  - what: Random reads of large blocks get about as much as sequential ones
    each: [8k, 16k]
    holds: near(reads(rw="randread", bs=each) / reads(rw="read", bs=each), 1, 0.2)
  - what: With few users, 1 KiB blocks are slower
    each: [1, 2]
    holds: between(writes(case="1 KiB", numjobs=each) / writes(case="4 KiB", numjobs=each), 0.5, 1)
  - what: With many users, they are faster
    each: [4, 8, 16]
    holds: between(writes(case="1 KiB", numjobs=each) / writes(case="4 KiB", numjobs=each), 1.02, 2)

broken:
  what: a DIMM that takes 5 µs to translate an address that it has not seen lately
  set: {ait.miss_latency: 5000ns}
  where: {rw: randread}
  fails: Random reads of large blocks get about as much as sequential ones

figures:
  - what: 1 KiB over 4 KiB blocks
    printed: {1: 0.984, 2: 0.975, 4: 1.039, 8: 1.037, 16: 1.116}
    unit: ×
    simulated: writes(case="1 KiB", numjobs=each) / writes(case="4 KiB", numjobs=each)

plots:
  - title: Reads
    source: koutsoukos2023, section 4.2
    run: reads
    style: bars
    x: bs
    labels: {bs: block size, read: sequential, randread: random}
  - title: Writes
    source: koutsoukos2023-table6, on a stand-in
    run: figures
    style: bars
    x: case
    y: [simulated, printed]
    labels: {case: "threads, one for 8 users", y: 1 KiB over 4 KiB blocks (×)}
