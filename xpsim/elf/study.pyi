from xpsim.workloads.elf.study import *  # noqa: F403
