format: 1
title: Caching the top of an index in DRAM wins back much of what PMem costs
citation: >-
  Jibril, Götze, Broneske and Sattler, "Selective caching: a persistent memory approach for
  multi-dimensional index structures", Distributed and Parallel Databases 40, 2022, sections 5.3,
  5.4 and 6.
claim: >-
  Exact-match queries on an Elf index take 223% longer in PMem than in DRAM, and about 150% longer
  with the top four levels cached in DRAM. Narrow ranges and partial matches behave alike, and full
  ranges lose much less. Of the dynamic caches, naive and LLA can pay off, and LRU never does.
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
    partial match too. The TPC-H data, LFU, 2Q and parallel queries are not simulated.
  - >-
    The search's instructions are assumed costs, not fitted to the paper, and TLB misses are not
    modelled. The top four levels are a larger share of this Elf than the 3% that the paper reports.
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

rules:
  - what: The index returns what a scan of the table returns
    holds: sum(elf.wrong_answers, scans.wrong_answers) == 0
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

broken:
  what: PMem that answers about as soon as DRAM
  set: {media.read_latency: 0ns, ait.miss_latency: 0ns, dimm.latency: 10ns}
  where: {placement: pmem}
  fails: Exact matches take 3.23 times as long in PMem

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
