"""What the traces of other tools mean, beyond the shape of their lines."""

import gzip
import shutil
import subprocess

import pytest

import xpsim

PIN_WITH_VALUES = """#
# A header
#
0x401000: W     0x7ffc00001040  8           0x401005
0x401008: R     0x7ffc00001040  4                  0
0x401010: R           0x602000 16 0x00000ffff0000000000
0x401018: R                  0 64
#eof
"""
LACKEY = "==1== Lackey\nI  00401000,3\n S 1ffe000040,8\n L 1ffe000040,8\n M 00602000,4\n"
STL = f"0: read 0x1000\n8: (256) read 0x2000\n20: write 0x3000 0x{'ab' * 64}\n"


@pytest.mark.parametrize(
    ("name", "text", "totals"),
    [
        ("gem5-text", "7,r,128,64,0,4000\n8,w,0,8,1024,5000,4198400", (1, 1, 64, 8)),
        ("dramsys", STL, (2, 1, 320, 64)),
        ("dramsim2-misc", f"0x40 read\n0x80 write {'12' * 32}", (1, 1, 64, 64)),
        ("pin", "0x401000: W 0x7ffc00001040\n0x401008: R 0x40\n0x401010: R (nil)", (2, 1, 128, 64)),
        ("pin", "00007FF612341000: R 000000A3F14FF8B8", (1, 0, 64, 0)),
        ("pin", PIN_WITH_VALUES, (3, 1, 84, 8)),
        ("op-address", "W 0x1040\nR 0x1040\nR 0x602000", (2, 1, 128, 64)),
        ("op-address", "W 140736775976056", (0, 1, 0, 64)),
        ("op-hex", "r 40\nw ffe04540", (1, 1, 64, 64)),
        ("op-hex", "R 00400040", (1, 0, 64, 0)),
        ("lackey", LACKEY, (2, 2, 12, 12)),
        ("lackey", '--00:00:00:00.009 1-- "a, b\nSB 0400\n**1** x\n L 0400,8', (1, 0, 8, 0)),
        ("usimm", "12 R 0x1f4a80 0x400b10\n3 W 0x2b0040\n40 R 0x1f4ac0 0x400b2c", (2, 1, 128, 64)),
        ("mqsim", "0 0 1024 8 0\n50 0 2048 512 1", (1, 1, 256 << 10, 4096)),
    ],
)
def test_a_tools_own_lines_are_detected_and_counted(run, name, text, totals):
    result = run(text)
    assert result.trace_format == name
    assert (result.reads, result.writes, result.read_bytes, result.write_bytes) == totals


def test_mqsim_addresses_sectors_of_512_bytes(run):
    assert run("0 5 0x10 1 0", crash_at_ns=0).crash.lost == tuple(range(8192, 8704, 64))


def test_gem5s_unnamed_packets_are_left_out_with_a_warning(run):
    with pytest.warns(UserWarning, match="Left out 2 packets marked 'u'"):
        result = run("1,u,0,64,0,0\n2,r,0,64,0,0\n3,u,64,0,0,0")
    assert (result.reads, result.writes) == (1, 0)


@pytest.mark.parametrize("row", ["7,r,0,64,1024,", '"r";"0";"64";"0";""', "r\t0\t64\t0\t\t4198400"])
def test_gem5s_flags_or_pc_never_stand_in_for_an_emptied_tick(run, row):
    for format in (None, "gem5-text"):
        with pytest.raises(xpsim.InputError, match=r"t:1: .*a tick in the empty cell"):
            run(row, format=format)


def test_an_emptied_first_cell_does_not_shift_a_row(run):
    assert run(",4,64,128\n,2,192", format="ramulator1-cpu").reads == 2
    with pytest.raises(xpsim.InputError, match=r"t:2: .*start in the same column"):
        run("4,64,128\n,192,256", format="ramulator1-cpu")


def test_gem5s_rows_without_a_pc_may_be_padded(run):
    assert run("r,0,64,0,4000,\nr,64,64,0,9000000,7") == run("r,0,64,4000\nr,64,64,9000000")


def test_lackeys_instructions_take_time(run):
    rate = xpsim.Machine.load()["cpu.instruction_rate"]
    waited = run("I  0400,3\n" * 70_001 + " L 1000,8").simulated_ns
    assert waited - run("I  0400,3\n L 1000,8").simulated_ns == pytest.approx(
        70_000 / rate, rel=0.2
    )


