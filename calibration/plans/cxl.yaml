# Derives the fitted values of the two hosts of CXL devices, and of those devices. The hosts take
# all else from sapphire-rapids, so run this after the plan joint.
# Each value starts in the middle of its bounds, on a logarithmic scale unless they include 0.
format: 2

values:
  emerald-rapids, zen-5c:
    mesh.wait: [0ns, 40ns]
    prefetch.degree: [1, 8]
    prefetch.throttle: [500ns, 20000ns]

  emerald-rapids:
    mesh.bandwidth: [250, 800]
    tlb.walk: [10ns, 30ns]
    tlb.buffer_time: [20ns, 150ns]
    cache.eviction: [0ns, 100ns]
    cpu.store_lookahead: [8, 56]
    cpu.replay_window: [8, 224]
    cpu.replay_run: [0, 0.95]
    prefetch.trigger: [2, 16]
    prefetch.distance: [8, 64]
    prefetch.store_trigger: [2, 16]
    prefetch.store_distance: [4, 32]
    prefetch.queue: [24, 48]
    bridge.reads: [256, 1536]
    bridge.writes: [128, 1536]
    upi.latency: [20ns, 90ns]
    upi.trackers: [64, 512]

  zen-5c:
    mesh.bandwidth: [350, 1200]
    cpu.instruction_rate: [8, 32]
    cpu.fill_buffers: [24, 64]
    cpu.stream_issue: [0.5ns, 3ns]
    source.write_credits: [64, 512]
    prefetch.trigger: [5, 16]
    prefetch.distance: [16, 128]
    prefetch.queue: [48, 124]
    cluster.bandwidth: [40, 120]
    cluster.reads: [128, 768]
    bridge.reads: [128, 768]
    bridge.writes: [64, 768]

  ddr5-4800:
    dram.read_transfers: [8, 13]
    dram.write_transfers: [8, 20]

  cz120, seagate-blade:
    cxl.read_credits: [128, 768]
    cxl.write_credits: [32, 512]
    cxl.dram.read_transfers: [8, 16]
    cxl.dram.write_transfers: [8, 32]

  cz120:
    cxl.port_latency: [50ns, 200ns]

  seagate-blade:
    cxl.port_latency: [150ns, 500ns]

platform:
  controller.read_latency: [40ns, 160ns]
  controller.write_latency: [40ns, 280ns]
  controller.write_back_latency: [40ns, 300ns]

# The ranges dwarf the caches, and small ones are quick to warm.
defaults: {precision: 0.05, meanwhile: {cache.size: 2M}, weights: {latency: 2}}

stages:
  blade:
    machines: [cxl-blade]
    only: [emerald-rapids, seagate-blade, ddr5-4800, "cxl-blade:*read_*", "cxl-blade:*back_*"]
    sample: 90
    survey: 22
    rounds: 6
    probes: 6
  cz120:
    machines: [cxl-dram]
    only: [zen-5c, cz120, "cxl-dram:*read_*", "cxl-dram:*write_latency"]
    sample: 40
    survey: 20
    rounds: 6
    probes: 6

warm: {machines: [cxl-blade, cxl-dram], sample: 100, rounds: 3, probes: 6, survey: 20, spread: 0.1}
