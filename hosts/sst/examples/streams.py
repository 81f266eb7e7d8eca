"""Uncached Miranda generators, one for each sequential stream, on an xpsim memory.

sst --add-lib-path build/sst hosts/sst/examples/streams.py -- --op ntstore --threads 16
"""

import argparse

import sst

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--machine", default="apache-128")
parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
parser.add_argument("--op", choices=["load", "ntstore"], default="load")
parser.add_argument("--threads", type=int, default=1)
parser.add_argument("--lines", type=int, default=4096, help="accesses of each stream")
parser.add_argument("--outstanding", type=int, default=16, help="of each stream, at most")
parser.add_argument("--start", type=int, default=0, help="the first stream's first address")
parser.add_argument("--bytes", type=int, default=64, help="of one access, up to a line")
args = parser.parse_args()

GIB = 2**30
STRIDE = GIB + 4096  # So that the streams begin on different DIMMs.
CLOCK = "1GHz"
LATENCY = "250ps"
size = (args.threads + 1) * GIB

controller = sst.Component("controller", "memHierarchy.MemController")
controller.addParams({"clock": CLOCK, "backing": "none", "addr_range_end": size - 1})
memory = controller.setSubComponent("backend", "xpsim.memory")
memory.addParams({"machine": args.machine, "mem_size": f"{size}B"})
memory.addParams(dict(change.partition("=")[::2] for change in args.set))
memory.enableAllStatistics()

bus = sst.Component("bus", "memHierarchy.Bus")
bus.addParams({"bus_frequency": CLOCK, "drain_bus": True})
sst.Link("bus_memory").connect((bus, "lowlink0", LATENCY), (controller, "highlink", LATENCY))

for thread in range(args.threads):
    cpu = sst.Component(f"cpu{thread}", "miranda.BaseCPU")
    cpu.addParams(
        {
            "clock": CLOCK,
            "max_reqs_cycle": 1,
            "max_reorder_lookups": 1,
            "maxloadmemreqpending": args.outstanding,
            "maxstorememreqpending": args.outstanding,
            "pagesize": GIB,
            "pagecount": 1024,
        }
    )
    cpu.enableStatistics(["req_latency", "time"])
    cpu.setSubComponent("generator", "miranda.SingleStreamGenerator").addParams(
        {
            "memOp": "Read" if args.op == "load" else "Write",
            "startat": args.start + thread * STRIDE,
            "max_address": 1024 * GIB,
            "count": args.lines,
            "length": args.bytes,
        }
    )
    interface = cpu.setSubComponent("memory", "memHierarchy.standardInterface")
    link = sst.Link(f"cpu{thread}_bus")
    link.connect((interface, "lowlink", LATENCY), (bus, f"highlink{thread}", LATENCY))

sst.setStatisticLoadLevel(2)
sst.setStatisticOutput("sst.statOutputConsole")
