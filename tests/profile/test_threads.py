"""Threads wait in the replay as they would on real cores, whatever order Valgrind ran them in."""

import pytest

import xpsim

UNIT = 2_000_000
"""The instructions of a unit of work in threads.c, whose runs have six in all."""
SHARED_LIBRARY = ("mutex-inside", "reader-inside", "barrier", "semaphore", "condition")
"""These find each family of functions in the shared C library, whose symbols have versions."""


def units(done):
    machine = xpsim.Machine.load()
    rate = machine["cpu.instruction_rate"] * machine["cpu.turbo_clock"] / 4
    return done.runs[0].simulated_ns * rate / UNIT


@pytest.mark.parametrize(
    ("kind", "in_a_row"),
    [
        ("apart", 3),
        ("one-by-one", 6),
        ("processes", 3),
        ("mutex-inside", 6),
        ("mutex-outside", 3),
        ("reader-inside", 3),
        ("writer-inside", 6),
        ("spinlock-inside", 6),
        ("spinlock-outside", 3),
        ("trylock-inside", 6),
        ("binary-semaphore-inside", 6),
        ("binary-semaphore-outside", 3),
        ("barrier", 6),
        ("own-barrier", 6),
        ("own-barrier-late", 6),
        ("spin", 6),
        ("yield", 6),
        ("semaphore", 6),
        ("condition", 6),
    ],
)
def test_work_runs_side_by_side_or_in_turn(program, kind, in_a_row):
    command = [program("threads", static=kind not in SHARED_LIBRARY), kind]
    done = xpsim.profile(command, memories=["dram"], function="main")
    # The clock is a little lower with several cores.
    assert in_a_row <= units(done) < 1.1 * in_a_row
    assert done.instructions == pytest.approx(6 * UNIT, rel=0.02)  # No spinning is among them.
    assert done.runs[0].replay.explanation.bottleneck == "software"
    assert done.threads == (2 if kind == "one-by-one" else 5)
    waits_for_locks = done.runs[0].lock_wait_ns > done.runs[0].simulated_ns / 2
    assert waits_for_locks == (kind.endswith("inside") and in_a_row == 6)


def test_more_threads_than_the_machine_has_are_refused(program):
    small = xpsim.Machine.load().replace({"cpu.cores": 1})
    with pytest.raises(xpsim.InputError, match="more than 4 threads at once"):
        xpsim.profile([program("threads", static=True), "barrier"], small)
