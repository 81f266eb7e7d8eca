from xpsim.workloads.elf.timing import *  # noqa: F403
