"""PerMA-Bench: reads its workload files, imitates what it executes and writes its results."""
