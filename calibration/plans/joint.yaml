# Derives every fitted value of every part and platform. docs/reference/calibration.md has the format.
# Each value starts in the middle of its bounds, on a logarithmic scale unless they include 0.
# A delay that may not exist at all starts at 0.
format: 2
without: [cxl-blade, cxl-dram]  # The plan cxl fits them, on top of these values.

values:
  loops:
    software.strided_line: [0, 8]
    software.called: [10, 200]
    software.listed: [2, 30]
    software.listed_line: [0, 6]
    software.spills: [0, 12]
    software.chain: [50, 180]
    software.chain_read: [2, 20]
    software.chain_round: [20, 120]
    software.chain_line: [0, 3]
    software.chain_write: [12, 80]
    software.chain_spills: [0, 8]
    software.chain_write_spills: [0, 14]
    software.chain_line_spills: [0, 3]
    software.chain_round_spills: [0, 12]
    software.chain_jitter: [0, 0.3]
    software.clock_read: [8ns, 40ns]
    software.pmem2: [40, 400]
    software.unoptimised: [5, 60]
    software.unoptimised_spills: [0, 24]
    software.polybench: [1, 12]

  cascade-lake, ice-lake, sapphire-rapids:
    cpu.instruction_rate: [4, 16]
    cpu.turbo_left: [0, 1]
    cpu.fences: [2, 16]
    cpu.clock_stores: [4, 40]
    cpu.store_priority: [0, 0.95]
    tlb.walk: [5ns, 50ns]
    mesh.bandwidth: [140, 800]
    mesh.wait: [0ns, 60ns]
    cpu.replay_window: [8, 224]
    cpu.replay_run: [0, 0.95]
    cpu.store_lookahead: [8, 56]
    cpu.stream_issue: [0.5ns, 10ns]
    cpu.flush_issue: [2ns, 30ns]
    cpu.flush_hold: [100ns, 300ns]
    prefetch.trigger: [2, 16]
    prefetch.degree: [2, 8]
    prefetch.distance: [8, 40]
    prefetch.store_trigger: [2, 12]
    prefetch.store_distance: [6, 40]
    prefetch.retries: {within: [false, true], start: true}
    prefetch.queue: [16, 48]
    prefetch.throttle: [200ns, 20000ns]
    cache.eviction: [0ns, 100ns]
    cache.disorder: [0.05, 1]
    controller.pool: [32, 400]
    controller.read_pool: [32, 400]
    controller.rpq: [32, 160]
    controller.read_disorder: {within: [0, 0.6], start: 0.1}
    controller.write_interval: [0ns, 20ns]
    bus.mode_switch: {within: [0ns, 400ns], start: 0ns}

  # Switching the prefetchers off changes random reads of 512 B on Ice Lake, but not on Cascade Lake.
  ice-lake:
    prefetch.trigger: [5, 8]
    prefetch.queue: [16, 32]
    cpu.extra_loads: [0, 20]

  cascade-lake:
    prefetch.trigger: [9, 12]
    controller.write_interval: [0ns, 10ns]
    bus.mode_switch: [100ns, 800ns]
    bus.write_batch: [8, 64]
    # No later generation has measurements across sockets.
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
    bus.ddrt_read: [8, 14]
    dimm.latency: [25ns, 120ns]
    dimm.read_interval: [4ns, 12ns]
    dimm.replay_interval: [8ns, 48ns]
    dimm.forwarding: [false, true]
    dimm.write_queue: [8, 64]
    dimm.write_grace: [40ns, 1000ns]
    ait.miss_latency: [30ns, 140ns]
    ait.refresh: [160ns, 550ns]
    media.turnaround: {within: [0ns, 60ns], start: 0ns}
    media.banks: [20, 64]
    media.read_busy: [20ns, 300ns]
    media.write_busy: [400ns, 1400ns]
    media.write_slots: [10, 48]
    media.read_burst: [2, 64]
    media.write_burst: [2, 64]
    media.read_rate: [5, 16]
    media.write_rate: [1.8, 6]
    media.idle_power: [5W, 8W]

  # Only the first series has probes that read what was just written.
  optane-100:
    dimm.forward_latency: [0ns, 120ns]
    media.settling: [0ns, 4000ns]

  # The probes show the size of the first series' read buffer, but there are none of later series.
  optane-200, optane-300:
    dimm.read_buffer: [48, 192]
    dimm.write_buffer: [48, 192]

  optane-?00-*:
    media.read_latency: [140ns, 280ns]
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
  controller.read_latency: [40ns, 140ns]
  controller.write_latency: [70ns, 280ns]
  controller.write_back_latency: [60ns, 300ns]
  # Servers with the same parts collapse by different amounts, so their firmware may decide this.
  controller.write_disorder: [0.2, 1]

