"""What version 2 of the native format adds: dependencies, work, and threads that wait."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from xpsim import Accesses, CaveatWarning, InputError, Machine, Op, replay_arrays

ADDRESSES = np.random.default_rng(1).permutation(1 << 16)[:600] * 4160


def microseconds(result):
    return [round(ns / 1000) for ns in result.thread_ns]


def test_a_dependency_on_the_last_load_is_a_dload_and_further_ones_overlap(run):
    def time(line):
        return run("".join(line.format(address) + "\n" for address in ADDRESSES)).simulated_ns

    chase = time("0 dload {} 8")
    assert time("0 load {} 8 dep=1") == chase
    assert time("0 load {} dep=3") == pytest.approx(chase / 3, rel=0.1)
    assert time("0 load {} dep=65535") == time("0 load {}")


def test_arrays_give_what_the_same_file_gives(run):
    distances, work = np.arange(600) % 7, np.arange(600) % 50
    lines = zip(ADDRESSES, distances, work, strict=True)
    file = run("".join(f"0 load {at} dep={dep} work={other}\n" for at, dep, other in lines))
    arrays = replay_arrays([Accesses(ADDRESSES, instructions=work, depends_on=distances)])
    assert (arrays.simulated_ns, arrays.counters) == (file.simulated_ns, file.counters)


def test_a_chain_takes_its_cycles_unless_other_work_hides_them(run):
    clock = Machine.load()["cpu.turbo_clock"]
    assert run("0 load 0 chain=40\n" * 5000).simulated_ns == pytest.approx(2e5 / clock, rel=0.02)
    assert run("0 load 0 work=50 chain=4\n" * 500) == run("0 load 0 work=50\n" * 500)


def test_an_atomic_is_a_load_a_store_and_an_mfence(run):
    atomics = run("".join(f"0 atomic {at} 8\n" for at in ADDRESSES))
    spelt = run("".join(f"0 load {at} 8\n0 store {at} 8\n0 mfence\n" for at in ADDRESSES))
    assert atomics.simulated_ns == spelt.simulated_ns
    assert (atomics.reads, atomics.writes, atomics.fences) == (600, 600, 0)


def test_clflushes_do_not_overlap(run):
    def result(flush):
        return run("".join(f"0 store {at}\n0 {flush} {at}\n" for at in ADDRESSES))

    old, new = result("clflush"), result("clflushopt")
    assert old.flushes == 600
    assert old.simulated_ns > 600 * old.counters["write.latency"] > new.simulated_ns


def test_a_thread_waits_for_so_many_signals_and_works_afterwards(run):
    result = run("7 signal 10us\n7 signal 10us\n7 signal 10us\n9 wait 7 2\n9 work 5us\n3 wait 7 0")
    assert microseconds(result) == [0, 30, 25]


def test_a_lock_goes_to_whoever_asks_first(run):
    section = "{0} {1} 0x40 {2}us\n{0} unlock 0x40 10us\n"
    assert microseconds(run(section.format(0, "lock", 5) + section.format(1, "lock", 1))) == [
        21,
        11,
    ]
    readers = section.format(0, "rlock", 1) + section.format(1, "rlock", 2)
    assert microseconds(run(readers + section.format(2, "lock", 3))) == [11, 12, 22]


def test_a_lock_may_be_taken_twice_and_is_freed_when_its_thread_ends(run):
    result = run("0 lock 1\n0 lock 1\n0 unlock 1\n0 work 10us\n1 unlock 1 1us\n1 lock 1")
    assert microseconds(result) == [10, 10]


def test_a_deadlock_of_locks_is_broken_with_a_caveat(run):
    with pytest.warns(CaveatWarning, match="1 deadlock"):
        result = run("0 lock 1\n0 lock 2 1us\n0 work 2us\n1 lock 2\n1 lock 1 1us")
    assert microseconds(result) == [3, 3]


def test_a_sleeping_thread_leaves_its_core_to_its_sibling(run):
    core = Machine.load().replace({"cpu.cores": 1})
    work = "0 work 1us\n" + "0 work work=1000\n" * 1000 + "0 signal\n"
    alone = run(work, core).simulated_ns
    assert run(work + "1 wait 0 1", core).simulated_ns == pytest.approx(alone, rel=0.01)
    assert run(work + "1 work 1s", core).thread_ns[0] == pytest.approx(2 * alone, rel=0.02)


def test_times_and_counters_start_after_the_warm_up():
    ops = [*[Op.DEPENDENT_LOAD] * 600, Op.CLOCK, Op.START, *[Op.DEPENDENT_LOAD] * 600, Op.CLOCK]
    twice = Accesses([*ADDRESSES, 0, 0, *ADDRESSES, 0], ops)
    late = Accesses(0, [Op.START, Op.WORK], delay_ns=[1e6, 3000])
    result = replay_arrays([twice, late])
    assert (result.reads, result.counters["media.read_bytes"]) == (600, 0)
    assert result.clocks_ns == ((pytest.approx(result.thread_ns[0], abs=1),), ())
    assert result.thread_ns[0] < replay_arrays([Accesses(ADDRESSES, ops[0])]).simulated_ns / 10
    assert result.thread_ns[1] == pytest.approx(3000, abs=5)
    assert result.timeline[0].start_ns == 0 and result.timeline[-1].end_ns < 20_000
    assert "after a warm-up of 1 ms" in result.notes[0]


def test_a_lock_that_is_held_at_the_start_keeps_no_thread_in_its_warm_up(run):
    holder = "0 lock 1\n0 start\n0 unlock 1\n0 work 100us\n"
    result = run(holder + "1 lock 1 1us\n1 unlock 1\n1 start\n1 work 5us")
    assert microseconds(result) == [100, 5] and not result.caveats


def test_a_thread_can_be_pinned_to_a_socket(run):
    chase = "".join(f"0 dload {at}\n" for at in ADDRESSES)
    pinned = run("pin 0 1\n" + chase)
    assert pinned.simulated_ns == pytest.approx(run(chase, far=True).simulated_ns, rel=0.02)
    assert pinned.simulated_ns > 1.1 * run(chase).simulated_ns and not pinned.notes
    arrays = replay_arrays([Accesses(ADDRESSES, Op.DEPENDENT_LOAD, socket=1)])
    assert arrays.simulated_ns == pinned.simulated_ns


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("0 load 0 dep=65536", "t:2: .*expected dep=0 to dep=65535"),
        ("0 load 0 dep=1 dep=2", "t:2: .*each at most once"),
        ("0 load 0 depth=1", "t:2: .*work=INSTRUCTIONS"),
        ("0 load 0 work=1 5ns", "t:2: found '5ns'; expected the end of the line"),
        ("0 sfence dep=1", "t:2: .*only an access has one"),
        ("0 wait 1", "t:2: .*how many"),
        ("0 lock", "t:2: .*the lock's address"),
        ("pin 0 2", "t:2: .*socket 0 or 1"),
        ("pin 5 1", "thread 5 is pinned; expected a thread of the trace"),
        ("0 wait 5 1", "thread 0 waits for thread 5; expected a thread of the trace"),
        ("1 wait 0 1", "thread 1 waits for ever for signal 1 of thread 0"),
    ],
)
def test_bad_lines_are_named(run, line, message):
    with pytest.raises(InputError, match=message):
        run(f"0 load 0\n{line}\n")


@pytest.mark.filterwarnings("ignore::xpsim.CaveatWarning")
@settings(max_examples=60)
@given(st.lists(st.tuples(st.integers(0, 3), st.sampled_from(Op), st.integers(0, 3)), min_size=1))
def test_any_order_that_once_ran_runs_to_its_end(steps):
    signals, threads = [0] * 4, [[] for _ in range(4)]
    for thread, op, other in steps:
        signals[thread] += op == Op.SIGNAL
        if op != Op.WAIT or signals[other]:
            threads[thread].append((other, op, signals[other] if op == Op.WAIT else 8))
    columns = (np.array(rows, int).reshape(-1, 3).T for rows in threads)
    result = replay_arrays([Accesses(*each, delay_ns=100, depends_on=2) for each in columns])
    assert result.simulated_ns <= len(steps) * 2000
    if all(op != Op.START for _, op, _ in steps):
        assert all(
            ns >= 100 * len(rows) for ns, rows in zip(result.thread_ns, threads, strict=True)
        )
