"""Whatever a workload file holds, it runs or it is refused by an InputError that names it."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import xpsim
from xpsim.workloads.permabench.suite import read_suite

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

PIECES = [*":-[]{},'\"#?|>\t\n\\%", ": ", "- ", "  ", "&a ", "*a", "!t ", "<<", "---", "a", "1"]
PIECES += ["args", "matrix", "parallel_benchmark", "access_size", "\x85", "\ufeff", "\\ud800"]

sizes = st.sampled_from([1, 64, 256, 4096, 1 << 20])
writes = st.builds(
    "w_{}_{}_{}".format,
    sizes,
    st.sampled_from(["nocache", "cache", "cacheinv", "none"]),
    st.sampled_from([0, 64, -8192, 1 << 30]),
)
chains = st.builds(
    lambda first, rest: ",".join([first, *rest]),
    sizes.map("r_{}".format),
    st.lists(writes | sizes.map("r_{}".format) | sizes.map("rd_{}".format), max_size=4),
)
shared = {
    "number_threads": st.sampled_from([1, 2, 6, 36]),
    "number_partitions": st.sampled_from([0, 1, 2]),
    "memory_range": st.sampled_from(["64M", "9G", "720G", "8192G"]),
    "min_io_chunk_size": st.sampled_from(["64", "16K", "64M"]),
    "access_size": st.sampled_from(["64", "16K"]),
    "run_time": st.sampled_from([0, 1, 10**18]),
    "numa_pattern": st.sampled_from(["near", "far"]),
}
listed = st.fixed_dictionaries(
    {"exec_mode": st.sampled_from(["sequential", "sequential_desc", "random"])},
    optional=shared | {"operation": st.just("write"), "random_distribution": st.just("zipf")},
)
custom = st.fixed_dictionaries(
    {
        "exec_mode": st.just("custom"),
        "custom_operations": chains,
        "dram_memory_range": st.just("9G"),
    },
    optional=shared | {"latency_sample_frequency": st.sampled_from([1, 10**18])},
)
bodies = (listed | custom).map(lambda args: {"args": args})
pairs = st.builds(lambda a, b: {"parallel_benchmark": {"a": a, "b": b}}, bodies, bodies)


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz") / "w.yaml"


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_any_text_is_read_or_refused(file, text):
    file.write_text(text, encoding="utf-8")
    try:
        assert read_suite(file)
    except xpsim.InputError as error:
        assert str(error).startswith(f"{file}:")


@settings(max_examples=40)
@given(bodies | pairs)
def test_any_benchmark_runs_or_is_refused(file, body):
    file.write_text(json.dumps({"name": body}))
    try:
        results = xpsim.run_permabench(file, runner=xpsim.Runner(precision=0.01))
    except xpsim.InputError as error:
        assert str(error).startswith(f"{file}:1: ")
    else:
        assert all(results["execution_time_s"] > 0)
