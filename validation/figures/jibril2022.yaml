format: 1
paper: Jibril et al., DAPD 2022
citation: >-
  Jibril, Götze, Broneske and Sattler, "Selective caching: a persistent memory approach for
  multi-dimensional index structures", Distributed and Parallel Databases 40, 2022. The measured
  points are those that its text prints.
count: {fig: 8, table: 2}

named:
  fig3:
    title: Queries on an Elf index in DRAM and in PMem
    fitted: false
    set: {cache.size: 2M, ait.reach: 2M}
    notes:
      - >-
        The index and the caches are scaled down about sevenfold, as in the finding jibril2022. The
        paper's text prints no runtimes, only how much longer they are in PMem.
      - >-
        The figure's bars for building the index are left out, since xpsim times only searches. A
        query that covers 100% is the same for a range and a partial match, and here covers ten
        thousand adjacent rows, so its time is not that of the paper's whole table.
    runs:
      elf:
        kind: elf
        subtrees: 14
        cases:
          exact: {query: exact}
          2% range: {query: range}
          100% range: {query: scan}
          2% partial: {query: partial}
          100% partial: {query: scan}
        placement: [dram, pmem]
    figures:
      - id: [jibril2022-010, jibril2022-011, jibril2022-012, jibril2022-013, jibril2022-014]
        what: Time in PMem over DRAM
        printed: {exact: 3.23, 2% range: 3.1, 100% range: 1.7, 2% partial: 3.36, 100% partial: 1.66}
        unit: ×
        simulated: >-
          elf.query_ns(case=each, placement="pmem") / elf.query_ns(case=each, placement="dram")
    plots:
      - title: Runtime
        run: elf
        style: bars
        x: case
        y: query_ns
        log: true
        labels: {query_ns: time for a query (ns)}
      - title: What PMem adds
        run: figures
        style: bars
        x: case
        y: [simulated, printed]
        labels: {y: time over that in DRAM (×)}

  table1:
    title: Idle latency and peak bandwidth of DRAM and Optane
    fitted: false
    set: {cpu.cores: 10, cache.size: 24M}
    notes:
      - >-
        The paper does not say how it measured these. Here a latency is that of one fenced 64 B load
        at a time. The prefetcher is off for it, since sequential DRAM reads gain so little in the
        table. A peak is the best of three thread counts with sequential 4 KiB accesses.
      - The server is apache-128 with the paper's 10 cores and their caches. xpsim has no flash.
    runs:
      idle:
        kind: sweep
        set: {cpu.prefetcher: false}
        op: load
        size: 64
        fence: access
        memory: [dram, pmem]
        cases: {sequential: {pattern: individual}, random: {pattern: random}}
      peak:
        kind: sweep
        size: 4K
        memory: [dram, pmem]
        op: [load, ntstore]
        threads: [4, 10, 20]
    figures:
      - id: [jibril2022-005, jibril2022-001]
        what: Sequential read
        printed: {DRAM: 80, PMem: 175}
        unit: ns
        simulated: 1000 / idle.operations_m_s(case="sequential", memory=each)
      - id: [jibril2022-006, jibril2022-002]
        what: Random read
        printed: {DRAM: 90, PMem: 325}
        unit: ns
        simulated: 1000 / idle.operations_m_s(case="random", memory=each)
      - id: [jibril2022-007, jibril2022-003]
        what: Read
        printed: {DRAM: 85, PMem: 32}
        unit: GB/s
        simulated: max(peak(op="load", memory=each))
      - id: [jibril2022-008, jibril2022-004]
        what: Write
        printed: {DRAM: 46, PMem: 13}
        unit: GB/s
        simulated: max(peak(op="ntstore", memory=each))
    plots:
      - &bars
        title: Idle latency
        run: figures
        where: {figure: [Sequential read, Random read]}
        style: bars
        x: figure
        y: [simulated, printed]
        labels: {y: latency (ns)}
      - {<<: *bars, title: Peak bandwidth, where: {figure: [Read, Write]}, labels: {y: bandwidth (GB/s)}}

not_reproduced:
  fig1: It is a diagram of the index.
  fig2: It is a diagram of the index's place in a pool.
  fig4: >-
    It sweeps the size of five dynamic caches. xpsim's Elf has neither LFU nor 2Q; the finding
    jibril2022 compares the other three at one size.
  fig5: >-
    It follows exact matches while the caches warm up, for several numbers of cached levels and also
    on TPC-H data. xpsim's Elf times only a warm index of uniform data, with four cached levels.
  fig6: >-
    It follows range queries while the caches warm up, for several numbers of cached levels and also
    on TPC-H data. xpsim's Elf times only a warm index of uniform data, with four cached levels.
  fig7: >-
    It follows partial matches while the caches warm up, for several numbers of cached levels and
    also on TPC-H data. xpsim's Elf times only a warm index of uniform data, with four cached levels.
  fig8: It compares parallel with sequential queries, and xpsim's Elf runs on one thread.
  table2: It describes the server.
