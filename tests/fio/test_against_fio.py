"""For random small jobs, xpsim and an installed fio both refuse, or they do the same I/O.

XPSIM_FIO_SEEDS=1000 tries that many job files. fio runs on ordinary files, so no time is compared.
"""

import json
import math
import os
import random
import re
import shutil
import subprocess
import warnings

import pytest

from tests.fio.helpers import machine, write
from xpsim import InputError, Runner, run_fio
from xpsim.workloads.fio.job import FIO_VERSION, read_jobs
from xpsim.workloads.fio.jobfile import read_sections
from xpsim.workloads.fio.names import known_names
from xpsim.workloads.fio.server import PAGE, Server

SEEDS = int(os.environ.get("XPSIM_FIO_SEEDS", "16"))
FAULTS = """bs=0 size=1k rw=sideways rwmixread=101 iodepth=0 direct kb_base=512 sync=yes offset=x
    rate=1m|rate_iops=5 random_distribution=zipf:1 random_distribution=zipf:1.2:2 bsrange=4k
    random_distribution=skewed filesize=256k|offset=1m size=50%|filesize=0 percentile_list=101
    numjob=2 hipri ioengine=libpmem|bs=256|fsync=1 ioengine=mmap|bs=512|direct=1""".split()  # noqa: SIM905


@pytest.fixture(scope="module", autouse=True)
def needs_the_fio_that_is_followed():
    version = shutil.which("fio") and subprocess.check_output(["fio", "--version"], text=True)
    if str(version).strip() != f"fio-{FIO_VERSION}":
        pytest.skip(f"needs fio {FIO_VERSION}")


def random_job(draw, name):
    """It avoids fio's faults that docs/reference/fio.md lists, and xpsim only warns of."""

    def maybe(chance, *choices):
        return draw.choice(choices).split() if draw.random() < chance else []

    engine = draw.choice(["psync", "libaio", "mmap", "libpmem"])
    pmem = engine == "libpmem"
    jumps = maybe(0.5, "rw=randread", "rw=randwrite", "rw=randrw", "rw=randrw rwmixwrite=25")
    lines = [f"[{name}]", f"ioengine={engine}", "stonewall", "create_fsync=0"]
    lines += jumps or maybe(0.9, "rw=read", "rw=write", "rw=rw", "rw=rw rwmixread=80")
    syncs = maybe(0.3, "fsync=8", "fdatasync=5", "fsync=4 fdatasync=6", "fsync=1 number_ios=40")
    lines += syncs + maybe(0.3 * pmem, "direct=1", "sync=1", "direct=1 sync=1")
    zipf = maybe(0.15, *(f"random_distribution=zipf:{each}" for each in ("1.2", "0.6", "0.9:0.5")))
    lines += zipf + maybe(0.2, "norandommap", "ba=512" * (not zipf))
    lines += maybe(0.4, "bs=8k", "bs=4ki", "bs=0x2000")
    lines += maybe(0.5, "size=2m", "size=1000k")
    if not zipf:
        lines += maybe(0.2, "bs=12k") + maybe(0.2, "size=1234567")
        if engine in ("psync", "libaio") or not syncs:
            lines += maybe(0.3, "bs=1k", "bs=512", "bs=3000", "bs=4KiB", "kb_base=1000 bs=4k")
        mixed = ("bs=4k,8k", "bssplit=4k/70:16k/30", "bssplit=4k/:8k/:22k/20", "bsrange=4k-16k")
        lines += maybe(0.2, *(f"{each} norandommap" for each in (*mixed, "bsrange=4k-10k")))
    lines += maybe(
        0.25 * (not (pmem and jumps and "norandommap" in lines)), "filesize=1m", "filesize=3m"
    )
    lines += maybe(0.15 * (not pmem), "size=50% filesize=3m", "size=0 filesize=2m")
    passes = maybe(0.3, "io_size=512k", "io_size=3m", "io_size=2500k", "io_size=50%")
    passes += maybe(0.15, "loops=2", "loops=3")
    lines += passes + maybe(0.1, "number_ios=100")
    lines += maybe(0.3, "numjobs=2", "numjobs=3") + maybe(0.2, "thread", "thread=4")
    if not (pmem and jumps):
        steady = not (passes or zipf or (jumps and "norandommap" in lines))
        shares = maybe(0.2 * steady, "offset=25%", "offset_increment=10%")
        lines += shares or maybe(0.25, "offset=64k", "offset_increment=128k")
    several = maybe(0.2 * (not zipf), "nrfiles=2", "nrfiles=4")
    # libpmem sets a file's length when it maps it, which ends others that have it mapped.
    lines += several or maybe(0.4 * (not pmem and not zipf), "filename=f")
    return [*lines, f"write_lat_log={name}", "log_offset=1", f"write_iolog={name}.log"]


def random_file(seed):
    draw = random.Random(seed)
    lines = ["[global]", "size=1m"]
    for number in range(draw.randint(1, 4)):
        lines += random_job(draw, f"job{number}")
    if draw.random() < 0.2:
        lines += ["ioengine=psync", *draw.choice(FAULTS).split("|")]
    return "\n".join(lines) + "\n"