@pytest.mark.skipif(not shutil.which("valgrind"), reason="Valgrind is not installed")
def test_all_that_valgrind_writes_is_read(tmp_path):
    log = tmp_path / "log"
    options = ["-v", "--tool=lackey", "--trace-mem=yes", "--trace-superblocks=yes", "--vgdb=no"]
    subprocess.run(["valgrind", *options, f"--log-file={log}", "true"], check=True)
    loads, stores, both = (log.read_text().count(f"\n {kind} ") for kind in "LSM")
    result = xpsim.replay(log)
    assert (result.reads, result.writes) == (loads + both, stores + both) > (1000, 1000)


def test_a_relative_stamp_counts_from_the_end_of_the_request_before(run, tmp_path):
    text = "".join(f"1000: read {page << 12:#x}\n" for page in range(20))
    fastest = run("0: read 0x0\n0: read 0x0", format="dramsys-relative").simulated_ns
    fastest -= run("0: read 0x0").simulated_ns
    (tmp_path / "a.rstl").write_text(text)
    (tmp_path / "A.RSTL.gz").write_bytes(gzip.compress(text.encode()))
    relative = xpsim.replay(tmp_path / "a.rstl")
    assert relative.simulated_ns > 20 * (750 + fastest) > 16_000
    assert relative == xpsim.replay(tmp_path / "A.RSTL.gz", format="dramsys")
    assert relative == run(text, format="dramsys-relative")
    assert run(text).simulated_ns < 3000


@pytest.mark.parametrize("command", ["read", "write"])
def test_the_lines_of_one_relative_request_overlap(run, command):
    def ns(text):
        return run(text, format="dramsys-relative").simulated_ns

    one = ns(f"0: (512) {command} 0x0")
    assert one == run(f"0: (512) {command} 0x0").simulated_ns
    assert ns(f"0: (512) {command} 0x0\n4000: {command} 0x0") > one + 3000


def test_the_store_tells_a_relative_trace_from_its_absolute_twin(tmp_path):
    runner = xpsim.Runner(jobs=1, store=tmp_path / "store")
    times = []
    for name in ("a.stl", "a.rstl"):
        (tmp_path / name).write_text("10000: read 0x0\n" * 20)
        times.append(xpsim.sweep(workload=tmp_path / name, runner=runner)["simulated_ns"][0])
    assert times[1] > 5 * times[0]


@pytest.fixture
def cores(tmp_path):
    def replay(texts, machine="apache-128", **options):
        for name, text in texts.items():
            (tmp_path / name).write_text(text)
        return xpsim.replay([tmp_path / name for name in texts], machine, **options)

    return replay


def test_each_filtered_file_is_a_core_with_its_own_clock(cores):
    first = "4 1048576\n2 1052672\n7 1056768 1114112\n"
    second = "4 1073741824\n12800000 1073745920\n7 1073750016 1073807360\n"
    result = cores({"a": first, "b": second}, format="ramulator1-cpu")
    assert (result.reads, result.writes) == (6, 2)
    assert result.thread_ns[0] < 1000 < 1e6 < result.thread_ns[1] == result.simulated_ns < 1.001e6
    with pytest.raises(xpsim.InputError, match="b: the trace is empty"):
        cores({"a": first, "b": "# nothing\n"}, format="ramulator1-cpu")


def test_cores_have_credits_of_their_own_or_share_them_fairly(cores):
    few = xpsim.Machine.load(changes={"source.read_credits": 1})
    texts = {str(n): "".join(f"0 {n << 24 | i << 12}\n" for i in range(200)) for n in range(3)}
    own = cores(texts, few, format="ramulator1-cpu")
    shared = cores(texts, few, format="ramulator1-cpu", source_bytes=1 << 40)
    assert shared.simulated_ns > 2 * own.simulated_ns
    assert min(shared.thread_ns) > 0.9 * shared.simulated_ns


def test_usimm_files_share_addresses_only_as_threads_of_one_program(cores):
    def lines(*names):
        return len(set(cores(dict.fromkeys(names, "0 W 0x40\n"), crash_at_ns=0).crash.lost))

    assert lines("a", "b", "c") == 3
    assert lines("MT0a", "MT1a", "MT0b", "MT1b") == 2
