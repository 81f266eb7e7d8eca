format: 1
title: Caching the top of an index in DRAM wins back much of what PMem costs
citation: >-
  Jibril, Götze, Broneske and Sattler, "Selective caching: a persistent memory approach for
  multi-dimensional index structures", Distributed and Parallel Databases 40, 2022, sections 5.3
  to 6.
claim: >-
  Exact-match queries on an Elf index take 223% longer in PMem than in DRAM, and about 150% longer
  with the top four levels cached in DRAM. Narrow ranges and partial matches behave alike, and full
  ranges lose much less. Of the dynamic caches, naive and LLA can pay off once they are warm, and
  LRU, LFU and 2Q never do. Four is the best number of cached levels. Twenty threads scan the whole
  index 12 times as fast as one.
mechanism: >-
  A search is a chain of dependent loads, so it pays PMem's whole latency for each node that misses
  the CPU's caches; a DRAM copy saves that for the nodes that many searches share, but the hash
  table that finds the copy adds a miss of its own.
hypothesis: false
fitted: false
notes:
  - >-
    Scaled down about sevenfold. The paper indexes 100 million uniform rows of 10 columns with 100
    values each. Here one of that index's 100 subtrees is built, with a million rows and nodes of
    the paper's lengths, and is laid out 14 times; each query goes to one of the 14. The CPU's
    caches (14.75 MiB for one thread), the AIT cache and the dynamic caches (1 and 4 million lists)
    shrink in proportion. Thousands of queries are timed, where the paper times up to a million.
  - >-
    The paper does not say which columns its partial matches leave open; here they are the third,
    sixth and ninth. A scan is a 100% range over ten thousand adjacent rows, and stands for the 100%
    partial match too. The TPC-H data, and a dynamic cache below a static one, are not simulated.
  - >-
    The sizes of the dynamic caches and the counts of queries in the warm-up are named as in the
    paper, and are a hundredth of that here. The warm-up runs on one subtree, with a hundredth of the
    CPU's and the AIT's caches. Parallel queries run on 20 subtrees, and their time is extended from
    slices. Starting a thread is assumed to take 15 µs.
  - >-
    The search's instructions are assumed costs, not fitted to the paper. The top four levels are a
    larger share of this Elf than the 3% that the paper reports.
machine: apache-128
set: {cache.size: 2M, ait.reach: 2M}

runs:
  elf:
    kind: elf
    subtrees: 14
    cases:
      exact: {query: exact, cached_lists: 10000}
      range: {query: range, cached_lists: 40000}
      partial: {query: partial, cached_lists: 40000}
    placement: [dram, pmem, static, naive, lru, lla]
  scans: {kind: elf, subtrees: 14, query: scan, placement: [dram, pmem]}
  sizes:
    kind: elf
    subtrees: 14
    query: [exact, range]
    placement: [pmem, naive, lru, lfu, 2q, lla]
    cases:
      64K lists: {cached_lists: 640}
      1M lists: {cached_lists: 10000}
      4M lists: {cached_lists: 40000}
  top: {kind: elf, subtrees: 14, query: exact, placement: [pmem, static], levels: [1, 2, 3, 4, 6]}
  top_range: {kind: elf, subtrees: 14, query: range, placement: static, levels: [4, 6]}
  cold:
    kind: elf-warm-up
    set: {cache.size: 144K, ait.reach: 160K}
    query: exact
    queries: 20000
    placement: [pmem, static, lla]
    cases:
      10K queries: {after: 100}
      100K queries: {after: 1000}
      1M queries: {after: 10000}
      2M queries: {after: 20000}
  parallel:
    kind: elf-parallel
    set: {cpu.cores: 10, cache.size: 4M, ait.reach: 3M}
    subtrees: 20
    percent: [5, 100]
    placement: [pmem, static]
    threads: [1, 20]

