"""fio job files: read, translated into workloads, and reported in fio's terms."""
