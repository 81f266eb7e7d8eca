# The figures have the numbers of the authors' data files, of which there is none for 1 and 10.
# Bandwidths are converted to GB/s as docs/reference/measurements.md describes.
format: 1
paper: Yang et al., FAST 2020
citation: >-
  Yang, Kim, Hoseinzadeh, Izraelevitz and Swanson, "An Empirical Guide to the Behavior and Use of
  Scalable Persistent Memory", FAST 2020. The measured points are theirs, rounded.
count: {fig: 18}

named:
  fig2:
    title: Latency of one access on an idle machine
    machine: fast20
    fitted: true
    notes:
      - >-
        The figure also has a store and clwb to a line that was loaded before the clock started: 57 ns
        in DRAM and 62 ns in Optane. xpsim times whole operations, so it cannot leave that load out.
      - The loop that timed the writes is not published. Here it is a non-temporal store and an mfence.
    runs:
      idle:
        kind: lattester
        task: Latency
        size: 64
        cases:
          sequential read: {op: load}
          random read: {op: load, pattern: random}
          ntstore: {op: ntstore}
        memory: [dram, pmem]
        held_out: [{case: ntstore}, {case: random read, memory: dram}]
        measured: [81.4, 169, 102, 305, 86.9, 90.4]
    plots:
      - {title: "One thread, 64 B", run: idle, style: bars, x: case, y: [clocked_ns, measured], labels: {dram: DRAM, pmem: Optane}}

  fig3:
    title: Tail latency of writes to a hot spot
    machine: fast20
    fitted: false
    notes:
      - >-
        The length and the period of the stall are published values for these DIMMs, so the small
        regions are no independent check. The figure's 99.999th percentile is not simulated.
      - >-
        A sample has some hundred thousand writes, so it misses stalls that are rarer than that. A
        higher --precision makes it longer.
    runs:
      tail:
        <<: &hotspot {kind: lattester, task: Hotspot, region: [256, 1K, 4K, 16K, 64K, 256K, 4M, 64M]}
        measured: [0.320, 0.384, 0.377, 0.378, 0.374, 0.374, 0.366, 0.375]
      longest:
        <<: *hotspot
        measured: [56.8, 59.9, 59.1, 53.4, 32.7, 17.5, 17.0, 15.8]
    plots:
      - {title: 99.99th percentile of 256 B writes, run: tail, x: region, y: [p9999_us, measured], labels: {p9999_us: latency (µs)}}
      - {title: The slowest write, run: longest, x: region, y: [longest_us, measured], labels: {longest_us: latency (µs)}}

  fig4:
    title: Bandwidth by thread count
    machine: fast20
    fitted: true
    notes:
      - &letters The panels are lettered in the order of the authors' data files, which may not be the printed one.
      - >-
        The accesses are taken to be sequential, unfenced and 256 B long. The clwb loop is not
        published, and one thread is a third faster in it than in the authors' other runs.
    runs:
      dram:
        <<: &threads {kind: sweep, size: 256, fence: none, op: [load, ntstore, clwb], threads: [1, 4, 8, 12, 16, 24]}
        memory: dram
        measured: [
          7.74, 30.7, 68.6, 96.3, 109, 110,  # load
          4.52, 18.1, 35.5, 52.0, 67.3, 80.5,  # ntstore
          1.51, 6.29, 12.3, 18.6, 24.9, 37.3,  # clwb
        ]
      interleaved:
        <<: *threads
        measured: [
          3.02, 12.2, 22.2, 30.1, 36.6, 39.4,  # load
          4.33, 13.1, 12.6, 11.2, 10.5, 7.86,  # ntstore
          1.49, 6.03, 10.5, 9.96, 9.09, 7.86,  # clwb
        ]
      single:
        <<: *threads
        set: {pmem.dimms: 1}
        measured: [
          3.06, 6.84, 6.77, 6.20, 4.96, 4.08,  # load
          2.33, 2.31, 1.60, 1.17, 0.986, 0.839,  # ntstore
          1.51, 1.79, 1.47, 1.13, 0.923, 0.860,  # clwb
        ]
    plots:
      - {title: DRAM, source: yang2020-fig4a, run: dram, x: threads, y: &gb [bandwidth_gb_s, measured]}
      - {title: Six Optane DIMMs, source: yang2020-fig4b, run: interleaved, x: threads, y: *gb}
      - {title: One Optane DIMM, source: yang2020-fig4c, run: single, x: threads, y: *gb}

  fig5:
    title: Bandwidth of random accesses by their size
    machine: fast20
    fitted: true
    notes: [*letters]
    runs:
      dram:
        <<: &sizes {kind: sweep, pattern: random, fence: none, size: [64, 256, 1K, 4K, 32K, 2M], held_out: {size: 1K}}
        memory: dram
        cases:
          load, 23 threads: {op: load, threads: 23}
          ntstore, 23 threads: {op: ntstore, threads: 23}
          clwb, 24 threads: {op: clwb, threads: 24}
        measured: [
          97.9, 101, 101, 104, 104, 106,  # load, 23 threads
          78.4, 80.5, 81.1, 80.3, 80.8, 80.6,  # ntstore, 23 threads
          27.6, 27.3, 27.1, 27.3, 27.4, 27.6,  # clwb, 24 threads
        ]
      interleaved:
        <<: *sizes
        cases:
          load, 16 threads: {op: load, threads: 16}
          ntstore, 4 threads: {op: ntstore, threads: 4}
          clwb, 12 threads: {op: clwb, threads: 12}
        measured: [
          10.1, 35.3, 33.9, 27.2, 33.7, 39.8,  # load, 16 threads
          3.32, 12.8, 11.9, 9.90, 12.3, 13.3,  # ntstore, 4 threads
          2.88, 9.94, 9.35, 8.06, 9.72, 10.5,  # clwb, 12 threads
        ]
      single:
        <<: *sizes
        set: {pmem.dimms: 1}
        cases:
          load, 4 threads: {op: load, threads: 4}
          ntstore, 1 thread: {op: ntstore, threads: 1}
          clwb, 2 threads: {op: clwb, threads: 2}
        measured: [
          1.76, 6.82, 6.84, 6.88, 6.83, 6.83,  # load, 4 threads
          0.582, 2.31, 2.33, 2.34, 2.33, 2.32,  # ntstore, 1 thread
          0.538, 1.84, 1.86, 1.86, 1.87, 1.86,  # clwb, 2 threads
        ]
    plots:
      - {title: DRAM, source: yang2020-fig5a, run: dram, x: size, y: *gb}
      - {title: Six Optane DIMMs, source: yang2020-fig5b, run: interleaved, x: size, y: *gb}
      - {title: One Optane DIMM, source: yang2020-fig5c, run: single, x: size, y: *gb}

  fig9:
    title: The write amplification that shows the size of the write buffer
    machine: fast20
    set: {pmem.dimms: 1}
    fitted: true
    notes: ["One thread writes the first half of each XPLine of a region, then the second half of each."]
    runs:
      probe:
        kind: lattester
        task: BufferProbe
        region: [256, 1K, 4K, 8K, 16K, 18K, 20K, 24K, 32K, 48K, 64K, 256K]
        held_out: {region: 16K}
        measured: [0.798, 0.970, 1.03, 1.04, 1.04, 1.04, 1.36, 1.61, 1.82, 1.98, 2.04, 2.08]
    plots:
      - {title: Half XPLines on one DIMM, run: probe, x: region, y: [write_amplification, measured]}

  fig12:
    title: Bandwidth and latency by persist instruction
    machine: fast20
    fitted: false
    notes:
      - *letters
      - >-
        That each access of the bandwidth run was fenced is inferred. The addresses and the cache state
        of the latency run are not published; here they are sequential and uncached.
    runs:
      bandwidth:
        kind: lattester
        task: AlignBW
        alloc_type: 2
        threads: 6
        fenced: true
        op: [ntstore, clwb, store]
        size: &lines [64, 128, 256, 512, 1K, 2K, 4K]
        measured: [
          1.92, 3.72, 7.17, 13.9, 14.1, 14.0, 14.1,  # ntstore
          2.89, 5.22, 6.95, 7.00, 7.01, 6.99, 7.23,  # clwb
          2.58, 2.97, 3.33, 3.26, 3.37, 3.45, 3.40,  # store
        ]
      latency:
        kind: lattester
        task: Latency
        op: [ntstore, clwb]
        size: *lines
        measured: [
          125, 135, 212, 305, 484, 853, 1551,  # ntstore
          116, 134, 192, 328, 601, 1015, 1774,  # clwb
        ]
    plots:
      - {title: "Six threads, each with a DIMM of its own", source: yang2020-fig12a, run: bandwidth, x: size, y: *gb}
      - {title: One thread, source: yang2020-fig12b, run: latency, x: size, y: [clocked_ns, measured]}

  fig13:
    title: Bandwidth by the distance between fences
    machine: fast20
    set: {pmem.dimms: 1}
    fitted: true
    runs:
      flushed:
        kind: lattester
        task: ClwbFence
        size: 16M
        cases:
          clwb after each line: {op: clwb, clwb_size: 64}
          clwb before the fence: {op: clwb}
          ntstore: {op: ntstore}
        fence_size: [64, 128, 256, 512, 4K, 32K, 1M, 16M]
        measured: [
          0.603, 1.10, 1.35, 1.34, 1.16, 1.14, 1.13, 1.15,  # clwb after each line
          0.600, 1.04, 1.37, 1.28, 1.16, 1.14, 1.11, 1.02,  # clwb before the fence
          0.354, 0.682, 1.32, 2.32, 2.35, 2.33, 2.33, 2.33,  # ntstore
        ]
    plots:
      - {title: "Sequential writes, one thread, one DIMM", run: flushed, x: fence_size, y: *gb, labels: {fence_size: bytes between two fences}}

  fig15:
    title: Bandwidth by the number of DIMMs that a thread uses
    machine: fast20
    fitted: true
    notes:
      - *letters
      - >-
        The authors' files label the series by threads, but count DIMMs. Their stores to "3" are a copy
        of a run that spreads each thread over six separate DIMMs, and are simulated as that.
    runs:
      loads:
        <<: &aligned {kind: lattester, task: AlignBW, size: [64, 256, 1K, 2K, 4K]}
        op: load
        threads: 24
        cases:
          6 DIMMs: {alloc_type: 1}
          3 DIMMs: {alloc_type: 3}
          2 DIMMs: {alloc_type: 4}
          1 DIMM: {alloc_type: 2}
        held_out: {size: 1K}
        measured: [
          7.07, 36.0, 34.6, 30.3, 28.2,  # 6 DIMMs
          9.36, 36.1, 36.5, 34.1, 31.3,  # 3 DIMMs
          9.89, 34.6, 37.6, 36.1, 34.5,  # 2 DIMMs
          9.18, 37.3, 41.0, 40.8, 40.3,  # 1 DIMM
        ]
      stores:
        <<: *aligned
        op: ntstore
        threads: 6
        cases:
          6 DIMMs: {alloc_type: 1}
          6 separate DIMMs: {alloc_type: 5}
          2 DIMMs: {alloc_type: 4}
          1 DIMM: {alloc_type: 2}
        fitted: false
        measured: [
          3.31, 12.6, 11.9, 11.1, 10.2,  # 6 DIMMs
          3.45, 13.3, 12.2, 11.4, 10.4,  # 6 separate DIMMs
          3.42, 13.4, 13.1, 12.7, 12.0,  # 2 DIMMs
          3.51, 13.9, 13.9, 14.0, 14.0,  # 1 DIMM
        ]
    plots:
      - {title: "Random loads, 24 threads", source: yang2020-fig15a, run: loads, x: size, y: *gb}
      - {title: "Random non-temporal stores, 6 threads", source: yang2020-fig15b, run: stores, x: size, y: *gb}

  fig17:
    title: Optane on the other socket
    machine: fast20
    set: {cpu.prefetcher: true}
    fitted: true
    notes:
      - >-
        The workload is not published, so only the ratio of far to near bandwidth is compared. Each
        thread is taken to have up to three streams of loads and one of stores; W is non-temporal.
        One near thread reads half again as fast as in other figures, so the prefetchers were on.
    runs:
      mixes:
        kind: lattester
        task: Mix
        far: [false, true]
        threads: [1, 4]
        mix: [R, "R:W (4:1)", "R:W (3:1)", "R:W (2:1)", "R:W (1:1)", W]
        held_out: {mix: [R, "R:W (4:1)", "R:W (3:1)", "R:W (2:1)", "R:W (1:1)"]}
        measured: [
          4.93, 6.07, 6.24, 6.15, 6.56, 5.48,  # false, 1
          15.3, 14.5, 13.4, 10.9, 7.23, 14.2,  # false, 4
          4.53, 5.26, 5.22, 4.87, 5.07, 2.24,  # true, 1
          14.0, 5.01, 2.30, 1.83, 2.05, 6.19,  # true, 4
        ]
    plots:
      - title: Mixes of reads and writes
        run: mixes
        style: bars
        x: mix
        y: *gb
        against: {far: false}
        labels: {bandwidth_gb_s: far over near bandwidth}

not_reproduced:
  fig1: &no_data The authors publish no measurements for it.
  fig6: It compares emulators of persistent memory, with a workload that is not published.
  fig7: &application It measures a database, a file system or a library, not a microbenchmark.
  fig8: >-
    It is a scatter of runs whose settings are not published. `xpsim validate` scores the write
    amplification of the runs that are.
  fig10: *no_data
  fig11: *application
  fig14: *application
  fig16: *application
  fig18: *application
