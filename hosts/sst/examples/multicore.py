"""CPUs that load, store and flush at random, with private L1s and a shared L2, on PMem.

sst --add-lib-path build/sst hosts/sst/examples/multicore.py -- --cpus 4
"""

import argparse

import sst

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--machine", default="apache-128")
parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
parser.add_argument("--cpus", type=int, default=4)
parser.add_argument("--operations", type=int, default=5000, help="of each CPU")
parser.add_argument("--footprint", default="1MiB", help="the bytes that the CPUs share")
args = parser.parse_args()

CLOCK = "2GHz"
LATENCY = "500ps"
CACHE = {"cache_frequency": CLOCK, "cache_line_size": 64, "associativity": 8}

controller = sst.Component("controller", "memHierarchy.MemController")
controller.addParams({"clock": CLOCK, "backing": "malloc", "addr_range_end": 2**30 - 1})
memory = controller.setSubComponent("backend", "xpsim.memory")
memory.addParams({"machine": args.machine, "mem_size": "1GiB"})
memory.addParams(dict(change.partition("=")[::2] for change in args.set))
memory.enableAllStatistics()

l2 = sst.Component("l2", "memHierarchy.Cache")
l2.addParams({**CACHE, "cache_size": "256KiB", "access_latency_cycles": 14})
sst.Link("l2_memory").connect((l2, "lowlink", LATENCY), (controller, "highlink", LATENCY))

bus = sst.Component("bus", "memHierarchy.Bus")
bus.addParams({"bus_frequency": CLOCK})
sst.Link("bus_l2").connect((bus, "lowlink0", LATENCY), (l2, "highlink", LATENCY))

for number in range(args.cpus):
    cpu = sst.Component(f"cpu{number}", "memHierarchy.standardCPU")
    cpu.addParams(
        {
            "clock": CLOCK,
            "memFreq": 2,
            "memSize": args.footprint,
            "opCount": args.operations,
            "rngseed": number + 1,
            "read_freq": 50,
            "write_freq": 35,
            "flush_freq": 15,
            "verbose": 0,
        }
    )
    interface = cpu.setSubComponent("memory", "memHierarchy.standardInterface")
    l1 = sst.Component(f"l1_{number}", "memHierarchy.Cache")
    l1.addParams({**CACHE, "cache_size": "32KiB", "access_latency_cycles": 4, "L1": True})
    sst.Link(f"cpu_l1_{number}").connect((interface, "lowlink", LATENCY), (l1, "highlink", LATENCY))
    sst.Link(f"l1_bus_{number}").connect(
        (l1, "lowlink", LATENCY), (bus, f"highlink{number}", LATENCY)
    )

sst.setStatisticLoadLevel(1)
sst.setStatisticOutput("sst.statOutputConsole")
