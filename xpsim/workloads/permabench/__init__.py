"""PerMA-Bench: reads its workload files, imitates what it executes and writes its results."""

from xpsim.workloads.permabench.config import Config
from xpsim.workloads.permabench.suite import read_suite
from xpsim.workloads.permabench.translate import to_workload

__all__ = ["Config", "read_suite", "to_workload"]
