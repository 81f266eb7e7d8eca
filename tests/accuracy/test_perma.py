"""PerMA-Bench's result files: whose they are, what ran, and what is left out."""

import shutil

import pytest

from tests.accuracy.made_up import GIB, parallel, perma, run
from xpsim import InputError, Machine
from xpsim.measurements.directory import read_measurements

DRAM = {"memory_type": "dram"}
IN_DRAM = {"dram_operation_ratio": 1.0, "dram_memory_range": GIB}


@pytest.mark.parametrize(
    ("name", "server"),
    [
        ("pmem/apache-128.json", ("apache-128", 6, 15, 2666, True)),
        ("dram/apache-512.json", ("apache-512", 6, 15, 2666, True)),
        ("pmem/barlow-256.json.bk", ("barlow-256", 8, 15, 3200, True)),
        ("pmem/barlow-256-pf-off.json.bk", ("barlow-256", 8, 15, 3200, False)),
        ("dimms/2dimms.json", ("apache-256", 2, 18, 2666, True)),
        ("speed/2400.json", ("apache-256", 6, 18, 2400, True)),
        ("speed/2133-dram.json", ("apache-256", 6, 18, 2133, True)),
        ("speed/b-2933.json", ("barlow-256", 8, 15, 2933, True)),
        ("prefetcher/a-256-pf-off.json", ("apache-256", 6, 18, 2666, False)),
        ("hybrid_tree_index/barlow-256-lbtree-pf-off.json", ("barlow-256", 8, 15, 3200, False)),
        ("hybrid_tree_index/apache-lbtree-pf-on.json", ("apache-256", 6, 18, 2666, True)),
        ("my-results-2026.json", ("own", None, None, None, None)),
        ("a.json", ("own", None, None, None, None)),
    ],
)
def test_a_public_file_is_known_by_its_name(tmp_path, name, server):
    perma(tmp_path / name, random_reads=[run()])
    (row,) = read_measurements(tmp_path).rows
    assert row.server == (*server, ())


def test_units_and_metrics(tmp_path):
    chain = run(value=3, latency=500, custom_operations="rp_256")
    rows = read_measurements(perma(tmp_path / "x.json", reads=[run(value=2)], chains=[chain])).rows
    assert [(row.metric.name, row.metric.unit, row.measured) for row in rows] == [
        ("throughput", "GB/s", 2 * 1.073741824),
        ("throughput", "Mop/s", 3),
        ("latency", "ns", 500),
        ("p99_latency", "ns", 1000),
    ]
    timed = [row.benchmark.workload(Machine.load()).groups[0].timed_every > 0 for row in rows]
    assert timed == [False, False, True, True]


def test_a_hybrid_chain_gets_the_dram_range_that_its_file_omits(tmp_path):
    path = perma(tmp_path / "x.json", tree=[run(custom_operations="rd_512,rp_256")])
    (row,) = read_measurements(path).rows
    steps = row.benchmark.workload(Machine.load()).groups[0].operations[0].steps
    assert [step.range.memory for step in steps] == ["dram", "pmem"]
    assert (row.memory, steps[0].range.size) == ("hybrid", pytest.approx(10 * GIB, rel=1e-6))


def test_halves_share_a_simulation_and_are_held_out_together(tmp_path):
    both = parallel(scan=run(8, value=1), fill=run(2, value=3, operation="write", **IN_DRAM))
    fill, scan = read_measurements(perma(tmp_path / "x.json", mixed=[both])).rows
    assert scan.benchmark == fill.benchmark
    assert (scan.held_out, fill.held_out, scan.memory, fill.memory) == (True, True, "pmem", "dram")
    assert fill.measured == pytest.approx(3 * scan.measured)


def test_held_out_rows(tmp_path):
    path = perma(tmp_path / "x.json", a=[run(4), run(8)], hash_aggregation=[run(4)])
    assert [row.held_out for row in read_measurements(path).rows] == [False, True, True]


