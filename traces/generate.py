"""Writes example traces: the small ones in this folder, or one of any length.

python generate.py --examples FOLDER
python generate.py FORMAT LINES [--pattern sequential|random] [--writes SHARE] > FILE
"""

import argparse
import random
import struct
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

LINE = 64
EXAMPLE_ACCESSES = 64
# Traces from Pin and Valgrind hold the unaligned virtual addresses of a process.
HEAP = 0x7F3A_5C00_0008


@dataclass(frozen=True)
class Access:
    index: int
    address: int
    write: bool

    @property
    def letter(self) -> str:
        return "W" if self.write else "R"

    @property
    def word(self) -> str:
        return "write" if self.write else "read"

    @property
    def pc(self) -> int:
        return 0x40_1000 + self.index % 16 * 4

    @property
    def cycle(self) -> int:
        return 20 * self.index


def varint(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + varint(value >> 7)


def message(*fields: int, prefix: bytes = b"", first: int = 1) -> bytes:
    """A protobuf message of integer fields with rising numbers, after its length."""
    body = prefix + b"".join(
        varint(number << 3) + varint(value) for number, value in enumerate(fields, first)
    )
    return varint(len(body)) + body


def read_and_write(access: Access, style: str) -> str:
    addresses = [access.address, access.address ^ 1 << 20][: 1 + access.write]
    return " ".join(["12", *(format(address, style) for address in addresses)])


def usimm(a: Access) -> str:
    return f"12 {a.letter} {a.address:#x}" + ("" if a.write else f" {a.pc:#x}")


def lackey(a: Access) -> str:
    return f"I  {a.pc:08x},4\n {'SM'[a.index % 2] if a.write else 'L'} {HEAP + a.address:08x},8"


def relative_stl(a: Access) -> str:
    return f"20: (16) {a.word} {a.address:#x}" + f" 0x{'ab' * 16}" * a.write


LINES: dict[str, Callable[[Access], str]] = {
    "xpsim": lambda a: f"{a.index % 4} {'ntstore' if a.write else 'load'} {a.address:#x} 64",
    "ramulator2": lambda a: f"{'ST' if a.write else 'LD'} {a.address:#x}",
    "ramulator2-o3": lambda a: read_and_write(a, "d"),
    "ramulator1": lambda a: f"{a.address:#010x} {a.letter}",
    "ramulator1-cpu": lambda a: read_and_write(a, "#x"),
    "ramulator1-unfiltered": lambda a: f"12 {a.address} {a.letter}",
    "vans": lambda a: f"{a.address:#010x} " + (a.letter if a.index % 16 != 15 else "C:100"),
    "dramsim3": lambda a: f"{a.address:#010x} {'WRITE' if a.write else 'READ'} {a.cycle}",
    "dramsys": lambda a: f"{a.cycle}:\t{a.word}\t{a.address:#x}",
    "dramsys-relative": relative_stl,
    "dramsim2-misc": lambda a: f"{a.address:#010x} {a.word}",
    "nvmain": lambda a: f"{a.cycle} {a.letter} {a.address:#x} {'0' * 128} {'0' * 128} 0",
    "prospero": lambda a: f"{a.cycle} {a.letter} {HEAP + a.address} 8",
    "usimm": usimm,
    "mqsim": lambda a: f"{1000 * a.cycle} 0 {a.address // 512} 8 {int(not a.write)}",
    "pin": lambda a: f"{a.pc:#x}: {a.letter} {HEAP + a.address:#18x}  8 {a.index:#18x}",
    "lackey": lackey,
    "op-address": lambda a: f"{a.letter} {a.address:#x}",
    "op-hex": lambda a: f"{a.letter.lower()} {a.address:08x}",
    "gem5-text": lambda a: f"{a.index},{a.word[0]},{a.address},{LINE},0,{500 * a.cycle},{a.pc}",
}
HEADERS = {"xpsim": "xpsim-trace 1\n", "nvmain": "NVMV1\n", "lackey": "==1== Lackey\n"}
SUFFIXES = {"dramsys-relative": ".rstl"}
# ChampSim's two records: the instruction's address, branch flags, registers written and read,
# and addresses written and read.
CHAMPSIM = {"champsim": "<Q2x2s4sQ8xQ24x", "champsim-cloudsuite": "<Q2x4s4s6xQ24xQ24x8x"}
FORMATS = [*LINES, "gem5", *CHAMPSIM]


def accesses(count: int, pattern: str, writes: float, region: int) -> Iterator[Access]:
    draw = random.Random(1).random
    lines = region // LINE
    for index in range(count):
        line = int(draw() * lines) if pattern == "random" else index % lines
        yield Access(index, line * LINE, draw() < writes)


def encode(name: str, stream: Iterator[Access]) -> Iterator[bytes]:
    if name == "gem5":
        yield b"gem5" + message(10**12, prefix=b"\x0a\x07example", first=3)
        for a in stream:
            yield message(500 * a.cycle, 4 if a.write else 1, a.address, LINE)
        return
    if name in CHAMPSIM:
        pack = struct.Struct(CHAMPSIM[name]).pack
        for a in stream:  # Register 3 is counted up, and is the address of a move of register 4.
            yield pack(a.pc, b"\3", b"\3", 0, 0)
            move = (
                (b"", b"\3\4", HEAP + a.address, 0)
                if a.write
                else (b"\4", b"\3", 0, HEAP + a.address)
            )
            yield pack(a.pc + 2, *move)
        return
    yield HEADERS.get(name, "").encode()
    while lines := [LINES[name](access) for access in islice(stream, 4096)]:
        yield "\n".join([*lines, ""]).encode()


def key_value_store() -> Iterator[str]:
    """Two threads that append to logs of their own and update one hash table."""
    draw = random.Random(1).random
    table, cache = 0x4000_0000, 0x8000_0000
    yield "xpsim-trace 1"
    yield "# A key-value store. Each put appends to its thread's log, then updates a hash table."
    yield f"place {cache:#x} 1M dram  # The table's directory is volatile."
    for put in range(100):
        for thread in range(2):
            bucket = table + int(draw() * 64) * 256
            yield f"{thread} ntstore {thread * 0x1000_0000 + put * 256:#x} 256 80ns"
            yield f"{thread} sfence"
            yield f"{thread} load {cache + int(draw() * 512) * 8:#x} 8"
            yield f"{thread} dload {bucket:#x} 64"
            yield f"{thread} store {bucket + 16:#x} 16"
            yield f"{thread} clwb {bucket + 16:#x} 16"
            yield f"{thread} sfence"


def write_examples(folder: Path) -> None:
    (folder / "xpsim.trace").write_text("\n".join(key_value_store()) + "\n")
    for name in FORMATS:
        if name != "xpsim":
            stream = accesses(EXAMPLE_ACCESSES, "random", 0.5, 1 << 16)
            path = folder / (name + SUFFIXES.get(name, ".trace"))
            path.write_bytes(b"".join(encode(name, stream)))


def main() -> None:
    parser = argparse.ArgumentParser(description="Writes example traces.")
    parser.add_argument("format", nargs="?", choices=FORMATS)
    parser.add_argument("lines", nargs="?", type=int, default=EXAMPLE_ACCESSES)
    parser.add_argument("--pattern", choices=["sequential", "random"], default="random")
    parser.add_argument("--writes", type=float, default=1 / 3, help="the share of writes")
    parser.add_argument("--gib", type=int, default=8, help="the size of the region")
    parser.add_argument("--examples", type=Path, metavar="FOLDER", help="one small file a format")
    given = parser.parse_args()
    if given.examples:
        write_examples(given.examples)
    elif given.format:
        stream = accesses(given.lines, given.pattern, given.writes, given.gib << 30)
        sys.stdout.buffer.writelines(encode(given.format, stream))
    else:
        parser.error("expected a format or --examples")


if __name__ == "__main__":
    main()
