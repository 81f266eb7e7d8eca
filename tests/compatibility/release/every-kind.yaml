format: 1
title: Every kind of run
citation: None.
claim: Each kind of run has its metrics.
mechanism: The tests need them.
prices: {pmem: 2}

runs:
  micro: {kind: sweep, op: ntstore, threads: [1, 2], fence_every: 128}
  perma: {kind: perma-bench, exec_mode: random}
  olap: {kind: pmem-olap, op: read, pattern: grouped, threads: 1, size: 4K, placement: far}
  jobs: {kind: fio, ioengine: libpmem, rw: randread, bs: 256, size: 1g}
  index: {kind: elf, query: exact, placement: static, rows: 2000, subtrees: 1}
  own:
    kind: groups
    groups:
      readers: {count: 1, operations: [{steps: [{op: load, size: 64, range: {size: 1G}}]}]}

rules:
  - what: Every run moves data
    each: [1, 2]
    holds: min(micro(threads=each), perma, olap, jobs, own) > 0 and index.query_ns > 0
  - what: The functions agree
    holds: near(sum(micro) / 2, mean(micro), 0.01) or best(micro, "threads") == -1

figures:
  - {what: Price, printed: 2, unit: dollars, simulated: price("pmem")}

tables:
  - {run: micro}

plots:
  - {run: micro, x: threads}