defaults:
  precision: 0.04
  # LATTester varies far more than the other benchmarks do, and each probe far less.
  shares: {fast20: 2.5, apache-256: 1.5, barlow-256: 1.3, chris90: 0.5, crow-256: 0.5,
    eurosys22: 0.3, nvleak: 0.2, shiftlab: 0.2, mess: 0.2, polybench: 0.1}
  weights: {far_over_near: 0.5}

# The early stages each free a few values on the rows that depend on little else. That finds the
# valley in which the stage that frees them all has to start.
stages:
  dram:
    where: >-
      memory == 'dram' and op != 'chain' and not far and not probe
      and family not in ('page_propagation', 'pmem_scan_dram_aggregation')
    only: [
      dram.*, mesh.*, tlb.*, prefetch.queue, prefetch.store_*, cache.eviction, source.*,
      controller.*_latency, cpu.turbo_left, cpu.extra_loads, cpu.store_lookahead, cpu.stream_issue,
      cpu.flush_*, software.strided_line, software.listed*, software.spills,
    ]
    sample: 280
    survey: 32
    rounds: 4
    probes: 8
  # Bandwidth alone cannot tell a long latency from many lines in flight, but one thread's chains can.
  single:
    where: threads == 1 and not far and machine not in ('polybench', 'nvleak', 'shiftlab')
    only: [
      dram.latency, dram.row_miss, tlb.walk, controller.*_latency, dimm.latency, dimm.forward*,
      dimm.replay_interval, ait.*, media.read_latency, media.settling, prefetch.queue,
      prefetch.distance, prefetch.store_*, cpu.extra_loads, cpu.instruction_rate, cpu.fences,
      cpu.clock_stores, cpu.flush_*, cpu.stream_issue, cpu.store_lookahead, software.chain*,
      software.clock_read, software.listed*, software.unoptimised*, software.pmem2,
    ]
    shares: {fast20: 1.5, apache-256: 1.5, barlow-256: 1.5, chris90: 0.3, crow-256: 0.3, eurosys22: 0.3}
    sample: 520
    survey: 40
    rounds: 7
    probes: 8
    spread: 0.2
  reads:
    where: >-
      memory == 'pmem' and op == 'load' and not far and machine != 'polybench'
      and family not in ('page_propagation', 'pmem_scan_dram_aggregation', 'NVLeak Strides')
    only: [
      dimm.read_*, bus.ddrt_read, controller.rpq, controller.read_disorder, media.read_energy,
      media.read_rate, media.read_busy, media.idle_power, cpu.replay_*, "prefetch.[dqt]*",
      software.called, software.pmem2, "sapphire-rapids:mesh.*",
      "chris90:controller.read_latency", "crow-256:controller.read_latency",
      "nvleak:controller.read_latency", "shiftlab:controller.read_latency",
    ]
    sample: 380
    survey: 28
    rounds: 5
    probes: 8
  writes:
    where: >-
      memory == 'pmem' and op not in ('load', 'chain') and not far and not probe
      and family not in ('page_propagation', 'pmem_scan_dram_aggregation')
    only: [
      dimm.write_*, media.write_rate, media.write_energy, media.write_busy, media.write_slots,
      media.banks, controller.pool, controller.write_*, cache.disorder, source.*,
      cpu.store_lookahead, cpu.stream_issue, cpu.flush_*, software.spills,
    ]
    shares: {fast20: 3, apache-128: 1.3, barlow-256: 1.3}
    sample: 420
    survey: 28
    rounds: 6
    probes: 8
  chains:
    where: op == 'chain'
    only: [
      software.chain*, software.clock_read, cpu.fences, cpu.clock_stores, cpu.instruction_rate,
      cpu.turbo_left, mesh.wait, prefetch.trigger, ait.refresh, dimm.replay_interval,
      media.turnaround, media.*_burst,
    ]
    meanwhile: &small {cache.size: 2M}
    sample: 360
    survey: 24
    rounds: 4
    probes: 6
  mixed:
    where: family in ('page_propagation', 'pmem_scan_dram_aggregation', 'ShiftLab Neighbour')
    only: [
      media.*_burst, controller.*pool, cpu.store_priority, bus.mode_switch, bus.write_batch,
    ]
    meanwhile: *small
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
    rounds: 3
    probes: 6
  # The slopes of a few values are clearer than those of all. So each group is freed once more,
  # now on all the rows that feel it.
  reads-again:
    where: memory != 'dram' and op in ('load', 'chain') and not far and machine != 'polybench'
    only: [
      dimm.read_*, dimm.latency, dimm.replay_interval, ait.*, controller.rpq,
      controller.read_disorder, media.read_latency, media.read_energy, media.read_rate,
      media.read_busy, cpu.replay_*, prefetch.throttle, prefetch.distance,
    ]
    <<: &again {sample: 460, survey: 20, rounds: 5, probes: 7, spread: 0.2}
  writes-again:
    where: memory != 'dram' and op != 'load' and not far
    only: [
      dimm.write_*, dimm.forward_latency, media.write_*, media.banks, media.settling,
      controller.pool, controller.write_disorder, controller.write_interval, cache.disorder, source.*,
    ]
    <<: *again
  all: {sample: 1400, survey: 48, rounds: 7, probes: 8, spread: 0.08}
  # Bandwidth at saturation hangs on a few values, whose slopes get lost among those of all.
  power:
    where: memory == 'pmem' and op != 'chain' and not far and not probe
    only: [
      media.*_energy, media.*_rate, media.idle_power, controller.*_disorder, controller.rpq,
      controller.pool, dimm.write_grace,
    ]
    shares: {fast20: 2.5, apache-128: 1.5, apache-256: 1.5, barlow-256: 0.7, chris90: 0.3, crow-256: 0.3}
    sample: 480
    survey: 20
    rounds: 5
    probes: 6
    spread: 0.2
  all-again: {sample: 1400, survey: 44, rounds: 6, probes: 8, spread: 0.06}
  # Threads that crowd onto a DIMM scatter too much for the short samples of the other stages.
  crowded-writes:
    where: >-
      memory == 'pmem' and op not in ('load', 'chain') and threads >= 4 and not far and not probe
    only: [controller.pool, controller.write_disorder, dimm.write_grace, dimm.write_queue]
    sample: 260
    <<: &longer {precision: 0.1, survey: 14, rounds: 4, probes: 6, spread: 0.2}
  # Reads crowd most up to about the size of the interleave.
  crowded-reads:
    where: >-
      op == 'load' and memory == 'pmem' and pattern == 'random' and threads >= 12
      and 256 <= size <= 8192 and not far and not probe and family != 'page_propagation'
    only: [cpu.replay_*, controller.read_disorder, controller.rpq]
    sample: 220
    <<: *longer
    rounds: 6
  # These groups too are clearer alone, and with longer samples.
  streams:
    where: >-
      op == 'load' and (pattern != 'random' or size >= 512) and not far and not probe
      and family not in ('page_propagation', 'pmem_scan_dram_aggregation')
    only: [prefetch.distance, prefetch.queue, prefetch.throttle, prefetch.degree, software.strided_line]
    sample: 260
    <<: *longer
  misses:
    where: >-
      memory == 'pmem' and op in ('load', 'chain') and (pattern != 'sequential' or probe)
      and not far and machine != 'polybench'
    only: [ait.*, dimm.latency, dimm.replay_interval, media.read_busy, media.read_latency]
    shares: {fast20: 1.5, apache-256: 1.5, barlow-256: 1.3, chris90: 0.3, crow-256: 0.3,
      eurosys22: 0.2, nvleak: 0.5, shiftlab: 0.2}
    sample: 360
    <<: *longer
    survey: 20
  # The probes have too few rows in the stages that free all values.
  probes-again:
    where: probe and machine in ('eurosys22', 'nvleak', 'shiftlab')
    only: [
      software.unoptimised*, dimm.forward_latency, media.settling, "eurosys22:*", "nvleak:*",
      "shiftlab:*",
    ]
    sample: 160
    survey: 14
    rounds: 4
    probes: 6

