format: 1
title: Memory Mode adds DRAM traffic and gains nothing
citation: >-
  Koutsoukos, Bhartia, Friedman, Klimovic and Alonso, "NVM: Is it Not Very Meaningful for
  Databases?", PVLDB 16(10), 2023, sections 4.1 and 4.4, and figure 3.
claim: >-
  Most queries run as fast in Memory Mode as with DRAM alone, or under 5% slower, and all of them
  read and write more DRAM.
mechanism: >-
  DRAM is a direct-mapped cache, so every write first reads its tag, and every miss adds a DRAM
  write for the line that it fetches from Optane.
notes:
  - >-
    The paper runs TPC-H on database engines. The stand-in here is 8 threads that read a table's 8 KiB
    pages in shuffled order and update 4 random lines of a 2 GiB hash table for each, with no
    computation to hide the memory. DRAM alone cannot hold the larger table, and the paper's SSD is
    not simulated.
  - No measurement calibrates Memory Mode, and the paper prints no figure for it.
set: {cpu.cores: 24, pmem.dimms: 2, bus.channels: 4, dram.capacity: 64G}

runs:
  query:
    kind: groups
    groups:
      workers:
        count: 8
        operations:
          - steps:
              - {op: load, size: 8K, range: {memory: dram, base: 2G, size: 32G, order: shuffled}}
              - &update {op: store, size: 64, range: {memory: dram, size: 2G, order: random}}
              - *update
              - *update
              - *update
    cases:
      DRAM, 32 GiB: {}
      Memory Mode, 32 GiB: {set: {pmem.mode: memory}}
      Memory Mode, 96 GiB:
        set: {pmem.mode: memory}
        groups:
          workers:
            count: 8
            operations:
              - steps:
                  - {op: load, size: 8K, range: {memory: dram, base: 2G, size: 96G, order: shuffled}}
                  - *update
                  - *update
                  - *update
                  - *update

rules:
  - what: A table that fits DRAM runs as fast, or under 5% slower
    holds: 0.95 < query(case="Memory Mode, 32 GiB") / query(case="DRAM, 32 GiB") < 1.02
  - what: A larger table gains nothing either
    holds: query(case="Memory Mode, 96 GiB") / query(case="DRAM, 32 GiB") < 1.02
  - what: More DRAM is read for each byte of the query
    each: ["Memory Mode, 32 GiB", "Memory Mode, 96 GiB"]
    holds: query.dram_read_gb_s(case=each) / query(case=each) > query.dram_read_gb_s(case="DRAM, 32 GiB") / query(case="DRAM, 32 GiB")
  - what: With the larger table, more DRAM is written too
    holds: >-
      query.dram_write_gb_s(case="Memory Mode, 96 GiB") / query(case="Memory Mode, 96 GiB") >
      query.dram_write_gb_s(case="DRAM, 32 GiB") / query(case="DRAM, 32 GiB")

tables:
  - &traffic
    run: query
    y: [bandwidth_gb_s, dram_read_gb_s, dram_write_gb_s, pmem_read_gb_s, pmem_write_gb_s]
    title: Traffic in GB/s, by the size of the table
    labels: {y: GB/s, bandwidth_gb_s: query, dram_read_gb_s: DRAM reads, dram_write_gb_s: DRAM writes, pmem_read_gb_s: Optane reads, pmem_write_gb_s: Optane writes}

plots:
  - {<<: *traffic, style: bars, x: case}
