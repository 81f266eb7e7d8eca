import random

import pytest

from hosts.study import launch, streams

ONE_DIMM = ("--machine=fast20", "--set=pmem.dimms=1")


def configure(folder, text):
    """Runs a Ramulator configuration."""
    (folder / "config.py").write_text(f"import ramulator\nfrom xpsim_ramulator import *\n{text}")
    return launch.ramulator2("config.py", folder=folder)


def write_cores(folder, cores, lines):
    """SimpleO3 traces whose unaligned loads and stores all miss the cache."""
    for core in range(cores):
        places = random.Random(core)
        addresses = (places.randrange(2**33) for _ in range(2 * lines))
        text = "".join(f"20 {load} {store}\n" for load, store in zip(*[addresses] * 2, strict=True))
        (folder / f"core{core}.trace").write_text(text)
    return [f"core{core}.trace" for core in range(cores)]


def test_at_saturation_every_line_of_the_trace_is_taken_once(ramulator2, tmp_path):
    counters = streams.ramulator2(streams.Streams("ntstore", 8, lines=8000), tmp_path).counters
    assert counters["port.refusals"] > 0
    assert counters["port.accepted"] == 8000
    assert counters["port.completed"] == counters["write.count"]
    # Ramulator stops at the last acceptance, when each source's credits and backlog are in use.
    assert 0 < 8000 - counters["port.completed"] < 8 * 100


def test_every_miss_of_simple_o3_is_answered_once(ramulator2, tmp_path):
    traces = write_cores(tmp_path, cores=2, lines=1500)
    output = configure(
        tmp_path,
        f"""
cores = ramulator.frontend.SimpleO3(
    clock_ratio=2, traces={traces}, num_expected_insts=30000, llc_capacity_per_core="32KB",
    translation=ramulator.translation.NoTranslation(max_addr=2**40))
memory = Xpsim("fast20", {{"pmem.dimms": 1, "source.read_credits": 4}}, tick_ps=1000, backlog=0)
simulation = ramulator.Simulation(cores, memory)
simulation.run()
cores, memory = simulation.stats["frontend"], simulation.stats["memory_system"]
print(memory["read.count"], memory["write.count"],
      memory["port.refusals"], cores["cycles_recorded_core_0"] / 2,
      cores["memory_access_cycles_recorded_core_0"], memory["port.elapsed_ns"])
""",
    )
    reads, writes, refusals, core_ns, waited_ns, memory_ns = map(float, output.split()[-6:])
    assert refusals > 0
    assert reads > writes > 1000
    # A core retires its instructions only if every load is answered, and it is bound by them.
    assert 0.8 * core_ns < waited_ns <= core_ns <= 1.01 * memory_ns


def test_simple_o3_is_slower_on_pmem_than_on_dram(ramulator2, tmp_path):
    options = (*write_cores(tmp_path, cores=1, lines=1000), "--instructions=20000", *ONE_DIMM)
    pmem, dram = (
        launch.ramulator2_traces(*options, f"--set=memory={memory}", folder=tmp_path)["frontend"]
        for memory in ("pmem", "dram")
    )
    assert pmem["cycles_recorded_core_0"] > 2 * dram["cycles_recorded_core_0"]


def test_the_length_of_a_tick_does_not_change_the_bandwidth(ramulator2, tmp_path):
    fine, coarse = (
        streams.ramulator2(streams.Streams("load", 2, ("pmem.dimms=1", tick)), tmp_path)
        for tick in ("tick_ps=250", "tick_ps=833")
    )
    assert coarse.bandwidth_gb_s == pytest.approx(fine.bandwidth_gb_s, rel=0.03)


def test_dram_coordinates_are_refused(ramulator2, tmp_path):
    (tmp_path / "vectors.trace").write_text("R 0,0,0,0,1,8\n")
    frontend = 'ramulator.frontend.ReadWriteTrace(clock_ratio=1, path="vectors.trace")'
    with pytest.raises(launch.HostError, match="not DRAM coordinates"):
        configure(tmp_path, f'ramulator.Simulation({frontend}, Xpsim("fast20")).run()')
