"""Bandwidth and latency over threads and access sizes, with one traffic generator a thread.

    gem5.opt gem5-configs/sweep.py --machine fast20 --set pmem.dimms=1 --op ntstore

Each point is a system of its own, so stats.txt has them all, as points0, points1 and so on.
"""

import itertools
import random
from collections.abc import Iterator

import common
import m5
from m5.objects import PyTrafficGen, Root

REGION = 2**30
MOST_GENERATORS = 4096

parser = common.parser(__doc__)
common.add_model_option(parser)
parser.add_argument("--op", choices=["load", "ntstore"], default="load")
parser.add_argument("--pattern", choices=["individual", "random"], default="individual")
parser.add_argument("--threads", type=common.several(common.count), default="1,2,4,8,16")
parser.add_argument(
    "--size",
    type=common.several(common.size),
    default="256",
    help="bytes of one access; without fences it matters to the random pattern alone",
)
parser.add_argument("--duration-us", type=common.count, default=200, help="simulated time")
parser.add_argument("--outstanding", type=common.count, default=16, help="lines of one thread")
parser.add_argument("--period-ns", type=common.count, default=1, help="between a thread's lines")
parser.add_argument(
    "--skew",
    type=common.size,
    default="4K",
    help="gap between the threads' regions, so that they begin on different DIMMs or banks",
)
parser.add_argument(
    "--offset",
    type=int,
    choices=range(64),
    default=0,
    metavar="0..63",
    help="bytes by which every access misses the start of a line",
)
args = parser.parse_args()
if sum(args.threads) * len(args.size) > MOST_GENERATORS or max(args.size) > REGION // 2:
    parser.error(f"at most {MOST_GENERATORS} threads over all points, and sizes up to 512M")
stride = REGION + args.skew
duration = args.duration_us * 1000 * common.NS


def traffic(generator: PyTrafficGen, thread: int, size: int) -> Iterator[object]:
    """A thread's accesses, inside its own region, until the time is up."""
    period = args.period_ns * common.NS
    timing = (64, period, period, 100 if args.op == "load" else 0)
    base = thread * stride + args.offset
    if args.pattern == "individual":
        yield generator.createLinear(duration, base, base + REGION - 128, *timing, 0)
    else:
        # gem5's random mode moves one line at a time, so each access is a short linear run.
        places = random.Random(thread)
        while m5.curTick() < duration:
            start = base + places.randrange(REGION // size - 1) * size
            yield generator.createLinear(0, start, start + size, *timing, size)
    yield generator.createIdle(m5.MaxTick // 2)


grid = list(itertools.product(args.threads, args.size))
root = Root(full_system=False)
root.points = [
    common.generator_system(
        args,
        [PyTrafficGen(max_outstanding_reqs=args.outstanding) for _ in range(threads)],
        threads * stride,
    )
    for threads, _ in grid
]
m5.instantiate()
for system, (_, size) in zip(root.points, grid, strict=True):
    for thread, generator in enumerate(system.generators):
        generator.start(traffic(generator, thread, size))
m5.simulate(duration)

rows = []
for system, (threads, size) in zip(root.points, grid, strict=True):
    lines = common.total(system.generators, "totalReads", "totalWrites")
    row = {
        "threads": threads,
        "access_size": size,
        "bandwidth_gb_s": lines * 64 * common.NS / duration,
        "latency_ns": common.latency_ns(system),
    }
    if args.model == "xpsim":
        for way in ("write", "read"):
            row[f"{way}_amplification"] = common.counter(system.memory, f"amplification.{way}")
    rows.append(row)


def unanswered() -> float:
    generators = [generator for system in root.points for generator in system.generators]
    answered = common.total(generators, "totalReads", "totalWrites")
    return common.total(generators, "numPackets") - answered


# Let the last requests finish, so that stats.txt accounts for every one.
for _ in range(1000):
    if unanswered() > 0:
        m5.simulate(10_000 * common.NS)
if unanswered() > 0:
    m5.fatal("%d requests had no answer 10 ms after the traffic ended", unanswered())
common.print_table(rows)
