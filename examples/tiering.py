"""Which DRAM-to-CXL weight is best for a scan, and when does migration beat it?

python examples/tiering.py [--plot FILE] [--precision P]
"""

import argparse
import math
import warnings
from pathlib import Path
from typing import NamedTuple

import xpsim
from xpsim import Machine, Operation, Range, Result, Step, Threads, Workload
from xpsim.reports.plots import figure

GIB = 2**30
THREADS = 32
DATA = 32 * GIB
SERVER = {"cxl.devices": 2, "bus.channels": 4}
"""With so few channels the threads can fill the DRAM, and so have a use for more bandwidth."""
WEIGHTS = ("1:0", "4:1", "3:1", "2:1", "3:2", "1:1", "2:3", "1:3")
SCARCE = "1:3"
"""The weights of a server whose DRAM holds only a quarter of the data."""
SKEWS = (0, 0.4, 0.7, 0.9)
POLICIES = ("static", "promotion")


class Estimate(NamedTuple):
    """A figure, and two standard errors of it."""

    value: float
    margin: float

    def __str__(self) -> str:
        return f"{self.value:.1f} ± {self.margin:.1f}"


def bandwidth(result: Result) -> Estimate:
    return Estimate(result.bandwidth_gb_s, 2 * result.relative_error * result.bandwidth_gb_s)


def gain(new: Result, old: Result) -> Estimate:
    """In percent."""
    ratio = new.bandwidth_gb_s / old.bandwidth_gb_s
    error = math.hypot(new.relative_error, old.relative_error)
    return Estimate(100 * (ratio - 1), 200 * ratio * error)


def verdict(change: Estimate) -> str:
    if abs(change.value) <= change.margin:
        return "no clear difference"
    return "migration wins" if change.value > 0 else "migration loses"


def loads(size: int, addresses: Range) -> Workload:
    return Workload((Threads(THREADS, (Operation((Step("load", size, addresses),)),)),))


def scan() -> Workload:
    """Each thread reads its own part of the data in order."""
    part = DATA // THREADS
    return loads(4096, Range(part, "sequential", "tiered", spacing=part))


def look_ups(skew: float) -> Workload:
    """All threads read 1 KiB records, of which the popular ones lie side by side."""
    return loads(1024, Range(DATA, "zipf", "tiered", zipf_alpha=skew))


def under_both_policies(runner: xpsim.Runner, workload: Workload, weights: str) -> list[Result]:
    changes = SERVER | {"tiering.weights": weights}
    machines = (Machine.load("cxl-dram", changes | {"tiering.policy": p}) for p in POLICIES)
    return runner.simulate((workload, machine) for machine in machines)


def report_scans(scans: dict[str, list[Result]]) -> str:
    """Prints the first answer, and returns the best weights."""
    print("Weights  Static, GB/s  Promotion, GB/s")
    for weights, results in scans.items():
        print(f"{weights:7}  {bandwidth(results[0])!s:>12}  {bandwidth(results[1])!s:>15}")
    static = {weights: results[0] for weights, results in scans.items()}
    best = max(static, key=lambda weights: static[weights].bandwidth_gb_s)
    leads = {weights: gain(static[best], static[weights]) for weights in static if weights != best}
    ties = [weights for weights, lead in leads.items() if lead.value <= lead.margin]
    print(f"\nThe best weights for a scan are {best}, at {bandwidth(static[best])} GB/s.")
    print(f"Within the error of that: {', '.join(ties) or 'no others'}.")
    print(f"The gain over DRAM alone is {gain(static[best], static['1:0'])}%.")
    moved = gain(*reversed(scans[best]))
    print(f"Promotion changes that scan by {moved}%: {verdict(moved)}.\n")
    return best


def report_look_ups(skewed: dict[str, list[list[Result]]]) -> None:
    print("Weights  Skew  Static, GB/s  Promotion, GB/s       Gain, %  Settles in")
    for weights, pairs in skewed.items():
        for skew, (static, moving) in zip(SKEWS, pairs, strict=True):
            change = gain(moving, static)
            print(
                f"{weights:7}  {skew:4}  {bandwidth(static)!s:>12}  {bandwidth(moving)!s:>15}  "
                f"{change!s:>12}  {moving.counters['tiering.settling']:8.0f} s  {verdict(change)}"
            )
    print("\nEach ± is two standard errors of the sampling. No measurement checks tiered memory.")


def draw(path: Path, scans: dict[str, list[Result]], skewed: dict[str, list[list[Result]]]) -> None:
    title = f"{THREADS} threads on cxl-dram, four DRAM channels and two cards"
    title += "; bars are two standard errors"
    with figure(path, 2, 2, title) as (left, right):
        for place, policy in enumerate(POLICIES):
            values, margins = zip(*(bandwidth(each[place]) for each in scans.values()), strict=True)
            left.errorbar(list(scans), values, margins, marker="o", capsize=3, label=policy)
        left.set(title="A scan", xlabel="Pages in DRAM : pages in CXL memory", ylabel="GB/s")
        for color, (weights, pairs) in zip(("C2", "C3"), skewed.items(), strict=False):
            for place, (policy, style) in enumerate(zip(POLICIES, ("--o", "-s"), strict=True)):
                values, margins = zip(*(bandwidth(each[place]) for each in pairs), strict=True)
                label = f"{weights}, {policy}"
                right.errorbar(SKEWS, values, margins, fmt=style, c=color, capsize=3, label=label)
        right.set(title="Look-ups of 1 KiB records", xlabel="Zipf exponent", ylabel="GB/s")
        for panel in (left, right):
            panel.set_ylim(bottom=0)
            panel.legend(handlelength=4)  # Long enough to show the dashes.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plot", type=Path, default=Path("tiering.png"))
    parser.add_argument("--precision", type=float, default=1)
    options = parser.parse_args()
    warnings.simplefilter("ignore", xpsim.CalibrationWarning)
    runner = xpsim.Runner(precision=options.precision)

    scans = {weights: under_both_policies(runner, scan(), weights) for weights in WEIGHTS}
    best = report_scans(scans)
    skewed = {
        weights: [under_both_policies(runner, look_ups(skew), weights) for skew in SKEWS]
        for weights in dict.fromkeys((best, SCARCE))
    }
    report_look_ups(skewed)
    draw(options.plot, scans, skewed)
    print(f"Wrote {options.plot}")


if __name__ == "__main__":
    main()
