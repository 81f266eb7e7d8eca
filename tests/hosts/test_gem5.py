import json
import re

import pytest

import xpsim
from hosts.study import launch

ONE_DIMM = ("--machine=fast20", "--set=pmem.dimms=1")


def compiled(name, folder):
    source = launch.CHECKOUT / "gem5-configs" / f"{name}.c"
    flags = ("-O2", "-static", "-mclwb", "-mclflushopt")
    launch.run("cc", *flags, "-o", name, source, folder=folder)
    return folder / name


@pytest.fixture(scope="module")
def program(gem5, tmp_path_factory):
    return compiled("persist", tmp_path_factory.mktemp("program"))


def persist(program, folder, *options):
    """The script's table, with what the program printed if it got that far."""
    output = launch.gem5("persist.py", program, *ONE_DIMM, "--records=64", *options, folder=folder)
    (row,) = launch.gem5_table(output)
    if report := re.search(r"read back (\d+) words, (\d+) wrong; .* took (\d+) cycles", output):
        row |= zip(("words", "wrong", "fence_cycles"), report.groups(), strict=True)
    return {name: float(value) for name, value in row.items()}


@pytest.mark.parametrize("cpu", ["o3", "atomic"])
def test_the_program_reads_back_what_it_wrote(program, cpu, tmp_path):
    run = persist(program, tmp_path, f"--cpu={cpu}")
    assert (run["words"], run["wrong"]) == (64 * 32, 0)
    assert run["flushes"] == (64 * 4 if cpu == "o3" else 0)
    statistics = launch.gem5_statistics(tmp_path)
    assert statistics["board.memory.pmem.bytesWritten::total"] == 64 * 256


def test_the_program_is_slower_on_pmem_than_on_dram(program, tmp_path):
    pmem = persist(program, tmp_path)
    dram = persist(program, tmp_path, "--set=memory=dram")
    assert pmem["simulated_us"] > 1.1 * dram["simulated_us"]


def test_a_fence_slows_when_the_wpq_is_full(program, tmp_path):
    # One gem5 core flushes too slowly to fill the WPQ of a DIMM at its real speed.
    slow = ("--size=4K", "--records=8", "--set=media.write_busy=20us", "--set=dimm.write_buffer=8")
    roomy = persist(program, tmp_path, *slow, "--set=controller.wpq=1024")
    full = persist(program, tmp_path, *slow, "--set=controller.wpq=4")
    assert roomy["refusals"] == 0 < full["refusals"]
    assert full["fence_cycles"] > 1.5 * roomy["fence_cycles"]
    assert full["wrong"] == 0


@pytest.mark.parametrize("cpu", ["o3", "atomic"])
def test_the_program_survives_a_checkpoint(program, cpu, tmp_path):
    whole = persist(program, tmp_path, f"--cpu={cpu}", "--records=512")
    while_writing = f"--after-us={int(whole['simulated_us'] / 3)}"
    first = persist(
        program, tmp_path, f"--cpu={cpu}", "--records=512", "--save=saved", while_writing
    )
    assert "words" not in first
    written = launch.gem5_statistics(tmp_path)["board.memory.pmem.bytesWritten::total"]
    assert 0 < written < 512 * 256

    second = persist(program, tmp_path, "--records=512", "--restore=saved")
    assert (second["words"], second["wrong"]) == (512 * 32, 0)
    assert 0 < second["flushes"] < 512 * 4


@pytest.mark.parametrize("memory", ["pmem", "dram"])
def test_a_pointer_chase_takes_what_it_takes_alone(gem5, memory, tmp_path):
    records, size = 4096, 4160
    chase = compiled("chase", tmp_path)

    def in_gem5(*options):
        load = (f"--records={records}", f"--size={size}", f"--set=memory={memory}")
        output = launch.gem5("persist.py", chase, *ONE_DIMM, *load, *options, folder=tmp_path)
        return float(re.search(r"took ([\d.]+) cycles", output)[1]) / 2.5

    order = [0]
    while len(order) < records:  # As chase.c steps.
        order.append((order[-1] * 1664525 + 1013904223) % records)
    loads = xpsim.Accesses([record * size for record in order], xpsim.Op.DEPENDENT_LOAD, 8)
    machine = xpsim.Machine.load("fast20", {"pmem.dimms": 1})
    alone = xpsim.replay_arrays([loads], machine, memory=memory).simulated_ns / records

    with_share = in_gem5()
    assert with_share == pytest.approx(alone, rel=0.05)
    # The board's caches and crossbars take 26 cycles. They count twice if nobody says so.
    assert in_gem5("--set=host_latency=0ns") - with_share == pytest.approx(26 / 2.5, abs=1.5)


