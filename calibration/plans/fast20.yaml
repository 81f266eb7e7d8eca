# Refits fast20 alone, with values of its own on top of its parts. LATTester never ran
# hyper-threads or chains, so the rows of apache-256, which has the same parts, are fitted too.
format: 1
machine: fast20

defaults:
  machines: [fast20, apache-256]
  precision: 0.2
  sample: 60
  probes: 8
  rounds: 6
  spread: 0.03
  # Nearly every access misses a cache of either size, and this one is quick to warm.
  meanwhile: {cache.size: 2M}

stages:
  core:
    where: memory == 'dram' and not far
    parameters:
      cpu.instruction_rate: [3, 16]
      cpu.store_lookahead: [3, 56]
      cpu.stream_issue: [0.5ns, 10ns]
      cpu.flush_issue: [2ns, 30ns]
      cpu.flush_hold: [100ns, 300ns]
      controller.write_latency: [110ns, 220ns]
      controller.write_back_latency: [70ns, 200ns]
      dram.latency: [0ns, 60ns]
      dram.row_miss: [3ns, 60ns]
      dram.row_cycle: [30ns, 200ns]
      dram.read_transfers: [8, 13]
      dram.write_transfers: [8, 16]
      dram.alias_hold: [3, 6]
      software.strided_line: [0, 30]
      software.listed: [0, 80]
      software.listed_line: [0, 16]
      software.spills: [0, 8]
      software.chain: [5, 200]
      software.chain_read: [5, 200]
      software.chain_round: [0, 200]
      software.chain_line: [0, 16]
      software.chain_write: [0, 120]
      software.chain_jitter: [0, 1]
      software.clock_read: [10ns, 70ns]

  reads:
    where: >-
      memory == 'pmem' and not far and family != 'page_propagation'
      and (op == 'load' or (op == 'chain' and 'w' not in variant))
    parameters:
      cpu.replay_window: [2, 300]
      cpu.replay_run: [0, 0.95]
      controller.rpq: [16, 192]
      bus.ddrt_read: [8, 22]
      dimm.latency: [25ns, 120ns]
      dimm.read_interval: [4ns, 12ns]
      dimm.replay_interval: [2ns, 40ns]
      dimm.read_buffer: [40, 192]
      ait.miss_latency: [30ns, 140ns]
      media.read_latency: [110ns, 260ns]
      media.read_busy: [20ns, 600ns]
      media.read_rate: [5, 12]
      media.read_energy: [0.6, 2]
      software.called: [0, 300]

  writes:
    where: >-
      memory == 'pmem' and not far
      and (op not in ('load', 'chain') or 'w' in variant or family == 'page_propagation')
    parameters:
      cache.disorder: [0.01, 1]
      controller.pool: [16, 400]
      controller.write_disorder: [0.03, 1]
      dimm.write_queue: [10, 90]
      dimm.write_grace: [60ns, 3000ns]
      media.banks: [8, 128]
      media.write_busy: [100ns, 2500ns]
      media.write_slots: [3, 64]
      media.write_rate: [1.8, 4]
      media.idle_power: [5W, 8W]
      media.write_energy: [2, 5]