def run_real_fio(path):
    """An entry for each thread, or None if fio refuses any of the jobs."""
    done = subprocess.run(
        ["fio", "--output-format=json", "--output=out.json", path.name],
        cwd=path.parent,
        env=os.environ | {"PMEM_IS_PMEM_FORCE": "1"},
        capture_output=True,
        timeout=120,
    )
    if done.returncode:
        return None
    text = (path.parent / "out.json").read_text()
    return json.loads(text[text.index("{\n") :])["jobs"]


def simulate(path):
    small = machine(os_page_size="4K", cache_size="2M")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return run_fio(path, small, runner=Runner(precision=0.01, jobs=1)).document["jobs"]
        except InputError:
            return None


def total(entry, key):
    return entry["read"][key] + entry["write"][key]


def pages_touched(iolog):
    """A page counts again after its file was opened anew."""
    count, seen = 0, {}
    for _, file, action, *place in map(str.split, iolog.read_text().splitlines()[1:]):
        if action == "open":
            seen[file] = set()
        elif action in ("read", "write"):
            start, size = map(int, place)
            pages = set(range(start // PAGE, (start + size - 1) // PAGE + 1))
            count += len(pages - seen[file])
            seen[file] |= pages
    return count


def compare(job, extent, real, ours, log):
    sizes = {transfer.size for transfer in job.transfers}
    exact = len(sizes) == len(job.limits) == 1
    ios, passes = total(real, "total_ios"), job.loops + 3
    noise = 4 * math.sqrt(ios * passes)  # Each pass repeats the same random numbers.
    slack = 0 if exact else passes * 2 * max(sizes)
    # Chance sets the bytes if a count ends the job, or the first direction to reach the end a pass.
    given = job.section.options()
    if (len(sizes) > 1 and "number_ios" in given) or (len(job.limits) > 1 and "io_size" in given):
        slack = noise * max(sizes) / 2
    assert total(ours, "io_bytes") == pytest.approx(total(real, "io_bytes"), abs=slack)
    for way in ("read", "write"):
        expected = pytest.approx(real[way]["total_ios"], abs=0 if exact else noise / 2)
        assert ours[way]["total_ios"] == expected
    syncs = real["sync"]["lat_ns"]["N"]
    assert ours["sync"]["total_ios"] == pytest.approx(
        syncs, abs=passes if exact else 4 * math.sqrt(2 * syncs * passes)
    )

    rows = [line.split(",") for line in log.read_text().splitlines()]
    start = min(int(row[4]) for row in rows)
    end = max(int(row[4]) + int(row[3]) for row in rows)
    first, size = extent.offset // extent.files, extent.size // extent.files
    assert first <= start < end <= first + size + max(sizes)
    if (
        exact
        and not job.zipf
        and min(total(real, "io_bytes"), extent.to_move) >= extent.size * 0.99
    ):
        assert (start, end) == pytest.approx((first, first + size), abs=10 * max(sizes))


@pytest.mark.parametrize("engine", ["psync", "pvsync2", "libaio", "io_uring", "mmap", "libpmem"])
def test_every_name_that_fio_lists_is_known(engine):
    listed = subprocess.run(["fio", "--cmdhelp"], capture_output=True, text=True).stdout
    own = subprocess.run(["fio", f"--enghelp={engine}"], capture_output=True, text=True).stdout
    of_any, of_engine = (set(re.findall(r"(?m)^\s*(\S+)\s*:", text)) for text in (listed, own))
    assert len(of_any) > 200 and of_any <= known_names("psync")
    assert of_engine == known_names(engine) - known_names("psync")


@pytest.mark.parametrize("seed", range(SEEDS))
def test_xpsim_does_what_fio_does(tmp_path, seed):
    path = write(tmp_path, random_file(seed))
    real, ours = run_real_fio(path), simulate(path)
    assert (real is None) == (ours is None), path.read_text()
    if real is None:
        return
    jobs = read_jobs(read_sections(path), Server(machine()))
    left = iter(ours)
    # fio lists the first thread of a job, and then the others from the last.
    by_job = [[(job, extent, next(left)) for extent in job.extents] for job in jobs]
    threads = [thread for own in by_job for thread in own[:1] + own[:0:-1]]
    numbered = [(n, entry) for n, entry in enumerate(real, 1) if total(entry, "total_ios")]
    for (job, extent, own), (number, entry) in zip(threads, numbered, strict=True):
        print(job.name, {name: each.value for name, each in job.section.options().items()})
        compare(job, extent, entry, own, tmp_path / f"{job.name}_lat.{number}.log")
        # Only a mapping faults on DAX, and the log of several threads does not say whose I/O is.
        if job.engine != "psync" and "numjobs" not in job.section.options():
            touched = own["xpsim"]["first_touch_share"] * total(own, "total_ios")
            expected = pages_touched(tmp_path / f"{job.name}.log")
            block = max(job.mean_block_size / PAGE, 1)
            expected = min(expected, total(entry, "total_ios") * block)  # A share stops at 1.
            # How many ranks fio's hash sends to one block varies with the number of blocks.
            uneven = job.zipf and extent.size.bit_count() > 1
            assert touched * block == pytest.approx(
                expected, rel=0.4 if uneven else 0.05, abs=3 * math.sqrt(expected * block)
            )
