"""What the scripts share: options, a memory under traffic generators, and result tables."""

import argparse
import csv
import re
import sys
from collections.abc import Callable, Mapping, Sequence

import m5.objects as gem5

NS = 1000  # Ticks.
UNITS = {"": 1, "K": 2**10, "M": 2**20, "G": 2**30}


def size(text: str) -> int:
    """Bytes from text such as 256, 4K or 1G."""
    match = re.fullmatch(r"(\d+)([KMG]?)(?:I?B)?", text.strip().upper())
    if not match or int(match[1]) == 0 or int(match[1]) * UNITS[match[2]] % 64:
        raise argparse.ArgumentTypeError(f"expected a multiple of 64, such as 4K; got '{text}'")
    return int(match[1]) * UNITS[match[2]]


def count(text: str) -> int:
    if not text.strip().isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"expected a whole number above 0; got '{text}'")
    return int(text)


def several(parse: Callable[[str], int]) -> Callable[[str], list[int]]:
    """Reads a list with commas."""
    return lambda text: [parse(item) for item in text.split(",")]


def parser(description: str | None) -> argparse.ArgumentParser:
    """A parser with the options that every script has."""
    made = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    made.add_argument("--machine", default="apache-128", help="an xpsim machine, or its file")
    made.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="a parameter of the machine, or a setting of the adapter",
    )
    return made


def add_model_option(options: argparse.ArgumentParser) -> None:
    options.add_argument(
        "--model",
        choices=["xpsim", "nvm"],
        default="xpsim",
        help="nvm is gem5's own NVM_2400_1x64, for comparison",
    )


def generator_system(
    args: argparse.Namespace, generators: Sequence[gem5.PyTrafficGen], memory_size: int
) -> gem5.System:
    """The generators, without caches, on a crossbar that is fast enough to stay out of the way."""
    system = gem5.System(mem_mode="timing", mem_ranges=[gem5.AddrRange(memory_size)])
    system.clk_domain = gem5.SrcClockDomain(clock="4GHz", voltage_domain=gem5.VoltageDomain())
    system.bus = gem5.NoncoherentXBar(
        width=64, frontend_latency=1, forward_latency=0, response_latency=1
    )
    system.system_port = system.bus.cpu_side_ports
    system.generators = generators
    for generator in generators:
        generator.progress_check = "10s"
        generator.port = system.bus.cpu_side_ports

    storage = {"range": system.mem_ranges[0], "null": True}
    if args.model == "nvm":
        system.memory = gem5.MemCtrl(dram=gem5.NVM_2400_1x64(**storage))
    else:
        system.memory = gem5.XpsimMemory(machine=args.machine, overrides=args.set, **storage)
    system.monitor = gem5.CommMonitor(cpu_side_port=system.bus.mem_side_ports)
    system.memory.port = system.monitor.mem_side_port
    return system


def total(generators: Sequence[gem5.PyTrafficGen], *names: str) -> float:
    """The sum of these statistics over the generators."""
    return sum(float(each.resolveStat(name).value) for each in generators for name in names)


def latency_ns(system: gem5.System) -> float:
    """The mean time from the memory's taking a request until its response.

    A generator's own figure would add the time that a request waits for its turn.
    """
    ticks = samples = 0.0
    for name in ("readLatencyHist", "writeLatencyHist"):
        histogram = system.monitor.resolveStat(name)
        histogram.prepare()
        ticks += histogram.sum
        samples += sum(histogram.values)
    return ticks / max(samples, 1) / NS


def counter(memory: gem5.SimObject, name: str) -> float:
    """One of the figures that an xpsim memory puts in stats.txt."""
    return float(memory.resolveStat(f"xpsim.{name}").value)


def print_table(rows: Sequence[Mapping[str, object]]) -> None:
    """Prints CSV after a blank line, which sets it off from gem5's banner."""
    print()
    writer = csv.DictWriter(sys.stdout, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    for row in rows:
        writer.writerow({k: f"{v:.3f}" if isinstance(v, float) else v for k, v in row.items()})
