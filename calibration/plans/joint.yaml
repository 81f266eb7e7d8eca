# Derives every fitted value of every part and platform. docs/calibration.md describes the format.
# Each value starts in the middle of its bounds, on a logarithmic scale unless they include 0.
format: 2
without: [cxl-blade, cxl-dram]  # The plan cxl fits them, on top of these values.

values:
  loops:
    software.strided_line: [0, 8]
    software.called: [10, 200]
    software.listed: [2, 30]
    software.listed_line: [0, 6]
    software.spills: [0, 12]
    software.chain: [20, 250]
    software.chain_read: [5, 120]
    software.chain_round: [5, 200]
    software.chain_line: [0, 8]
    software.chain_write: [10, 120]
    software.chain_spills: [0, 16]
    software.chain_write_spills: [0, 16]
    software.chain_line_spills: [0, 4]
    software.chain_jitter: [0, 0.5]
    software.clock_read: [5ns, 50ns]
    software.pmem2: [40, 400]
    software.unoptimised: [5, 60]
    software.unoptimised_spills: [0, 24]
    software.polybench: [1, 12]

  cascade-lake, ice-lake, sapphire-rapids:
    cpu.instruction_rate: [4, 16]
    cpu.fill_buffers: [10, 24]
    cpu.fences: [2, 16]
    cpu.clock_stores: [4, 40]
    cpu.store_priority: [0, 0.95]
    tlb.walk: [5ns, 50ns]
    mesh.bandwidth: [140, 800]
    mesh.wait: [0ns, 80ns]
    cpu.replay_window: [8, 224]
    cpu.replay_run: [0, 0.95]
    cpu.store_lookahead: [8, 56]
    cpu.stream_issue: [0.5ns, 10ns]
    cpu.flush_issue: [2ns, 30ns]
    cpu.flush_hold: [100ns, 300ns]
    prefetch.trigger: [2, 16]
    prefetch.degree: [1, 8]
    prefetch.distance: [4, 32]
    prefetch.queue: [12, 48]
    prefetch.throttle: [200ns, 20000ns]
    cache.eviction: [0ns, 100ns]
    cache.disorder: [0.05, 1]
    controller.pool: [32, 400]
    controller.read_pool: [32, 400]
    controller.rpq: [16, 192]
    controller.write_disorder: [0.05, 1]
    controller.write_interval: [0ns, 20ns]
    bus.mode_switch: [0ns, 400ns]

  # No later generation has measurements across sockets.
  cascade-lake:
    upi.header: [4, 32]
    upi.message: [4, 16]
    upi.latency: [15ns, 60ns]
    upi.grant_latency: [15ns, 120ns]
    upi.trackers: [64, 768]
    upi.directory_cache: [2, 64]
    upi.write_buffers: [32, 128]
    upi.retry: [60ns, 250ns]

  # Their fill buffers do not limit writes.
  ice-lake, sapphire-rapids:
    source.write_credits: [16, 80]

  optane-?00:
    bus.ddrt_read: [8, 22]
    dimm.latency: [25ns, 120ns]
    dimm.forward_latency: [0ns, 200ns]
    dimm.read_interval: [2ns, 12ns]
    dimm.replay_interval: [4ns, 40ns]
    dimm.forwarding: [false, true]
    dimm.write_queue: [8, 64]
    dimm.write_grace: [40ns, 1000ns]
    ait.miss_latency: [30ns, 140ns]
    media.settling: [0ns, 5000ns]
    media.turnaround: [0ns, 60ns]
    media.banks: [16, 64]
    media.read_busy: [20ns, 300ns]
    media.write_busy: [450ns, 1800ns]
    media.write_slots: [10, 48]
    media.read_burst: [2, 64]
    media.write_burst: [2, 64]
    media.read_rate: [5, 16]
    media.write_rate: [1.8, 6]
    media.idle_power: [5W, 8W]

  # The probes show the size of the first series' read buffer, but there are none of later series.
  optane-200, optane-300:
    dimm.read_buffer: [48, 192]
    dimm.write_buffer: [48, 192]

  optane-?00-*:
    media.read_latency: [110ns, 280ns]
    media.read_energy: [0.5, 2]
    media.write_energy: [1.5, 6]

  ddr4, ddr5:
    dram.latency: [8ns, 40ns]
    dram.row_miss: [8ns, 40ns]
    dram.row_cycle: [35ns, 70ns]
    dram.read_transfers: [8, 13]
    dram.write_transfers: [8, 20]
    dram.alias_hold: [3, 6]

platform:
  cpu.turbo_left: [0, 1]
  controller.read_latency: [40ns, 140ns]
  controller.write_latency: [70ns, 280ns]
  controller.write_back_latency: [60ns, 300ns]

defaults:
  precision: 0.1
  # LATTester varies far more than the other benchmarks do, and each probe far less.
  shares: {fast20: 3, eurosys22: 0.5, nvleak: 0.3, shiftlab: 0.3, mess: 0.3, polybench: 0.2}
  weights: {far_over_near: 0.5}

