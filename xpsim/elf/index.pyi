from xpsim.workloads.elf.index import *  # noqa: F403