def test_dram_and_pmem_are_one_machine(program, tmp_path):
    persist(program, tmp_path)
    statistics = launch.gem5_statistics(tmp_path)

    def both(name):
        return [statistics[f"board.memory.{each}.xpsim.{name}"] for each in ("dram", "pmem")]

    assert both("pmem.write_bytes") == [64 * 256] * 2
    assert len(set(both("dram.read_bytes"))) == 1 and both("dram.read_bytes")[0] > 0
    assert both("port.flushes") == [0, 64 * 4]
    assert sum(both("port.completed")) == both("read.count")[0] + both("write.count")[0]


def test_the_journeys_are_written_when_gem5_ends(program, tmp_path):
    persist(program, tmp_path, "--set=perfetto=run.json", "--set=perfetto_for=1s")
    events = json.loads((tmp_path / "run.json").read_text())["traceEvents"]
    assert {"DRAM read", "media read", "write-back"} <= {event["name"] for event in events}


@pytest.mark.parametrize("op", ["load", "ntstore"])
@pytest.mark.parametrize("offset", [0, 24])
def test_at_saturation_every_request_is_answered_once(gem5, op, offset, tmp_path):
    load = (f"--op={op}", f"--offset={offset}", "--threads=8", "--outstanding=500")
    launch.gem5("sweep.py", *ONE_DIMM, *load, "--duration-us=100", folder=tmp_path)
    statistics = launch.gem5_statistics(tmp_path)

    def total(*endings):
        return sum(value for name, value in statistics.items() if name.endswith(endings))

    assert total("port.refusals") > 0
    assert total(".numPackets") == total(".totalReads", ".totalWrites") == total("port.completed")
    lines = total("xpsim.read.count", "xpsim.write.count")
    assert lines == total(".numPackets") * (2 if offset else 1)


def test_small_random_writes_are_amplified(gem5, tmp_path):
    load = ("--op=ntstore", "--pattern=random", "--threads=1", "--size=64,256")
    small, whole = launch.gem5_table(launch.gem5("sweep.py", *ONE_DIMM, *load, folder=tmp_path))
    assert float(small["write_amplification"]) > 3 * float(whole["write_amplification"])
    assert float(small["bandwidth_gb_s"]) < 0.5 * float(whole["bandwidth_gb_s"])


def test_the_idle_probe_sees_the_model_plus_a_fixed_delay(gem5, tmp_path):
    table = launch.gem5_table(launch.gem5("idle_latency.py", *ONE_DIMM, folder=tmp_path))
    latency = {(row["op"], row["pattern"]): float(row["latency_ns"]) for row in table}
    assert latency["load", "random"] > 1.3 * latency["load", "individual"]
    assert all(0 < float(row["fixed_ns"]) < 2 for row in table)


def test_the_library_classes_name_their_interfaces_and_pass_on_a_plugin(gem5, tmp_path):
    (tmp_path / "ask.py").write_text(
        "from gem5.components.memory.pmem import DramAndPmem, Pmem\n"
        "from m5.objects import AbstractMemory\n"
        "for memory in (Pmem(), DramAndPmem(plugin='mine.so')):\n"
        "    for each in memory.get_mem_interfaces():\n"
        "        words = [each.memory, each.plugin, *each.overrides]\n"
        "        print('>', isinstance(each, AbstractMemory), *filter(None, words))\n"
    )
    printed = launch.gem5(tmp_path / "ask.py", folder=tmp_path)
    assert re.findall(r"(?m)^> (.*)", printed) == [
        "True pmem",
        "True dram",
        "True pmem mine.so",
    ]
