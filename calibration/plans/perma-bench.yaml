# Fits a user's PerMA-Bench results, starting from the nearest shipped machine. The search for that
# machine also chooses pmem.dimms and cpu.prefetcher, so at most ten parameters change.
format: 1

stages:
  server:
    sample: 40
    precision: 0.3
    rounds: 8
    probes: 8
    # Warming the real caches would take most of the time, and the ranges dwarf them anyway.
    meanwhile: {cache.size: 4M}
    parameters:
      # The DIMMs: their ceilings, whatever the power budget is, and their idle latency.
      media.read_energy: [0.5, 4]
      media.write_energy: [1.5, 12]
      media.read_latency: [100ns, 400ns]
      # The CPU: its clock, and the ways from a core to the memory controllers.
      cpu.instruction_rate: [3, 20]
      controller.read_latency: [35ns, 160ns]
      controller.write_latency: [80ns, 320ns]
      controller.write_back_latency: [50ns, 260ns]
      # The DRAM, if the results have any.
      dram.read_transfers: [8, 24]
