"""How large must a flash device's cache be for a Zipf key-value workload?

Sixteen threads get (95%) and put (5%) records of 1 KiB in a table of 64 GiB on `cxl-flash`. Keys
follow YCSB's Zipf distribution, and the popular records lie anywhere in the table. The device has
ultra-low-latency flash, with and without the puts, or ordinary SLC flash.

    python examples/flash_cache.py [--precision P] [--plot FILE]
"""

import argparse
import warnings
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

import xpsim
from xpsim import Operation, Range, Step, Threads, Workload

GIB = 1 << 30
TABLE_GIB = 64
CACHES_GIB: tuple[int, ...] = (1, 4, 16, 32, 48, 56, TABLE_GIB)
SHARES = (0.25, 0.5)
"""Of the rate with a cache that holds the whole table."""
SLC: dict[str, int | str] = {
    "flash.channels": 32,
    "flash.chips": 32,
    "flash.read_time": "25us",
    "flash.program_time": "200us",
    "flash.write_buffer": "32M",
}
CASES = {"ULL, gets only": ({}, 0), "ULL": ({}, 5), "SLC": (SLC, 5)}
"""The changes to the machine, and the percentage of puts."""
DRAWS = 2000

Values = NDArray[np.float64]


class Curve(NamedTuple):
    """Figures for each size of the cache."""

    rate: Values
    """In millions of operations a second."""
    error: Values
    """Its standard error."""
    misses: Values
    """For each operation."""


def key_value(puts: int) -> Workload:
    """Each get waits for the one before it, and each put until it is durable."""
    table = Range(TABLE_GIB * GIB, "zipf", memory="cxl", zipf_alpha=0.99, zipf_shift=0)
    get = Operation((Step("load", 1024, table, dependent=True),), 100 - puts)
    put = Operation((Step("ntstore", 1024, table, fence="sfence"),), puts)
    return Workload((Threads(16, (get, put)),))


def simulate(name: str, precision: float) -> Curve:
    """One of the cases."""
    changes, puts = CASES[name]
    machine = xpsim.Machine.load("cxl-flash", changes)
    results = xpsim.Runner(precision=precision).simulate(
        [(key_value(puts), machine.replace({"cxl.dram_capacity": gib * GIB})) for gib in CACHES_GIB]
    )
    rate = np.array([sum(each.groups[0].operations_per_second) / 1e6 for each in results])
    misses = [each.counters["dram_cache.misses"] / each.simulated_ns * 1e3 for each in results]
    return Curve(rate, rate * [each.relative_error for each in results], misses / rate)


def needed(curve: Curve, share: float) -> Values:
    """The GiB that reach this share of the best rate: the median, and a 95% interval.

    Each draw moves the rates by their errors, and joins them by straight lines.
    """
    rates = np.random.default_rng(1).normal(curve.rate, curve.error, (DRAWS, len(CACHES_GIB)))
    sizes = [np.interp(share * each[-1], np.maximum.accumulate(each), CACHES_GIB) for each in rates]
    return np.asarray(np.percentile(sizes, (50, 2.5, 97.5)))


def verdict(curves: dict[str, Curve]) -> Iterator[str]:
    """The result in sentences."""
    for share in SHARES:
        yield f"The cache that gives {share:.0%} of the rate with all {TABLE_GIB} GiB in DRAM:"
        for name, curve in curves.items():
            size, low, high = needed(curve, share)
            yield f"  {name:<16}{size:5.1f} GiB ({low:.1f} to {high:.1f})"
    yield "The ranges are 95% intervals from the samples' errors alone. They leave out the lines"
    yield "between the simulated sizes, and that no measurement calibrates this machine."


def plot(curves: dict[str, Curve], path: str) -> None:
    """The rate, and the misses behind it, against the size of the cache."""
    figure = Figure(figsize=(10, 4.2), layout="constrained")
    rates, misses = figure.subplots(1, 2)
    for (name, curve), marker in zip(curves.items(), "osD", strict=False):
        style = {"marker": marker, "markerfacecolor": "none", "label": name}
        line, *_ = rates.errorbar(CACHES_GIB, curve.rate, 1.96 * curve.error, **style)
        size, low, high = needed(curve, SHARES[-1])
        spread = [[size - low], [high - size]]
        goal = SHARES[-1] * curve.rate[-1]
        rates.errorbar(size, goal, xerr=spread, marker="*", markersize=11, color=line.get_color())
        misses.plot(CACHES_GIB, 100 * curve.misses, **style)
    rates.set(ylabel="million operations a second", title=f"Stars: {SHARES[-1]:.0%} of the best")
    misses.set(ylabel="misses in 100 operations", title="The misses behind those rates")
    for panel in (rates, misses):
        panel.set(xlabel="cache (GiB)", xticks=CACHES_GIB, ylim=(0, None))
        panel.grid(color="#e6e6e6")
    rates.legend(frameon=False)
    figure.suptitle(
        f"A Zipf key-value table of {TABLE_GIB} GiB on cxl-flash; bars are 95% intervals"
    )
    figure.savefig(path, dpi=110)


def main() -> None:
    """Runs the study."""
    parser = argparse.ArgumentParser(description=(__doc__ or "").splitlines()[0])
    parser.add_argument("--precision", type=float, default=1)
    parser.add_argument("--plot", default="flash-cache.png")
    arguments = parser.parse_args()
    # The result says so itself.
    warnings.simplefilter("ignore", xpsim.CalibrationWarning)
    curves = {name: simulate(name, arguments.precision) for name in CASES}
    print(*verdict(curves), sep="\n")
    plot(curves, arguments.plot)


if __name__ == "__main__":
    main()
