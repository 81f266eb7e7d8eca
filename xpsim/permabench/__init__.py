"""PerMA-Bench: reads its workload files, imitates what it executes and writes its results."""

from xpsim.permabench.config import Config
from xpsim.permabench.suite import read_suite
from xpsim.permabench.translate import to_workload

__all__ = ["Config", "read_suite", "to_workload"]
