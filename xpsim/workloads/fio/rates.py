"""What `rate` and `rate_iops` make of a thread's I/O."""

import math
from collections.abc import Mapping

from xpsim.workloads.fio.options import Options
from xpsim.workloads.fio.transfers import DIRECTIONS, Direction, Mix, mean_size

Rates = dict[Direction, float]
"""I/Os of one thread in a second, for each direction that it uses."""


def read_limits(options: Options, mix: Mix) -> Rates:
    """A direction that has no limit gets infinity."""
    given = {
        name: [options.for_direction(name, index, 0) for index in range(3)]
        for name in ("rate", "rate_iops")
    }
    if all(map(any, given.values())):
        raise options.require("rate", "rate_iops").error("either rate or rate_iops, not both")
    limits: Rates = {}
    for index, direction in enumerate(DIRECTIONS):
        if own := [each for each in mix.transfers if each.direction == direction]:
            # fio turns a number of I/Os into the bytes of that many of the smallest blocks.
            size = given["rate"][index] or given["rate_iops"][index] * mix.least[index]
            limits[direction] = size / mean_size(own) or math.inf
    return limits


def attained(limits: Rates, shares: Rates, seconds: Mapping[Direction, float]) -> Rates:
    """The rates of a mixed job that asks for these shares, when each I/O takes that long.

    fio gives the turn of a direction that is ahead of its limit to the other one.
    """
    total = 1 / sum(shares[direction] * seconds[direction] for direction in DIRECTIONS)
    rates = {direction: shares[direction] * total for direction in DIRECTIONS}
    for held, other in (DIRECTIONS, DIRECTIONS[::-1]):
        if rates[held] > limits[held]:
            time_left = 1 - limits[held] * seconds[held]
            return {held: limits[held], other: min(time_left / seconds[other], limits[other])}
    return rates
