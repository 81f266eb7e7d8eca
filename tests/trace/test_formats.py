"""Every format is read as its own simulator reads it, however the file was saved."""

import gzip
import lzma
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import xpsim
from xpsim import InputError

FORMATS = list(xpsim.trace_formats())
TEXT_FORMATS = [name for name in FORMATS if name != "gem5" and "champsim" not in name]
ZEROS = "0" * 128


def example_path(checkout, name):
    (path,) = (checkout / "traces").glob(f"{name}.*")
    return path


def example(checkout, name):
    return example_path(checkout, name).read_bytes()


def test_the_examples_are_what_their_generator_writes(checkout, generator, tmp_path):
    generator.write_examples(tmp_path)
    written = {path.stem: path.read_bytes() for path in tmp_path.iterdir()}
    assert written == {name: example(checkout, name) for name in FORMATS}


@pytest.mark.parametrize("name", [name for name in FORMATS if name != "ramulator2-o3"])
def test_each_example_is_detected(checkout, name):
    assert xpsim.replay(example_path(checkout, name)).trace_format == name


def test_look_alikes_are_both_named(checkout, run):
    with pytest.raises(InputError, match=r"t:1: .*ramulator2-o3.* or ramulator1-cpu.*--format"):
        run(example(checkout, "ramulator2-o3"))
    assert run(example(checkout, "ramulator2-o3"), format="Ramulator2-O3").reads == 64


def test_a_late_line_that_only_vans_has_makes_it_vans(run):
    lines = "0x40 R\n" * 20_000
    assert run(lines).trace_format == "ramulator1"
    result = run(lines + "0x80 C:5\n0xc0 W\n")
    assert (result.trace_format, result.reads, result.writes) == ("vans", 20_001, 1)
    with pytest.raises(InputError, match=r"t:20001: found 'X'.*ramulator1"):
        run(lines + "0x80 X\n")
    with pytest.raises(InputError, match="t:20001: found 'C'"):
        run(lines + "0x80 C\n", format="ramulator1")


@pytest.mark.parametrize(
    ("name", "line", "address"),
    [
        ("xpsim", "0 store 4170", 4160),
        ("xpsim", "0 store 0X1040", 0x1040),
        ("ramulator2", "ST 1040", 1024),
        ("ramulator2", "ST 0x1040", 0x1040),
        ("ramulator2-o3", "0 0 01024", 1024),
        ("ramulator1", "1040 W", 0x1040),
        ("ramulator1-cpu", "0 0 0100", 0o100),
        ("ramulator1-unfiltered", "0 0x1040 W", 0x1040),
        ("vans", "1040 W", 0x1040),
        ("dramsim3", "1040 P_MEM_WR 0", 0x1040),
        ("dramsys", "0:\tWrite\t0x7ffde0689818", 0x7FFDE0689800),
        ("nvmain", f"0 W 1040 {ZEROS} 3", 0x1040),
        ("prospero", "0 w 140734192927288 8", 140734192927232),
        ("gem5-text", "w,1024,64,0", 1024),
        ("gem5-text", "7,w,1024,64,2048,0,4096", 1024),
        ("dramsys", "0 (8) write 1040 0xff", 0x1040),
        ("dramsim2-misc", "0x1040 write 2080", 0x1040),
        ("usimm", "0 W 1040", 0x1040),
        ("pin", "2080: W 1040 8 0x30c0", 0x1040),
        ("lackey", " S 1040,8", 0x1040),
        ("op-address", "W 01024", 1024),
        ("op-address", "write 0x1040", 0x1040),
        ("op-hex", "w 1040", 0x1040),
    ],
)
def test_addresses_are_read_in_the_base_of_the_format(run, name, line, address):
    # A crash list shows which line was written.
    on_cores = name in (
        "xpsim",
        "ramulator2-o3",
        "ramulator1-unfiltered",
        "prospero",
        "pin",
        "lackey",
    )
    assert run(line, format=name, crash_at_ns=1e6 if on_cores else 0).crash.lost == (address,)


