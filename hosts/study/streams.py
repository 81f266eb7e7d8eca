"""Sequential streams in each host, beside the same streams in MemorySystem alone."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from hosts.study import launch

STRIDE = 2**30 + 4096
"""Between the starts of two streams, as in the gem5 and SST scripts."""
ONE_DIMM = ("pmem.dimms=1",)
ONE_CREDIT = (*ONE_DIMM, "source.read_credits=1", "backlog=0")
"""What keeps a trace, which waits for no answer, to one line in flight."""


@dataclass(frozen=True)
class Streams:
    op: str
    threads: int
    changes: tuple[str, ...] = ONE_DIMM
    machine: str = "fast20"
    lines: int = 16_000
    """Of all streams together."""
    duration_us: int = 600
    """Instead of `lines` in gem5, whose generators run for a time."""
    outstanding: int = 16

    def options(self) -> list[str]:
        return ["--machine", self.machine, *(f"--set={change}" for change in self.changes)]

    def generator_options(self) -> list[str]:
        own = [f"--op={self.op}", f"--threads={self.threads}", f"--outstanding={self.outstanding}"]
        return [*self.options(), *own]


@dataclass(frozen=True)
class Outcome:
    bandwidth_gb_s: float
    latency_ns: float
    """Without the host's fixed delays."""
    counters: dict[str, float]
    """The adapter's statistics, from the host's own output."""


def alone(streams: Streams, **load: int) -> Outcome:
    """The reference; `load` is how the host's generators differ from an ideal one."""
    load |= {"streams": streams.threads, "stride": STRIDE, "writes": int(streams.op != "load")}
    assignments = [f"{key}={value}" for key, value in load.items()]
    counters = launch.alone(f"machine={streams.machine}", *streams.changes, *assignments)
    return Outcome(counters["port.bandwidth_gb_s"], counters["latency_ns"], counters)


GEM5_REQUEST_PS = 500
"""The crossbar's header and payload delay, which the memory adds to its response."""
GEM5_RESPONSE_PS = 500


def gem5(streams: Streams, folder: Path) -> Outcome:
    """Bandwidth as the generators count it, and latency as a CommMonitor does."""
    options = [*streams.generator_options(), f"--duration-us={streams.duration_us}"]
    (row,) = launch.gem5_table(launch.gem5("sweep.py", *options, folder=folder))
    counters = {
        name.rpartition(".xpsim.")[2]: value
        for name, value in launch.gem5_statistics(folder).items()
    }
    latency = float(row["latency_ns"]) - GEM5_REQUEST_PS / 1000
    return Outcome(float(row["bandwidth_gb_s"]), latency, counters)


def gem5_pair(streams: Streams, folder: Path) -> tuple[Outcome, Outcome]:
    reference = alone(
        streams,
        duration_ps=streams.duration_us * 10**6,
        outstanding=streams.outstanding,
        period_ps=1000,
        turnaround_ps=GEM5_REQUEST_PS + GEM5_RESPONSE_PS,
    )
    return gem5(streams, folder), reference


RAMULATOR_TICK_PS = 250


def write_trace(streams: Streams, path: Path) -> None:
    """A LoadStoreTrace with a line of each stream in turn."""
    op = "LD" if streams.op == "load" else "ST"
    with path.open("w") as trace:
        for line in range(streams.lines // streams.threads):
            for thread in range(streams.threads):
                print(op, hex(thread * STRIDE + line * 64), file=trace)


def ramulator2(streams: Streams, folder: Path) -> Outcome:
    """LoadStoreTrace measures nothing itself, so both figures are the adapter's."""
    write_trace(streams, folder / "streams.trace")
    statistics = launch.ramulator2_traces("streams.trace", *streams.options(), folder=folder)
    counters = statistics["memory_system"]
    latency = counters["port.read_latency_ns"] + counters["port.write_latency_ns"]
    return Outcome(counters["port.bandwidth_gb_s"], latency, counters)


def ramulator2_pair(streams: Streams, folder: Path) -> tuple[Outcome, Outcome]:
    lines = streams.lines // streams.threads
    reference = alone(streams, lines=lines, in_order=1, period_ps=RAMULATOR_TICK_PS)
    return ramulator2(streams, folder), reference


SST_FIXED_PS = 1700
"""Links, bus and controller between Miranda and the backend: both ways, on average."""
SST_PERIOD_PS = 1000


def sst(streams: Streams, folder: Path) -> Outcome:
    """Bandwidth from SST's own end time, and latency as Miranda counts it."""
    options = [*streams.generator_options(), f"--lines={streams.lines // streams.threads}"]
    statistics = launch.sst_statistics(launch.sst("streams.py", *options, folder=folder))
    waits = [value for name, value in statistics.items() if name.endswith(".req_latency")]
    answered = sum(count for _, count in waits)
    latency = sum(total for total, _ in waits) / answered - SST_FIXED_PS / 1000
    elapsed_ns = max(total for name, (total, _) in statistics.items() if name.endswith(".time"))
    counters = {name.partition(".")[2]: total for name, (total, _) in statistics.items()}
    return Outcome(answered * 64 / elapsed_ns, latency, counters | {"answered": answered})


def sst_pair(streams: Streams, folder: Path) -> tuple[Outcome, Outcome]:
    reference = alone(
        streams,
        lines=streams.lines // streams.threads,
        outstanding=streams.outstanding,
        period_ps=SST_PERIOD_PS,
        turnaround_ps=SST_FIXED_PS + SST_PERIOD_PS // 2,  # And the wait for Miranda's clock.
    )
    return sst(streams, folder), reference


RUN: dict[str, Callable[[Streams, Path], Outcome]] = {
    "gem5": gem5,
    "ramulator2": ramulator2,
    "sst": sst,
}
PAIR: dict[str, Callable[[Streams, Path], tuple[Outcome, Outcome]]] = {
    "gem5": gem5_pair,
    "ramulator2": ramulator2_pair,
    "sst": sst_pair,
}
"""The outcome in the host, and that of the same stream in the model alone."""

CASES = {
    "1 reader, 1 line in flight": Streams(
        "load", 1, ONE_CREDIT, lines=1000, duration_us=200, outstanding=1
    ),
    "4 readers": Streams("load", 4, duration_us=200),
    "2 writers": Streams("ntstore", 2),
    "16 writers": Streams("ntstore", 16, lines=64_000, duration_us=4000),
    "16 readers, 6 DIMMs": Streams("load", 16, (), lines=64_000, duration_us=100),
    "4 readers, DRAM": Streams("load", 4, ("memory=dram",), duration_us=50),
    "4 writers, far": Streams("ntstore", 4, ("home=1",), lines=256_000, duration_us=2400),
    "4 readers, Memory Mode": Streams(
        "load", 4, ("pmem.mode=memory",), lines=96_000, duration_us=400
    ),
    "4 readers, cxl-optane": Streams("load", 4, ("memory=cxl",), "cxl-optane", duration_us=100),
}
