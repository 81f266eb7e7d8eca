"""PerMA-Bench: reads its workload files, imitates what it executes and writes its results."""

from xpsim.permabench.config import Config
from xpsim.permabench.translate import to_workload

__all__ = ["Config", "to_workload"]
