"""The manual's plots and its table of agreement."""

import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from ruamel.yaml import YAML

from hosts.study import launch, manual, streams
from xpsim.formats.files import read_text, write_text
from xpsim.reports import plots

NAMES = {"gem5": "gem5", "ramulator2": "Ramulator 2", "sst": "SST"}
MARKERS = {"gem5": "o", "ramulator2": "^", "sst": "x"}
Answer = TypeVar("Answer")


def in_scratch(task: Callable[..., Answer], *arguments: object) -> Answer:
    with tempfile.TemporaryDirectory() as folder:
        return task(*arguments, folder=Path(folder))


def measured_collapse() -> tuple[list[int], list[float]]:
    """Threads and GB/s of FAST'20 figure 4: non-temporal stores to one DIMM."""
    finding = YAML(typ="safe").load(
        read_text(launch.CHECKOUT / "validation" / "findings" / "write-collapse.yaml")
    )
    run = finding["runs"]["writes"]
    return run["threads"], run["measured"]


def agreement() -> None:
    lines = ["| Streams | Host | GB/s | Alone | Difference | Latency (ns) | Alone | Difference |"]
    lines.append("|---|---|" + "--:|" * 6)
    for case, load in streams.CASES.items():
        for host, pair in streams.PAIR.items():
            hosted, alone = in_scratch(pair, load)
            cells = [case, NAMES[host]]
            for field, digits in (("bandwidth_gb_s", 2), ("latency_ns", 0)):
                ours, reference = getattr(hosted, field), getattr(alone, field)
                cells += [f"{ours:.{digits}f}", f"{reference:.{digits}f}"]
                cells.append(f"{abs(ours / reference - 1):.1%}")
            lines.append(f"| {' | '.join(cells)} |")
    manual.replace_block("reference/hosts.md", "agreement", "\n".join(lines))


def collapse() -> None:
    threads, measured = measured_collapse()
    rows = ["| Host | 2 streams (GB/s) | 16 streams (GB/s) | Ratio | Write amplification |"]
    rows.append("|---|" + "--:|" * 4)

    def add_row(name: str, bandwidths: list[float], amplification: str) -> None:
        few, many = (bandwidths[threads.index(count)] for count in (2, 16))
        rows.append(f"| {name} | {few:.2f} | {many:.2f} | {many / few:.0%} | {amplification} |")

    with plots.figure(manual.DOCS / "images" / "hosts-collapse.png", 2, 2) as axes:
        bandwidth, amplification = axes
        bandwidth.plot(threads, measured, color="black", label="Measured", **plots.MEASURED)
        add_row("Measured", measured, "")
        for host, run in streams.RUN.items():
            load = streams.Streams("ntstore", 1, lines=24_000, duration_us=1000)
            outcomes = [in_scratch(run, replace(load, threads=count)) for count in threads]
            rates = [outcome.bandwidth_gb_s for outcome in outcomes]
            ratios = [outcome.counters["amplification.write"] for outcome in outcomes]
            style = {"marker": MARKERS[host], "markersize": 5, "linewidth": 1.2}
            bandwidth.plot(threads, rates, label=f"xpsim in {NAMES[host]}", **style)
            amplification.plot(threads, ratios, **style)
            few, many = (ratios[threads.index(count)] for count in (2, 16))
            add_row(NAMES[host], rates, f"{few:.2f} to {many:.2f}")
        bandwidth.set(title="Sequential writes to one DIMM of fast20", ylabel="Bandwidth (GB/s)")
        amplification.set(title="Write amplification", ylabel="Media bytes per byte written")
        for plot in axes:
            plot.set(xlabel="Streams", xticks=threads, ylim=(0, None))
        bandwidth.legend()
    manual.replace_block("guides/hosts.md", "collapse", "\n".join(rows))


def gem5_nvm() -> None:
    """gem5's own NVM model and xpsim, under the same generators."""
    threads, measured = measured_collapse()
    over_threads = ("threads", f"--threads={','.join(map(str, threads))}")
    over_sizes = ("access_size", "--threads=4", "--pattern=random", "--size=64,128,256,512,1K,4K")
    panels = {
        "Sequential writes": ("ntstore", *over_threads),
        "Sequential reads": ("load", *over_threads),
        "Random writes, 4 threads": ("ntstore", *over_sizes),
        "Random reads, 4 threads": ("load", *over_sizes),
    }
    models = {"xpsim": "xpsim, one DIMM of fast20", "nvm": "gem5's NVM_2400_1x64"}
    with plots.figure(manual.DOCS / "images" / "gem5-nvm.png", 4, 2) as axes:
        axes[0].plot(threads, measured, color="black", label="Measured", **plots.MEASURED)
        for plot, (title, (op, x, *options)) in zip(axes, panels.items(), strict=True):
            options += [f"--op={op}", f"--duration-us={1000 if op == 'ntstore' else 100}"]
            options.append("--skew=4352")  # With 4K, all threads would queue for one NVM bank.
            for model, label in models.items():
                machine = ("--machine=fast20", "--set=pmem.dimms=1", f"--model={model}")
                table = launch.gem5_table(in_scratch(launch.gem5, "sweep.py", *machine, *options))
                places = [int(row[x]) for row in table]
                rates = [float(row["bandwidth_gb_s"]) for row in table]
                plot.plot(places, rates, label=label, **plots.SIMULATED)
            plot.set(title=title, ylabel="Bandwidth (GB/s)", ylim=(0, None))
            if x == "threads":
                plot.set(xlabel="Threads", xticks=places)
            else:
                plot.set(xlabel="Access size")
                plots.size_axis(plot.xaxis, places)
        axes[0].legend()


def examples(host: str) -> None:
    page = f"reference/{host}.md"
    write_text(manual.DOCS / page, in_scratch(manual.with_fresh_examples, page))
