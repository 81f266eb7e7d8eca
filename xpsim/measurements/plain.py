"""Reads a user's own measurements, in the columns that `xpsim sweep --csv` writes."""

import re
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from xpsim.engine import plugins
from xpsim.engine.explanation import explain
from xpsim.engine.machine import Machine
from xpsim.engine.result import Result
from xpsim.engine.workload import KIB
from xpsim.formats.errors import InputError
from xpsim.formats.units import format_size, parse_size, quoted
from xpsim.measurements.row import BANDWIDTH, OWN, Curve, Dropped, Metric, Row, Server, identity
from xpsim.measurements.table import Record, read_table
from xpsim.workloads.micro import (
    DEFAULT_REGION,
    FENCES,
    MAX_THREADS,
    MEMORIES,
    PATTERNS,
    Microbenchmark,
)
from xpsim.workloads.operations import OPS

SUFFIXES = (".csv", ".tsv", ".txt")
MAX_LINES = 100_000

_REQUIRED = ("op", "pattern", "threads", "access_size")
_OPTIONAL = ("fence", "region", "memory", "far")
_HEADER = re.compile(rb"(?im)^(?=.*\bop\b)(?=.*\bpattern\b).*\baccess_size\b")
_TRUTHS = {"true": True, "false": False, "yes": True, "no": False, "1": True, "0": False}
_NAMED: dict[str, Any] = {
    "pmem.dimms": int,
    "pmem.power": float,
    "bus.mts": int,
    "cpu.prefetcher": bool,
}
"""The settings that a Server has fields for, in their order."""
_SWEPT = "simulated_ns"
"""Only a line that `sweep` wrote has this column."""


def _figure(name: str, result: Result, _: Machine) -> float:
    return explain(result.counters).figures[name]


def _access_time(result: Result, _: Machine) -> float:
    group = result.groups[0]
    rate = group.operations_per_second[0]
    return 1e9 * len(group.thread_bytes_per_second) / rate if rate else float("nan")


_METRICS = {
    "bandwidth_gb_s": BANDWIDTH,
    "access_time_ns": Metric("access_time", "ns", _access_time),
    "latency_ns": Metric("latency", "ns", partial(_figure, "latency_ns")),
    "latency_p99_ns": Metric("p99_latency", "ns", partial(_figure, "latency_p99_ns")),
}


def has_header(path: Path) -> bool:
    """Whether the file starts like a plain CSV, whatever its name is."""
    with suppress(OSError), path.open("rb") as file:
        # UTF-16 pads letters with zeros.
        return bool(_HEADER.search(file.read(4 * KIB).replace(b"\0", b"")))
    return False


def is_plain(row: Row) -> bool:
    """Whether it came from such a file."""
    return row.server.machine == OWN and isinstance(row.benchmark, Microbenchmark)


def read_plain(path: Path, dropped: Dropped) -> Iterator[Row]:
    """A row for each measured figure of each line. A line that comes again is a repeat."""
    seen: Counter[str] = Counter()
    for number, record in enumerate(read_table(path, _REQUIRED)):
        if number == MAX_LINES:
            raise InputError(f"{record.place}: more than the limit of {MAX_LINES} lines")
        if not number:
            _warn_of_unread(path, record)
        benchmark, server = _benchmark(record), _server(record)
        fence = "" if benchmark.fence is None else "fenced" if benchmark.fenced else "unfenced"
        region = f"{format_size(benchmark.region)} region" * (benchmark.region != DEFAULT_REGION)
        more = (f"{key} = {text}" for key, text in server.settings)
        variant = ", ".join(filter(None, [fence, region, *more]))
        for column in _measured(record, dropped):
            point = identity(benchmark, server, column)
            seen[point] += 1
            yield Row(
                id=identity(point, seen[point]),
                source=f"{path.name}:{record.place.rpartition(':')[2]}",
                server=server,
                benchmark=benchmark,
                family=f"{benchmark.op} {benchmark.pattern}",
                metric=_METRICS[column],
                measured=record.number(column),
                threads=benchmark.threads,
                size=benchmark.size,
                op=benchmark.op,
                pattern=benchmark.pattern.replace("individual", "sequential"),
                memory=benchmark.memory,
                far=benchmark.far,
                variant=variant,
                curve=Curve(variant, format_size(benchmark.size), "threads", benchmark.threads),
            )
    if not seen:
        raise InputError(f"{path}: only a header; expected a line for each measurement under it")


def _warn_of_unread(path: Path, record: Record) -> None:
    """A misspelt column would otherwise pass for its default."""
    known = {"", "machine", *_REQUIRED, *_OPTIONAL, *_METRICS}
    unread = [name for name in record.cells if name not in known and "." not in name]
    if unread and _SWEPT not in record.cells:
        warnings.warn(f"{path}: ignored {', '.join(map(quoted, unread))}", stacklevel=2)


def _measured(record: Record, dropped: Dropped) -> list[str]:
    columns = [column for column in _METRICS if record.text(column)]
    if not columns:
        raise InputError(f"{record.place}: no figure; expected one of {', '.join(_METRICS)}")
    if "bandwidth_gb_s" not in columns:
        return columns
    if record.text(_SWEPT) and columns[1:]:
        # Whoever types bandwidths into a sweep's file leaves the simulated latencies beside them.
        dropped["times that sweep wrote beside a bandwidth"] += len(columns) - 1
        return columns[:1]
    return [column for column in columns if column != "access_time_ns"]  # It says the same.


def _benchmark(record: Record) -> Microbenchmark:
    fields: dict[str, Any] = {
        "op": record.word("op", OPS),
        "pattern": record.word("pattern", PATTERNS),
        "threads": record.whole("threads", 1, MAX_THREADS),
        "size": _size(record, "access_size"),
    }
    if record.text("region"):
        fields["region"] = _size(record, "region")
    for column, words in (("fence", FENCES), ("memory", MEMORIES)):
        if record.text(column):
            fields[column] = record.word(column, words)
    if record.text("far"):
        fields["far"] = _TRUTHS[record.word("far", _TRUTHS)]
    with _at(record):
        return Microbenchmark(**fields)


def _size(record: Record, column: str) -> int:
    return parse_size(record.decimal(column), f"{record.place}: {column}")


def _server(record: Record) -> Server:
    """Columns that are named after parameters set them. An empty cell sets nothing."""
    keys = sorted(key for key in record.cells if "." in key and record.text(key))
    if not keys:
        return Server(OWN)
    native = plugins.defaults(plugins.loaded()).copy()
    with _at(record):
        for key in keys:
            native.set(key, record.decimal(key))
    named: list[Any] = [
        kind(native.get(key)) if key in keys else None for key, kind in _NAMED.items()
    ]
    others = tuple((key, native.text(key)) for key in keys if key not in _NAMED)
    return Server(OWN, *named)._replace(settings=others)


@contextmanager
def _at(record: Record) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{record.place}: {error}") from None
