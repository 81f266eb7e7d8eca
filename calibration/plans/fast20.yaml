# The first machine, from which the others inherit. LATTester never ran the prefetcher, hyper-threads
# or chains, so the rows of apache-256, which has the same CPU generation and DIMMs, are fitted too.
format: 1
machine: fast20

defaults:
  machines: [fast20, apache-256]
  precision: 0.12
  sample: 60
  population: 12
  generations: 30
  spread: 0.1
  # Nearly every access misses a cache of either size, and this one is quick to warm.
  meanwhile: {cache.size: 2M}

stages:
  core:
    where: memory == 'dram' and not far and pattern != 'strided' and size <= 1048576
    generations: 40
    parameters:
      cpu.instruction_rate: [3, 14]
      cpu.store_lookahead: [4, 56]
      cpu.flush_issue: [2ns, 30ns]
      cpu.flush_hold: [100ns, 250ns]
      controller.write_latency: [120ns, 220ns]
      controller.write_back_latency: [70ns, 160ns]
      source.write_back_credits: [8, 64]
      dram.latency: [0ns, 50ns]
      dram.row_miss: [5ns, 60ns]
      dram.row_cycle: [30ns, 200ns]
      dram.read_transfers: [8, 12]
      dram.write_transfers: [9, 16]
      prefetch.queue: [12, 48]
      software.strided: [0, 30]
      software.strided_line: [0, 16]
      software.random: [0, 60]
      software.listed: [0, 40]
      software.listed_line: [0, 8]
      software.spills: [0, 8]
      software.chain: [10, 160]
      software.chain_read: [10, 160]
      software.chain_line: [0, 12]
      software.chain_write: [0, 80]
      software.clock_read: [10ns, 70ns]

  reads:
    where: >-
      memory == 'pmem' and not far and family != 'page_propagation'
      and (op == 'load' or (op == 'chain' and 'w' not in variant))
    parameters:
      cpu.replay_window: [4, 224]
      prefetch.trigger: [2, 20]
      prefetch.degree: [1, 12]
      prefetch.distance: [4, 40]
      prefetch.queue: [12, 48]
      controller.rpq: [24, 160]
      controller.read_disorder: [0, 1]
      dimm.read_candidates: [1, 16]
      bus.ddrt_read: [8, 19]
      dimm.latency: [30ns, 100ns]
      dimm.replay_interval: [2ns, 30ns]
      dimm.read_buffer: [48, 128]
      ait.miss_latency: [40ns, 120ns]
      media.read_latency: [120ns, 230ns]
      media.read_busy: [20ns, 400ns]
      media.read_rate: [8, 11]
      media.read_energy: [1, 1.5]
      media.idle_power: [6W, 7.5W]
      software.called: [0, 200]

  writes:
    where: >-
      memory == 'pmem' and not far and size <= 262144
      and (op not in ('load', 'chain') or 'w' in variant or family == 'page_propagation')
    sample: 80
    parameters:
      cache.disorder: [0.02, 1]
      controller.write_disorder: [0.05, 1]
      dimm.write_queue: [12, 64]
      dimm.write_grace: [100ns, 2000ns]
      media.banks: [8, 128]
      media.write_busy: [150ns, 2000ns]
      media.write_slots: [4, 64]
      media.write_rate: [2.6, 3.3]
      media.write_energy: [3, 4.2]
      media.power_window: [50ns, 20us]