rules:
  - what: The index returns what a scan of the table returns
    holds: sum(elf.wrong_answers, scans.wrong_answers, parallel.wrong_answers) == 0
  - what: Exact matches take 3.23 times as long in PMem
    holds: >-
      near(elf.query_ns(case="exact", placement="pmem") /
      elf.query_ns(case="exact", placement="dram"), 3.23, 0.2)
  - what: With static caching they take 2.5 times as long
    holds: >-
      near(elf.query_ns(case="exact", placement="static") /
      elf.query_ns(case="exact", placement="dram"), 2.5, 0.2)
  - what: 2% ranges take about 3.1 times as long in PMem
    holds: >-
      between(elf.query_ns(case="range", placement="pmem") /
      elf.query_ns(case="range", placement="dram"), 2.07, 4.65)
  - what: 2% partial matches take about 3.4 times as long
    holds: >-
      between(elf.query_ns(case="partial", placement="pmem") /
      elf.query_ns(case="partial", placement="dram"), 2.24, 5.04)
  - what: A 100% range takes only about 1.7 times as long
    holds: between(scans.query_ns(placement="pmem") / scans.query_ns(placement="dram"), 1.3, 2.2)
  - what: So it suffers about half as much from PMem as a 2% range
    holds: >-
      between((scans.query_ns(placement="pmem") / scans.query_ns(placement="dram")) /
      (elf.query_ns(case="range", placement="pmem") / elf.query_ns(case="range", placement="dram")),
      0.41, 0.74)
  - what: Static caching speeds exact matches up by about 30%
    holds: >-
      between(elf.query_ns(case="exact", placement="pmem") /
      elf.query_ns(case="exact", placement="static"), 1.14, 1.48)
  - what: It speeds ranges up by about 50%
    holds: >-
      between(elf.query_ns(case="range", placement="pmem") /
      elf.query_ns(case="range", placement="static"), 1.22, 1.84)
  - what: It speeds partial matches up by about 40%
    holds: >-
      between(elf.query_ns(case="partial", placement="pmem") /
      elf.query_ns(case="partial", placement="static"), 1.18, 1.66)
  - what: Static caching beats every dynamic cache
    each: [exact, range, partial]
    holds: >-
      between(elf.query_ns(case=each, placement=["naive", "lru", "lla"]) /
      elf.query_ns(case=each, placement="static"), 1, 3)
  - what: LLA speeds exact matches up by about 25%
    holds: >-
      between(elf.query_ns(case="exact", placement="pmem") /
      elf.query_ns(case="exact", placement="lla"), 1.12, 1.4)
  - what: The naive cache speeds ranges up by about 20%
    holds: >-
      between(elf.query_ns(case="range", placement="pmem") /
      elf.query_ns(case="range", placement="naive"), 1.1, 1.31)
  - what: It speeds partial matches up by 5 to 10%
    holds: >-
      between(elf.query_ns(case="partial", placement="pmem") /
      elf.query_ns(case="partial", placement="naive"), 1.02, 1.15)
  - what: LLA is the better of the two for exact matches
    holds: >-
      between(elf.query_ns(case="exact", placement="naive") /
      elf.query_ns(case="exact", placement="lla"), 1, 1.5)
  - what: The naive cache is the better for the other queries
    each: [range, partial]
    holds: >-
      between(elf.query_ns(case=each, placement="lla") /
      elf.query_ns(case=each, placement="naive"), 1, 1.5)
  - what: LRU never pays off
    each: [exact, range, partial]
    holds: >-
      between(elf.query_ns(case=each, placement="lru") /
      elf.query_ns(case=each, placement="pmem"), 1, 3)
  - what: LRU, LFU and 2Q pay off at no size
    each: [exact, range]
    holds: >-
      between(sizes.query_ns(query=each, placement=["lru", "lfu", "2q"]) /
      elf.query_ns(case=each, placement="pmem"), 1, 3)
  - what: For exact matches, no other size beats LLA with a million lists
    each: [64K lists, 4M lists]
    holds: >-
      between(sizes.query_ns(query="exact", placement=["naive", "lla"], case=each) /
      sizes.query_ns(query="exact", placement="lla", case="1M lists"), 1, 1.5)
  - what: For ranges, none beats the naive cache with four million
    each: [64K lists, 1M lists]
    holds: >-
      between(sizes.query_ns(query="range", placement=["naive", "lla"], case=each) /
      sizes.query_ns(query="range", placement="naive", case="4M lists"), 1, 1.5)
  - what: One or two cached levels help a little
    each: [1, 2]
    holds: >-
      between(top.query_ns(placement="pmem", levels=each) /
      top.query_ns(placement="static", levels=each), 1, 1.15)
  - what: Exact matches are slower with three or six cached levels than with four
    each: [3, 6]
    holds: >-
      between(top.query_ns(placement="static", levels=each) /
      top.query_ns(placement="static", levels=4), 1, 1.3)
  - what: Ranges lose little with more than four
    holds: between(top_range.query_ns(levels=6) / top_range.query_ns(levels=4), 0.95, 1.1)
  - what: LLA starts slower than PMem alone
    holds: >-
      between(cold.query_ns(placement="lla", case="10K queries") /
      cold.query_ns(placement="pmem", case="10K queries"), 1, 3)
  - what: It takes the longest to warm up
    each: [pmem, static]
    holds: >-
      between((cold.query_ns(placement="lla", case="100K queries") /
      cold.query_ns(placement="lla", case="2M queries")) /
      (cold.query_ns(placement=each, case="100K queries") /
      cold.query_ns(placement=each, case="2M queries")), 1, 3)
  - what: After two million queries it is ahead, by up to 25%
    holds: >-
      between(cold.query_ns(placement="pmem", case="2M queries") /
      cold.query_ns(placement="lla", case="2M queries"), 1, 1.4)
  - what: Twenty threads run a 100% range about 12 times as fast
    each: [pmem, static]
    holds: >-
      between(parallel.query_ns(percent=100, placement=each, threads=1) /
      parallel.query_ns(percent=100, placement=each, threads=20), 8, 18)
  - what: Static caching hardly helps so wide a range
    holds: >-
      near(parallel.query_ns(percent=100, placement="pmem") /
      parallel.query_ns(percent=100, placement="static"), 1, 0.1)
  - what: It does help a 5% range
    holds: >-
      between(parallel.query_ns(percent=5, placement="pmem", threads=1) /
      parallel.query_ns(percent=5, placement="static", threads=1), 1.1, 1.84)

