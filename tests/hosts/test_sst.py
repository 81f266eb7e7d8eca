import pytest

from hosts.study import launch, streams


def statistics(script, *options, folder):
    output = launch.sst(script, "--machine=fast20", *options, folder=folder)
    found = launch.sst_statistics(output)
    return {name.partition(".")[2]: total for name, (total, _) in found.items()}


@pytest.mark.parametrize("op", ["load", "ntstore"])
def test_at_saturation_every_request_is_answered_once(sst, op, tmp_path):
    load = streams.Streams(op, 4, lines=4000, outstanding=300)
    counters = streams.sst(load, tmp_path).counters
    assert counters["port.refusals"] > 0
    assert counters["answered"] == counters["port.accepted"] == counters["port.completed"] == 4000


def test_an_unaligned_access_moves_its_line(sst, tmp_path):
    counters = statistics("streams.py", "--start=8", "--bytes=8", "--lines=100", folder=tmp_path)
    assert counters["port.completed"] == counters["read.count"] == 100


def test_sst_refuses_an_address_beyond_mem_size(sst, tmp_path):
    with pytest.raises(launch.HostError, match="cannot find a destination for address"):
        statistics("streams.py", "--set=mem_size=1MiB", "--start=2097152", folder=tmp_path)


def test_cached_cpus_read_write_back_and_run_slower_on_pmem(sst, tmp_path):
    pmem, dram = (
        statistics("multicore.py", "--operations=2000", f"--set=memory={memory}", folder=tmp_path)
        for memory in ("pmem", "dram")
    )
    assert pmem["pmem.read_bytes"] > pmem["pmem.write_bytes"] > 0 == dram["pmem.read_bytes"]
    assert pmem["port.elapsed_ns"] > 1.5 * dram["port.elapsed_ns"]


def test_sst_info_documents_parameters_and_statistics(sst, tmp_path):
    program = launch.location(sst) / "bin" / "sst-info"
    path = {"SST_LIB_PATH": str(launch.BUILD / "sst")}
    text = launch.run(program, "xpsim", folder=tmp_path, environment=path)
    for name in (
        "machine",
        "source_region",
        "mem_size",
        "amplification.write",
        "media.write_bytes",
    ):
        assert f"{name}: " in text
