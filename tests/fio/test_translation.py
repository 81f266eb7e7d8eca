"""Each software path moves the bytes that the real one moves, from the right sockets."""

import pytest

from tests.fio.helpers import jobs, machine, section
from xpsim import InputError
from xpsim.engine.result import Latency
from xpsim.workloads.fio.flows import mixture
from xpsim.workloads.fio.run import plan
from xpsim.workloads.fio.server import Server


def phases(folder, text, **changes):
    target = machine(**changes)
    return plan(jobs(folder, text, Server(target)), target)


def translator(folder, options, **changes):
    return phases(folder, section(options), **changes)[0][0]


def traffic(action):
    """The steps that reach PMem or move a block, as (op, memory, size, flush, fenced)."""
    steps, memory = [], None
    for step in action.operation.steps:
        memory = step.range.memory if step.range else memory
        if memory == "pmem" or step.size >= 64:
            steps.append((step.op, memory, step.size, step.flush, step.fence != "none"))
    return steps


@pytest.mark.parametrize(
    ("options", "op", "flush", "fenced"),
    [
        ("ioengine=libpmem direct=1 sync=1", "ntstore", "none", True),
        ("ioengine=libpmem direct=1", "ntstore", "none", False),
        ("ioengine=libpmem sync=1", "store", "clwb", True),
        ("ioengine=dev-dax", "ntstore", "none", True),
        ("ioengine=dev-dax bs=128", "store", "clwb", True),
        ("ioengine=mmap", "store", "none", False),
        ("ioengine=mmap fsync=1", "store", "clwb", False),
        ("ioengine=psync", "ntstore", "none", False),
    ],
)
def test_each_engine_writes_with_its_own_instructions(tmp_path, options, op, flush, fenced):
    action = translator(tmp_path, f"rw=write {options}").actions(0)[0]
    assert traffic(action) == [(op, "pmem", action.size, flush, fenced)]


@pytest.mark.parametrize(
    ("options", "eadr", "variable", "copy"),
    [
        ("ioengine=libpmem bs=8k", False, "", ("store", "clwb", 2048, False)),
        ("ioengine=libpmem bs=8k", True, "", ("store", "none", 0, False)),
        ("ioengine=libpmem bs=8k", True, "PMEM_NO_FLUSH=0", ("store", "clwb", 2048, False)),
        ("ioengine=libpmem direct=1", True, "", ("ntstore", "none", 0, True)),
        ("ioengine=libpmem direct=1", False, "PMEM_NO_MOVNT=1", ("store", "clwb", 64, False)),
        ("ioengine=dev-dax", True, "", ("store", "none", 0, True)),
        ("ioengine=dev-dax", False, "PMEM_NO_FLUSH=1", ("store", "none", 0, True)),
        ("ioengine=dev-dax bs=64", False, "PMEM_MOVNT_THRESHOLD=0", ("ntstore", "none", 0, True)),
        ("ioengine=mmap fsync=1", True, "PMEM_NO_FLUSH=1", ("store", "clwb", 0, False)),
    ],
)
def test_libpmem_follows_eadr_and_its_variables(
    tmp_path, monkeypatch, options, eadr, variable, copy
):
    if variable:
        monkeypatch.setenv(*variable.split("="))
    step = (
        translator(tmp_path, f"rw=write {options}", cpu_eadr=eadr).actions(0)[0].operation.steps[-1]
    )
    assert (step.op, step.flush, step.flush_every, step.fence != "none") == copy


def test_mmap_with_direct_calls_msync_after_a_read_too(tmp_path):
    def busy_ns(options):
        (read,) = translator(tmp_path, f"ioengine=mmap {options}", os_sync_call="5us").actions(0)
        return sum(step.delay_ns for step in read.operation.steps)

    assert busy_ns("direct=1") - busy_ns("direct=0") == pytest.approx(5000)


