# One benchmark for each of PerMA-Bench's modes.
scans:
  matrix:
    exec_mode: [sequential, sequential_desc]
    numa_pattern: [near, far]
  args: {number_threads: 4, access_size: 4K}

writes:
  matrix:
    persist_instruction: [nocache, cache, cacheinv, none]
  args: {exec_mode: random, operation: write, number_threads: 8}

skewed:
  args:
    exec_mode: random
    random_distribution: zipf
    number_threads: 4
    dram_memory_range: 1G
    dram_operation_ratio: 0.3

chains:
  matrix:
    custom_operations: ["r_256,w_64_cache_128", "rd_512,r_1024,w_256_nocache"]
  args: {exec_mode: custom, number_threads: 4, dram_memory_range: 1G, latency_sample_frequency: 100}

scan_beside_log:
  parallel_benchmark:
    scan:
      args: {number_threads: 4, access_size: 4K}
    log:
      args: {number_threads: 2, operation: write}
