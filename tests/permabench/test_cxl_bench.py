"""The workload files of CXL-Bench."""

import json

import pytest

import xpsim
from xpsim import InputError, Machine, Runner
from xpsim.engine.workload import GIB
from xpsim.workloads.permabench.cxl_config import CxlConfig
from xpsim.workloads.permabench.cxl_translate import cxl_setup, cxl_workload

pytestmark = pytest.mark.filterwarnings("ignore::xpsim.CalibrationWarning")

PLACES = {"numa_task_nodes": [1], "numa_memory_nodes": [2], "memory_region_size": "8G"}
SMALL_CACHE = {"cache.size": "1M"}


def config(**args):
    return CxlConfig.model_validate(PLACES | args)


def group(**args):
    return cxl_workload([config(**args)], Machine.load("cxl-blade")).groups[0]


def ranges(threads):
    found = ((each.steps[0].range, each.weight) for each in threads.operations)
    return [(each.memory, each.socket, each.size, weight) for each, weight in found]


def write(folder, matrix="{}", **args):
    lines = (f"    {key}: {value}" for key, value in (PLACES | args).items() if value is not None)
    (folder / "c.yaml").write_text("\n".join(["a:", f"  matrix: {matrix}", "  args:", *lines]))
    return folder / "c.yaml"


def test_the_nodes_of_a_matrix_set_the_number_of_devices(cli, tmp_path):
    write(tmp_path, "{numa_memory_nodes: [[2], [2, 3, 4]]}", number_threads=4, access_size="4K")
    narrow = ("--set", "cxl.lanes=1", "--set", "cache.size=1M", "--precision", 0.05)
    outputs = ("--json", "r.json", "--csv", "r.csv")
    assert "2,3,4" in cli("run", "c.yaml", "--machine", "cxl-blade", *narrow, *outputs).stdout
    one, three = json.loads((tmp_path / "r.json").read_text())[0]["benchmarks"]
    assert three["config"]["numa_memory_nodes"] == [2, 3, 4]
    assert 2 < three["results"]["bandwidth"] / one["results"]["bandwidth"] < 3.1


def test_a_file_sets_pages_and_devices_unless_the_user_has():
    huge = config(numa_memory_nodes=[2, 3], transparent_huge_pages=True)
    machine = Machine.load("cxl-dram")
    assert cxl_setup([huge], machine) == {"tlb.page_size": 2 << 20, "cxl.devices": 2}
    assert cxl_setup([config()], machine.replace({"cxl.devices": 4})) == {"tlb.page_size": 4096}


@pytest.mark.parametrize(
    ("args", "size"),
    [
        ({"explicit_hugepages_size": "1G"}, 1 << 30),
        ({"explicit_hugepages_size": "1G", "transparent_huge_pages": True}, 1 << 30),
        ({"device_path": "/dev/dax0.0", "numa_memory_nodes": []}, 2 << 20),
    ],
)
def test_explicit_pages_and_devices_need_no_transparent_huge_pages(args, size):
    assert config(**args).page_size == size


def test_pages_are_dealt_to_the_nodes():
    share = {"node_count_first_partition": 1, "percentage_pages_first_partition": 75}
    split = group(exec_mode="random", numa_memory_nodes=[0, 2], **share)
    assert ranges(split) == [("dram", 0, 6 * GIB, 0.75), ("cxl", 1, 2 * GIB, 0.25)]
    scan = group(numa_memory_nodes=[1, 2, 3, 4], access_size=1024)
    assert scan.in_turn and scan.socket == 1
    assert ranges(scan) == [("dram", 1, 2 * GIB, 4), ("cxl", 1, 6 * GIB, 12)]


@pytest.mark.parametrize(
    ("args", "executed"),
    [
        ({}, ("store", "none", "none")),
        ({"cache_instruction": "Cache"}, ("store", "clwb", "sfence")),
        ({"cache_instruction": "write-back"}, ("store", "clwb", "sfence")),
        ({"cache_instruction": "nocache"}, ("ntstore", "none", "sfence")),
        ({"operation": "stream-write"}, ("ntstore", "none", "sfence")),
    ],
)
def test_what_a_write_executes(args, executed):
    (step,) = group(**{"operation": "write"} | args).operations[0].steps
    assert (step.op, step.flush, step.fence) == executed


def test_a_chain_chooses_its_region_by_prefix():
    second = {"secondary_memory_region_size": "1G", "secondary_numa_memory_nodes": [1]}
    chain = group(exec_mode="custom", custom_operations="m1_r_64,r_1024,m0_w_64_none", **second)
    steps = chain.operations[0].steps
    assert [step.range and step.range.memory for step in steps] == ["dram", "cxl", None]
    assert steps[1].wrap == 0


def test_the_latency_mode_times_a_chase(tmp_path):
    file = write(tmp_path, exec_mode="random_latency", access_size=8, latency_sample_frequency=99)

    def latency(port):
        machine = Machine.load("cxl-blade", SMALL_CACHE | {"cxl.port_latency": port})
        results = xpsim.run_permabench(file, machine, runner=Runner(precision=0.05))
        return results.rows[0]["chain_avg_ns"]

    assert latency(700) - latency(200) == pytest.approx(500, rel=0.05)


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ({"numa_pattern": "far"}, ":7: unknown key 'numa_pattern' in args of CXL-Bench"),
        ({"numa_memory_nodes": 2}, r":5: numa_memory_nodes: expected a list such as \[2, 3\]"),
        ({"numa_memory_nodes": "[a]"}, ":5: numa_memory_nodes: expected whole numbers"),
        ({"numa_memory_nodes": None}, "needs either this key or device_path"),
        ({"numa_task_nodes": [2]}, ":1: 'a': expected the threads on one node, from 0 to 1"),
        ({"access_size": 48}, ":7: access_size: expected a power of two"),
        ({"percentage_pages_first_partition": 5}, ":7: .*needs a node_count_first_partition"),
        ({"exec_mode": "random_latency", "operation": "write"}, ":7: .*only for reads"),
        (
            {"exec_mode": "custom", "custom_operations": "rd_64"},
            ":8: .*'rd_64' is not an operation",
        ),
        ({"numa_memory_nodes": [0, 2], "access_size": "8K"}, "only for accesses of up to 4K"),
    ],
)
def test_a_bad_file_gets_one_error(tmp_path, args, message):
    with pytest.raises(InputError, match=message):
        xpsim.run_permabench(write(tmp_path, **args), "cxl-blade")


def test_a_machine_without_devices_names_those_that_have_some(tmp_path):
    with pytest.raises(InputError, match=r"CXL-Bench uses CXL memory.*--machine cxl-blade"):
        xpsim.run_permabench(write(tmp_path))
