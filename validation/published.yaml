# Figures from papers, for which the workload is known. `xpsim validate` falls back on them when
# it has no measurements. Each series lists the printed value for some thread counts.
format: 1

# Yang, Kim, Hoseinzadeh, Izraelevitz and Swanson, "An Empirical Guide to the Behavior and Use of
# Scalable Persistent Memory", FAST 2020. Points of figure 4, rounded, in the figure's own unit.
lattester:
  - {dimms: 1, operation: Load, values: {1: 2.9, 4: 6.5, 8: 6.5, 16: 4.7, 24: 3.9}}
  - {dimms: 1, operation: NTStore, values: {1: 2.2, 4: 2.2, 6: 2.0, 8: 1.5, 12: 1.1, 16: 0.94, 24: 0.8}}
  - {dimms: 6, operation: Load, values: {1: 2.9, 4: 12, 8: 21, 16: 35, 24: 38}}
  - {dimms: 6, operation: NTStore, values: {1: 4.1, 4: 13, 8: 12, 16: 10, 24: 7.5}}

# Benson, Papke and Rabl, "PerMA-Bench: Benchmarking Persistent Memory Access", PVLDB 15(11), 2022.
# Sections 4.2.1, 4.2.3 and 4.5.3, in GiB/s. All are sequential.
perma-bench:
  - {machine: apache-256, operation: read, size: 4096, values: {16: 42}}
  - {machine: apache-256, dimms: 1, operation: read, size: 4096, values: {16: 5}}
  - {machine: barlow-256, operation: read, size: 4096, values: {32: 58}}
  - {machine: barlow-256, memory: dram, operation: read, size: 4096, values: {8: 98, 16: 145, 32: 157}}
  - {machine: apache-128, operation: write, size: 512, values: {8: 12}}
  - {machine: apache-256, operation: write, size: 512, values: {16: 17}}
  - {machine: apache-512, operation: write, size: 512, values: {8: 12}}
  - {machine: barlow-256, operation: write, size: 512, values: {16: 21.6}}

# Daase, Bollmeier, Benson and Rabl, "Maximizing Persistent Memory Bandwidth Utilization for OLAP
# Workloads", SIGMOD 2021. Sections 3.3, 4.1, 4.2, 4.4 and 5.1, in GB/s, on apache-128. No
# calibration plan uses them, but the DIMMs' power window was chosen with them in view.
pmem-olap:
  - {operation: load, pattern: individual, size: 4096, values: {18: 41, 30: 31}}
  - {operation: ntstore, pattern: grouped, size: 64, values: {36: 2.6}}
  - {operation: ntstore, pattern: individual, size: 64, values: {36: 9.6}}
  - {operation: ntstore, pattern: grouped, size: 4096, values: {4: 12.5, 6: 12.5, 8: 12.5}}
  - {operation: ntstore, pattern: individual, size: 4096, values: {4: 12.5}}
