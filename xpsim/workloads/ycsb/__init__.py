"""YCSB's core workloads on three key-value stores."""
