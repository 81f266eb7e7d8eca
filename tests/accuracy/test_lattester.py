"""LATTester's and LENS's files become the workloads that ran."""

import pytest

from tests.accuracy.made_up import GIB, lattester, write_table
from xpsim import InputError, Machine, Runner, validate
from xpsim.measurements.directory import read_measurements


def read(tmp_path, *changes, name="bandwidth.csv"):
    return read_measurements(lattester(tmp_path / name, *changes))


def step_of(row):
    (group,) = row.benchmark.workload(Machine.load("fast20")).groups
    return group.operations[0].steps[0]


def test_throughput_is_mib_per_tick_of_1024_ms_and_was_rounded_down(tmp_path):
    (row,) = read(tmp_path, {"throughput": 1000, "threads": 10}).rows
    assert row.measured == pytest.approx(1.024)
    assert row.step == pytest.approx(0.128 * 1.024)


def test_a_row_names_the_setup_of_its_server(tmp_path):
    (row,) = read(tmp_path, {"interleaving": 0, "avgpower": 18000}).rows
    machine = Machine.load(row.server.machine, row.server.changes())
    assert machine.name == "fast20"
    assert [machine[key] for key in ("pmem.dimms", "pmem.power", "cpu.prefetcher")] == [1, 18, 0]


@pytest.mark.parametrize(
    ("operation", "op", "flush"),
    [
        ("Load", "load", "none"),
        ("NTStore", "ntstore", "none"),
        ("Store", "store", "none"),
        ("Store+Flush", "store", "clwb"),
    ],
)
def test_operations_are_unfenced_in_private_regions(tmp_path, operation, op, flush):
    (row,) = read(tmp_path, {"operation": operation}).rows
    step = step_of(row)
    assert (row.family, step.op, step.flush, step.fence) == (
        f"RandBW {operation}",
        op,
        flush,
        "none",
    )
    assert (step.range.order, step.range.size, step.range.spacing) == ("random", 2 * GIB, 2 * GIB)


def test_strides_and_remote_dram(tmp_path):
    change = {"task_type": "StrideBW", "stride_size": 4096, "media": "rdram", "avgpower": 0}
    (row,) = read(tmp_path, change).rows
    addresses = step_of(row).range
    assert (addresses.stride, addresses.memory, addresses.socket) == (4096, "dram", 1)
    assert (row.far, row.pattern, row.server.power) == (True, "strided", 15)


def test_clwb_fence_keeps_its_intervals(tmp_path):
    change = {"task_type": "ClwbFence", "op": 1, "access_size": 4096}
    (row,) = read(tmp_path, change | {"clwb_size": 128, "fence_size": 512}, name="flush.csv").rows
    step = step_of(row)
    assert (step.size, step.flush_every, step.fence_every) == (4096, 128, 512)
    assert (step.fence, step.range.order) == ("sfence", "random")


def test_allocations_confine_threads_to_dimms(tmp_path):
    changes = [{"task_type": "AlignBW", "alloc_type": kind} for kind in range(7)]
    rows = read(tmp_path, *changes, name="alignment.csv").rows
    assert [step_of(row).range.page_step for row in rows] == [1, 1, 6, 2, 3, 1, 6]


def test_efficiencies_become_amplifications_only_where_they_mean_something(tmp_path):
    data = read(
        tmp_path,
        {"operation": "NTStore", "ewr": 0.25},
        {"operation": "NTStore", "ewr": 0.1},
        {"operation": "NTStore", "ewr": 0.5, "media": "ldram"},
        {"operation": "Load", "ewr": 0.003, "err": 0.8},
    )
    ratios = [(row.metric.name, row.measured) for row in data.rows if row.metric.unit == "ratio"]
    assert ratios == [("write_amplification", 4), ("read_amplification", 1.25)]
    assert sum(data.dropped.values()) == 1


