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

  fig4:
    title: Dynamic caches by their size
    finding: jibril2022

  fig5a:
    <<: &cold
      fitted: false
      set: {cache.size: 144K, ait.reach: 160K}
      notes:
        - >-
          One of the index's 100 subtrees runs on a hundredth of the CPU's and the AIT's caches. Each
          simulated query stands for a hundred of the paper's. A point is the mean of the second half
          of the queries so far.
        - >-
          The paper's text prints only the gains once the caches are warm. Its dynamic cache below a
          static one is left out.
    title: Exact matches from a cold start
    runs:
      cold:
        kind: elf-warm-up
        query: exact
        queries: 100000
        cases:
          PMem alone: {placement: pmem}
          2 levels: {placement: static, levels: 2}
          4 levels: {placement: static}
          6 levels: {placement: static, levels: 6}
          LLA: {placement: lla}
        after: [100, 1000, 3000, 10000, 30000, 100000]
    plots:
      - &curve
        title: Exact matches
        run: cold
        against: {case: PMem alone}
        inverse: true
        x: after
        y: query_ns
        levels: {LLA: 1.25, 4 levels: 1.3}
        labels: {after: hundreds of queries, query_ns: throughput over PMem alone (×)}

  fig6a:
    <<: *cold
    title: Ranges from a cold start
    runs:
      cold:
        kind: elf-warm-up
        query: range
        queries: 10000
        cases: &caches
          PMem alone: {placement: pmem}
          2 levels: {placement: static, levels: 2}
          4 levels: {placement: static}
          6 levels: {placement: static, levels: 6}
          naive: {placement: naive, cached_lists: 40000}
        after: [100, 300, 1000, 3000, 10000]
    plots:
      - {<<: *curve, title: 2% ranges, levels: {naive: 1.2, the best static cache: 1.5}}

  fig7a:
    <<: *cold
    title: Partial matches from a cold start
    runs:
      cold: {kind: elf-warm-up, query: partial, queries: 300, cases: *caches, after: [10, 30, 100, 300]}
    plots:
      - {<<: *curve, title: 2% partial matches, levels: {naive at most: 1.1, the best static cache: 1.4}}

  fig8:
    title: Sequential and parallel queries
    fitted: false
    set: {cpu.cores: 10, cache.size: 4M, ait.reach: 3M}
    notes:
      - >-
        Only the panels with 100 values in a column are simulated, on a fifth of the index and of the
        caches. A query's time is extended from slices, and starting a thread is assumed to take 15 µs.
    runs:
      parallel:
        kind: elf-parallel
        subtrees: 20
        query: [range, partial]
        placement: [pmem, static]
        threads: [1, 20]
        percent: [1, 5, 10, 25, 50, 100]
    plots:
      - &speedup
        title: Ranges
        run: parallel
        where: {query: range}
        against: {threads: 1}
        inverse: true
        x: percent
        y: query_ns
        levels: {100% range: 12}
        labels: {query_ns: throughput of 20 threads over one (×), percent: range (%)}
      - {<<: *speedup, title: Partial matches, where: {query: partial}}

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
  fig5b: &tpch It indexes TPC-H's table Lineitem, and xpsim's Elf only uniform data.
  fig6b: *tpch
  fig7b: *tpch
  table2: It describes the server.
