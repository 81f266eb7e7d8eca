format: 1
title: A database should write its pages to Optane with at most eight threads
citation: >-
  Koutsoukos, Bhartia, Friedman, Klimovic and Alonso, "NVM: Is it Not Very Meaningful for
  Databases?", PVLDB 16(10), 2023, section 5.3.3 and figure 7.
claim: >-
  MySQL's throughput in TPC-C on one Optane DIMM is highest with 8 background write threads, and
  lower with 16.
mechanism: >-
  A few threads keep the media busy, and more of them only break up each other's XPLines in the
  write buffer.
hypothesis: true
fitted: false
notes:
  - >-
    Only MySQL's I/O is simulated: threads that write random pages of 16 KiB through a file system
    with DAX, one after the other. Their bandwidth stands in for the rate of transactions.
  - >-
    That leaves out the transactions, the log, the double-write buffer, checksums, syncs and locks.
    A real write thread spends time on these, so it takes more of them to saturate the DIMM. The
    paper's text prints no throughput, so the far bounds are guesses.
set: {cpu.cores: 24, pmem.dimms: 1, bus.channels: 4, dram.capacity: 64G}

runs:
  pages:
    kind: fio
    ioengine: psync
    rw: randwrite
    bs: 16k
    size: 4g
    norandommap: 1
    numjobs: [1, 2, 4, 8, 16]

rules:
  - what: Eight threads write more than one, two or four
    each: [1, 2, 4]
    holds: between(pages(numjobs=8) / pages(numjobs=each), 1, 8 / pages.numjobs(numjobs=each))
  - what: Sixteen write less than eight
    holds: between(pages(numjobs=16) / pages(numjobs=8), 0.5, 1)

broken:
  what: 32 Optane DIMMs, which sixteen threads cannot keep busy
  set: {pmem.dimms: 32}
  fails: Sixteen write less than eight

figures:
  - {what: The best number of write threads, printed: 8, unit: threads, simulated: 'best(pages, "numjobs")'}

plots:
  - title: Page writes
    source: koutsoukos2023-fig7, on a stand-in
    run: pages
    x: numjobs
    labels: {numjobs: write threads}
  - title: The best number of write threads
    source: koutsoukos2023, section 5.3.3
    run: figures
    style: bars
    x: figure
    y: [simulated, printed]
    labels: {y: threads}
