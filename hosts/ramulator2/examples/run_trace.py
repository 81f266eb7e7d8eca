"""Runs traces on an xpsim memory, and prints Ramulator's statistics.

One trace of `LD address` and `ST address` lines goes through LoadStoreTrace. With
--instructions, each trace is one SimpleO3 core's, with lines of `bubbles load [store]`.
"""

import argparse
import sys

import ramulator
from xpsim_ramulator import Xpsim

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("traces", nargs="+")
parser.add_argument("--instructions", type=int, help="use SimpleO3, and stop after this many")
parser.add_argument("--machine", default="apache-128")
parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
args = parser.parse_args()

# Both front ends tick with the memory: at 4 GHz, unless tick_ps is set.
if args.instructions:
    frontend = ramulator.frontend.SimpleO3(
        clock_ratio=1,
        traces=args.traces,
        num_expected_insts=args.instructions,
        translation=ramulator.translation.NoTranslation(max_addr=2**62),
    )
elif len(args.traces) == 1:
    frontend = ramulator.frontend.LoadStoreTrace(clock_ratio=1, path=args.traces[0])
else:
    parser.error("LoadStoreTrace plays one trace; several need --instructions")

memory = Xpsim(args.machine, dict(change.partition("=")[::2] for change in args.set))
try:
    simulation = ramulator.Simulation(frontend, memory)
    simulation.run()
except RuntimeError as error:
    print(f"error: {error}", file=sys.stderr)
    sys.exit(2)
print(simulation.stats_yaml)
