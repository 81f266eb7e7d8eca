"""Job files from the command line to fio's JSON, and the effect of each software path."""

import json
import warnings

import pytest

from tests.fio.helpers import machine, section, write
from xpsim import Runner, run_fio
from xpsim.formats.paths import data_directory

QUICK = ("--precision", "0.1", "--jobs", "1")


def simulate(folder, text, **changes):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return run_fio(write(folder, text), machine(**changes), runner=Runner(precision=0.1))


def iops(folder, options, **changes):
    return simulate(folder, section(options), **changes).rows[0]["iops"]


def test_the_example_runs_and_writes_every_output(cli, tmp_path):
    example = data_directory("traces") / "log-and-lookups.fio"
    outcome = cli("run", example, "--json", "o.json", "--csv", "o.csv", "--plot", "o.svg", *QUICK)
    assert "not modelled" not in outcome.stderr
    assert "fsdax, 2 MiB pages" in outcome.stdout
    jobs = json.loads((tmp_path / "o.json").read_text())["jobs"]
    assert [(job["jobname"], job["groupid"]) for job in jobs] == (
        [("lookups-alone", 0)] * 8 + [("lookups", 1)] * 8 + [("log", 1)] * 4
    )
    alone, disturbed = (jobs[index]["read"]["clat_ns"]["mean"] for index in (0, 8))
    assert disturbed > alone
    assert len((tmp_path / "o.csv").read_text().splitlines()) == 4
    assert (tmp_path / "o.svg").stat().st_size > 1000


def test_options_that_are_not_modelled_reach_the_user_and_the_json(cli, tmp_path):
    write(tmp_path, section("verify=md5 name=[bold]$x$"))
    outcome = cli("run", "job.fio", "--json", "o.json", "--plot", "o.png", *QUICK)
    assert "warning: job.fio:3: verify is not modelled" in outcome.stderr
    assert "[bold]$x$" in outcome.stdout
    notes = json.loads((tmp_path / "o.json").read_text())["xpsim"]["notes"]
    assert notes == ["job.fio:3: verify is not modelled"]


def test_a_faulty_job_is_one_error(cli, tmp_path):
    write(tmp_path, section("bs=many"))
    assert cli("run", "job.fio", status=2).stderr.startswith("error: job.fio:3: 'bs=many'")


def test_the_json_has_fios_units_and_adds_up(tmp_path):
    options = "rw=randrw rwmixread=75 bs=256 numjobs=2 fdatasync=4 percentile_list=50:99.5"
    (job,) = simulate(tmp_path, section(f"{options} group_reporting")).document["jobs"]
    read, written = job["read"], job["write"]
    assert read["io_bytes"] + written["io_bytes"] == pytest.approx(2 << 30)
    assert read["total_ios"] == pytest.approx(3 * written["total_ios"])
    assert job["sync"]["total_ios"] == pytest.approx(written["total_ios"])
    assert read["bw_bytes"] == pytest.approx(read["iops"] * 256)
    assert read["bw"] == read["bw_bytes"] // 1024
    assert read["runtime"] == pytest.approx(1000 * read["total_ios"] / read["iops"], abs=1)
    latency = read["clat_ns"]
    assert list(latency["percentile"]) == ["50.000000", "99.500000"]
    assert 0 < latency["min"] <= latency["percentile"]["50.000000"] <= latency["max"]
    buckets = [job[f"latency_{unit}"].values() for unit in ("ns", "us", "ms")]
    assert sum(map(sum, buckets)) == pytest.approx(100)

    each = simulate(tmp_path, section(options)).document["jobs"]
    assert [one["read"]["iops"] for one in each] == pytest.approx([read["iops"] / 2] * 2)


def test_fios_own_time_lowers_the_rate_but_is_not_latency(tmp_path):
    text = section("ioengine=libpmem bs=64 rw=randread norandommap")
    (quick,), (slow,) = (
        simulate(tmp_path, text, software_fio_io=f"{time}ns").rows for time in (200, 2200)
    )
    assert 1e9 / slow["iops"] - 1e9 / quick["iops"] == pytest.approx(2000, rel=0.03)
    assert slow["p50_ns"] == pytest.approx(quick["p50_ns"], rel=0.1)


def test_small_pages_cost_only_while_they_fault(tmp_path):
    def loss(options, **changes):
        options += " ioengine=libpmem rw=randread size=256m"
        small = iops(tmp_path, options, os_page_size="4K", **changes)
        return iops(tmp_path, options, **changes) / small

    assert loss("") > 1.2
    assert loss("", os_page_fault="0ns") == pytest.approx(1, abs=0.05)
    assert loss("time_based runtime=1 ramp_time=1") == pytest.approx(1, abs=0.05)


def test_a_timed_run_faults_each_page_once(tmp_path):
    text = section("ioengine=libpmem time_based runtime=2")
    (job,) = simulate(tmp_path, text, os_page_size="4K").document["jobs"]
    faults = job["xpsim"]["first_touch_share"] * job["read"]["total_ios"]
    assert faults == pytest.approx((1 << 30) / 4096, rel=0.1)


@pytest.mark.parametrize("rw", ["randread", "randwrite"])
def test_each_layer_slows_one_thread_down(tmp_path, rw):
    synced = f"rw={rw} fdatasync=1"
    rates = [
        iops(tmp_path, f"rw={rw} ioengine=libpmem direct=1 sync=1"),
        iops(tmp_path, synced),
        iops(tmp_path, f"{synced} direct=1", os_namespace="sector"),
        iops(tmp_path, synced, os_namespace="sector"),
    ]
    assert rates == sorted(rates, reverse=True)


