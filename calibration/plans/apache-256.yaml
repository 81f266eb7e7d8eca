# Refits apache-256 alone, with values of its own on top of its parts.
format: 1
machine: apache-256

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
      prefetch.trigger: [1, 20]
      prefetch.degree: [1, 16]
      prefetch.distance: [4, 48]
      prefetch.queue: [12, 48]
      cache.disorder: [0.01, 1]
      controller.read_latency: [40ns, 120ns]
      bus.mode_switch: [0ns, 600ns]
      dimm.write_grace: [60ns, 3000ns]
      dram.banks: [8, 64]
