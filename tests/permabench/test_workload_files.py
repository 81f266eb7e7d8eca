"""Reading PerMA-Bench's workload files, and what they are translated into."""

import pytest

from xpsim import InputError, Machine, Range
from xpsim.engine.workload import GIB
from xpsim.workloads.permabench.config import Config, parse_chain
from xpsim.workloads.permabench.suite import read_suite
from xpsim.workloads.permabench.translate import chain_of, to_workload

CLEAN = """\
logging:
  matrix:
    number_threads: [1, 4]
    access_size: [64, 4K]
  args:
    operation: write
    access_size: 128
"""


@pytest.fixture
def read(tmp_path):
    def read(text):
        path = tmp_path / "w.yaml"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_suite(path)

    return read


def single(*lines):
    return "name:\n  args:\n" + "".join(f"    {line}\n" for line in lines)


def translate(*configs, **options):
    return to_workload([Config(**config) for config in configs], Machine.load(), **options).groups


def test_matrix_overrides_args_with_its_first_key_outermost(read):
    points = [(config.number_threads, config.access_size) for (config,) in read(CLEAN)[0].runs]
    assert points == [(1, 64), (1, 4096), (4, 64), (4, 4096)]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        ("# 、書き込み\n" + CLEAN).encode("shift_jis"),
        CLEAN.replace("\n", "\u2028").encode(),
        CLEAN.replace("  ", "\t"),
        CLEAN.replace(": ", ":\t"),
        CLEAN.replace("\n", " # note\n\t\n"),
        CLEAN.replace(" ", "\xa0"),
        CLEAN.upper(),
        CLEAN.rstrip(),
        f"---\n{CLEAN}...\n",
        CLEAN.replace("operation: write", "<<: {operation: write}"),
    ],
)
def test_files_as_people_save_them_read_like_the_clean_one(read, saved):
    assert read(saved)[0].runs == read(CLEAN)[0].runs


