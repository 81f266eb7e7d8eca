"""What a replay does with a trace, and what it reports."""

import gzip
import json
import random
import subprocess
import sys

import pytest

import xpsim
from xpsim import InputError, Machine, Placement

VIRTUAL = 0x7F3A_5C00_0000


def lines(op, addresses, thread=0, size=64):
    return "".join(f"{thread} {op} {address:#x} {size}\n" for address in addresses)


def scattered(count, span, seed=1):
    draw = random.Random(seed)
    return [draw.randrange(span) & -64 for _ in range(count)]


def test_instructions_count_once_and_all_their_lines_arrive(run):
    result = run("0 load 60 8\n0 ntstore 0x1ff000 8K\n0 store 4096\n0 clwb 4096\n0 fence\n0 mfence")
    assert (result.reads, result.writes, result.flushes, result.fences) == (1, 2, 1, 2)
    assert (result.read_bytes, result.write_bytes) == (8, 8192 + 64)
    assert result.counters["pmem.write_bytes"] == 8192 + 64
    assert result.bandwidth_gb_s == (8 + 8192 + 64) / result.simulated_ns


def test_traffic_at_the_memory_bypasses_the_caches(run):
    assert run("LD 0x47\n" * 100).counters["pmem.read_bytes"] == 6400
    quiet = Machine.load(changes={"cpu.prefetcher": False})
    assert run("0 load 0x47 8\n" * 100, quiet).counters["pmem.read_bytes"] == 64


def test_each_region_of_a_memory_trace_has_credits_of_its_own(run):
    trace = "".join(f"LD {address}\n" for address in scattered(2000, 1 << 33))
    few = Machine.load(changes={"source.read_credits": 1})
    one, eight = run(trace, few, source_bytes=1 << 40), run(trace, few)
    assert one.simulated_ns > 2 * eight.simulated_ns


def test_dependent_loads_do_not_overlap(run):
    addresses = scattered(200, 1 << 30)
    chased, overlapped = (run(lines(op, addresses)).simulated_ns for op in ("dload", "load"))
    assert chased > 3 * overlapped


def test_threads_run_together_wherever_their_lines_stand(run):
    # Long enough for both threads to spill to disk.
    first, second = (lines("load", scattered(15_000, 1 << 32, n), n) for n in (7, 900))
    mixed = "".join(
        a + b for a, b in zip(*(t.splitlines(True) for t in (first, second)), strict=True)
    )
    result = run(second + first)
    assert result == run(mixed)
    assert len(result.thread_ns) == 2
    assert result.simulated_ns < 1.5 * run(first).simulated_ns


def test_each_file_is_a_core(tmp_path):
    for core in range(3):
        (tmp_path / str(core)).write_text(f"{core * 10**6} R 4096 8\n")
    times = xpsim.replay([tmp_path / str(core) for core in range(3)]).thread_ns
    assert [round(time / 5e5) for time in times] == [0, 1, 2]
    (tmp_path / "memory").write_text("LD 0\n")
    with pytest.raises(InputError, match="expected one file"):
        xpsim.replay([tmp_path / "memory"] * 2)


def test_virtual_addresses_are_mapped_and_reported_as_given(run):
    addresses = [0x1000, VIRTUAL + 64, VIRTUAL + (2 << 20), 2**64 - 64]
    result = run(lines("store", addresses), crash_at_ns=1e6)
    assert list(result.crash.in_cache) == addresses
    assert any("page by page" in note and "3 pages of 2 MiB" in note for note in result.notes)
    assert not any("page by page" in note for note in run(lines("store", [0x1000])).notes)


@pytest.fixture
def small():
    return Machine.load(changes={"pmem.dimms": 1, "pmem.dimm_capacity": "1G"})


def test_a_sparse_trace_gets_small_pages_that_never_collide(run, small):
    addresses = scattered(3000, 1 << 47)
    result = run(lines("store", addresses), small, crash_at_ns=1e9)
    assert any("of 4 KiB" in note for note in result.notes)
    assert set(result.crash.in_cache) <= set(addresses)
    assert len(result.crash.in_cache) + result.counters["pmem.write_bytes"] / 64 == len(addresses)