@pytest.mark.parametrize(
    ("name", "benchmark", "measurement", "dropped"),
    [
        ("2400.json", "random_writes", run(operation="write"), 1),
        ("2133-dram.json", "random_writes", run(operation="write", **DRAM), 0),
        ("2133-dram.json", "page_propagation", parallel(a=run(**DRAM), b=run(**DRAM)), 2),
        ("2133.json", "tree", run(custom_operations="rd_1024,rp_256"), 1),
        ("2133.json", "tree", run(custom_operations="rp_512"), 0),
        ("2400.json", "tree", run(custom_operations="rp_1024"), 0),
        ("b-2933.json", "tree", run(custom_operations="rp_64"), 1),
        ("b-2933.json", "random_writes", run(operation="write"), 0),
        ("a-256-lbtree-pf-off.json", "lbtree_lookup", run(64, custom_operations="rp_64"), 1),
        ("b-256-lbtree-pf-off.json", "lbtree_lookup", run(64, custom_operations="rp_64"), 0),
        ("apache-128.json", "random_reads", run(**DRAM), 1),
        ("apache-128.json", "mixed", parallel(a=run(), b=run(**IN_DRAM)), 2),
        ("mine.json", "random_writes", run(64, operation="write", **DRAM), 0),
    ],
)
def test_exclusions(tmp_path, name, benchmark, measurement, dropped):
    data = read_measurements(perma(tmp_path / name, kept=[run()], **{benchmark: [measurement]}))
    assert (sum(data.dropped.values()), len(data.rows)) == (dropped, 1 if dropped else 2)


@pytest.mark.parametrize("link", [lambda target, name: name.symlink_to(target), shutil.copy])
def test_links_and_copies_count_once_and_as_what_they_hold(tmp_path, link):
    off = perma(tmp_path / "pmem/barlow-256-pf-off.json.bk", reads=[run(value=1)])
    apache = perma(tmp_path / "pmem/apache-256.json", reads=[run(value=2)])
    for folder in ("hash_index", "speed"):
        (tmp_path / folder).mkdir()
    for name in ("hash_index/barlow-256.json", "pmem/barlow-256.json", "pmem/z-barlow-dram.json"):
        link(off, tmp_path / name)
    link(apache, tmp_path / "speed/2666.json")
    (tmp_path / "speed/b-3200.json").write_text("../pmem/barlow-256.json.bk")
    (tmp_path / "dangling.json").symlink_to("nowhere")
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / "settings.json").write_text('{"other": "JSON"}')
    rows = read_measurements(tmp_path).rows
    assert sorted(row.source for row in rows) == ["apache-256.json", "barlow-256-pf-off.json.bk"]


def test_a_row_keeps_its_id_when_others_go_and_a_repeat_is_kept(tmp_path):
    full = read_measurements(perma(tmp_path / "a/6dimms.json", reads=[run(1), run(4), run(4)])).rows
    (part,) = read_measurements(perma(tmp_path / "b/6dimms.json", reads=[run(4)])).rows
    assert [row.id == part.id for row in full] == [False, True, False]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:-20], r"x\.json:\d+: broken JSON"),
        (lambda text: "[" * 100_000 + text, "nested too deeply"),
        (lambda text: text.replace("2.0", "NaN"), "'reads', run 1: bandwidth is 'nan'"),
        (lambda text: text.replace('"results"', '"r"'), "expected an object under 'results'"),
        (lambda text: text.replace('"random"', '"spiral"'), "run 1: exec_mode: expected"),
        (lambda text: "[]", "no measurements; expected .*PerMA-Bench results"),
    ],
)
def test_a_broken_file_is_one_clear_error(tmp_path, damage, message):
    path = perma(tmp_path / "x.json", reads=[run()])
    path.write_text(damage(path.read_text()))
    with pytest.raises(InputError, match=message):
        read_measurements(path)