@pytest.mark.parametrize(
    ("options", "route"),
    [
        ("directory=/home/al/dev/pm", "fsdax, DAX"),
        ("filename=/home/al/dev/pmem0s", "fsdax, DAX"),
        ("filename=/dev/shm/f", "fsdax, DAX"),
        ("directory=/dev filename=pmem0", "fsdax, page cache"),
        ("name=/dev/pmem0.1s direct=1", "sector, O_DIRECT"),
    ],
)
def test_only_what_lies_in_dev_is_a_device(tmp_path, options, route):
    assert translator(tmp_path, options).route.name == route


def test_threads_have_their_own_popular_blocks_unless_zipf_has_a_centre(tmp_path):
    def shifts(distribution):
        text = f"[global]\nsize=1g\nfilename=f\nrw=randread\nrandom_distribution={distribution}\n"
        (phase,) = phases(tmp_path, text + "numjobs=2\n[a]\n[b]")
        return [each.actions(0)[0].operation.steps[-1].range.zipf_shift for each in phase]

    assert (shifts("zipf:1.2"), shifts("zipf:1.2:0.5")) == ([1, 3], [0, 0])


def test_the_page_cache_copies_whole_pages_in_and_out(tmp_path):
    actions = translator(tmp_path, "rw=rw bs=512 fdatasync=1", os_dax=False).actions(0.5)
    found = {(a.kind, a.first_touch): [step[:3] for step in traffic(a)] for a in actions}
    fill = [("load", "pmem", 4096), ("store", "dram", 4096)]
    assert found == {
        ("read", False): [("load", "dram", 512)],
        ("read", True): fill,
        ("write", False): [("store", "dram", 512)],
        ("write", True): fill,
        ("sync", False): [("ntstore", "pmem", 4096)],
    }


def test_the_btt_adds_a_look_up_to_a_read_and_three_small_writes_to_a_write(tmp_path):
    read, write = translator(tmp_path, "rw=randrw direct=1 filename=/dev/pmem0s").actions(0)
    assert [step[2] for step in traffic(read)] == [4, 4096]
    written = [(size, fenced) for op, _, size, _, fenced in traffic(write) if op == "ntstore"]
    assert sorted(written) == [(4, True), (8, True), (8, True), (4096, True)]


@pytest.mark.parametrize("size", [8192, 17 * 4096, 1 << 20])
def test_the_btt_moves_every_sector_of_a_long_read(tmp_path, size):
    (read,) = translator(tmp_path, f"bs={size} direct=1", os_namespace="sector").actions(0)
    assert sum(step[2] for step in traffic(read) if step[2] > 4) == size


@pytest.mark.parametrize(
    ("options", "changes", "ios", "skipped", "share"),
    [
        ("ioengine=libpmem", {}, 1 << 18, 0, 1 / 512),
        ("ioengine=libpmem", {"os_page_size": "4K"}, 1 << 18, 0, 1),
        ("ioengine=libpmem rw=randread loops=4", {"os_page_size": "4K"}, 1 << 20, 0, 1),
        ("ioengine=libpmem time_based runtime=9", {"os_page_size": "4K"}, 1 << 20, 0, 1 / 4),
        ("ioengine=libpmem time_based runtime=9", {"os_page_size": "4K"}, 1 << 20, 1 << 18, 0),
        ("ioengine=mmap rw=randread norandommap", {"os_page_size": "4K"}, 1 << 18, 0, 0.632),
        ("time_based runtime=9", {}, 1 << 20, 0, 0),
        ("time_based runtime=9", {"os_dax": False}, 1 << 20, 0, 1),
        ("bs=1k", {"os_dax": False}, 1 << 20, 0, 1 / 4),
        ("rw=rw", {"os_dax": False}, 1 << 18, 0, 1 / 2),
        ("invalidate=0", {"os_dax": False}, 1 << 18, 0, 0),
    ],
)
def test_first_touches(tmp_path, options, changes, ios, skipped, share):
    found = translator(tmp_path, options, **changes)
    assert found.route.first_touch_share(ios, skipped) == pytest.approx(share, rel=1e-3)