# The early stages each free a few values on the rows that depend on little else. That finds the
# valley in which the last stage, which frees them all, has to start.
stages:
  dram:
    where: >-
      memory == 'dram' and op != 'chain' and not far and not probe
      and family not in ('page_propagation', 'pmem_scan_dram_aggregation')
    only: [
      dram.*, mesh.*, tlb.*, prefetch.*, cache.eviction, source.*, controller.*_latency,
      cpu.turbo_left, cpu.fill_buffers, cpu.store_lookahead, cpu.stream_issue, cpu.flush_*,
      software.strided_line, software.listed*, software.spills,
    ]
    sample: 280
    survey: 36
    rounds: 5
    probes: 8
  reads:
    where: >-
      memory == 'pmem' and op == 'load' and not far and machine != 'polybench'
      and family not in ('page_propagation', 'pmem_scan_dram_aggregation', 'NVLeak Strides')
    only: [
      dimm.latency, dimm.read_*, dimm.replay_interval, ait.*, bus.ddrt_read, controller.rpq,
      media.read_latency, media.read_energy, media.read_rate, media.read_busy, media.idle_power,
      cpu.replay_*, prefetch.*, software.called, software.pmem2, "sapphire-rapids:mesh.*",
      "sapphire-rapids:cpu.fill_buffers", "chris90:controller.read_latency",
      "crow-256:controller.read_latency", "apache-128:controller.read_latency",
      "nvleak:controller.read_latency", "shiftlab:controller.read_latency",
    ]
    sample: 340
    survey: 32
    rounds: 5
    probes: 8
  writes:
    where: >-
      memory == 'pmem' and op not in ('load', 'chain') and not far and not probe
      and family not in ('page_propagation', 'pmem_scan_dram_aggregation')
    only: [
      dimm.write_*, media.write_rate, media.write_energy, media.write_busy, media.write_slots,
      media.banks, media.turnaround, controller.pool, controller.write_*, cache.disorder, source.*,
      cpu.store_lookahead, cpu.stream_issue, cpu.flush_*, software.spills,
    ]
    shares: {fast20: 4}
    sample: 360
    survey: 28
    rounds: 5
    probes: 8
  # Bandwidth alone cannot tell a long latency from many lines in flight, but one thread's chains can.
  single:
    where: threads == 1 and not far and machine not in ('polybench', 'nvleak', 'shiftlab')
    only: [
      dram.latency, dram.row_miss, tlb.walk, controller.*_latency, dimm.latency, dimm.forward*,
      media.read_latency, media.settling, cpu.fill_buffers, cpu.instruction_rate, cpu.fences,
      cpu.clock_stores, cpu.flush_*, cpu.stream_issue, software.chain*, software.clock_read,
      software.listed*, software.unoptimised*,
    ]
    shares: {fast20: 1.3, apache-256: 1.5, chris90: 0.3, crow-256: 0.3, eurosys22: 0.4}
    sample: 380
    survey: 32
    rounds: 6
    probes: 6
    spread: 0.25
  # Few rows of the stages above show how long an access must be to start the prefetcher.
  prefetch:
    where: >-
      prefetcher and memory == 'pmem' and op in ('load', 'chain') and size >= 512
      and metric == 'throughput' and not far
      and machine in ('apache-128', 'apache-256', 'apache-512', 'barlow-256')
      and family not in ('page_propagation', 'pmem_scan_dram_aggregation')
    only: [prefetch.*, controller.rpq, dimm.read_interval, dimm.replay_interval]
    meanwhile: {cache.size: 2M}
    sample: 150
    survey: 12
    rounds: 5
    probes: 6
    spread: 0.4
    prior: 0.6
  chains:
    where: op == 'chain'
    only: [
      software.chain*, software.clock_read, cpu.fences, cpu.clock_stores, cpu.instruction_rate,
      cpu.turbo_left, mesh.wait, media.settling, media.turnaround, media.*_burst,
    ]
    meanwhile: {cache.size: 2M}
    sample: 260
    survey: 18
    rounds: 3
    probes: 6
    spread: 0.25
  mixed:
    where: family in ('page_propagation', 'pmem_scan_dram_aggregation', 'ShiftLab Neighbour')
    only: [media.*_burst, controller.read_pool, cpu.store_priority, bus.mode_switch]
    sample: 90
    survey: 10
    rounds: 4
    probes: 4
    spread: 0.3
  far: {where: far, only: [upi.*], sample: 60, survey: 14, rounds: 4, probes: 6}
  probes:
    where: probe or machine == 'polybench'
    only: [
      software.unoptimised*, software.polybench, "eurosys22:*", "nvleak:*", "shiftlab:*",
      "polybench:*",
    ]
    sample: 140
    survey: 14
    rounds: 4
    probes: 6
  all: {sample: 1000, survey: 40, rounds: 4, probes: 8, spread: 0.08}

warm: {sample: 120, rounds: 4, probes: 6, survey: 20, spread: 0.1}

ensemble: {draws: 5, tolerance: 0.005, rival_tolerance: 0.015}

rivals:
  oldest-first:
    description: The write buffer evicts its oldest XPLine, and writes collapse as they overtake
    set: {optane-?00: {dimm.write_policy: fifo}}
    <<: &writes
      where: memory == 'pmem' and op != 'load'
      only: [dimm.write_*, media.banks, media.write_*, controller.pool, controller.write_disorder]
      sample: 200
      rounds: 4
      probes: 8
  timeout:
    description: Cores take turns, and writes collapse as a pressed buffer gives up on stale XPLines
    set:
      optane-?00: {dimm.write_policy: stale-first}
      cascade-lake, ice-lake, sapphire-rapids: {controller.scheduler: fair}
    values:
      optane-?00: {dimm.write_timeout: [100ns, 3000ns], dimm.write_pressure: [1, 24]}
    <<: *writes

# The platform of one server, from a few rows: a user's own, or those of one that was left out.
own: {sample: 30, precision: 0.1, resample: false, rounds: 2, probes: 4, survey: 12, prior: 0.15}

left_out: {families: op == 'chain', sample: 600, survey: 48, rounds: 3, probes: 4, spread: 0.08}
