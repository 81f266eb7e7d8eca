"""Runs persist.c on an x86 core in SE mode, with DRAM for ordinary pages and a PMem range.

    cc -O2 -static -mclwb -mclflushopt -o persist gem5-configs/persist.c
    gem5.opt gem5-configs/persist.py persist

`--set memory=dram` puts DRAM behind the same range. To stop halfway and go on later:

    gem5.opt gem5-configs/persist.py persist --save saved --after-us 100
    gem5.opt gem5-configs/persist.py persist --restore saved
"""

import sys
from pathlib import Path

import common
import m5
from gem5.components.boards.simple_board import SimpleBoard
from gem5.components.cachehierarchies.classic.private_l1_private_l2_cache_hierarchy import (
    PrivateL1PrivateL2CacheHierarchy,
)
from gem5.components.memory.pmem import DramAndPmem
from gem5.components.processors.cpu_types import CPUTypes
from gem5.components.processors.simple_processor import SimpleProcessor
from gem5.isas import ISA
from gem5.resources.resource import BinaryResource
from gem5.simulate.simulator import Simulator
from m5.defines import buildEnv

ADDRESS = 0x2000_0000_0000
PMEM_BYTES = 64 * 2**20
# TimingSimpleCPU is not offered: in gem5 24.0 it fails an assertion on any x86 flush.
CPUS = {"o3": CPUTypes.O3, "atomic": CPUTypes.ATOMIC}

parser = common.parser(__doc__)
parser.add_argument("program", type=Path, help="persist.c or chase.c, compiled")
parser.add_argument("--records", type=common.count, default=256)
parser.add_argument("--size", type=common.size, default=256, help="bytes of one record")
parser.add_argument("--cpu", choices=list(CPUS), default="o3")
parser.add_argument("--save", type=Path, metavar="DIR", help="stop with a checkpoint")
parser.add_argument("--after-us", type=common.count, default=100, help="when to save")
parser.add_argument("--restore", type=Path, metavar="DIR", help="go on from a checkpoint")
args = parser.parse_args()
if not args.program.is_file():
    parser.error(f"there is no program {args.program}")
if args.restore and not (args.restore / "m5.cpt").is_file():
    parser.error(f"there is no checkpoint in {args.restore}")
if args.records * args.size > PMEM_BYTES:
    parser.error(f"the records must fit in {PMEM_BYTES} bytes")

# gem5 24.0's library asks for a Ruby protocol even in a build that has none. It is not used.
buildEnv["PROTOCOL"] = buildEnv["PROTOCOL"] or "MI_example"

changes = dict(change.partition("=")[::2] for change in args.set)
memory = DramAndPmem(args.machine, "64MiB", f"{PMEM_BYTES}B", changes)
processor = SimpleProcessor(CPUS[args.cpu], num_cores=1, isa=ISA.X86)
board = SimpleBoard(
    clk_freq="2.5GHz",
    processor=processor,
    memory=memory,
    cache_hierarchy=PrivateL1PrivateL2CacheHierarchy("32KiB", "32KiB", "1MiB"),
)
board.set_se_binary_workload(
    BinaryResource(str(args.program)),
    arguments=[hex(ADDRESS), str(args.records), str(args.size)],
    checkpoint=args.restore,
)
memory.map_pmem(processor.get_cores()[0].get_simobject().workload[0], ADDRESS, PMEM_BYTES)

simulator = Simulator(board=board)
if args.save:
    simulator.run(args.after_us * 1000 * common.NS)
    if simulator.get_last_exit_event_cause() != "simulate() limit reached":
        sys.exit(f"error: the program ended before {args.after_us} us; nothing was saved")
    simulator.save_checkpoint(args.save)
else:
    simulator.run()

row = {"simulated_us": m5.curTick() / common.NS / 1000}
row |= {name: int(common.counter(memory.pmem, f"port.{name}")) for name in ("flushes", "refusals")}
common.print_table([row])