broken:
  what: PMem that answers about as soon as DRAM
  set: {media.read_latency: 0ns, ait.miss_latency: 0ns, dimm.latency: 10ns}
  where: {placement: pmem}
  fails:
    - Exact matches take 3.23 times as long in PMem
    - After two million queries it is ahead, by up to 25%
    - It does help a 5% range

figures:
  - id: [jibril2022-010, jibril2022-011, jibril2022-013]
    what: Time in PMem over DRAM
    printed: {exact: 3.23, range: 3.1, partial: 3.36}
    unit: ×
    simulated: >-
      elf.query_ns(case=each, placement="pmem") / elf.query_ns(case=each, placement="dram")
  - id: [jibril2022-031, jibril2022-032, jibril2022-033]
    what: With the top four levels in DRAM
    printed: {exact: 2.5, range: 2.1, partial: 2.4}
    unit: ×
    simulated: >-
      elf.query_ns(case=each, placement="static") / elf.query_ns(case=each, placement="dram")
  - id: [jibril2022-012, jibril2022-014]
    what: Time of a 100% query in PMem over DRAM
    printed: {range: 1.7, partial: 1.66}
    unit: ×
    simulated: scans.query_ns(placement="pmem") / scans.query_ns(placement="dram")
  - id: jibril2022-019
    what: Throughput of LLA over PMem alone
    printed: {exact: 1.25}
    unit: ×
    simulated: >-
      elf.query_ns(case="exact", placement="pmem") /
      elf.query_ns(case="exact", placement="lla")
  - id: jibril2022-022
    what: Throughput of naive over PMem alone
    printed: {range: 1.2}
    unit: ×
    simulated: >-
      elf.query_ns(case="range", placement="pmem") /
      elf.query_ns(case="range", placement="naive")
  - id: jibril2022-023
    what: Throughput of naive over PMem alone
    printed: {partial: 1.05}
    up_to: 1.1
    unit: ×
    simulated: >-
      elf.query_ns(case="partial", placement="pmem") /
      elf.query_ns(case="partial", placement="naive")
  - id: jibril2022-021
    what: Throughput with four cached levels over PMem alone
    printed: {exact: 1.3}
    unit: ×
    simulated: top.query_ns(placement="pmem", levels=4) / top.query_ns(placement="static", levels=4)
  - id: jibril2022-030
    what: Throughput of 20 threads over one
    printed: {100% range: 12}
    unit: ×
    simulated: >-
      parallel.query_ns(percent=100, placement="pmem", threads=1) /
      parallel.query_ns(percent=100, placement="pmem", threads=20)

tables:
  - run: elf
    y: [query_ns, reads_from_cache, index_in_cache]
    labels: {case: query, query_ns: time (ns)}

plots:
  - title: What PMem costs, without and with static caching
    source: "jibril2022, sections 5.3 and 6"
    run: figures
    where: {figure: [Time in PMem over DRAM, With the top four levels in DRAM]}
    style: bars
    x: case
    y: [simulated, printed]
    labels: {y: time over that in DRAM (×)}
  - title: The best dynamic cache
    source: "jibril2022, section 5.4"
    run: figures
    where: {figure: [Throughput of LLA over PMem alone, Throughput of naive over PMem alone]}
    style: bars
    x: case
    y: [simulated, printed]
    labels: {y: throughput over PMem alone (×)}
  - title: Exact matches
    source: "jibril2022, section 5.4"
    run: elf
    where: {case: exact}
    style: bars
    x: placement
    y: query_ns
    labels: {query_ns: time for a query (ns)}
  - &gain
    title: Exact matches by the size of the cache
    source: jibril2022-fig4a
    run: sizes
    where: {query: exact}
    against: {placement: pmem}
    inverse: true
    x: case
    y: query_ns
    levels: {LLA with 1M lists: 1.25}
    labels: {query_ns: throughput over PMem alone (×)}
  - <<: *gain
    title: Ranges by the size of the cache
    source: jibril2022-fig4b
    where: {query: range}
    levels: {naive with 4M lists: 1.2}
  - <<: *gain
    title: Exact matches from a cold start
    source: jibril2022-fig5a
    run: cold
    where: {}
    levels: {LLA once it is warm: 1.25, four static levels: 1.3}
  - <<: *gain
    title: Exact matches by the number of cached levels
    source: "jibril2022, section 5.4"
    run: top
    where: {}
    x: levels
    levels: {four levels: 1.3}
  - <<: *gain
    title: Parallel ranges
    source: jibril2022-fig8
    run: parallel
    where: {}
    against: {threads: 1}
    style: bars
    x: percent
    log: true
    levels: {100% range: 12}
    labels: {query_ns: throughput of 20 threads over one (×), percent: range (%)}
