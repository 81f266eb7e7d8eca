"""Finds the measurement files in a directory and reads each with the reader for its name."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path

from xpsim.formats.errors import InputError
from xpsim.formats.files import read_text
from xpsim.measurements import (
    cxlbench,
    cz120,
    eurosys,
    graphs,
    lattester,
    lens,
    mess,
    nvleak,
    perma,
    plain,
    pmem2bench,
    polybench,
    remote,
    shiftlab,
)
from xpsim.measurements.row import Dataset, Dropped, Row

Reader = Callable[[Path, Dropped], Iterable[Row]]

READERS: dict[str, Reader] = {
    "bandwidth.csv": lattester.read_lattester,
    "alignment.csv": lattester.read_lattester,
    "flush.csv": lattester.read_lattester,
    "02-best_case_latency.csv": graphs.read_idle_latency,
    "04-bandwidth_thcount_dram.csv": graphs.read_thread_counts,
    "04-bandwidth_thcount_optane.csv": graphs.read_thread_counts,
    "04-bandwidth_thcount_optane_ni.csv": graphs.read_thread_counts,
    "09-infer_xpbuffer.csv": graphs.read_buffer_probe,
    "13-sfence_interval.csv": graphs.read_fence_intervals,
    "17-numa.csv": remote.read_mixes,
    "pmem-idiosyncrasies.xlsx": remote.read_pmidiobench,
    "raw-interleaved-nt.csv": lens.read_pointer_chase,
    "raw-noninterleaved-nt.csv": lens.read_pointer_chase,
    "lpmem-overwrite-256.csv": lens.read_overwrites,
    "probes.csv": eurosys.read_probes,
    "gen_hier.csv": shiftlab.read_hierarchy,
    **dict.fromkeys(shiftlab.NEIGHBOURS, shiftlab.read_contention),
    **dict.fromkeys(shiftlab.DISTRIBUTIONS, shiftlab.read_distribution),
    "wearlevel_write.csv": shiftlab.read_timeline,
    "wearlevel_counter.csv": shiftlab.drop_first_stalls,
    "wearlevel_gran.csv": shiftlab.drop_first_stalls,
    "fig2/pointer_chasing.csv": nvleak.read_pointer_chase,
    "fig4/data.json": nvleak.read_strides,
    "overwrite_256_filtered.csv": nvleak.read_overwrites,
    "memory_expansion_results.xlsx": polybench.read_polybench,
    "figure4.csv": cxlbench.read_devices,
    "figure6.csv": cxlbench.read_shares,
    "scaling-r2r3.csv": cz120.read_cards,
    "scaling-stream-read.csv": cz120.read_scans,
    "*-phase1/loaded-latency.csv": cz120.read_loaded_latency,
    mess.PATTERN: mess.read_curve,
    pmem2bench.PATTERN: pmem2bench.read_repeats,
    "*.json": perma.read_results,
    "*.json.bk": perma.read_results,
}
"""By a pattern for the file's name in lower case, with its folder's where that is needed."""

MAX_FILES = 200_000


def read_measurements(path: str | os.PathLike[str]) -> Dataset:
    """The rows of one file, or of every known file in a directory and below it.

    A link counts as its target, and a copy of a file or of a row is read once.
    """
    data = Dataset()
    contents: set[bytes] = set()
    rows: dict[str, Row] = {}
    for file, reader in _files(Path(path)):
        if file.suffix.lower() != ".xlsx":
            content = hashlib.sha256(read_text(file).encode()).digest()
            if content in contents:
                continue
            contents.add(content)
        before = len(rows)
        for row in reader(file, data.dropped):
            if row.id in rows:
                data.dropped["a row that was read before"] += 1
            else:
                rows[row.id] = replace(row, source=row.source or file.name.lower())
        if len(rows) > before:
            data.files.append(str(file))
    data.rows = list(rows.values())
    if not data.rows:
        raise InputError(
            f"{path}: no measurements; expected a CSV of your own, PerMA-Bench results (*.json), "
            "or LATTester or LENS files under their upstream names, such as bandwidth.csv"
        )
    return data


def _reader(file: Path) -> Reader | None:
    name = file.name.lower()
    in_folder = f"{file.absolute().parent.name.lower()}/{name}"
    for pattern, reader in READERS.items():
        if fnmatch(in_folder if "/" in pattern else name, pattern):
            return reader
    return None


def _files(path: Path) -> list[tuple[Path, Reader]]:
    """The known files. Of two copies, the one whose name can be trusted comes first."""
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises for some bad names.)
        raise InputError(f"{path}: no such file or directory")
    # Only a file that is named is a user's own: one in a directory may be a sweep's output.
    if (
        path.is_file()
        and path.suffix.lower() in plain.SUFFIXES
        and (plain.has_header(path) or not _reader(path))
    ):
        return [(path, plain.read_plain)]
    found = set()
    for count, file in enumerate(_walk(path) if path.is_dir() else [path]):
        if count == MAX_FILES:
            raise InputError(f"{path}: holds more than the limit of {MAX_FILES} files")
        if _reader(file) and file.is_file():
            target = file.resolve() if file.is_symlink() else file
            found.add(target if _reader(target) else file)
    ordered = sorted(found, key=lambda file: (perma.distrust(file), file.name, file))
    return [(file, reader) for file in ordered if (reader := _reader(file))]


def _walk(directory: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: cannot read it: {error.strerror}")

    seen = set()
    for folder, folders, names in os.walk(directory, onerror=refuse, followlinks=True):
        real = Path(folder).resolve()
        if real in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        yield from (Path(folder, name) for name in names if not name.startswith("."))
