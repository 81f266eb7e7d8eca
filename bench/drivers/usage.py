"""Runs a program, then prints its wall time, CPU time and peak memory.

A child's peak memory starts at its parent's, so this process stays small.
"""

import os
import sys
import time

start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(f"\n{time.perf_counter() - start} {usage.ru_utime + usage.ru_stime} {peak / 1e6}")
sys.exit(os.waitstatus_to_exitcode(status))
