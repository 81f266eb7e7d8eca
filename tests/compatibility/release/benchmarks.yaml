writes:
  matrix: {number_threads: [1, 4]}
  args: {exec_mode: random, operation: write}

chain:
  args: {exec_mode: custom, custom_operations: "r_256,w_64_cache", latency_sample_frequency: 100}

scan_beside_log:
  parallel_benchmark:
    scan:
      args: {access_size: 4K}
    log:
      args: {operation: write}