@pytest.mark.parametrize(
    ("change", "rule"),
    [
        ({"throughput": 0}, "throughput of 0"),
        ({"task_type": "StrideBW", "stride_size": 128}, "overlapping"),
        ({"avgpower": 10000}, "10 W"),
        ({"tag": "434f7d99"}, "equal to Store"),
        ({"tag": "bd388e99"}, "fenced"),
        ({"task_type": "StrideBW", "stride_size": 1024}, "long strides"),
        ({"threads": 24, "throughput": 1100}, "rounded down"),
    ],
)
def test_each_exclusion_is_counted(tmp_path, change, rule):
    data = read(tmp_path, {}, change)
    ((name, count),) = data.dropped.items()
    assert (len(data.rows), count, rule in name) == (1, 1, True)


def test_held_out_rows_and_the_collapse_region(tmp_path):
    one = {"interleaving": 0, "threads": 8}
    changes = [{"threads": 6}, {"access_size": 16384}, one, one | {"operation": "Store"}]
    rows = read(tmp_path, *changes, one | {"access_size": 128}).rows
    assert [row.held_out for row in rows] == [True, True, False, False, False]
    assert [row.collapse for row in rows] == [False, False, True, False, False]


@pytest.mark.parametrize(("name", "ntstore"), [("optane", 3), ("optane_ni", 2), ("dram", 2)])
def test_only_one_file_of_figure_4_has_its_columns_swapped(tmp_path, name, ntstore):
    line = {"Threads": 2, "Read": 1, "Write(ntstore)": 2, "Write(clwb)": 3}
    rows = read_measurements(
        write_table(tmp_path / f"04-bandwidth_thcount_{name}.csv", [line])
    ).rows
    (row,) = (row for row in rows if row.op == "ntstore")
    assert row.measured == pytest.approx(ntstore * 1.024**2)


def test_lens_gives_ns_per_line_for_each_phase(tmp_path):
    line = {"access_size": 1024, "count": 1000, "raw_type": "raw-chasing-separate-256"}
    line |= {"cycle_start": 10**16, "cycle_write_end": 10**16 + 2195 * 16 * 30}
    line |= {"cycle_read_end": 10**16 + 2195 * 16 * 120}
    write, load = read_measurements(
        write_table(tmp_path / "RaW-NonInterleaved-NT.csv", [line])
    ).rows
    assert (write.measured, load.measured) == pytest.approx((30, 90))
    step = step_of(load)
    assert (step.dependent, step.size, step.range.window, load.server.dimms) == (True, 256, 1024, 1)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: text.replace(",", "\t").upper().rstrip(),
        lambda text: "My title\n\n# a comment\n" + text.replace("\n", ",,\n\n"),
        lambda text: text.replace(",", ", "),
    ],
)
def test_a_file_saved_again_reads_the_same(tmp_path, save):
    path = lattester(tmp_path / "bandwidth.csv", {"throughput": 1234.5}, {"threads": 6})
    expected = read_measurements(path).rows
    path.write_bytes(save(path.read_text()).encode())
    assert read_measurements(path).rows == expected


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"throughput": "nan"}, "throughput is 'nan'; expected a positive number"),
        ({"throughput": -5}, "throughput is '-5'"),
        ({"threads": 0}, "threads is '0'; expected a whole number"),
        ({"access_size": 100}, "expected a multiple of 64"),
        ({"operation": "Move"}, "expected one of Load, NTStore"),
        ({"err": "1,2"}, "15 cells; expected 14"),
    ],
)
def test_a_bad_cell_is_named_with_its_line(tmp_path, change, message):
    with pytest.raises(InputError, match=r"bandwidth\.csv:4: ") as error:
        read(tmp_path, {}, change)
    assert message in str(error.value)


def test_a_missing_column_is_named(tmp_path):
    path = lattester(tmp_path / "bandwidth.csv", {})
    path.write_text(path.read_text().replace("avgpower", "watts"))
    with pytest.raises(InputError, match=r":1: expected a header with the columns avgpower$"):
        read_measurements(path)


def test_the_buffer_probe_writes_each_xpline_twice_once_the_buffer_is_too_small(tmp_path):
    lines = [{"RegionSize": size, "WriteAmp": 1} for size in (2048, 1 << 18)]
    path = write_table(tmp_path / "09-infer_xpbuffer.csv", lines)
    found = validate(path, runner=Runner(precision=0.3)).rows
    assert list(found["simulated"]) == pytest.approx([1, 2], rel=0.15)
