"""Reads workload files: named benchmarks, their matrices and their parallel halves."""

import math
import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import pydantic

from xpsim.engine.workload import Memory
from xpsim.formats.errors import InputError
from xpsim.formats.units import quoted
from xpsim.formats.yamlfile import Node, first_fault, read_yaml
from xpsim.workloads.permabench.config import Config
from xpsim.workloads.permabench.cxl_config import LIST_KEYS, CxlConfig

MAX_RUNS = 20_000
"""Of one file or directory, with every matrix written out."""

AnyConfig = Config | CxlConfig

SIZE_KEYS = (
    "access_size",
    "min_io_chunk_size",
    "memory_range",
    "dram_memory_range",
    "min_io_batch_size",
    "memory_region_size",
    "secondary_memory_region_size",
)
_KEYS = [key for key in Config.model_fields if key != "memory_type"]
_CXL_KEYS = list(CxlConfig.model_fields)
_PARALLEL = "parallel_benchmark"


class Half:
    """A single benchmark, or one of the two that run in parallel."""

    def __init__(self, name: str, body: Node) -> None:
        self.name, self._body = name, body
        entries = body.mapping(f"benchmark {quoted(name)}", ("args", "matrix"))
        if "args" not in entries:
            raise body.error(f"benchmark {quoted(name)} has no args")
        self.cxl_bench = _is_cxl_bench(entries.values())
        keys, of = (_CXL_KEYS, " of CXL-Bench") if self.cxl_bench else (_KEYS, "")
        self._args = entries["args"].mapping(f"args{of}", keys)
        lists = entries["matrix"].mapping(f"matrix{of}", keys) if "matrix" in entries else {}
        self.matrix = {key: node.sequence(key) for key, node in lists.items()}
        for key, values in self.matrix.items():
            if not values:
                raise lists[key].error(f"expected at least one value for {key}")
        for key in SIZE_KEYS:
            for node in self.matrix.get(key, [self._args[key]] if key in self._args else []):
                if re.fullmatch(r"[0-9]+\.0*[1-9][0-9]*\s*[kmgKMG]?", node.text(key)):
                    message = f"{node.place}: as in PerMA-Bench, {node.value} loses its fraction"
                    warnings.warn(message, stacklevel=2)

    def configs(self, memory: Memory) -> Iterator[AnyConfig]:
        """One for each point of the matrix."""
        for values in product(*self.matrix.values()):
            nodes = self._args | dict(zip(self.matrix, values, strict=True))
            fields = {
                key: node.plain() if key in LIST_KEYS else node.text(key)
                for key, node in nodes.items()
            }
            try:
                if self.cxl_bench:
                    yield CxlConfig.model_validate(fields)
                else:
                    yield Config.model_validate({**fields, "memory_type": memory})
            except pydantic.ValidationError as error:
                cause = first_fault(error)[1]
                raise nodes.get(cause.partition(":")[0], self._body).error(cause) from None


@dataclass(frozen=True)
class Benchmark:
    """A named entry of a workload file."""

    name: str
    place: str
    halves: tuple[Half, ...]
    runs: list[tuple[AnyConfig, ...]]
    """Each run has a config for each half."""


def read_suite(path: Path, memory: Memory = "pmem") -> list[Benchmark]:
    """The benchmarks of a file, or of a directory's *.yaml files; the parallel ones come last."""
    benchmarks, runs = [], 0
    for file in _files(path):
        root = read_yaml(file)
        for name, body in root.mapping("the benchmarks").items() if root.value else ():
            halves = _halves(name, body)
            runs += math.prod(len(values) for half in halves for values in half.matrix.values())
            if runs > MAX_RUNS:
                raise body.error(f"the matrices make {runs} runs; the limit is {MAX_RUNS}")
            configs = product(*(half.configs(memory) for half in halves))
            benchmarks.append(Benchmark(name, body.place, halves, list(configs)))
    if not benchmarks:
        raise InputError(f"{path}: no benchmarks; expected PerMA-Bench workloads in *.yaml files")
    return sorted(benchmarks, key=lambda benchmark: len(benchmark.halves))


def _files(path: Path) -> list[Path]:
    try:
        if not path.is_dir():
            return [path]
        return sorted(
            file
            for file in path.rglob("*")
            if file.suffix.lower() in (".yaml", ".yml")
            and not file.name.startswith(".")  # What editors and macOS leave beside a file.
            and file.is_file()
        )
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}") from None


def _is_cxl_bench(parts: Iterable[Node]) -> bool:
    """Whether they have a key that only PerMA-Bench's successor has."""
    keys = {key.lower() for part in parts if isinstance(part.value, dict) for key in part.value}
    return bool(keys & {*_CXL_KEYS} - {*_KEYS})


def _halves(name: str, body: Node) -> tuple[Half, ...]:
    entries = body.mapping(f"benchmark {quoted(name)}", ("args", "matrix", _PARALLEL))
    if _PARALLEL not in entries:
        return (Half(name, body),)
    if len(entries) > 1:
        raise body.error(f"expected args and matrix inside the two benchmarks of {_PARALLEL}")
    halves = entries[_PARALLEL].mapping(_PARALLEL)
    if len(halves) != 2:
        raise entries[_PARALLEL].error(f"expected two benchmarks in {_PARALLEL}, not {len(halves)}")
    first, second = (Half(*half) for half in halves.items())
    if first.cxl_bench != second.cxl_bench:
        raise entries[_PARALLEL].error(
            "expected CXL-Bench's keys in both benchmarks, or in neither"
        )
    return first, second
