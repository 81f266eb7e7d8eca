"""The latency of single lines in an idle memory, as a traffic generator sees it.

    gem5.opt gem5-configs/idle_latency.py --machine fast20

The crossbar's share is shown as fixed_ns. A write counts until it is durable.
"""

import common
import m5
from m5.objects import PyTrafficGen, Root

GAP = 2000 * common.NS  # Long enough for each access to find the memory idle.

parser = common.parser(__doc__)
common.add_model_option(parser)
parser.add_argument("--region", type=common.size, default="8G", help="where the accesses fall")
parser.add_argument("--accesses", type=common.count, default=2000)
args = parser.parse_args()
duration = (args.accesses + 1) * GAP

probes = [(op, pattern) for op in ("load", "ntstore") for pattern in ("individual", "random")]
root = Root(full_system=False)
root.probes = [common.generator_system(args, [PyTrafficGen()], args.region) for _ in probes]
m5.instantiate()
for system, (op, pattern) in zip(root.probes, probes, strict=True):
    generator = system.generators[0]
    create = generator.createRandom if pattern == "random" else generator.createLinear
    reads = 100 if op == "load" else 0
    accesses = create(0, 0, args.region - 1, 64, GAP, GAP, reads, args.accesses * 64)
    generator.start(iter([accesses, generator.createIdle(m5.MaxTick // 2)]))
m5.simulate(duration)

rows = []
for system, (op, pattern) in zip(root.probes, probes, strict=True):
    waited = common.total(system.generators, "totalReadLatency", "totalWriteLatency")
    latency = waited / common.total(system.generators, "totalReads", "totalWrites") / common.NS
    row = {"op": op, "pattern": pattern, "latency_ns": latency}
    if args.model == "xpsim":
        way = "read" if op == "load" else "write"
        row["fixed_ns"] = latency - common.counter(system.memory, f"port.{way}_latency_ns")
    rows.append(row)
common.print_table(rows)
