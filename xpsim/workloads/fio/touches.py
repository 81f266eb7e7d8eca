"""How many of a thread's I/Os are the first to touch their pages."""

import math
from functools import cache
from itertools import pairwise

from xpsim.workloads.fio.files import Extent
from xpsim.workloads.fio.job import Job
from xpsim.workloads.fio.transfers import further

_RANKS_SUMMED = 10_000_000
"""fio adds up the weights of no more ranks than this."""


def first_touches(job: Job, extent: Extent, ios: float, page: int, threads: int) -> float:
    """Of a thread's first `ios` I/Os in a pass, when that many threads share the pages."""
    block = job.mean_block_size
    pages = max(extent.size / max(block, page), 1)
    if not any(transfer.random for transfer in job.transfers):
        # Reads and writes each start at the beginning, so only those that get further find no page.
        return min(ios * further(job.transfers) / max(block, page), pages) / threads
    blocks = max(extent.size / block, 1)
    if job.zipf:
        ranks = -(-extent.size // min(job.mix.least[:2]))
        seen = _distinct_ranks(ios * (threads if job.zipf_centred else 1), ranks, job.zipf)
        if ranks & (ranks - 1):  # fio's hash maps only a power of two of ranks one to one.
            seen = -ranks * math.expm1(-seen / ranks)
        missed = (1 - min(seen / blocks, 1)) ** (1 if job.zipf_centred else threads)
    elif job.random_map:
        missed = (1 - min(ios / blocks, 1)) ** threads
    else:
        missed = math.exp(-ios * threads / blocks)
    # A page stays untouched only if every block that reaches into it does.
    reach = sum(t.share * (t.size + page - math.gcd(t.alignment, page)) for t in job.transfers)
    return pages * (1 - math.pow(missed, min(reach, extent.size) / block)) / threads


def _distinct_ranks(draws: float, ranks: int, theta: float) -> float:
    """How many different ranks that many draws of fio's Zipf generator give."""
    return sum(-size * math.expm1(-draws * chance) for size, chance in _rank_groups(ranks, theta))


@cache
def _rank_groups(ranks: int, theta: float) -> list[tuple[int, float]]:
    """Runs of about equally likely ranks: how many each has, and the chance of each of those.

    The generator is that of Gray et al., SIGMOD 1994. It is exact for the first two ranks, and
    spreads the rest like the integral of rank^-theta.
    """
    summed, power = min(ranks, _RANKS_SUMMED), 1 - theta
    exact = min(summed, 100)
    total = sum(rank**-theta for rank in range(1, exact + 1))
    total += ((summed + 0.5) ** power - (exact + 0.5) ** power) / power
    first = [(1, rank**-theta / total) for rank in (1, 2)[:ranks]]
    if ranks <= 2:
        return first
    scale = max(1 - sum(chance for _, chance in first), 0) / (ranks**power - 2**power)
    edges = sorted({round(2 * (ranks / 2) ** (step / 100)) for step in range(101)})
    return first + [
        (high - low, scale * (high**power - low**power) / (high - low))
        for low, high in pairwise(edges)
    ]
