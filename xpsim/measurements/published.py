"""The few figures from papers that ship with xpsim."""

from dataclasses import replace
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from xpsim.engine.workload import GIB
from xpsim.formats.paths import data_directory
from xpsim.formats.units import format_size
from xpsim.formats.yamlfile import read_yaml
from xpsim.measurements.graphs import thread_count_row
from xpsim.measurements.perma import HELD_OUT_THREADS, SERVERS, MeasuredConfigs
from xpsim.measurements.row import BANDWIDTH, Curve, Dataset, Row, identity
from xpsim.workloads.micro import Microbenchmark
from xpsim.workloads.permabench.config import Config


class _Series(BaseModel):
    model_config = ConfigDict(extra="forbid")

    machine: str = "apache-128"
    dimms: int | None = None
    memory: str = "pmem"
    operation: Any
    pattern: Any = "sequential"
    size: int = 256
    values: dict[int, float]


class _File(BaseModel):
    format: Literal["1"]
    lattester: list[_Series]
    perma_bench: list[_Series] = Field(alias="perma-bench")
    pmem_olap: list[_Series] = Field(alias="pmem-olap")


def read_published() -> Dataset:
    """The rows of validation/published.yaml."""
    path = data_directory("validation") / "published.yaml"
    file = read_yaml(path).validate(_File)
    papers = {_lattester: file.lattester, _perma: file.perma_bench, _pmem_olap: file.pmem_olap}
    rows = [
        row_of(series, threads, value)
        for row_of, listed in papers.items()
        for series in listed
        for threads, value in series.values.items()
    ]
    return Dataset(rows, files=[str(path)], published=True)


def _lattester(series: _Series, threads: int, value: float) -> Row:
    name = f"04-bandwidth_thcount_optane{'_ni' if series.dimms == 1 else ''}.csv"
    row = thread_count_row(name, series.operation, threads, value)
    return replace(row, id=identity("published", row.id), source="Yang et al. 2020")


def _perma(series: _Series, threads: int, gib_s: float) -> Row:
    settings = {
        "memory_type": series.memory,
        "operation": series.operation,
        "access_size": series.size,
        "number_threads": threads,
        "memory_range": "30G",
    }
    return _row(
        series,
        threads,
        op="load" if series.operation == "read" else "ntstore",
        source="Benson et al. 2022",
        family=f"sequential_{series.operation}s",
        benchmark=MeasuredConfigs((Config.model_validate(settings),)),
        measured=gib_s * GIB / 1e9,
        held_out=threads == HELD_OUT_THREADS,
    )


def _pmem_olap(series: _Series, threads: int, gb_s: float) -> Row:
    return _row(
        series,
        threads,
        op=series.operation,
        source="Daase et al. 2021",
        family=f"{series.pattern} {series.operation}",
        benchmark=Microbenchmark(series.operation, series.pattern, threads, series.size),
        measured=gb_s,
        held_out=True,
    )


def _row(series: _Series, threads: int, family: str, **fields: Any) -> Row:
    server = SERVERS[series.machine]
    server = server._replace(dimms=series.dimms or server.dimms)
    return Row(
        id=identity("published", server[:5], family, series.memory, series.size, threads),
        server=server,
        family=family,
        metric=BANDWIDTH,
        threads=threads,
        size=series.size,
        pattern="sequential",
        memory=series.memory,
        curve=Curve("", format_size(series.size), "threads", threads),
        **fields,
    )