def only_job(folder, options, **changes):
    (entry,) = simulate(folder, section(f"{options} group_reporting"), **changes).document["jobs"]
    return entry


@pytest.mark.parametrize(
    ("options", "mib"),
    [
        ("size=0 filesize=8m offset_increment=2m numjobs=3 filename=f", 8 + 6 + 4),
        ("size=4m filesize=1m", 1),
        ("size=1m filesize=4m", 1),
        ("size=4m offset=25%", 4),
        ("size=4m io_size=1m", 1),
        ("bs=1m number_ios=7 loops=2", 14),
        ("size=4m offset=1m ioengine=libpmem", 3),
        ("filename=/dev/pmem0 direct=1 offset=65535m", 1),
        (
            "filename=/dev/pmem0 direct=1 size=0 offset_increment=10g numjobs=3",
            (64 + 54 + 44) << 10,
        ),
        ("filename=/dev/dax0.0 ioengine=dev-dax size=0 bs=1G", 64 << 10),
    ],
)
def test_a_job_stops_at_the_end_of_its_file(tmp_path, options, mib):
    entry = only_job(tmp_path, f"rw=write {options}", pmem_dimms=1, pmem_dimm_capacity="64G")
    assert entry["write"]["io_bytes"] == mib << 20


def test_a_whole_device_in_sector_mode_leaves_room_for_the_btt(tmp_path):
    options = "filename=/dev/pmem0s direct=1 rw=write size=100% numjobs=2"
    entry = only_job(tmp_path, options, pmem_dimms=1, pmem_dimm_capacity="64G")
    assert 0.998 < entry["write"]["io_bytes"] / (2 * 64 << 30) < 0.9991


def test_a_huge_block_moves_as_fast_as_a_large_one(tmp_path):
    large, huge = (
        simulate(tmp_path, section(f"ioengine=dev-dax rw=write bs={size}")).rows[0]
        for size in ("1m", "1g")
    )
    assert huge["bandwidth_gb_s"] == pytest.approx(large["bandwidth_gb_s"], rel=0.05)
    assert huge["mean_ns"] == pytest.approx(1e9 / huge["iops"], rel=0.05)


def test_an_unfenced_write_takes_at_least_the_clock_reads(tmp_path):
    (row,) = simulate(tmp_path, section("ioengine=libpmem direct=1 rw=write bs=256")).rows
    assert 15 < row["p50_ns"] < 60


def test_zipf_touches_as_many_blocks_as_in_fio(tmp_path):
    entry = only_job(tmp_path, "size=256m rw=randread random_distribution=zipf:1.2", os_dax=False)
    assert entry["xpsim"]["first_touch_share"] == pytest.approx(0.117, rel=0.02)


@pytest.mark.parametrize(
    ("text", "spread"),
    [
        ("filename=f numjobs=2", True),
        ("filename=f [other] size=1g filename=f", True),
        ("filename=f numjobs=2 offset_increment=1g", False),
        ("filename=f numjobs=2 rw=randread", False),
        ("filename=f numjobs=2 size=64k", False),
        ("numjobs=2", False),
    ],
)
def test_the_result_says_when_scans_of_the_same_addresses_were_spread_apart(tmp_path, text, spread):
    notes = simulate(tmp_path, section(text), cache_size="2M").document["xpsim"]["notes"]
    assert any("spreads them apart" in note for note in notes) == spread


@pytest.mark.parametrize(
    ("options", "rates"),
    [
        ("rate=100m numjobs=2", {"read": 2 * 25600}),
        ("rw=randwrite rate_iops=7", {"write": 7}),
        ("rw=randrw rwmixread=10 rate=40m,4m", {"read": 10240, "write": 1024}),
    ],
)
def test_a_rate_holds_for_each_thread_and_direction(tmp_path, options, rates):
    rows = simulate(tmp_path, section(options)).rows
    assert {row["direction"]: row["iops"] for row in rows} == pytest.approx(rates)
    assert {(row["bottleneck"], row["relative_error"]) for row in rows} == {("rate limit", 0)}
    assert all(row["p99_ns"] < 5000 for row in rows)


def test_a_rate_that_is_out_of_reach_changes_nothing(tmp_path):
    (row,) = simulate(tmp_path, section("rate=50g")).rows
    assert row["iops"] == pytest.approx(iops(tmp_path, ""), rel=0.03)
    assert row["bottleneck"] != "rate limit"


def test_reads_take_the_time_that_limited_writes_leave(tmp_path):
    read, write = simulate(tmp_path, section("rw=randrw rate_iops=,20000")).rows
    assert (write["iops"], write["bottleneck"]) == (pytest.approx(20000), "rate limit")
    assert 0.85 < read["iops"] / iops(tmp_path, "rw=randread") < 1


def test_a_limited_writer_disturbs_a_reader_less(tmp_path):
    def reader(limit):
        writer = f"[log] size=1g ioengine=libpmem direct=1 rw=write numjobs=3 {limit}"
        return simulate(
            tmp_path, section(f"ioengine=libpmem rw=randread {writer}"), pmem_dimms=1
        ).rows[0]

    free, limited, trickling = map(reader, ("", "rate=200m", "rate_iops=1"))
    assert free["iops"] * 1.2 < limited["iops"] < trickling["iops"]
    assert trickling["relative_error"] < 0.05 and trickling["bottleneck"] != "software"
