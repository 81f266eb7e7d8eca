"""`xpsim run` on PerMA-Bench's files."""

import json
from pathlib import Path

import pytest

import xpsim
from xpsim.engine.workload import GIB

QUICK = ("--precision", "0.05", "--jobs", "1")
SUITE = """\
pair:
  parallel_benchmark:
    log:
      args: {operation: write, number_threads: 4, memory_range: 256M}
    scan:
      matrix: {number_threads: [4]}
      args: {access_size: 4K, memory_range: 8G}
"=[bold]$x^$":
  matrix:
    number_threads: [1, 3]
    custom_operations: ["r_64", "r_1024,w_64_cache_0"]
  args: {exec_mode: custom, latency_sample_frequency: 5000}
"""


def run(text, tmp_path, **options):
    (tmp_path / "w.yaml").write_text(text)
    return xpsim.run_permabench(tmp_path / "w.yaml", runner=xpsim.Runner(precision=0.1), **options)


def test_outputs_have_permabench_shape_and_units_and_keep_names_as_text(cli):
    Path("w.yaml").write_text(SUITE)
    done = cli("run", ".", "--json", "r.json", "--csv", "r.csv", "--plot", "r.svg", *QUICK)
    assert "=[bold]$x^$" in done.stdout
    assert "--full-reads" in done.stderr
    assert ",'=[bold]$x^$," in Path("r.csv").read_text()
    assert "=[bold]$x^$" in Path("r.svg").read_text()

    chains, pair = json.loads(Path("r.json").read_text())
    assert chains["matrix_args"] == ["custom_operations", "number_threads"]
    last = chains["benchmarks"][-1]
    assert last["config"]["custom_operations"] == "rp_1024,wp_64_cache"
    results = last["results"]
    assert results["num_operations"] == 382 * 262144  # Rounded up to whole chunks.
    assert results["num_operations"] == sum(each["num_operations"] for each in results["threads"])
    assert results["ops_per_second"] == pytest.approx(3 * results["thread_ops_per_second_avg"])
    latency = results["latency"]
    assert 100 < latency["median"] <= latency["percentile_99"] <= latency["max"]
    assert last["xpsim"]["bottleneck"]

    assert (pair["bm_type"], pair["sub_bm_names"]) == ("parallel", ["scan", "log"])
    assert pair["matrix_args"] == {"log": [], "scan": ["number_threads"]}
    scan = pair["benchmarks"][0]["results"]["scan"]["results"]
    assert scan["accessed_bytes"] == 8 * GIB
    assert scan["bandwidth"] == pytest.approx(8 / scan["execution_time"])


def test_the_slower_half_finishes_alone(tmp_path):
    text = """\
pair:
  parallel_benchmark:
    scan: {args: {number_threads: 8, memory_range: 50G}}
    log: {args: {operation: write, number_threads: 8, memory_range: 512M}}
alone: {args: {number_threads: 8, memory_range: 50G}}
"""
    results = run(text, tmp_path)
    alone, scan, _ = results["bandwidth_gb_s"]
    assert results.results[1].groups[0].bandwidth_gb_s < 0.9 * alone
    assert scan == pytest.approx(alone, rel=0.05)


def test_whole_reads_are_slower_than_their_first_512_bytes(tmp_path):
    text = "a: {args: {exec_mode: custom, custom_operations: r_4096, number_threads: 16}}"
    with pytest.warns(UserWarning, match="first 512 B"):
        limited = run(text, tmp_path)["ops_per_second"][0]
    assert run(text, tmp_path, full_reads=True)["ops_per_second"][0] < 0.8 * limited


def test_dram_mode_writes_faster(tmp_path):
    text = "a: {args: {exec_mode: random, operation: write, access_size: 64, number_threads: 16}}"
    pmem, dram = (run(text, tmp_path, memory=memory) for memory in ("pmem", "dram"))
    assert dram.document[0]["benchmarks"][0]["config"]["memory_type"] == "dram"
    assert dram["bandwidth_gb_s"][0] > pmem["bandwidth_gb_s"][0]


def test_a_run_that_the_machine_cannot_hold_is_named_by_its_line(cli):
    Path("w.yaml").write_text("a: {args: {}}\nb: {args: {number_threads: 150}}")
    assert "w.yaml:2" in cli("run", "w.yaml", status=2).stderr


def test_a_directory_without_benchmarks_is_an_error(cli):
    Path("w.yaml").write_text("# a: {args: {}}")
    assert "no benchmarks" in cli("run", ".", status=2).stderr


def shape(value):
    if isinstance(value, dict):
        return {key: shape(item) for key, item in value.items() if key != "xpsim"}
    return shape(value[0]) if isinstance(value, list) and value else type(value)


@pytest.mark.parametrize("file", ["raw/latency.yaml", "parallel/page_propagation.yaml"])
def test_upstream_workloads_give_the_shape_of_measured_results(cli, samples, measurements, file):
    cli("run", samples / "workloads" / file, "--json", "r.json", "--precision", "0.02")
    real = json.loads((measurements / "perma-bench/results/pmem/apache-256.json").read_text())
    real = {entry["bm_name"]: entry for entry in real}
    for entry in json.loads(Path("r.json").read_text()):
        assert shape(entry) == shape(real[entry["bm_name"]])
        assert entry.get("sub_bm_names") == real[entry["bm_name"]].get("sub_bm_names")
