"""CXL-Bench's figures 4 and 6: one to four memory blades in a server with two Emerald Rapids."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from xpsim.engine.machine import Machine
from xpsim.engine.workload import GIB, KIB, Workload
from xpsim.formats.units import counted, format_size
from xpsim.measurements.loops import ITERATION
from xpsim.measurements.row import BANDWIDTH, Curve, Dropped, Row, Server, identity
from xpsim.measurements.table import Record, read_table
from xpsim.workloads.permabench.cxl_config import CxlConfig
from xpsim.workloads.permabench.cxl_translate import cxl_workload

HELD_OUT_THREADS = (8, 20, 32, 44)
"""Every third count, from the 8 that the other sets hold out."""
CHASE_NS = {"local DRAM": (1, 153), "remote DRAM": (0, 224), "CXL": (2, 518)}
"""Figure 5's pointer chases from socket 1: the memory's node, and the mean latency."""
TIMER_NS = 38
"""What that figure shows for loads that hit, and so what its timer adds."""

_OPS = {"read": "load", "write": "store"}
_FIRST_DEVICE = 2


@dataclass(frozen=True)
class Run:
    """One point of a matrix."""

    config: CxlConfig

    def workload(self, machine: Machine) -> Workload:
        """The workload, with the software costs of that machine's CPU."""
        return cxl_workload([self.config], machine)


def read_devices(path: Path, dropped: Dropped) -> Iterator[Row]:
    """Figure 4, whose threads run on the devices' socket. Figure 5's three chases come with it."""
    for record in read_table(path, ("pattern", "op", "devices", "size", "threads", "gb_s")):
        devices = record.whole("devices", 1, 4)
        nodes = [*range(_FIRST_DEVICE, _FIRST_DEVICE + devices)]
        run = _run(record, numa_task_nodes=[1], numa_memory_nodes=nodes)
        size, threads = format_size(run.config.access_size), run.config.number_threads
        curve = Curve(
            f"{run.config.exec_mode} {size}", counted(devices, "device"), "threads", threads
        )
        yield _row(record, run, "Devices", curve, server=_server(devices), memory="cxl")
    yield from _chases()


def read_shares(path: Path, dropped: Dropped) -> Iterator[Row]:
    """Figure 6. Its workload file puts the threads on socket 0, so the device is a far one."""
    for record in read_table(path, ("pattern", "op", "size", "threads", "cxl_percent", "gb_s")):
        record.word("pattern", ["random"])
        percent = record.whole("cxl_percent", 0, 100)
        run = _run(
            record,
            numa_task_nodes=[0],
            numa_memory_nodes=[0, _FIRST_DEVICE],
            node_count_first_partition=1,
            percentage_pages_first_partition=100 - percent,
        )
        size, threads = format_size(run.config.access_size), run.config.number_threads
        curve = Curve(size, counted(threads, "thread"), "percent on CXL", percent)
        memory = {0: "dram", 100: "cxl"}.get(percent, "hybrid")
        yield _row(record, run, "Shares", curve, server=_server(), memory=memory, far=percent > 0)


def _server(devices: int = 1) -> Server:
    settings = {"cxl.devices": str(devices), "os.cxl_socket": "1", "tlb.page_size": "4K"}
    return Server("cxl-blade", settings=tuple(settings.items()))


def _run(record: Record, **places: object) -> Run:
    size = record.whole("size", 4, 64 * KIB)
    if size.bit_count() != 1:
        raise record.error("size", "a power of two")
    fields = {
        "exec_mode": record.word("pattern", ("sequential", "random")),
        "operation": record.word("op", _OPS),
        "access_size": size,
        "number_threads": record.whole("threads", 1, 48),
        "memory_region_size": 7 * GIB,
    }
    return Run(CxlConfig.model_validate(fields | places))


def _row(record: Record, run: Run, figure: str, curve: Curve, **fields: Any) -> Row:
    config = run.config
    family = f"CXL-Bench {figure} {config.operation.title()}"
    return Row(
        id=identity(family, *curve),
        benchmark=run,
        family=family,
        metric=BANDWIDTH,
        measured=record.number("gb_s"),
        held_out=config.number_threads in HELD_OUT_THREADS,
        threads=config.number_threads,
        size=config.access_size,
        op=_OPS[config.operation],
        pattern=config.exec_mode,
        variant=curve.words(),
        curve=curve,
        **fields,
    )


def _chases() -> Iterator[Row]:
    for name, (node, ns) in CHASE_NS.items():
        fields = {
            "exec_mode": "random_latency",
            "access_size": 8,
            "memory_region_size": 8 * GIB,
            "numa_task_nodes": [1],
            "numa_memory_nodes": [node],
            "latency_sample_frequency": 10_000,
        }
        yield Row(
            id=identity("CXL-Bench Chase", name),
            server=_server(),
            benchmark=Run(CxlConfig.model_validate(fields)),
            family="CXL-Bench Chase",
            metric=ITERATION,
            measured=ns - TIMER_NS,
            held_out=node == 0,
            threads=1,
            size=8,
            op="load",
            pattern="chase",
            memory="cxl" if node == _FIRST_DEVICE else "dram",
            far=node == 0,
            variant=name,
            curve=Curve("", name, "threads", 1),
        )
