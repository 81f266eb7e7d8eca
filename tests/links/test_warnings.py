"""Workloads that are not sampled warn of the memory that they really use."""

import pytest

import xpsim
from xpsim.studies.sweep import subject_for

FILES = {
    "job.fio": "[scan]\nioengine=libpmem\nrw=read\nbs=4k\nsize=1g\n",
    "mix.properties": "recordcount=2000\noperationcount=400\n",
    "t.trace": "0x0 C\n0x1000 C\n",
}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(("memory", "warned"), [("cxl", True), ("tiered", True), ("pmem", False)])
def test_a_workload_warns_of_the_memory_that_it_uses(tmp_path, name, memory, warned):
    (tmp_path / name).write_text(FILES[name])
    machine = xpsim.Machine.load("apache-128", {"cxl.devices": 1, "cxl.media": "flash"})
    subject = subject_for(tmp_path / name, {"memory": memory})
    texts = " ".join(map(str, subject.outcomes(xpsim.Runner().setup(machine)).warnings))
    assert ("is a design study" in texts) == warned
    assert ("without tiered memory" in texts) == (memory == "tiered")


@pytest.mark.parametrize(
    ("options", "warned"),
    [
        ("--machine cxl-flash", True),
        ("--machine cxl-flash --memory dram", False),
        ("--machine cxl-flash --memory dram --place 0:4K:cxl", True),
        ("--set cxl.devices=1 --set cxl.media=flash --memory cxl", True),
    ],
)
def test_a_replay_is_a_design_study_if_it_uses_the_flash(cli, tmp_path, options, warned):
    (tmp_path / "t").write_text(FILES["t.trace"])
    assert ("is a design study" in cli("replay", "t", *options.split()).stderr) == warned