@pytest.mark.parametrize(
    ("name", "lines", "ns"),
    [
        ("xpsim", "0 load 0 64 1.5ms", 1.5e6),
        ("xpsim", "0 sfence 400us\n0 load 0 600000000ps", 1e6),
        ("vans", "0 R:1000000\n40 R", 0.75e6),
        ("dramsim3", "0 READ 1000000", 0.75e6),
        ("dramsys", "1000000: read 0", 0.75e6),
        ("nvmain", f"NVMV1\n1000000 R 0 {ZEROS} {ZEROS} 0", 0.5e6),
        ("prospero", "1000000 R 0 8\n2000000 R 4096 8", 1e6),
        ("ramulator1-cpu", "12800000 0", 1e6),
        ("gem5-text", "r,0,64,1000000000", 1e6),
        ("gem5-text", "7,r,0,64,1000000000", 1e6),
        ("gem5-text", "r,0,64,3000000000,1000000000", 1e6),
        ("gem5-text", "7,r,0,64,3000000000,1000000000,5000000000", 1e6),
        ("dramsys-relative", "500000: read 0\n500000: write 40", 0.75e6),
        ("usimm", "6400000 R 0x0 0x4\n6400000 W 0x40", 1e6),
        ("mqsim", "500000 0 0 1 1\n1000000 0 8 1 0", 1e6),
    ],
)
def test_time_in_a_trace_passes_unless_it_is_ignored(run, name, lines, ns):
    assert ns < run(lines, format=name).simulated_ns < ns + 2000
    assert run(lines, format=name, delays=False).simulated_ns < 2000


def test_the_cycle_can_be_changed(run):
    assert 2e6 < run("0 READ 1000000", cycle_ns=2).simulated_ns < 2.01e6
    with pytest.raises(InputError, match="counts no cycles"):
        run("LD 0", cycle_ns=2)


def test_a_blocking_read_holds_back_what_follows(run):
    lines = "".join(f"{line * 4096:x} R\n" for line in range(100))
    assert run(lines.replace("R", "C")).simulated_ns > 4 * run(lines).simulated_ns


def as_csv(text, separator=",", quote=""):
    rows = [re.split(r"[ ,\t]+", line.partition("#")[0].strip()) for line in text.splitlines()]
    width = max(map(len, rows))
    padded = (row + [""] * (width - len(row)) for row in rows)
    return "\n".join(separator.join(quote + cell + quote for cell in row) for row in padded)


SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "tabs": lambda text: text.replace(" ", "\t ").replace("\n", " \n  ").encode(),
    "comments": lambda text: ("# é\n" * 30_000 + text.replace("\n", " # x\n\n")).encode(),
    "swapped case": lambda text: text.swapcase().encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "csv": lambda text: as_csv(text).encode(),
    "quoted csv": lambda text: as_csv(text, ";", '"').encode(),
    "xz": lambda text: lzma.compress(text.encode(), preset=0),
    "gzip in two members": lambda text: b"".join(
        gzip.compress(part.encode()) for part in (text[:99], text[99:])
    ),
}


