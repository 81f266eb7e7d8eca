"""ChampSim's instruction traces, against native traces that say the same."""

import gzip
import lzma
import struct

import pytest

from xpsim import InputError, replay

LAYOUTS = {"champsim": "<Q2B2s4s2Q4Q", "champsim-cloudsuite": "<Q2B4s4s6x4Q4Q8x"}
STACK_POINTER = 6
PLACES = [4160 * (number * 7919 % 5003 + 1) for number in range(300)]


def instruction(writes=(), reads=(), stores=(), loads=(), *, name="champsim", at=0x401000):
    stores = [*stores, 0, 0, 0, 0][: 2 if name == "champsim" else 4]
    fields = bytes(writes), bytes(reads), *stores, *[*loads, 0, 0, 0, 0][:4]
    return struct.pack(LAYOUTS[name], at, 0, 0, *fields)


def same(one, other):
    return (one.simulated_ns, one.counters) == (other.simulated_ns, other.counters)


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_dependency_passes_through_registers(run, name):
    trace = b"".join(
        instruction([3], [4], loads=[at], name=name)
        + instruction([5], [9], loads=[64], name=name)
        + instruction([4], [3], name=name)
        for at in PLACES
    )
    native = "".join(f"0 load {at} dep=2 work=1\n0 load 64\n" for at in PLACES)
    result = run(trace)
    assert (result.trace_format, result.reads) == (name, 600)
    assert same(result, run(native.replace(" dep=2 work=1", "", 1) + "0 work work=1"))
    assert result.simulated_ns > 5 * run(native.replace("dep=2", "")).simulated_ns


def test_a_dependency_passes_through_memory_but_not_through_the_stack_pointer(run):
    def time(step):
        return run(b"".join(map(step, PLACES))).simulated_ns

    def spilled(at):
        chase = instruction([3], [4], loads=[at]) + instruction([], [3], stores=[64])
        return chase + instruction([4], [], loads=[64])

    free = time(lambda at: instruction([3], [], loads=[at]))
    assert time(spilled) > 5 * free
    assert time(lambda at: instruction([STACK_POINTER], [STACK_POINTER], loads=[at])) == free


def test_every_address_of_an_instruction_counts(run):
    result = run(instruction(stores=[64, 128], loads=[0, 256, 320, 384]))
    assert (result.reads, result.writes) == (3, 2)


@pytest.mark.parametrize("name", LAYOUTS)
def test_copies_of_a_trace_share_no_lines(tmp_path, name):
    path = tmp_path / "t"
    path.write_bytes(b"".join(instruction([3], [3], loads=[at], name=name) for at in PLACES))
    one, four = (replay([path] * copies).counters["media.read_bytes"] for copies in (1, 4))
    assert four == pytest.approx(4 * one, rel=0.02)


@pytest.mark.parametrize("pack", [lzma.compress, gzip.compress])
def test_packed_files_read_like_plain_ones(run, pack):
    # More than a chunk, and a first address that looks like the mark of UTF-16.
    trace = b"".join(instruction([3], [3], loads=[at], at=0x40FEFF) for at in PLACES * 20)
    assert run(trace).reads == 6000
    assert run(pack(trace[:6400]) + pack(trace[6400:])) == run(trace)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (instruction(loads=[64]) * 2 + b"\1", "t: instruction 3: the file ends in the middle"),
        (instruction(loads=[64]) + b"text" * 16, "t: instruction 2: its branch flags are not 0"),
        (instruction() * 5, "t: the trace is empty"),
        (b"", "t: the trace is empty"),
        (lzma.compress(instruction(loads=[64]))[:-20], "t: damaged xz data"),
    ],
    ids=range(5),
)
def test_bad_files_are_named(run, content, message):
    with pytest.raises(InputError, match=message):
        run(content, format="champsim")