def test_a_trace_beyond_the_memory_is_refused_unless_it_may_wrap(run, small):
    fitting = "".join(f"LD {page << 21}\n" for page in range(512))
    assert run(fitting, small).reads == 512
    with pytest.raises(InputError, match=r"no room for address 0x40000000.*--wrap"):
        run(fitting + f"LD {1 << 30}", small)
    assert "wrapped" in run(fitting + f"LD {1 << 30}", small, wrap=True).notes[-1]


def test_placements_split_an_access_between_memories(run):
    given = run("0 ntstore 0 12K", placements=[Placement(4096, 4096, "dram")])
    assert (given.counters["pmem.write_bytes"], given.counters["dram.write_bytes"]) == (8192, 4096)
    assert run("place 4096 4K dram\n0 ntstore 0 12K") == given


def test_dram_is_faster_and_the_other_socket_slower(run):
    chase = lines("dload", scattered(100, 1 << 30))
    dram, near, far = (run(chase, **how) for how in ({"memory": "dram"}, {}, {"far": True}))
    assert dram.simulated_ns < near.simulated_ns < far.simulated_ns


@pytest.mark.parametrize(
    ("machine", "changes", "where"),
    [
        ("apache-128", {}, {}),
        ("apache-128", {"pmem.mode": "mixed"}, {"far": True}),
        ("apache-128", {"cxl.devices": 2, "cxl.media": "optane"}, {"memory": "cxl"}),
        ("cxl-optane", {"cxl.devices": 3}, {"memory": "cxl", "far": True}),
    ],
)
def test_hot_ranges_find_the_partial_writes(run, machine, changes, where):
    sparse = lines("ntstore", range(VIRTUAL, VIRTUAL + (1 << 20), 256))
    result = run(sparse + "0 ntstore 0 2M\n", Machine.load(machine, changes), **where)
    assert len(result.hot_ranges) == 10
    for hot in result.hot_ranges:
        assert VIRTUAL <= hot.start < VIRTUAL + (1 << 20)
        assert hot.media_write_bytes >= hot.size
        # From the other socket, the directory adds writes of its own.
        assert hot.write_bytes == hot.size / 4 or "far" in where


@pytest.mark.parametrize("mode", ["memory", "mixed"])
def test_hot_ranges_follow_write_backs_of_the_dram_cache(run, mode):
    machine = Machine.load(changes={"pmem.mode": mode, "dram.capacity": "1M"})
    sparse = lines("ntstore", range(VIRTUAL, VIRTUAL + (4 << 20), 256))
    ranges = run(sparse, machine, memory="dram").hot_ranges
    assert ranges and all(0 <= hot.start - VIRTUAL < 4 << 20 for hot in ranges)


def test_hot_ranges_stay_in_the_trace_when_an_xpline_starts_outside_it(run):
    machine = Machine.load(changes={"pmem.interleave": 64, "dimm.write_buffer": 8})
    starts = [VIRTUAL + (page << 22) for page in range(200)]
    ranges = run(lines("ntstore", starts), machine).hot_ranges
    assert all(hot.start in starts for hot in ranges)


def test_hot_ranges_grow_with_the_footprint(run):
    result = run("".join(f"ST {address}\n" for address in scattered(20_000, 1 << 36)))
    assert {hot.size for hot in result.hot_ranges} == {2 << 20}


