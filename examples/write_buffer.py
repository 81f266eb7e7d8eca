"""Which write-buffer policy and size give the most bandwidth for their buffer bytes and lifetime?

Sixteen threads stream non-temporal stores to one DIMM, which is what makes its writes collapse.
Every design runs under several seeds, and once under each of the machine's other fits.

    python examples/write_buffer.py [--machine NAME] [--precision P] [--plot FILE]
"""

import argparse
import warnings
from collections.abc import Iterator

import pandas as pd
from matplotlib.figure import Figure

import xpsim

SIZES = (16, 24, 32, 48, 56, 64, 80, 96, 128, 256)
SEEDS = (1, 2, 3, 4)
STUDENT = 3.18
"""So many standard errors are a 95% interval of the mean of four seeds."""
ENOUGH = 0.95
"""A design is good if it has this share of the best bandwidth and of the best lifetime writes."""
SHIPPED = "shipped"
SECONDS_IN_YEAR = 365.25 * 86400
DESIGN = ["policy", "entries"]
FIGURES = {
    "bandwidth_gb_s": "bandwidth (GB/s)",
    "mb_s_per_kib": "bandwidth for each KiB of buffers (MB/s)",
    "lifetime_years": "lifetime at that bandwidth (years)",
    "lifetime_pb": "what the program writes in that life (PB)",
}


def simulate(machine: xpsim.Machine, precision: float) -> pd.DataFrame:
    """A row for each design, under each seed of the shipped fit and under each other fit."""
    policies = [each.name for each in xpsim.policies() if "dimm.write_policy" in each.keys]
    runs = [(SHIPPED, machine, seed) for seed in SEEDS]
    runs += [(name, fit, SEEDS[0]) for name, fit in machine.ensemble().items()]
    frames = []
    for name, fit, seed in runs:
        sweep = xpsim.sweep(
            "ntstore",
            threads=16,
            fence="none",
            machine=fit,
            settings={"pmem.dimms": 1, "dimm.write_policy": policies, "dimm.write_buffer": SIZES},
            runner=xpsim.Runner(seed=seed, precision=precision),
        )
        frames.append(sweep.to_frame().assign(fit=name, seed=seed))
    rows = pd.concat(frames, ignore_index=True)
    return rows.assign(
        policy=rows["dimm.write_policy"],
        entries=rows["dimm.write_buffer"].astype(int),
        kib=rows.buffer_bytes / 1024,
        mb_s_per_kib=rows.bandwidth_gb_s * 1000 / (rows.buffer_bytes / 1024),
        lifetime_pb=rows.bandwidth_gb_s * rows.lifetime_years * SECONDS_IN_YEAR / 1e6,
    )


def means(rows: pd.DataFrame) -> pd.DataFrame:
    """The figures of each design."""
    return rows.groupby(DESIGN)[["kib", *FIGURES]].mean()


def intervals(rows: pd.DataFrame) -> pd.DataFrame:
    """Half the width of their 95% intervals."""
    return STUDENT * rows.groupby(DESIGN)[list(FIGURES)].sem()


def smallest_good(rows: pd.DataFrame) -> "pd.Series[int]":
    """For each policy that has a good design, the fewest entries of one."""
    figures = means(rows)[["bandwidth_gb_s", "lifetime_pb"]]
    good = figures[(figures >= ENOUGH * figures.max()).all(axis="columns")]
    return good.reset_index().groupby("policy").entries.min()


def winners(rows: pd.DataFrame) -> str:
    """The smallest good buffer, and the policies that can do with it."""
    sizes = smallest_good(rows)
    if sizes.empty:
        return "no design"
    return f"{sizes.min()} XPLines with {' or '.join(sizes[sizes == sizes.min()].index)}"