@pytest.mark.parametrize(
    ("options", "changes", "teams"),
    [
        ("numjobs=4", {}, [(4, 0, 0)]),
        ("numjobs=6", {}, [(4, 0, 0), (2, 1, 0)]),
        ("numjobs=8 numa_cpu_nodes=1", {}, [(8, 1, 0)]),
        ("directory=/mnt/pmem1", {}, [(1, 1, 1)]),
        ("cpus_allowed=0 ioengine=dev-dax filename=/dev/dax1.0", {}, [(1, 0, 1)]),
        ("numjobs=2 cpus_allowed=3-4", {"os_file_socket": "near"}, [(1, 0, 0), (1, 1, 1)]),
        ("", {"os_file_socket": "far"}, [(1, 0, 1)]),
    ],
)
def test_threads_and_files_find_their_sockets(tmp_path, options, changes, teams):
    (phase,) = phases(tmp_path, section(options), **changes)
    assert [(t.team.count, t.team.socket, t.team.file.socket) for t in phase] == teams


def test_jobs_share_a_file_only_if_they_name_it(tmp_path):
    text = "[global]\nsize=1g\n[a]\nnumjobs=2\n[b]\nfilename=f\n[c]\nfilename=f\noffset=1g\n"
    first, second = phases(tmp_path, text + "numjobs=2\noffset_increment=4m\n[d]\nstonewall")
    gib = 1 << 30
    places = [(t.team.file.base, t.team.file.spacing) for t in first + second]
    step = 4 << 20  # The two threads of c get the last core of one socket and one of the other.
    assert places == [(0, gib), (2 * gib, 0), (3 * gib, 0), (3 * gib + step, 0), (0, 0)]


@pytest.mark.parametrize(
    ("options", "changes", "message"),
    [
        ("numjobs=17", {}, "17 threads and 16 free CPUs"),
        ("", {"cpu_sockets": 1, "os_file_socket": "far"}, "no far socket"),
        ("ioengine=libpmem bs=256 fsync=1", {}, "which fio refuses"),
        ("filesize=1g offset=1g", {}, "too late in its file"),
        ("", {"pmem_mode": "memory"}, "Memory Mode has none"),
        ("size=1t", {}, "PMem to 1 TiB"),
        ("ioengine=libpmem", {"os_namespace": "sector"}, "libpmem without DAX"),
        ("filename=/dev/dax0.0", {}, "expected ioengine=dev-dax"),
        ("direct=1 bs=512", {"os_namespace": "sector"}, "multiples of 4096"),
    ],
)
def test_a_job_that_the_machine_cannot_run_is_refused(tmp_path, options, changes, message):
    with pytest.raises(InputError, match=f"job.fio:1: job 'job' .*{message}"):
        phases(tmp_path, section(options), **changes)


@pytest.mark.parametrize(
    ("changes", "gib"),
    [
        ({"cxl_media": "optane", "cxl_replaces_pmem": True}, 2 * 512),
        ({"cxl_media": "optane", "cxl_replaces_pmem": False}, 6 * 128),
        ({"cxl_media": "optane", "cxl_replaces_pmem": True, "cxl_devices": 2}, 4 * 512),
        ({"cxl_replaces_pmem": True, "cxl_devices": 3, "cxl_dram_capacity": "64G"}, 3 * 64),
        ({"pmem_mode": "mixed", "pmem_volatile_share": 0.25}, 6 * 96),
    ],
)
def test_a_device_file_is_as_large_as_the_memory_that_serves_as_pmem(tmp_path, changes, gib):
    dimms = {"pmem_dimms": 6, "pmem_dimm_capacity": "128G"}
    inside = {"cxl_devices": 1, "cxl_pmem.dimms": 2, "cxl_pmem.dimm_capacity": "512G"}
    found = translator(tmp_path, "size=100% filename=/dev/pmem0", **dimms | inside | changes)
    assert found.team.file.size == gib << 30


def test_a_mixture_has_the_percentiles_of_its_parts_together():
    fast = Latency(10, 150, 0, {0: 100, 100: 200})
    slow = Latency(10, 1500, 0, {0: 1000, 100: 2000})
    mixed = mixture([(9, fast), (1, slow)], [45, 95])
    assert mixed.percentiles == pytest.approx({0: 100, 45: 150, 95: 1500, 100: 2000})
    assert (mixed.mean, mixed.std_dev) == pytest.approx((285, 405))