def test_the_timeline_holds_all_traffic_and_shows_a_pause(run):
    result = run("0 ntstore 0 256K\n0 sfence\n0 load 0x1000000 256K 10ms")
    steps = result.timeline
    assert 64 <= len(steps) <= 128
    assert [step.start_ns for step in steps[1:]] == [step.end_ns for step in steps[:-1]]
    written = sum(step.write_gb_s * (step.end_ns - step.start_ns) for step in steps)
    assert written == pytest.approx(256 << 10)
    middle = steps[len(steps) // 2]
    assert steps[0].write_gb_s > middle.write_gb_s == middle.read_gb_s == 0 < steps[-1].read_gb_s


def test_a_crash_loses_what_is_not_yet_flushed(run):
    trace = (
        "place 0x8000 4K dram\n0 store 0x8000\n0 store 0x1000\n0 store 0x2000\n"
        "0 clwb 0x1000 10us\n0 sfence\n"
    )
    assert run(trace, crash_at_ns=5000).crash.lost == (0x1000, 0x2000)
    assert run(trace, crash_at_ns=20_000).crash.lost == (0x2000,)
    crash = run(trace, Machine.load(changes={"cpu.eadr": True}), crash_at_ns=5000).crash
    assert (crash.domain, crash.lost, crash.lost_under_adr) == ("eadr", (), (0x1000, 0x2000))


def test_only_optane_outside_memory_mode_survives_a_crash(run):
    assert run("0 store 64", "cxl-optane", memory="cxl", crash_at_ns=1e6).crash.lost == (64,)
    for machine in ("cxl-dram", Machine.load(changes={"pmem.mode": "memory"})):
        with pytest.raises(InputError, match="memory is volatile"):
            run("0 store 64", machine, crash_at_ns=1e6)


def test_threads_beyond_one_socket_take_the_other(run):
    machine = Machine.load(changes={"cpu.cores": 1, "cpu.threads_per_core": 1})
    result = run("0 load 0\n1 load 0x10000", machine)
    assert result.thread_ns[0] < result.thread_ns[1]
    assert "1 thread ran on socket 1" in result.notes[0]


@pytest.mark.parametrize("line", ["ST {:#x}\n", "0 ntstore {:#x}\n"])
def test_a_crash_loses_writes_that_wait_for_the_wpq(run, line):
    addresses = scattered(5000, 1 << 30)
    trace = "".join(map(line.format, addresses))
    whole = run(trace)
    crashed = run(trace, crash_at_ns=whole.simulated_ns / 2)
    assert set() < set(crashed.crash.in_flight) < set(addresses[1000:4000])
    assert crashed.simulated_ns == whole.simulated_ns
    assert run(trace, crash_at_ns=whole.simulated_ns).crash.lost == ()


def test_the_command_prints_and_writes_everything(cli, checkout, tmp_path):
    trace = checkout / "traces" / "xpsim.trace"
    options = ["--crash-at", "1s", "--place", "0:1G:dram", "--why"]
    (tmp_path / "$x$").write_text(trace.read_text() + "0 store 0x50000000 128\n")
    shown = cli("replay", "$x$", "--json", "r.json", "--plot", "r.svg", *options).stdout
    result = json.loads((tmp_path / "r.json").read_text())
    counts = [result[key] for key in ("format", "reads", "writes", "flushes", "fences")]
    assert counts == [1, 400, 401, 200, 400]
    assert result["bandwidth_gb_s"] * result["simulated_ns"] == pytest.approx(68_928)
    assert result["crash"]["lost"] == ["0x50000000", "0x50000040"]
    assert "Lines lost under ADR: 2." in shown and "0x50000000" in shown
    assert result["explanation"] in shown
    assert "<svg" in (tmp_path / "r.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing"], "missing: cannot read it"),
        (["."], ".: cannot read it"),
        (["t", "--format", "pen"], "unknown trace format 'pen'"),
        (["t", "--format", "gem5"], "expected a packet trace"),
        (["t", "--crash-at", "5"], "--crash-at: '5' is not a time"),
        (["t", "--cycle", "0"], "a cycle is 0 ns"),
        (["t", "--place", "0:1G"], "expected START:SIZE:MEMORY"),
        (["t", "--place", "0:0:dram"], "not empty"),
        (["t", "--memory", "disk"], "memory is 'disk'"),
        (["t", "--source-region", "1"], "expected 64 or more"),
    ],
)
def test_bad_options_are_named(cli, tmp_path, arguments, message):
    (tmp_path / "t").write_text("LD 0\n")
    assert message in cli("replay", *arguments, status=2).stderr


def test_gzip_comes_through_standard_input(checkout, tmp_path):
    command = [sys.executable, "-m", "xpsim", "replay", "-", "--json", tmp_path / "r.json"]
    subprocess.run(command, input=gzip.compress(b"ST 64\n" * 99), cwd=checkout, check=True)
    assert json.loads((tmp_path / "r.json").read_text())["writes"] == 99