CUSTOM = "exec_mode: custom"
ALIASES = "a0: &a0 [1, 1, 1, 1]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}, *a{n}]\n" for n in range(20)
)
WIDE = f"name:\n  args: {{}}\n  matrix: {{run_time: {[1] * 200}, zipf_alpha: {[1] * 200}}}"


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (single("acess_size: 64"), 3, "did you mean 'access_size'"),
        (single("run_time: 1", "access_size: 4KB"), 4, "'4KB' is not a size"),
        (single("access_size: 96"), 3, "power of two"),
        (single("access_size:"), 3, "expected one value"),
        (single("access_size: [64]"), 3, "expected one value"),
        (single("operation: erase"), 3, "expected 'read' or 'write'"),
        (single("number_threads: 0"), 3, "greater than or equal to 1"),
        (single("zipf_alpha: nan"), 3, "finite"),
        (single("number_threads: 3", "number_partitions: 2"), 4, "does not divide"),
        (single("memory_range: 100M"), 3, "multiple of min_io_chunk_size"),
        (single("memory_range: 64M", "number_threads: 2"), 3, "at least 128 MiB"),
        (single("number_operations: 5"), 3, "sequential mode"),
        (single("exec_mode: random", "number_operations: 5"), 4, "more than 262144"),
        (single("dram_operation_ratio: 0.5"), 3, "exec_mode: random"),
        (single("latency_sample_frequency: 5"), 3, "exec_mode: custom"),
        (single(CUSTOM), 3, "needs custom_operations"),
        (single(CUSTOM, "custom_operations: w_64_none"), 4, "a read first"),
        (single(CUSTOM, "custom_operations: r_96"), 4, "power of two"),
        (single(CUSTOM, "custom_operations: r_64,w_64"), 4, "not an operation"),
        (single(CUSTOM, "custom_operations: r_64,w_64_none_8"), 4, "multiple of 64"),
        (single(CUSTOM, "custom_operations: r_64,wd_64_none"), 4, "same memory"),
        (single(CUSTOM, "custom_operations: rd_64"), 4, "dram_memory_range"),
        (single("run_time: 1", "run_time: 2"), 4, "appears twice"),
        (single("run_time: 1", "RUN_TIME: 2"), 4, "appears twice"),
        (single("run_time: [1"), 3, "broken YAML"),
        (single("run_time: \x01"), 3, "control character"),
        (single("run_time: *none"), 3, "no anchor"),
        (single("run_time: 1", "\toperation: read"), 4, "tabs and spaces"),
        (CLEAN.replace("[1, 4]", "[1, 16. 32]"), 3, "integer"),
        (CLEAN.replace("[1, 4]", "4"), 3, "expected a list"),
        (CLEAN.replace("[1, 4]", "[]"), 3, "at least one"),
        (CLEAN + "---\n" + CLEAN, 9, "second YAML document"),
        ("name:\n  matrix: {}\n", 1, "no args"),
        ("name:\n  parallel_benchmark:\n    a: {args: {}}\n", 2, "two benchmarks"),
        ("- name", 1, "key: value"),
        ("a: " + "[" * 50, 1, "nested deeper"),
        (ALIASES, 9, "aliases written out"),
        ("a:\n" + "- 1\n" * 200_001, 200_002, "limit of 200000 values"),
        ("a: &a [*a]", 1, "nested deeper"),
        ("a: " + "[" * 100_000, 1, "nested deeper"),
        ("%YAML 1.7\n---\n" + CLEAN, 1, "broken YAML"),
        (single('run_time: "\\UFFFFFFFF"'), 3, "broken YAML"),
        (WIDE, 1, "40000 runs"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_fault_is_named_with_its_line(read, text, line, cause):
    with pytest.raises(InputError, match=rf"w\.yaml:{line}: .*{cause}"):
        read(text)


def test_a_fraction_is_cut_off_with_a_warning(read):
    with pytest.warns(UserWarning, match="loses its fraction"):
        assert read(single("memory_range: 1.5G"))[0].runs[0][0].memory_range == GIB


def test_chain_reads_depend_on_each_other_but_chains_do_not():
    chain = "r_1024,w_64_cache_-128,rd_256,wd_64_nocache"
    config = {"exec_mode": "custom", "custom_operations": chain, "dram_memory_range": "1G"}
    first, write, second, last = translate(config)[0].operations[0].steps
    assert (first.dependent, first.wrap, first.range.memory) == (False, 512, "pmem")
    assert (write.range, write.offset, write.flush, write.fence) == (None, -128, "clwb", "sfence")
    assert first.range.base >= 128
    assert (second.dependent, second.wrap, second.range.memory) == (True, 0, "dram")
    assert (last.op, last.fence) == ("ntstore", "sfence")
    assert translate(config, full_reads=True)[0].operations[0].steps[0].wrap == 0


def test_only_the_loop_of_a_long_read_spills_for_each_round():
    machine = Machine.load(
        changes={"software.chain_line_spills": 1, "software.chain_round_spills": 16}
    )
    ranges = [Range(GIB)]
    short, long = chain_of(parse_chain("r_512,r_1024"), ranges, machine, False).steps
    assert (short.line_spills, long.line_spills) == (1, 3)


def test_parallel_halves_do_not_share_addresses():
    halves = translate({"exec_mode": "random"}, {"exec_mode": "random", "numa_pattern": "far"})
    first, second = (group.operations[0].steps[0].range for group in halves)
    assert second.base >= first.base + first.size
    assert [group.socket for group in halves] == [0, 1]


def test_hybrid_zipf_accesses_are_split_over_the_partitions_of_both_ranges():
    (group,) = translate(
        {"exec_mode": "random", "random_distribution": "zipf", "number_threads": 4}
        | {"number_partitions": 0, "dram_operation_ratio": 0.259, "dram_memory_range": "4G"}
    )
    assert [operation.weight for operation in group.operations] == [0.75, 0.25]
    dram = group.operations[1].steps[0].range
    assert (dram.memory, dram.order, dram.size, dram.spacing) == ("dram", "zipf", GIB, GIB)


def test_upstream_workloads_make_360_runs(samples):
    assert sum(len(benchmark.runs) for benchmark in read_suite(samples / "workloads")) == 360


def test_a_file_of_cxl_bench_is_named_as_one(cli, tmp_path):
    (tmp_path / "c.yaml").write_text("a:\n  args:\n    memory_region_size: 2G\n")
    said = cli("run", "c.yaml", status=2).stderr
    assert "c.yaml:1: numa_memory_nodes: a file of CXL-Bench needs" in said
