# Refits apache-128 alone, with values of its own on top of its parts.
format: 1
machine: apache-128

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
      controller.write_disorder: [0.03, 1]
      dimm.write_grace: [60ns, 3000ns]
      media.read_latency: [110ns, 260ns]
      media.read_busy: [20ns, 600ns]
      media.write_busy: [100ns, 2500ns]
      media.write_slots: [3, 64]
      media.read_energy: [0.6, 2]
      media.write_energy: [2, 5]
      dimm.write_buffer: [48, 96]
