from xpsim.workloads.elf.caching import *  # noqa: F403
