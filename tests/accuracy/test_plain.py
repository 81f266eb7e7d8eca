"""The plain CSV of a user's own measurements."""

import warnings

import pytest

import xpsim
from xpsim import InputError, Runner
from xpsim.measurements.directory import read_measurements
from xpsim.workloads.micro import Microbenchmark

pytestmark = pytest.mark.filterwarnings("ignore::xpsim.CalibrationWarning")

HEADER = "op,pattern,threads,access_size,bandwidth_gb_s"
QUICK = Runner(precision=0.05, jobs=1)


def read(tmp_path, *lines, name="mine.csv", encoding="utf-8"):
    (tmp_path / name).write_text("\n".join(lines), encoding=encoding)
    return read_measurements(tmp_path / name).rows


def test_a_sweep_reads_back_as_it_is(tmp_path):
    settings = {"pmem.dimms": [1, 2], "pmem.power": "12.5W", "dimm.write_policy": "fifo"}
    swept = xpsim.sweep(["load", "clwb"], "random", region="1G", settings=settings, runner=QUICK)
    swept.to_csv(tmp_path / "swept.csv")
    with warnings.catch_warnings():
        warnings.filterwarnings("error", ".*ignored")
        found = xpsim.validate(tmp_path / "swept.csv", machine="apache-128", runner=QUICK).rows
    assert list(found["simulated"]) == pytest.approx(list(swept["bandwidth_gb_s"]))
    assert list(found["dimms"]) == [1, 1, 2, 2] and found["error_percent"].abs().max() < 1e-6


def test_each_latency_is_the_one_that_sweep_writes(tmp_path):
    (row,) = xpsim.sweep("load", "chase", threads=2, size=64, runner=QUICK).rows
    columns = ["op", "pattern", "threads", "access_size"]
    columns += ["access_time_ns", "latency_ns", "latency_p99_ns"]
    read(tmp_path, ",".join(columns), ",".join(str(row[column]) for column in columns))
    found = xpsim.validate(tmp_path / "mine.csv", machine="apache-128", runner=QUICK).rows
    assert list(found["metric"]) == ["access_time", "latency", "p99_latency"]
    assert found["error_percent"].abs().max() < 1e-6


def test_what_is_left_out_is_as_in_sweep(tmp_path):
    first, second = read(
        tmp_path,
        HEADER + ",fence,region,memory,far,pmem.dimms",
        "ntstore,random,4,4K,2.5,,,,,",
        "ntstore,random,4,4096,2.5,none,1M,dram,TRUE,2",
    )
    assert (first.benchmark, first.server.changes()) == (
        Microbenchmark("ntstore", "random", 4, 4096),
        {},
    )
    assert second.benchmark == Microbenchmark(
        "ntstore", "random", 4, 4096, "none", 1 << 20, "dram", True
    )
    assert second.server.changes() == {"pmem.dimms": "2"}


def test_a_spreadsheets_file_reads_like_a_clean_one(tmp_path):
    clean = read(tmp_path, HEADER + ",pmem.power,pmem.dimms", "load,random,4,256,2.5,12.5W,2")
    saved = read(
        tmp_path,
        "My server;;;;;;",
        "Op;Pattern;Threads;Access_Size;Bandwidth_GB_s;pmem.power;pmem.dimms",
        "",
        '"Load";random;4,0;256,0;2,5;12,5 W;2,0',
        name="bandwidth.csv",  # LATTester's file has this name too.
        encoding="utf-16",
    )
    assert [(row.id, row.measured) for row in saved] == [(clean[0].id, 2.5)]


def test_a_repeat_counts_again(tmp_path):
    rows = read(tmp_path, HEADER, "load,random,4,256,2.5", "load,random,4,256,2.7")
    assert [row.measured for row in rows] == [2.5, 2.7]


def test_a_column_that_is_not_read_gets_a_warning(tmp_path):
    with pytest.warns(UserWarning, match="ignored 'fences'"):
        read(tmp_path, HEADER + ",fences", "ntstore,random,4,256,2.5,none")


def test_a_sweeps_output_in_a_directory_is_no_measurement(tmp_path):
    read(tmp_path, HEADER, "load,random,4,256,2.5")
    with pytest.raises(InputError, match="no measurements"):
        read_measurements(tmp_path)


@pytest.mark.parametrize(
    ("more", "line", "message"),
    [
        ("", "read,random,4,256,2", ":2: op is 'read'; expected one of load"),
        ("", "", ": only a header"),
        ("", "load,random,0,256,2", ":2: threads is '0'"),
        ("", "load,random,4,100,2", ":2: size is 100; expected a multiple of 64"),
        ("", "load,random,4,big,2", ":2: access_size: 'big' is not a size"),
        ("", "load,random,4,256,-2", ":2: bandwidth_gb_s is '-2'; expected a positive"),
        ("", "load,random,4,256,", ":2: no figure; expected one of bandwidth_gb_s"),
        ("", "load,random,4,256,2,5", ":2: 6 cells; expected 5"),
        ("", "ntstore,chase,4,256,2", ":2: op is ntstore; the pattern chase"),
        (",pmem.dims", "load,random,4,256,2,1", ":2: .*pmem.dimms"),
        (",pmem.dimms", "load,random,4,256,2,many", ":2: .*many"),
        (",far", "load,random,4,256,2,perhaps", ":2: far is 'perhaps'"),
    ],
)
def test_a_bad_line_is_named(tmp_path, more, line, message):
    with pytest.raises(InputError, match=r"mine\.csv" + message):
        read(tmp_path, HEADER + more, line)


def test_a_missing_column_is_named(tmp_path):
    with pytest.raises(
        InputError, match=r"mine\.csv:1: expected a header with the columns threads"
    ):
        read(tmp_path, "op,pattern,access_size,bandwidth_gb_s", "load,random,256,2")
