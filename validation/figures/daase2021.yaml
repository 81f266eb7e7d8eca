format: 1
paper: Daase et al., SIGMOD 2021
citation: >-
  Daase, Bollmeier, Benson and Rabl, "Maximizing Persistent Memory Bandwidth Utilization for OLAP
  Workloads", SIGMOD 2021. The measured points are those that its text prints.
count: {fig: 14, table: 1}

# The DIMMs' power window was chosen with this paper's bandwidths in view, and its far
# accesses set the link's values. Only its figures of near DRAM took part in no fit.
named:
  fig3a:
    title: Grouped reads by access size and thread count
    fitted: true
    runs:
      reads:
        &reads
        kind: pmem-olap
        op: read
        pattern: grouped
        threads: [1, 4, 8, 18, 36]
        size: [64, 128, 256, 512, 1K, 2K, 4K, 64K]
        measured: [{threads: 18, size: 4K, value: 40}]
    plots:
      - title: Grouped reads
        run: reads
        x: size
        y: &beside [bandwidth_gb_s, measured]
        levels: {"36 threads, best size": 40, "36 threads, worst size": 12}

  fig3b:
    title: Individual reads by access size and thread count
    fitted: true
    notes: [The printed floor is for high thread counts.]
    runs:
      reads: {<<: *reads, pattern: individual, measured: []}
    plots:
      - title: Individual reads
        run: reads
        x: size
        levels: {peak: 40, floor below 256 B: 30}

  fig4: {title: Reads by pinned and unpinned threads, finding: daase-3}

  fig5: {title: Near and far reads, finding: daase-4}

  fig6a:
    title: Reads of PMem from two sockets
    fitted: true
    runs:
      reads:
        &sockets
        kind: pmem-olap
        op: read
        placement: [near, far, both near, both far, shared]
        threads: [1, 4, 8, 18, 36]
        measured:
          - {placement: both near, threads: 18, value: 80}
          - {placement: both far, threads: 18, value: 50}
    plots:
      - &by_socket
        title: Individual 4 KiB reads of PMem
        run: reads
        x: threads
        y: *beside
        labels: {threads: threads on a socket}
        levels: {near peak: 40, far peak: 33}

  fig6b:
    title: Reads of DRAM from two sockets
    fitted: true
    runs:
      reads:
        <<: *sockets
        memory: dram
        measured:
          - {placement: both near, threads: 18, value: 185}
          - {placement: both far, threads: 18, value: 60}
        held_out: {placement: both near}
    plots:
      - {<<: *by_socket, title: Individual 4 KiB reads of DRAM, levels: {near peak: 100, far peak: 33}}

  fig7a:
    title: Grouped writes by access size and thread count
    fitted: true
    notes:
      - The paper prints where the curves of 4, 6 and 8 threads end; these points stand at the largest size.
      - &plateau The plateau is that of large writes by more than 18 threads.
    runs:
      writes:
        &grouped
        kind: pmem-olap
        op: write
        pattern: grouped
        threads: [1, 2, 4, 6, 8, 18, 36]
        size: [64, 256, 1K, 4K, 64K, 32M]
        measured:
          - {threads: 36, size: 64, value: 2.6}
          - {threads: 36, size: 256, value: 10}
          - {threads: 4, size: 4K, value: 12.5}
          - {threads: 6, size: 4K, value: 12.5}
          - {threads: 8, size: 4K, value: 12.5}
          - {threads: 4, size: 32M, value: 12}
          - {threads: 6, size: 32M, value: 12}
          - {threads: 8, size: 32M, value: 8}
    plots:
      - &by_size
        title: Grouped writes
        run: writes
        x: size
        y: *beside
        levels: {plateau from 5: 5, plateau to 6: 6}

  fig7b:
    title: Individual writes by access size and thread count
    fitted: true
    notes: [*plateau]
    runs:
      writes:
        &individual
        <<: *grouped
        pattern: individual
        measured:
          - {threads: 36, size: 64, value: 9.6}
          - {threads: 36, size: 256, value: 10}
    plots:
      - {<<: *by_size, title: Individual writes}

  fig8a:
    title: A heat map of grouped writes
    fitted: true
    notes: &same_runs
      - The paper's text prints these measured points for figure 7, which shows the same runs.
    runs: {writes: *grouped}
    plots:
      - &heat
        <<: *by_size
        style: heatmap
        levels: {the least along the ridge: 10}

  fig8b:
    title: A heat map of individual writes
    fitted: true
    notes: *same_runs
    runs: {writes: *individual}
    plots:
      - {<<: *heat, title: Individual writes}

  fig9: {title: Writes by pinned and unpinned threads, finding: daase-8}

  fig10:
    title: Writes from two sockets
    fitted: true
    notes:
      - >-
        The paper gives the 500 MB/s of 18 far threads as an example of its worst amplification.
        xpsim's far writes do not collapse that far.
    runs:
      writes:
        <<: *sockets
        op: write
        measured:
          - {placement: near, threads: 4, value: 12.5}
          - {placement: far, threads: 8, value: 7}
          - {placement: far, threads: 18, value: 0.5}
          - {placement: both far, threads: 8, value: 13}
    plots:
      - {<<: *by_socket, title: Individual 4 KiB writes, run: writes, levels: {shared peak: 8}}

  fig11: {title: Readers beside writers, finding: daase-11}

  fig12a:
    title: Random reads of PMem
    fitted: true
    notes:
      - &shares The paper prints shares of the sequential peak here, and no bandwidths.
      - &chain >-
        The benchmark's random reads follow a chain of pointers. Here a read waits for the whole of
        the one before it; on the hardware only for its first line.
    runs:
      reads:
        &random
        kind: pmem-olap
        op: read
        pattern: random
        threads: [1, 4, 8, 18, 36]
        size: [64, 128, 256, 512, 1K, 2K, 4K, 8K]
    plots:
      - title: Random reads of PMem
        run: reads
        x: size
        levels: {"the peak, two thirds of 40": 26.7, "256 and 512 B, half of 40": 20}

  fig12b:
    title: Random reads of DRAM
    fitted: false
    set: &one_controller {bus.channels: 3, bus.controllers: 1}
    notes:
      - *shares
      - *chain
      - &channels The authors found that their 2 GB lay on three of the six channels, and so they do here.
    runs:
      reads: {<<: *random, memory: dram}
    plots:
      - {title: Random reads of DRAM, run: reads, x: size, levels: {"the peak, half of 100": 50}}

  fig13a:
    title: Random writes to PMem
    fitted: true
    notes: [*shares]
    runs:
      writes: &random_writes {<<: *random, op: write, threads: [1, 4, 6, 18, 36]}
    plots:
      - {title: Random writes to PMem, run: writes, x: size, levels: {"the peak, two thirds of 12.6": 8.4}}

  fig13b:
    title: Random writes to DRAM
    fitted: false
    set: *one_controller
    notes:
      - The paper prints no bandwidth of DRAM writes, so only the share stands beside the simulation.
      - *channels
    runs:
      writes: {<<: *random_writes, memory: dram}
      sequential:
        kind: pmem-olap
        set: {bus.channels: 6, bus.controllers: 2}
        op: write
        memory: dram
        threads: [18, 36]
    figures:
      - id: daase2021-082
        what: Random peak over sequential peak
        printed: 50
        unit: "%"
        simulated: 100 * max(writes) / max(sequential)
    plots:
      - {title: Random writes to DRAM, run: writes, x: size}
      - title: Their peak
        run: figures
        style: bars
        x: figure
        y: [simulated, printed]
        labels: {y: share (%)}

  fig14b: {title: The handwritten Star Schema Benchmark, finding: daase2021-ssb}
  table1: {title: Q2.1 with more threads and with pinning, finding: daase2021-ssb}

not_reproduced:
  fig1: It is a diagram of the server.
  fig2: It is a diagram of how addresses are spread over the DIMMs.
  fig14a: It times the database system Hyrise, which xpsim does not simulate.