@pytest.mark.parametrize("name", TEXT_FORMATS)
def test_files_as_people_save_them_give_the_same_result(checkout, run, name):
    text = example(checkout, name).decode()
    options = {"format": name} if name in ("ramulator2-o3", "dramsys-relative") else {}
    clean = run(text, **options)
    for way, save in SAVED.items():
        assert run(save(text), **options) == clean, way


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_line_numbers_hold_across_chunks(run, ending):
    # Nine bytes a line with CRLF, so that some chunk ends between the two.
    with pytest.raises(InputError, match="t:200001: found 'lod'"):
        run(f"0 fence{ending}" * 200_000 + "0 lod 0")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "t: the trace is empty"),
        ("# nothing\n\n", "t: the trace is empty"),
        ("xpsim-trace 1\n", "t: the trace is empty"),
        ("xpsim-trace 3\n0 load 0\n", "t:1: found '3'; expected version 1 or 2"),
        ("op address\nLD 0x40\n", "t:1: found 'op'; expected LD or ST"),
        ("LD 0x40\nLD\n", "t:2: found the end of the line; expected an address"),
        ("LD 0x40\nLD 0x4g\n", "t:2: found '0x4g'"),
        ("LD 0x40\nLD -64\n", "t:2: found '-64'"),
        ("LD 0x40\nLD 1.4E+14\n", "t:2: found '1.4E+14'"),
        ("LD 0x40\nLD 0x40 8\n", "t:2: found '8'; expected the end of the line"),
        ("LD 0x40\nLD 0x10000000000000000\n", "fits 64 bits"),
        ("LD 0x40\nLD 18446744073709551616\n", "fits 64 bits"),
        (b"LD 0x40\nLD \xff\x1b\n", r"t:2: found '\xff\x1b'"),
        ("0 load 0\n0 load 1,024\n", "t:2: found a comma after '1'"),
        ("0 load 0\n0 load 0, 64\n", "t:2: expected blanks, commas or semicolons"),
        ("0;load;0\n0;load;1,024\n", "t:2: found a comma after '1'"),
        ('0,load,0\n0,load,"1,024"\n', "t:2: found a comma after '1'"),
        ("0,sfence,,,5ns\n0,load,,64\n", "t:2: expected a value in each cell"),
        ("0,load,0,8\n0,load,0,#REF!\n", "t:2: expected a value in place of a spreadsheet's"),
        ("#N/A,load,0,8\n0,load,0,8\n", "t:1: expected a value in place of a spreadsheet's"),
        ("0 load 0\n0 load 0 0\n", "t:2: found '0'; expected a size"),
        ("0 load 0\n0 load 0 2G\n", "t:2: found '2G'; expected a size"),
        ("0 load 0\n0 load 0 64 5\n", "t:2: found '5'; expected a delay with its unit"),
        ("0 load 0\n0 load 0 64 100001s\n", "at most 100000 s"),
        ("0 load 0 64 60000s\n" * 2, "longer than the limit of 100000 s"),
        ("0 R:100000000000000\n" * 3, "longer than the limit of 100000 s"),
        ("0x40 READ 0\n0x40 W 1\n", "DRAMsim3 itself takes W for a read"),
        ("R 0,1,2,100,32\n", "t:1: a line of Ramulator 2's ReadWriteTrace"),
        ("W 140736775976056,140736775976056\n", "vector of DRAM coordinates"),
        ("R 0,1,2\n", "vector of DRAM coordinates"),
        ("0 R 7d7134200 123\n", "t:1: '0 R 7d7134200 123' fits no trace format"),
        ("0 R 7d7134200 123\n", "prospero (CYCLE R|W ADDRESS SIZE): found '7d7134200'"),
        ("0 load 0\n0 load 0 4Kb\n", "t:2: found '4Kb'; expected a size"),
        ("==1== Lackey\n==1== Exit code: 0\n", "expected Lackey's output with --trace-mem=yes"),
        ("I  04,3\n L 08,8\nhello\n", "t:3: found 'hello'; expected I, L, S or M; Valgrind's"),
        ("7,u,128,64,0,4000\n", "t: every packet is a 'u'"),
        ("r,0,64,0\nr,0,64,5000000000,4096\n", "t:2: found '5000000000'; expected flags"),
        ("0 0 0 8 1\n0 0 0 2097153 1\n", "t:2: found '2097153'; expected 1 to 2097152 sectors"),
        ("0 0 0 8 1\n0 0 36028797018963968 8 1\n", "expected a sector's number"),
        ("?\n", "vans (HEX_ADDRESS"),
        (b"\x7fELF\0\0\n", "t:1: binary data"),
        (b"\xfd7zXZ\0", "damaged xz data"),
        (gzip.compress(b"LD 0x40\n" * 99, mtime=0)[:-9], "damaged gzip data"),
        ("LD 0x40\n#" + "x" * 70_000, "t:2: longer than the limit of 64 KiB"),
        ("".join(f"{n} fence\n" for n in range(1025)), "more threads than the limit of 1024"),
        ("".join(f"{n} fence\n" for n in range(1000)), "the trace has 1000 threads"),
        ("place 0 8K dram\nplace 4096 1K pmem\n0 load 0", "at 0x1000 overlaps that at 0x0"),
        ("place 0 1K cxl\n0 load 0", "this machine has none"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_bad_input_is_named(run, content, message):
    with pytest.raises(InputError, match=re.escape(message)):
        run(content)


@pytest.mark.parametrize(
    ("line", "name", "cause"),
    [
        ("0 load 0x1000 1,5us", "xpsim", "found a comma after '1'"),
        ("0 load 0x1000 64 1,5us", "xpsim", "found a comma after '1'"),
        ("0;load;0x1000;1,5us", "xpsim", "found a comma after '1'"),
        ("0 lod 0x40", "xpsim", "found 'lod'"),
        ("0 load", "xpsim", "found the end of the line; expected an address"),
        ("LOD 0x40", "ramulator2", "found 'LOD'"),
        ("LD 1.4E+14", "ramulator2", "found '1.4E+14'"),
        ("0x40 X", "ramulator1", "found 'X'"),
        ("0x40 REED 5", "dramsim3", "found 'REED'"),
        ("100: R 0x40", "dramsys", "found 'R'"),
        ("0: (0) read 0x40", "dramsys", "found '(0)'"),
        ("0: read 0x40 64", "dramsys", "found '64'"),
        ("0 R 0x40", "usimm", "found the end of the line; expected a hex PC"),
        ("0.125 0 100 8 1", "mqsim", "found '0.125'"),
        ("0 0 100 8 2", "mqsim", "found '2'"),
        ("0x4: X 0x40", "pin", "found 'X'"),
        (" X 0400,8", "lackey", "found 'X'"),
        (" L 0400", "lackey", "found the end of the line; expected a size"),
        ("R 0x40 8", "op-address", "found '8'"),
        ("7.0,r,128.0,64.0,0.0,4000.0", "gem5-text", "found '7.0'"),
        ("7;r;128.000;64;0;4.000", "gem5-text", "found '128.000'"),
        ('7,r,"128,000",64,0,"4,000"', "gem5-text", "found a comma after '128'"),
        ('0,0,"102,400",8,0', "mqsim", "found a comma after '102'"),
        ("7,x,128,64,0,4000", "gem5-text", "found 'x'"),
    ],
)
def test_an_error_names_the_likeliest_format_alone_and_the_cause(run, line, name, cause):
    likeliest = f"The likeliest is {name} ({xpsim.trace_formats()[name]}): {cause}"
    with pytest.raises(InputError, match=f"t:1: .*{re.escape(likeliest)}[^\n]*$"):
        run(f"{line}\n" * 3)


def test_an_error_in_a_named_format_names_the_one_that_fits(run):
    with pytest.raises(InputError, match=r"t:1: found 'I'.*pin format.*The line fits lackey"):
        run("I  0400,3\n", format="pin")


@pytest.mark.parametrize("unit", ["us", "US", "µs", "μs"])
def test_a_delay_takes_the_units_of_every_other_time(run, unit):
    assert run(f"0 load 0 1KB 1.5{unit}") == run("0 load 0 1024 1500ns")


def test_gem5_packets(run, generator):
    def trace(*packets, frequency=10**9):
        header = generator.message(frequency, prefix=b"\x0a\x01x", first=3)
        return b"gem5" + header + b"".join(generator.message(*packet) for packet in packets)

    # A read over two lines, a write-back, a clean eviction and a flush with optional fields.
    packets = [(0, 25, 32, 64), (5, 7, 4096, 64), (9, 10, 0, 64), (9, 42, 0, 64, 1024, 7, 2**63)]
    result = run(gzip.compress(trace(*packets, (10**6, 4, 0, 8))))
    assert (result.reads, result.writes, result.flushes) == (1, 2, 1)
    assert result.counters["pmem.read_bytes"] == result.counters["pmem.write_bytes"] == 128
    assert 1e6 < result.simulated_ns < 1.01e6
    assert "Left out 1 packet " in result.notes[-1]
    assert run(trace(*[(n, 1, n * 64, 64) for n in range(30_000)])).reads == 30_000
    # By reads, writes, flushes and fences. The numbers are those of gem5 24.0's MemCmd.
    for counts, commands in {
        (1, 0, 0, 0): (1, 11, 12, 13, 20, 22, 24, 25, 26, 30),
        (0, 1, 0, 0): (4, 7, 9, 16, 27, 32),
        (1, 1, 0, 0): (34,),
        (0, 0, 1, 0): (42, 44, 53),
        (0, 0, 0, 1): (38, 39),
        (0, 0, 0, 0): (8, 10, 17, 18, 28, 52, 54, 56, 58, 59),
    }.items():
        for command in commands:
            one = run(trace((0, command, 0, 64), (0, 1, 4096, 64)))
            assert (one.reads - 1, one.writes, one.flushes, one.fences) == counts, command
            assert one.counters["pmem.write_bytes"] == 64 * counts[1], command
    for content, message in [
        (trace(*packets)[:-1], "packet 4: the file ends in the middle"),
        (trace((0, 2, 0, 64)), "packet 1: command 2"),
        (trace((0, 1, 0)), "packet 1: no size"),
        (trace((0, 1, 0, 2**40)), "packet 1: size"),
        (trace((2**63, 1, 0, 64)), "packet 1: expected a time"),
        (trace((0, 40, 0, 64)), "packet 1: command 40"),
        (b"gem5" + generator.message(10**12, 192, first=3), "header: a trace of instructions"),
        (trace(frequency=0), "header: a tick frequency of 0"),
        (b"gem5" + b"\xff" * 20, "header: longer than the limit"),
        (b"gem5\x02\x0a\x7f", "header: not a protobuf message"),
    ]:
        with pytest.raises(InputError, match=message):
            run(content)


@settings(max_examples=150)
@given(st.sampled_from(FORMATS), st.integers(0, 300), st.integers(0, 9), st.binary(max_size=4))
def test_a_damaged_trace_runs_or_is_refused_in_words(checkout, run, name, at, cut, noise):
    content = example(checkout, name)[:600]
    try:
        result = run(content[:at] + noise + content[at + cut :])
    except InputError as error:
        assert str(error).isascii() and len(str(error)) > 20
    else:
        assert result.reads + result.writes + result.fences > 0
