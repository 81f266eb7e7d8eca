"""Every kind of result says what it costs, and explore can weigh that."""

import csv
import json
import math
import warnings
from pathlib import Path

import pytest

import xpsim
from xpsim.engine.costs import COLUMNS, cost_columns, costs_in_turn
from xpsim.engine.result import Counters, GroupResult

pytestmark = pytest.mark.filterwarnings("ignore::xpsim.CalibrationWarning")

QUICK = xpsim.Runner(precision=0.01)
YEAR_NS = 365.25 * 86400e9
ROUND = {
    "pmem.dimms": 1,
    "pmem.dimm_capacity": "128G",
    "dimm.read_buffer": 64,
    "dimm.write_buffer": 64,
    "media.endurance": 1e6,
    "media.idle_power": 7,
    "media.write_energy": 4,
    "bus.energy": 0,
    "dimm.buffer_energy": 0,
}


def machine(name="apache-128", **changes):
    return xpsim.Machine.load(name, ROUND | changes)


def result_of(counters, gb_s=2, elapsed=True):
    group = GroupResult((gb_s * 1e9,), (1,), (None,))
    counters |= {"memory.elapsed_ps": 100_000} if elapsed else {}
    return xpsim.Result((group,), Counters(counters), 100, 0, 0, 0)


def test_parts_are_gathered_by_the_endings_of_their_counters():
    result = result_of(
        {
            "novel.energy_nj": 300,
            "cxl.novel.energy_nj": 300,
            "cxl.switch.energy_nj": 100,
            "novel.buffer_bytes": 64,
            "other.buffer_bytes": 128,
            "unwritten.lifetime_years": 0,
            "novel.lifetime_years": 3,
            "other.lifetime_years": 5,
        }
    )
    assert tuple(cost_columns(result).values()) == (2, 4, 3, 192, "novel")
    assert result.watts_by_part == {"novel": 3, "cxl.switch": 1}


def test_a_result_from_before_costs_were_counted_has_none():
    *figures, name = cost_columns(result_of({"media.write_bytes": 256}, elapsed=False)).values()
    assert all(map(math.isnan, figures)) and name == ""


def test_runs_in_turn_share_the_time():
    writes = result_of({"a.energy_nj": 600, "a.lifetime_years": 3, "a.buffer_bytes": 8}, gb_s=1)
    reads = result_of({"a.energy_nj": 200}, gb_s=3)
    assert tuple(costs_in_turn([reads, writes]).values()) == pytest.approx((2, 4, 6, 8, "a"))


def test_a_sweep_writes_its_costs(cli, tmp_path):
    changes = [word for key, value in ROUND.items() for word in ("--set", f"{key}={value}")]
    files = ("--csv", tmp_path / "a.csv", "--json", tmp_path / "a.json")
    said = cli("sweep", "--op", "ntstore,load", "--why", "--precision", "0.01", *changes, *files)
    writes, reads = json.loads((tmp_path / "a.json").read_text())["points"]
    at_media = writes["media_write_bytes"] / writes["simulated_ns"]
    assert writes["watts"] == pytest.approx(7 + 4 * at_media)
    assert writes["energy_nj_per_byte"] == pytest.approx(writes["watts"] / writes["bandwidth_gb_s"])
    assert writes["lifetime_years"] == pytest.approx(2**37 * 1e6 / at_media / YEAR_NS)
    assert (writes["buffer_bytes"], writes["wears_fastest"]) == (32768, "dimm0")
    assert (reads["lifetime_years"], reads["wears_fastest"]) == (None, "")
    with (tmp_path / "a.csv").open() as file:
        assert all(map(next(csv.DictReader(file)).get, COLUMNS))
    assert "with 32 KiB of buffers. At this rate it wears out in" in said.stdout


@pytest.mark.parametrize(
    ("axis", "heading", "column"),
    [
        ("media.endurance=1e5,1e6", "years", "lifetime_years"),
        ("bus.energy=0,9", "nJ/B", "energy_nj_per_byte"),
    ],
)
def test_the_table_shows_the_cost_that_its_axis_changes(cli, axis, heading, column):
    said = cli("sweep", "--op", "ntstore", "--precision", "0.01", "--set", axis, "--json", "a.json")
    _, headings, _, *rows = said.stdout.splitlines()
    end = headings.index(heading) + len(heading)
    expected = [point[column] for point in json.loads(Path("a.json").read_text())["points"]]
    assert [float(row[:end].split()[-1]) for row in rows[:2]] == pytest.approx(expected, rel=0.01)


def test_a_device_counts_once_and_the_unused_host_dimms_not_at_all():
    sweep = xpsim.sweep("load", machine=machine("cxl-optane"), runner=QUICK)
    (result,) = sweep.results
    assert result.watts_by_part["media.idle"] == pytest.approx(7)
    assert {*result.watts_by_part} == {"media", "media.idle", "cxl.idle"}
    assert result.buffer_bytes == 32768