warm: {sample: 120, rounds: 4, probes: 6, survey: 20, spread: 0.1}

ensemble: {draws: 5, tolerance: 0.005, rival_tolerance: 0.015}

rivals:
  oldest-first:
    description: The write buffer evicts its oldest XPLine, and writes collapse as they overtake
    set: {optane-?00: {dimm.write_policy: fifo}}
    <<: &writes
      where: memory == 'pmem' and op != 'load'
      only: [
        "dimm.write_[!g]*", media.banks, media.write_*, controller.pool, controller.write_disorder,
        controller.write_interval, cache.disorder, source.*, media.turnaround, cpu.stream_issue,
      ]
      sample: 440
      survey: 20
      rounds: 9
      probes: 6
      spread: 0.25
      prior: 0.6
  turns:
    description: No write overtakes another, and writes collapse as the cores take turns line by line
    set: {"cascade-lake, ice-lake, sapphire-rapids": {controller.scheduler: fair}}
    <<: *writes
  timeout:
    description: Writes collapse as a pressed buffer gives up on XPLines whose lines come too late
    set: {optane-?00: {dimm.write_policy: stale-first}}
    values:
      optane-?00: {dimm.write_timeout: [100ns, 3000ns], dimm.write_pressure: [1, 24]}
    <<: *writes

# The platform of one server, from a few rows: a user's own, or those of one that was left out.
own: {sample: 30, precision: 0.1, resample: false, rounds: 2, probes: 4, survey: 12, prior: 0.15}

left_out: {families: op == 'chain', sample: 600, survey: 48, rounds: 3, probes: 4, spread: 0.08}
