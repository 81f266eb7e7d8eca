"""Workload files are read as YCSB reads them, and a faulty one gets one clear error."""

import pytest

from xpsim import InputError
from xpsim.workloads.kinds import subject_of
from xpsim.workloads.ycsb.config import configure
from xpsim.workloads.ycsb.properties import read_properties
from xpsim.workloads.ycsb.subject import Ycsb

SOUND = "recordcount=500\noperationcount=40\n"


def read(tmp_path, text):
    path = tmp_path / "mine"
    path.write_text(text)
    return configure(read_properties(path), "mine")


def test_the_syntax_is_that_of_javas_properties(tmp_path):
    config, notes = read(
        tmp_path,
        "! a comment\n# recordcount=1\n  recordcount : 12\\\n    34\noperationcount 7\n"
        "threadcount=2\nthreadcount = 3 \nreadallfields=FALSE\nrequestdistribution=l\\u0061test\n",
    )
    assert (config.recordcount, config.operationcount, config.threadcount) == (1234, 7, 3)
    assert (config.readallfields, config.requestdistribution, notes) == (False, "latest", [])


def test_a_proportion_that_is_left_out_keeps_ycsbs_default(tmp_path):
    config, _ = read(tmp_path, SOUND + "insertproportion=1\n")
    assert config.weights == (0.95, 0.05, 1, 0, 0)


def test_what_is_not_simulated_gets_a_warning_with_its_line(tmp_path):
    _, notes = read(tmp_path, SOUND + "table=a\\\nb\ntarget=100\nThreadCount=8\n")
    assert [note.rpartition("/")[2] for note in notes] == [
        "mine:5: 'target' is ignored",
        "mine:6: 'ThreadCount' is ignored; did you mean 'threadcount'?",
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("threadcount=8 # all", "threadcount: expected a valid integer"),
        ("readproportion=0,5", "readproportion: expected a valid number"),
        ("readproportion=NaN", "readproportion: expected"),
        ("recordcount=3000000000", "less than or equal to 2147483647"),
        ("readallfields=yes", "expected true or false"),
        ("insertorder=Hashed", "expected 'hashed' or 'ordered'"),
        ("requestdistribution=zipf", "'zipfian'"),
        ("workload=site.ycsb.workloads.TimeSeriesWorkload", "CoreWorkload"),
        ("hdrhistogram.percentiles=50,101", "less than or equal to 100"),
        ("insertcount=501", "past the last record"),
        ("insertstart=500", "past the last record"),
        ("operationcount=0", "never ends"),
        ("readproportion=0\nupdateproportion=0", "all proportions are 0"),
        ("fieldlength=200000", "the limit is 1 MiB"),
        ("scanproportion=1\nxpsim.store=hash", "a hash table cannot scan"),
        ("minscanlength=1001\nscanproportion=1", "above maxscanlength"),
        ("maxscanlength=10000\nfieldlength=1000\nscanproportion=1", "the limit is 16 MiB"),
        ("xpsim.stor=lsm", "did you mean 'xpsim.store'"),
        ("xpsim.worktime=5", "expected a unit"),
        ("exportfile=C:\\users\\me", "expected four hex digits"),
        pytest.param("label=" + "\\" * 9000 + ".", "longer than the limit", id="long"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, line, cause):
    with pytest.raises(InputError, match=f"mine:3: .*{cause}"):
        read(tmp_path, f"{SOUND}{line}\n")


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_workload_is_recognised_by_its_content(tmp_path, encoding, newline):
    path = tmp_path / "workloadx"
    path.write_text("# Mine.\n" + SOUND, encoding, newline=newline)
    assert isinstance(subject_of(path), Ycsb)


def test_a_trace_of_ycsb_stays_a_trace(tmp_path):
    path = tmp_path / "recorded"
    path.write_text("# YCSB with recordcount=500\nLD 0x40\n")
    with pytest.raises(InputError, match="--property is for ycsb files, not for a trace file"):
        subject_of(path, property=["threadcount=2"])
