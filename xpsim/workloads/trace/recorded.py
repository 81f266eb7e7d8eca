"""What a replay has to say about a trace that `xpsim record` wrote."""

from collections.abc import Iterator

from xpsim.engine.machine import Machine

MARK = b"# Recorded from calls of libpmem: the program's own loads are missing."
"""The comment that follows such a trace's first line."""

_OLDER_MARK = b"# 0x0 is the start of '"


def recorder_notes(start: bytes, flushes: int, machine: Machine) -> Iterator[str]:
    """For a trace that begins with these bytes, and has that many flushes."""
    if not any(line.startswith((MARK, _OLDER_MARK)) for line in start.splitlines()[1:2]):
        return
    yield (
        "The program's own loads are missing: `xpsim record` sees only its calls of libpmem. "
        "A program that reads much is slower on this memory than the replay shows; "
        "`xpsim profile` and `xpsim record --loads` see every access."
    )
    if flushes and machine["cpu.eadr"]:
        yield (
            "This machine has eADR, where libpmem leaves out its flushes. "
            "Record with PMEM_NO_FLUSH=1 for a trace of that."
        )
