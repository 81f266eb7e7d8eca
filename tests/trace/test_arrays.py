"""numpy arrays as traces."""

import tracemalloc

import numpy as np
import pytest

from xpsim import Accesses, InputError, Op, Placement, replay_arrays

ADDRESSES = np.random.default_rng(1).integers(0, 1 << 24, 500) * 64


def test_arrays_give_what_the_same_file_gives(run):
    names = ["load", "dload", "store", "ntstore", "clwb", "clflushopt", "sfence", "mfence"]
    draw = np.random.default_rng(2)
    ops, sizes, delays = (draw.integers(low, high, 500) for low, high in [(0, 8), (1, 999), (0, 9)])
    text = "".join(
        f"0 {names[op]} {f'{address} {size}' * int(op < Op.SFENCE)} {delay}ns\n"
        for op, address, size, delay in zip(ops, ADDRESSES, sizes, delays, strict=True)
    )
    arrays, file = replay_arrays([Accesses(ADDRESSES, ops, sizes, delays)]), run(text)
    assert (arrays.simulated_ns, arrays.counters) == (file.simulated_ns, file.counters)


def test_any_stride_and_integer_type_is_read():
    packed = np.zeros(500, [("op", "i1"), ("address", "u4"), ("size", "u2"), ("delay", "f4")])
    packed["op"], packed["address"], packed["size"] = Op.NTSTORE, ADDRESSES[::-1], 256
    packed["delay"] = 2.5
    strided = Accesses(*(packed[name][::-1] for name in ("address", "op", "size", "delay")))
    assert replay_arrays([strided]) == replay_arrays([Accesses(ADDRESSES, Op.NTSTORE, 256, 2.5)])


def test_nothing_is_copied():
    addresses = np.zeros(600_000, np.uint32)[::2]
    replay_arrays([Accesses([0])])
    tracemalloc.start()
    result = replay_arrays([Accesses(addresses)])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.reads == len(addresses)
    assert peak < addresses.nbytes / 2


def test_threads_in_dram_finish_before_those_in_pmem():
    threads = [Accesses(ADDRESSES + base, Op.DEPENDENT_LOAD) for base in (0, 1 << 46)]
    pmem, dram, idle = replay_arrays(
        [*threads, Accesses([])], placements=[Placement(1 << 46, 1 << 30, "dram")]
    ).thread_ns
    assert idle < dram < 0.7 * pmem


def test_cxl_memory_is_slower_than_dram():
    chase = [Accesses(ADDRESSES, Op.DEPENDENT_LOAD)]
    dram, cxl = (replay_arrays(chase, "cxl-dram", memory=memory) for memory in ("dram", "cxl"))
    assert cxl.simulated_ns > dram.simulated_ns


def test_clocks_show_that_the_second_pass_hits_the_caches():
    ops = np.tile([*[Op.DEPENDENT_LOAD] * 499, Op.CLOCK], 2)
    ((cold, both),) = replay_arrays([Accesses(np.tile(ADDRESSES, 2), ops)]).clocks_ns
    assert 0 < both - cold < cold / 5


@pytest.mark.parametrize(
    ("accesses", "message"),
    [
        (Accesses([0, -64]), r"address\[1\] is -64"),
        (Accesses([0.0]), "address holds float64"),
        (Accesses(np.zeros(2, np.dtype("u8").newbyteorder())), "native byte order"),
        (Accesses([[0]]), "address has 2 dimensions"),
        (Accesses([0], op="load"), "op holds"),
        (Accesses([0], op=18), r"op\[0\] is 18"),
        (Accesses([0], depends_on=-1), r"depends_on\[0\] is -1"),
        (Accesses([0], socket=2), "socket is 2"),
        (Accesses([0], size=0), r"size\[0\] is 0"),
        (Accesses([0], delay_ns=np.nan), r"delay_ns\[0\] is nan"),
        (Accesses([0], instructions=-1), r"instructions\[0\] is -1"),
        (Accesses([0, 64], size=[8]), "address has 2, size has 1"),
    ],
)
def test_bad_arrays_are_named(accesses, message):
    with pytest.raises(InputError, match=f"thread 1: .*{message}"):
        replay_arrays([Accesses([0]), accesses])
