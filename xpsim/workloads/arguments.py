"""Subjects from the arguments of a finding's run, which are text."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import pydantic

from xpsim.engine.workload import Memory, Threads, Workload
from xpsim.formats.units import parse_size
from xpsim.workloads.micro import Microbenchmark
from xpsim.workloads.permabench.config import Config
from xpsim.workloads.permabench.translate import to_workload
from xpsim.workloads.subject import Subject, Workloads

_MICROBENCHMARK = pydantic.TypeAdapter(Microbenchmark)
_SIZES = {"size", "region", "base", "spacing", "stride", "window", "wrap"}
_SIZES |= {"flush_every", "fence_every"}


class FileArguments(pydantic.BaseModel, extra="forbid"):
    """A workload's file, with the options of `xpsim run`."""

    file: Path
    memory: Memory = "pmem"
    far: bool = False
    format: str | None = None
    full_reads: bool = False


def microbenchmark(arguments: Mapping[str, Any]) -> Subject:
    """One point of `xpsim sweep`, with the names of its options."""
    return _MICROBENCHMARK.validate_python(_with_bytes(arguments))


def permabench(arguments: Mapping[str, Any]) -> Subject:
    """One benchmark of PerMA-Bench, with the keys of its `args`, and `memory_type`."""
    config = Config.model_validate(arguments)
    timed = config.latency_sample_frequency > 0
    return Workloads(lambda machine: [to_workload([config], machine, for_latency=timed)])


class _Groups(pydantic.BaseModel, extra="forbid", allow_inf_nan=False):
    groups: Annotated[dict[str, Threads], pydantic.Field(min_length=1)]


def groups(arguments: Mapping[str, Any]) -> Subject:
    """Any Workload: named groups of threads, written with the fields of the Python classes."""
    named = _Groups.model_validate(_with_bytes(arguments)).groups
    return Workloads(lambda _: [Workload(tuple(named.values()))])


def _with_bytes(value: Any, key: str = "") -> Any:
    if isinstance(value, Mapping):
        return {name: _with_bytes(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_with_bytes(item) for item in value]
    if key in _SIZES:
        return parse_size(value, key)
    return value
