"""Job files mean what they mean to fio, and a faulty one gets an error with its line."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.fio.helpers import SERVER, job, jobs, section, write
from xpsim import InputError

CLEAN = "[global]\nioengine=libpmem\nsize=1g\n[a]\nrw=randrw\nrwmixread=70\nbs=256,4k\nnumjobs=2\n"
CLEAN += "norandommap\n"


def shares(parsed):
    return {(t.direction, t.size, t.random): round(t.share, 6) for t in parsed.transfers}


def test_a_job_inherits_only_the_global_sections_above_it(tmp_path):
    text = "[global]\nsize=1m\nnumjobs=2\n[a]\n[global2]\nnumjobs=3\n[b]\n[c]\nnumjobs=4\nname=d"
    found = [(each.name, each.numjobs, each.extents[0].size) for each in jobs(tmp_path, text)]
    assert found == [("a", 2, 1 << 20), ("b", 3, 1 << 20), ("d", 4, 1 << 20)]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("=", "\t= ").replace("\n", " \n\n\t").encode(),
        CLEAN.replace("\n", " ; caf\xe9\n# x=1\n").encode("cp1252"),
        CLEAN.upper().replace("[A]", "[a]").encode(),
        CLEAN.rstrip().encode(),
    ],
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(tmp_path, saved):
    def meaning(text):
        parts = dict.fromkeys(("section", "mix", "files"))
        return [vars(each) | parts for each in jobs(tmp_path, text)]

    assert meaning(saved) == meaning(CLEAN)


@pytest.mark.parametrize(
    ("options", "size"),
    [
        ("size=8192", 8192),
        ("size=8K", 8192),
        ("size=8kb", 8192),
        ("size=8KiB", 8000),
        ("size=8k kb_base=1000", 8000),
        ("size=8KiB kb_base=1000", 8192),
        ("size=8ki", 8192),
        ("size=0x2000", 8192),
        ("size=(2*4096+2^3)", 8200),
        ("size=3*$pagesize", 12288),
        ("size=25% filesize=1m", 1 << 18),
        ("size=50% filename=/dev/pmem0", SERVER.file_bytes // 2),
        ("size=0 filesize=1m-3m nrfiles=2", 4 << 20),
        ("size=${XPSIM_TEST_SIZE}", 5 << 20),
    ],
)
def test_sizes(tmp_path, monkeypatch, options, size):
    monkeypatch.setenv("XPSIM_TEST_SIZE", "5m")
    assert job(tmp_path, options).extents[0].size == size


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", {("read", 4096, False): 1}),
        ("readwrite=rw blocksize=,8k", {("read", 4096, False): 0.5, ("write", 8192, False): 0.5}),
        (
            "rw=randrw rwmixread=10 rwmixwrite=25 bs=64",
            {("read", 64, True): 0.75, ("write", 64, True): 0.25},
        ),
        (
            "rw=randwrite percentage_random=30",
            {("write", 4096, True): 0.3, ("write", 4096, False): 0.7},
        ),
        (
            "bssplit=64/50:256/:1k/",
            {("read", 64, False): 0.5, ("read", 256, False): 0.25, ("read", 1024, False): 0.25},
        ),
        ("bssplit=1k/60:2k/70", {("read", 1024, False): 0.6, ("read", 2048, False): 0.4}),
        ("bssplit=2k/50:3k/50", {("read", 2048, False): 1}),
        ("bsrange=1k-2k", {("read", 1024, False): 0.5, ("read", 2048, False): 0.5}),
    ],
)
def test_the_mix_of_transfers(tmp_path, options, expected):
    assert shares(job(tmp_path, options)) == expected


def test_kb_base_leaves_inherited_sizes_alone(tmp_path):
    (parsed,) = jobs(tmp_path, "[global]\nsize=1m\n[a]\nbs=1k\nkb_base=1000")
    assert (parsed.extents[0].size, parsed.mean_block_size) == (1 << 20, 1000)


def test_a_wide_range_of_block_sizes_keeps_its_mean(tmp_path):
    assert job(tmp_path, "bsrange=1k-256k").mean_block_size == pytest.approx(128.5 * 1024, rel=0.01)


@pytest.mark.parametrize(
    ("options", "field", "value"),
    [
        ("direct=1 buffered=1", "direct", False),
        ("buffered=0", "direct", True),
        ("runtime=2m", "runtime", 120),
        ("timeout=500ms", "runtime", 0.5),
        ("thinktime=10 thinktime_blocks=2", "think_time", pytest.approx(5e-6)),
        ("time_based", "time_based", False),
        ("thread=4 stonewall=2", "stonewall", True),
        ("sync=dsync", "sync", True),
        ("fsync=8 fdatasync=2", "sync_every", [2, 8]),
        ("cpus_allowed=0-1,5", "cpus", {0, 1, 5}),
        ("cpumask=0x6", "cpus", {1, 2}),
        ("numa_cpu_nodes=1", "cpus", {4, 5, 6, 7, 12, 13, 14, 15}),
        ("numa_mem_policy=bind:1", "dram_socket", 1),
        ("random_distribution=zipf:0.8", "zipf", 0.8),
        ("random_distribution=zipf:1.2:0.5", "zipf_centred", True),
    ],
)
def test_options(tmp_path, options, field, value):
    assert getattr(job(tmp_path, options), field) == value


@pytest.mark.parametrize(
    ("option", "note"),
    [
        ("verify=crc32c", "verify is not modelled"),
        ("rate_min=1m", "rate_min is not modelled"),
        ("bssplit=1k/60:2k/60", "does not add up to 100"),
        ("directory=/dev/shm", "is taken to be on PMem"),
        ("offset=25%", "is 0, as in fio: the file does not exist yet"),
        ("threads=4", "threads is not modelled"),
        ("iodepth=32", "'iodepth=32' is simulated as 1"),
        ("ioengine=libaio", "'ioengine=libaio' is simulated as psync"),
        ("rw=read:4k", "'rw=read:4k' is simulated as read"),
        ("random_distribution=pareto:0.9", "'random_distribution=pareto:0.9' is not modelled"),
        ("bs=4KiB", "'bs=4KiB' counts in powers of 1000"),
    ],
)
def test_what_is_not_modelled_is_named_with_its_line(tmp_path, option, note):
    assert {note in line and ".fio:3: " in line for line in job(tmp_path, option).notes} == {True}


def test_a_name_that_fio_does_not_know_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"fio:3: 'numjob' is no option .* mean numjobs\?"):
        job(tmp_path, "numjob=4")


def test_an_engines_own_option_needs_that_engine(tmp_path):
    shared = "[global]\nsize=1m\nioengine=pvsync2\nhipri\n[a]\nioengine=mmap\n"
    assert jobs(tmp_path, shared + "thp=1")
    with pytest.raises(InputError, match=r"fio:7: 'nowait' is no option .* ioengine=mmap"):
        jobs(tmp_path, shared + "nowait=1")


@pytest.mark.parametrize(
    "option",
    [
        *("bs=0", "bs=1.5k", "bs=4x", "bs=4k4", "bs=-1", "bs=", "bs=1t", "bs=1,2,3,4", "bs=(1/0)"),
        *("bs=(9^9^9^9)", "bs=((0-8)^0.5)", "bs=(f())", "bs=${XPSIM_NOT_SET}", "bs 4k", "=1"),
        *("numjobs=0", "numjobs=5000", "rw=trim", "rwmixread=101", "ioengine=rbd", "direct=yes"),
        *("runtime=1.5", "runtime=3y", "cpus_allowed=16", "cpus_allowed=3-1", "numa_cpu_nodes=2"),
        *("bssplit=1k/60:2k/60:4k/", "direct", "bsrange=4k", "size=50%", "thinktime=1h"),
        *("percentile_list=0:50", "random_distribution=zipf:1", "[open", "[]", "include absent"),
        pytest.param("x=" + "y" * 9000, id="long line"),
    ],
)
def test_a_faulty_line_is_refused_by_its_number(tmp_path, option):
    with pytest.raises(InputError, match=r"job\.fio:3: "):
        jobs(tmp_path, f"[job]\nsize=1g\n{option}\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no job"),
        ("[global]\nsize=1g", "no job"),
        ("size=1g\n[a]", "outside a section"),
        ("[a]\nbs=4k", "expected size="),
        ("[a]\ninclude job.fio", "cannot start a section"),
        pytest.param("[a]\n" * 2000, "limit of 1024 sections", id="sections"),
        pytest.param("[a]\n" + "x\n" * 20000, "limit of 16384 options", id="options"),
    ],
)
def test_a_faulty_file_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        jobs(tmp_path, text)


def test_includes_are_read_in_place_and_cannot_loop(tmp_path):
    write(tmp_path, "bs=512\nnumjobs=3", "common.inc")
    parsed = jobs(tmp_path, "[a]\nsize=1m\nbs=64\ninclude common.inc\nnumjobs=2")[0]
    assert (parsed.mean_block_size, parsed.numjobs) == (512, 2)
    write(tmp_path, "include common.inc", "common.inc")
    with pytest.raises(InputError, match="include itself"):
        jobs(tmp_path, "[a]\ninclude common.inc")


NAMES = """rw bs ba bsrange bssplit size filesize io_size offset offset_increment nrfiles numjobs
    rwmixread percentage_random random_distribution runtime ramp_time thinktime thinktime_blocks
    loops number_ios cpus_allowed cpumask numa_cpu_nodes numa_mem_policy percentile_list kb_base
    ioengine direct sync fsync filename name rate rate_iops directory offset_align""".split()  # noqa: SIM905
PIECES = [*"0123456789kmgib%,:/-()*^.$ ;=[]\0²٣", "0x", "4k", "zipf:", "bind:", "9" * 19, "$ncpus"]
LINES = st.builds(
    "{}={}".format,
    st.sampled_from(NAMES),
    st.lists(st.sampled_from(PIECES), max_size=6).map("".join),
)


@pytest.mark.filterwarnings("error")
@settings(max_examples=250)
@given(st.lists(LINES | st.text(max_size=12), max_size=2))
def test_any_text_gives_a_whole_job_or_an_error_with_its_place(tmp_path, lines):
    try:
        parsed = jobs(tmp_path, (section("rw=randrw") + "\n".join(lines)).encode(errors="replace"))
    except InputError as error:
        assert str(error).startswith(str(tmp_path / "job.fio"))
        return
    for each in parsed:
        assert sum(transfer.share for transfer in each.transfers) == pytest.approx(1)
        assert all(0 < transfer.size <= each.extents[0].size for transfer in each.transfers)
