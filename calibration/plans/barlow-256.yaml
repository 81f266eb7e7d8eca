# Refits barlow-256 alone, with values of its own on top of its parts.
format: 1
machine: barlow-256

defaults:
  precision: 0.2
  sample: 80
  probes: 8
  rounds: 6
  spread: 0.03
  # Nearly every access misses a cache of either size, and this one is quick to warm.
  meanwhile: {cache.size: 2M}

stages:
  all:
    parameters:
      cpu.turbo_left: [0, 1]
      cpu.extra_loads: [0, 20]
      cpu.replay_window: [2, 300]
      cpu.store_lookahead: [3, 56]
      cpu.flush_issue: [2ns, 30ns]
      prefetch.trigger: [1, 20]
      prefetch.distance: [4, 48]
      prefetch.throttle: [200ns, 20000ns]
      controller.read_latency: [40ns, 120ns]
      controller.write_latency: [110ns, 220ns]
      controller.write_back_latency: [70ns, 200ns]
      controller.write_interval: [0ns, 30ns]
      controller.write_disorder: [0.03, 1]
      bus.mode_switch: [0ns, 600ns]
      media.read_latency: [110ns, 260ns]
      media.write_rate: [1.8, 4]
      media.read_energy: [0.6, 2]
      media.write_energy: [2, 5]
      dram.write_transfers: [8, 20]
      software.listed: [0, 80]
      software.chain: [5, 200]
      software.chain_read: [5, 200]
      software.chain_round: [0, 300]
      software.chain_line: [0, 16]
