"""The reader of pmem2bench's results, on made-up files."""

import json

import pytest

import xpsim
from tests.accuracy.made_up import GIB
from xpsim.measurements.directory import read_measurements

PEGASUS = "2023.07.18-16.02.41"


def write(folder, variant="w_seq_nt", block=4096, threads=4, rates=(2, 9, 3), **changes):
    access, pattern, kind = variant.split("_")
    params = {
        "nthreads": threads,
        "nsegments": 1,
        "blockSize": block,
        "paddingSize": 4096,
        "totalSize": threads * 8 * GIB,
        "accessType": "read" if access == "r" else "write",
        "accessPattern": "sequential" if pattern == "seq" else "random",
        "nonTemporal": kind == "nt",
        "noflush": access == "r",
    } | changes
    folder.mkdir(exist_ok=True)
    for repeat, rate in enumerate(rates, 1):
        document = {"params": params, "results": {"success": True, "byte_per_sec": rate * 1e9}}
        path = folder / f"{variant}_devdax_{block}_{threads}_{repeat}.json"
        path.write_text(json.dumps(document))
    return folder


def test_a_run_is_the_median_of_its_repeats_on_the_server_of_its_folder(tmp_path):
    write(tmp_path / PEGASUS)
    write(tmp_path / "2023.07.18-14.27.12", rates=(5, 4, 7))
    write(tmp_path / "mine", rates=(1,))
    write(tmp_path / "2023.07.03-10.00.00", rates=(8, 8.1, 8.2))
    data = read_measurements(tmp_path)
    found = {row.server.machine: row.measured for row in data.rows}
    assert (found, data.dropped.total()) == ({"crow-256": 3, "chris90": 5, "own": 1}, 1)


def test_flushed_writes_store_and_flush_in_pieces_and_fence_once(tmp_path):
    (row,) = read_measurements(write(tmp_path / PEGASUS, "w_random_t", 65536)).rows
    (group,) = row.benchmark.workload(xpsim.Machine.load("crow-256")).groups
    (step,) = group.operations[0].steps
    assert (step.size, step.flush, step.flush_every, step.fence) == (65536, "clwb", 2048, "sfence")
    assert (group.count, step.range.order, step.range.spacing) == (4, "shuffled", 8 * GIB + 4096)


def test_exclusions_and_held_out_rows(tmp_path):
    for variant, block, threads in [
        ("r_seq_nt", 64, 1),
        ("r_seq_t", 4096, 48),
        ("r_seq_t", 4096, 32),
        ("r_seq_t", 4096, 8),
        ("r_seq_t", 1024, 1),
    ]:
        write(tmp_path / PEGASUS, variant, block, threads)
    found = {(row.size, row.threads): row.held_out for row in read_measurements(tmp_path).rows}
    assert found == {(4096, 32): False, (4096, 8): True, (1024, 1): True}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"blockSize": 100}, "_1.json: not a result of pmem2bench"),
        ({}, "_2.json: expected the same"),
    ],
)
def test_a_bad_file_is_named(tmp_path, changes, message):
    write(tmp_path / PEGASUS, paddingSize=0)
    write(tmp_path / PEGASUS, rates=(1,), **changes)
    with pytest.raises(xpsim.InputError, match=message):
        read_measurements(tmp_path)