def verdict(rows: pd.DataFrame) -> Iterator[str]:
    """The result in sentences."""
    shipped = rows[rows.fit == SHIPPED]
    mean, interval, sizes = means(shipped), intervals(shipped), smallest_good(shipped)

    def figures(design: object) -> str:
        own, error = mean.loc[[design]].iloc[0], interval.loc[[design]].iloc[0]
        return (
            f"{own.bandwidth_gb_s:.3f} ± {error.bandwidth_gb_s:.3f} GB/s and "
            f"{own.lifetime_pb:.1f} ± {error.lifetime_pb:.1f} PB in "
            f"{own.lifetime_years:.1f} years, with {own.kib:.0f} KiB of buffers"
        )

    yield f"The smallest buffer within {1 - ENOUGH:.0%} of the best bandwidth and lifetime writes:"
    for policy in mean.index.unique("policy"):
        if policy in sizes:
            yield f"  {policy:<14}{sizes[policy]:>4} XPLines: {figures((policy, sizes[policy]))}"
        else:
            yield f"  {policy:<14}none up to {SIZES[-1]} XPLines"
    yield f"The winner is {winners(shipped)}."
    yield f"Within {1 - ENOUGH:.0%} of the most bandwidth for each byte of buffers:"
    thrift, doubt = mean.mb_s_per_kib, interval.mb_s_per_kib
    for design in thrift[thrift >= ENOUGH * thrift.max()].index:
        policy, entries = design
        rate = f"{thrift[design]:.1f} ± {doubt[design]:.1f}"
        yield f"  {policy:<14}{entries:>4} XPLines: {rate} MB/s for each KiB"
    yield f"± is a 95% interval over {len(SEEDS)} seeds. The winner under each seed:"
    yield from _votes([winners(own) for _, own in shipped.groupby("seed")])
    if others := [winners(own) for _, own in rows[rows.fit != SHIPPED].groupby("fit")]:
        yield "The winner under each of the machine's other fits:"
        yield from _votes(others)
    else:
        yield "The machine has no other fits, so the doubt about its fitted values is not shown."


def _votes(found: list[str]) -> Iterator[str]:
    for winner, count in pd.Series(found).value_counts().items():
        yield f"  {count} of {len(found)}: {winner}"


def plot(rows: pd.DataFrame, title: str, path: str) -> None:
    """Each figure against the size of the write buffer."""
    shipped = rows[rows.fit == SHIPPED]
    mean, interval = means(shipped), intervals(shipped)
    by_fit = rows.groupby(["fit", *DESIGN])[list(FIGURES)].mean().groupby(DESIGN)
    low, high = by_fit.min(), by_fit.max()
    ticks = [f"{size}\n{kib:.0f}" for size, kib in mean.kib.groupby("entries").first().items()]
    figure = Figure(figsize=(10, 7.5), layout="constrained")
    for panel, (column, label) in zip(figure.subplots(2, 2).flat, FIGURES.items(), strict=True):
        for policy, marker in zip(mean.index.unique("policy"), "osD^v<>PX*", strict=False):
            values, errors = mean[column][policy], interval[column][policy]
            line, *_ = panel.errorbar(
                SIZES, values, errors, marker=marker, mfc="none", label=policy
            )
            band = low[column][policy], high[column][policy]
            panel.fill_between(SIZES, *band, color=line.get_color(), alpha=0.12, linewidth=0)
        panel.set(xscale="log", xlabel="XPLines in the write buffer, and KiB of both buffers")
        panel.set(ylabel=label, ylim=(0, 1.08 * panel.get_ylim()[1]))
        panel.set_xticks(SIZES, ticks, fontsize=8.5)
        panel.minorticks_off()
        panel.grid(color="#e6e6e6")
    figure.axes[2].legend(frameon=False, loc="lower center", ncols=2)
    bands = "; bands span the fits" if rows.fit.nunique() > 1 else ""
    figure.suptitle(
        f"{title}: the smallest good buffer is {winners(shipped)}\n"
        f"Bars are 95% intervals over {len(SEEDS)} seeds{bands}"
    )
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description="Compares write-buffer policies and sizes.")
    parser.add_argument("--machine", default="apache-128")
    parser.add_argument("--precision", type=float, default=0.5)
    parser.add_argument("--plot", default="write_buffer.png")
    options = parser.parse_args()
    # Nobody has measured these designs, which is the point of the study.
    warnings.simplefilter("ignore", xpsim.CalibrationWarning)
    try:
        machine = xpsim.Machine.load(options.machine)
        rows = simulate(machine, options.precision)
    except xpsim.InputError as error:
        parser.error(str(error))
    print(*verdict(rows), sep="\n")
    plot(rows, f"One DIMM of {machine.name}", options.plot)


if __name__ == "__main__":
    main()
