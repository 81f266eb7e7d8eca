"""Times simulations with the xpsim in the current folder, which may be release 0.1.0.

It first prints the path of its compiled model. Each line of input is then a case as JSON, and is
answered with the CPU-seconds that it took and its timed accesses.
"""

import json
import sys
import time
import warnings
from pathlib import Path

import xpsim
from xpsim import _core

if Path("xpsim/workloads").exists():
    from xpsim.workloads.micro import Microbenchmark
else:
    from xpsim.microbenchmark import Microbenchmark  # type: ignore[import-not-found,no-redef]

warnings.simplefilter("ignore")
print(_core.__file__, flush=True)
for line in sys.stdin:
    case = json.loads(line)
    machine = xpsim.Machine.load("apache-128", case["changes"])
    workload = Microbenchmark(**case["benchmark"]).workload(machine)
    start = time.process_time()
    result = xpsim.simulate(workload, machine, precision=case["precision"])
    seconds = time.process_time() - start
    print(seconds, result.simulated_accesses + result.warm_up_accesses, flush=True)