def test_a_devices_dimms_count_although_every_access_hits_its_cache():
    cached = machine("cxl-optane", **{"cxl.cached": True, "cxl.dram_capacity": "8G"})
    (result,) = xpsim.sweep("load", region="1G", machine=cached, runner=QUICK).results
    assert result.counters["dram_cache.misses"] == 0
    assert result.watts_by_part["media.idle"] == pytest.approx(7)
    assert result.buffer_bytes == (8 << 30) + 32768


def test_a_replay_names_the_hot_block_by_its_address_in_the_trace(tmp_path):
    hot = 0x7F12_3456_7000
    ops = [xpsim.Op.NTSTORE, xpsim.Op.SFENCE] * 100
    replay = xpsim.replay_arrays([xpsim.Accesses([hot + 512] * 200, ops, 256)], machine())
    assert replay.wears_fastest == f"dimm0, block {hot:#x}"
    writes, drained_ns = replay.counters["media.write_bytes"] / 256, replay.timeline[-1].end_ns
    assert replay.hot_block_years == pytest.approx(1e6 / writes * drained_ns / YEAR_NS)
    assert replay.watts_by_part["media.idle"] == pytest.approx(7)
    assert replay.watts * drained_ns == pytest.approx(replay.energy_nj_per_byte * 25600)
    replay.to_json(tmp_path / "a.json")
    written = json.loads((tmp_path / "a.json").read_text())
    assert {name: written[name] for name in COLUMNS} == cost_columns(replay)


def test_the_bytes_of_a_fio_job_are_its_own_and_not_the_kernel_s(tmp_path):
    (tmp_path / "a.fio").write_text("[a]\nioengine=psync\nrw=write\nbs=256\nsize=1g\nfsync=1\n")
    results = xpsim.run_fio(tmp_path / "a.fio", machine(), runner=QUICK)
    row = results.rows[0]
    assert results.results[0].bandwidth_gb_s > 1.01 * row["bandwidth_gb_s"]
    assert row["energy_nj_per_byte"] == pytest.approx(row["watts"] / row["bandwidth_gb_s"])
    assert results.document["jobs"][0]["xpsim"]["watts"] == row["watts"]


def test_explore_weighs_costs():
    found = xpsim.explore(
        op="ntstore",
        threads=1,
        settings={"media.endurance": [1e5, 1e7], "dimm.read_buffer": [64, 65]},
        where="lifetime_years > 10",
        costs="buffer_bytes",
        machine=machine(),
        runner=QUICK,
    )
    assert [row["buffer_bytes"] for row in found.best] == [128 * 256, 129 * 256]
    assert float(found.recommended["media.endurance"]) == 1e7


def test_explore_ranks_an_endless_life_first(tmp_path):
    found = xpsim.explore(
        op="load,ntstore", threads=1, size=256, maximize="lifetime_years", runner=QUICK
    )
    assert (found.recommended["op"], found.recommended["lifetime_years"]) == ("load", math.inf)
    assert found.recommended["objective_error"] == 0
    found.plot(tmp_path / "a.png")


@pytest.mark.parametrize("cost", ["lifetime_years", "-lifetime_years"])
def test_of_equally_fast_designs_explore_recommends_the_longest_life(cost):
    settings = {"media.endurance": [1e5, 1e7]}
    found = xpsim.explore(
        op="ntstore", threads=1, settings=settings, costs=cost, machine=machine(), runner=QUICK
    )
    assert float(found.recommended["media.endurance"]) == 1e7


def test_a_key_that_only_changes_a_cost_is_not_called_idle():
    settings = {"media.endurance": [1e6, 2e6], "bus.energy": [0, 1]}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        sweep = xpsim.sweep("ntstore", settings=settings, runner=QUICK)
    assert not [each for each in caught if "no difference" in str(each.message)]
    assert sweep["lifetime_years"][2] == pytest.approx(2 * sweep["lifetime_years"][0])


@pytest.mark.parametrize(
    ("name", "changes", "words"),
    [
        ("apache-128", {"dimm.xpline": "4K"}, "adds bytes to dimm.read_buffer and dimm.write"),
        ("crow-256", {"dimm.xpline": 64, "dimm.read_buffer": 9}, "from dimm.write_buffer,"),
        ("cxl-optane", {"cxl.dimm.xpline": 512}, "adds bytes to cxl.dimm.read_buffer"),
        ("apache-128", {"dimm.xpline": "4K", "dimm.buffers_keep_bytes": True}, None),
        ("crow-256", {}, None),
    ],
)
def test_buffers_do_not_change_silently_with_the_xpline(name, changes, words):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        xpsim.replay_arrays([xpsim.Accesses([0])], xpsim.Machine.load(name, changes))
    said = [str(each.message) for each in caught if "XPLines" in str(each.message)]
    assert [words in each for each in said] == [True] * bool(words)


@pytest.mark.parametrize("name", xpsim.shipped_machines())
def test_a_shipped_media_is_stated_for_its_own_xpline(name):
    shipped = xpsim.Machine.load(name)
    assert shipped["media.reference_xpline"] == shipped["dimm.xpline"]
