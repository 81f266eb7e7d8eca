# Derives the fitted values of the two hosts of CXL devices, and of those devices. The hosts take
# all else from sapphire-rapids, so run this after the plan joint.
# Each value starts in the middle of its bounds, on a logarithmic scale unless they include 0.
format: 2

values:
  emerald-rapids, zen-5c:
    mesh.wait: [0ns, 24ns]
    prefetch.throttle: [500ns, 20000ns]
    prefetch.retries: [false, true]

  emerald-rapids:
    mesh.bandwidth: [250, 800]
    tlb.walk: [10ns, 30ns]
    tlb.buffer_time: [20ns, 150ns]
    cache.eviction: [0ns, 60ns]
    cpu.store_lookahead: [12, 56]
    cpu.replay_window: [8, 128]
    cpu.replay_run: [0, 0.95]
    prefetch.trigger: [2, 8]
    prefetch.degree: [1, 4]
    prefetch.distance: [16, 64]
    prefetch.store_trigger: [4, 16]
    prefetch.store_distance: [4, 32]
    prefetch.queue: [32, 48]
    bridge.reads: [256, 1536]
    bridge.writes: [128, 1536]
    upi.latency: [20ns, 90ns]
    upi.trackers: [64, 512]

  zen-5c:
    mesh.bandwidth: [350, 1200]
    cpu.instruction_rate: [8, 32]
    cpu.fill_buffers: [24, 64]
    cpu.stream_issue: [0.5ns, 2ns]
    source.write_credits: [96, 768]
    prefetch.trigger: [5, 16]
    prefetch.degree: [2, 8]
    prefetch.distance: [32, 128]
    prefetch.store_trigger: [5, 16]
    prefetch.store_distance: [32, 128]
    prefetch.queue: [64, 124]
    cluster.bandwidth: [40, 120]
    cluster.reads: [128, 768]
    bridge.reads: [128, 768]
    bridge.writes: [64, 768]
    # From what a pair of cards reads alone to the sum of that and what it writes alone.
    bridge.bandwidth: [48, 96]

  ddr5-4800:
    dram.read_transfers: [8, 13]
    dram.write_transfers: [8, 20]

  cz120, seagate-blade:
    cxl.read_credits: [128, 1024]
    cxl.write_credits: [48, 512]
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
defaults: {precision: 0.05, meanwhile: {cache.size: 1M}, weights: {latency: 2}}

# A simulation costs about as much as it has threads. So few threads find all that they can, and of
# the runs with most threads, which repeat a plateau, only some are fitted.
stages:
  blade-cores:
    machines: [cxl-blade]
    where: threads <= 4
    only: [
      "emerald-rapids:tlb.*", "emerald-rapids:cpu.*", "emerald-rapids:prefetch.*", cache.eviction,
      upi.latency, "seagate-blade:cxl.port_latency", "cxl-blade:controller.read_latency",
    ]
    sample: 60
    survey: 18
    rounds: 5
    probes: 5
  blade-crowds:
    machines: [cxl-blade]
    where: 4 < threads <= 24 or threads == 48 and size == 64 and op == 'load'
    only: [
      "emerald-rapids:mesh.*", "emerald-rapids:bridge.*", upi.trackers, ddr5-4800,
      "seagate-blade:*_credits", "seagate-blade:*_transfers", "cxl-blade:*back_latency",
    ]
    sample: 60
    survey: 14
    rounds: 6
    probes: 5
  cz120-cores:
    machines: [cxl-dram]
    where: x <= 4
    only: [zen-5c, cz120, "cxl-dram:*.read_latency", "cxl-dram:*.write_latency"]
    sample: 30
    survey: 22
    rounds: 7
    probes: 6
  # One pointer chase measures the card's latency, but would count for little among the bandwidths.
  cz120-chase:
    machines: [cxl-dram]
    where: family == 'CZ120 Idle'
    only: ["cz120:cxl.port_latency"]
    rounds: 4
    probes: 4
    spread: 0.3
  cz120-cores-again:
    machines: [cxl-dram]
    where: x <= 4
    only: [zen-5c, "cz120:*_credits", "cz120:*_transfers", "cxl-dram:*.write_latency"]
    sample: 30
    survey: 22
    rounds: 5
    probes: 6
  cz120-crowds:
    machines: [cxl-dram]
    where: x <= 16 or x == 128 and memory == 'dram'
    only: ["zen-5c:mesh.*", cluster.*, "zen-5c:bridge.*", "cz120:*_credits", "cz120:*_transfers"]
    sample: 60
    survey: 16
    rounds: 6
    probes: 5

warm: {machines: [cxl-blade, cxl-dram], sample: 60, rounds: 3, probes: 6, survey: 20, spread: 0.1}
