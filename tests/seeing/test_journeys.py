"""`--perfetto`: the file is a sound trace of the run, and the run is as it would be without it."""

import json
from collections import defaultdict
from pathlib import Path

import pytest

import xpsim

SMALL = ("--machine", "fast20", "--set", "pmem.dimms=1", "--set", "cache.size=1M")
QUICK = (*SMALL, "--precision", "0.01")
RECORD = ("--perfetto", "run.json", "--perfetto-for", "2us")
LOADS = "xpsim-trace 1\n" + "".join(f"0 load {page * 4096:#x} 64 1us\n" for page in range(10))


def read(path="run.json"):
    """Each journey's (depth, name, start, end) in ns, and each level's (time, value)."""
    events = json.loads(Path(path).read_text())["traceEvents"]
    named = {event["pid"] for event in events if event["ph"] == "M"}
    journeys, levels, begun = defaultdict(list), defaultdict(list), defaultdict(list)
    for event in events:
        ns = round(event["ts"] * 1000)
        assert event["pid"] in named or event["ph"] == "i"
        if event["ph"] == "C":
            ((part, value),) = event["args"].items()
            levels[event["name"], int(part)].append((ns, value))
        elif event["ph"] == "b":
            begun[event["id"]].append((event["name"], ns))
        elif event["ph"] == "e":
            name, start = begun[event["id"]].pop()
            assert name == event["name"] and start <= ns
            journeys[event["id"]].append((len(begun[event["id"]]), name, start, ns))
    assert not any(begun.values())
    for *legs, (_, _, start, end) in journeys.values():
        # The legs follow each other without a gap, from the journey's start to its end.
        assert [start, *(leg[3] for leg in legs)] == [*(leg[2] for leg in legs), end]
    return list(journeys.values()), levels


@pytest.mark.parametrize(
    ("options", "names"),
    [
        (("--op", "ntstore", "--fence", "none", "--threads", 8), {"write", "wait for the WPQ"}),
        (("--far",), {"read", "HomeAgent", "media read", "mesh"}),
        (("--memory", "cxl", "--set", "cxl.devices=1"), {"Cxl: link", "wait for DRAM"}),
    ],
)
def test_a_sweep_shows_its_way_and_keeps_its_figures(cli, options, names):
    cli("sweep", *QUICK, *options, "--csv", "plain.csv")
    assert "run.json" in cli("sweep", *QUICK, *options, "--csv", "seen.csv", *RECORD).stderr
    assert Path("seen.csv").read_text() == Path("plain.csv").read_text()
    journeys, _ = read()
    assert names <= {name for journey in journeys for _, name, _, _ in journey}


def test_a_lone_read_of_flash_spends_its_time_on_the_way_and_in_no_queue(cli):
    Path("one.trace").write_text("LD 0x0\n")
    times = ("cxl.port_latency=100", "cxl.switch_latency=400", "flash.read_time=3us")
    changes = (f"--set={each}" for each in ("cxl.switches=1", "cxl.cached=false", *times))
    cli("replay", "one.trace", "--machine", "cxl-flash", *changes, *RECORD)
    ((*legs, _),), _ = read()
    spent = defaultdict(int)
    for _, name, start, end in legs:
        spent[name] += end - start
    assert not [name for name in spent if "queue" in name]
    assert 100 <= spent["Cxl: link"] < 115 and 400 <= spent["Cxl: switch"] < 415
    assert spent["Flash: chip"] > 3000


def test_the_copies_of_pages_have_journeys(cli):
    changes = ("--set", "tiering.policy=promotion", "--set", "promotion.scan_period=10ms")
    where = ("--memory", "tiered", "--pattern", "random", "--region", "64M")
    cli("sweep", *QUICK, *where, *changes, *RECORD, "--perfetto-for", "20us")
    journeys, _ = read()
    assert {"read by Mover", "write-back by Mover"} <= {journey[-1][1] for journey in journeys}


def test_the_record_agrees_with_the_runs_counters(tmp_path):
    machine = xpsim.Machine.load("fast20", {"pmem.dimms": 1, "cache.size": "1M"})
    with xpsim.Journeys(length_ns=50_000) as seen:
        runner = xpsim.Runner(precision=0.05)
        (row,) = xpsim.sweep("load", "random", threads=4, machine=machine, runner=runner).rows
    seen.to_perfetto(tmp_path / "run.json")
    journeys, levels = read(tmp_path / "run.json")
    assert seen.requests == len(journeys)
    assert 64 * len(journeys) / 50_000 == pytest.approx(row["bandwidth_gb_s"], rel=0.05)
    latencies = [end - start for *_, (_, _, start, end) in journeys]
    assert sum(latencies) / len(latencies) == pytest.approx(row["latency_ns"], rel=0.05)
    times, values = zip(*levels["rpq.occupancy", 0], strict=True)
    ends = (*times[1:], times[0] + 50_000)
    area = sum(value * (end - time) for time, end, value in zip(times, ends, values, strict=True))
    assert area / 50_000 == pytest.approx(row["rpq_occupancy"], rel=0.05)


@pytest.mark.parametrize("command", ["replay", "run"])
def test_a_trace_is_recorded_from_its_own_time_on(cli, command):
    Path("loads.trace").write_text(LOADS)
    plain = cli(command, "loads.trace", *SMALL).stdout
    assert cli(command, "loads.trace", *SMALL, *RECORD, "--perfetto-from", "2.5us").stdout == plain
    journeys, _ = read()
    assert [journey[-1][2] // 1000 for journey in journeys] == [3, 4]

    late = cli(command, "loads.trace", *SMALL, *RECORD, "--perfetto-from", "1s")
    assert "no request reached the memory" in late.stderr and read() == ([], {})


def test_of_several_runs_the_first_is_recorded_even_if_it_is_stored(cli):
    sweep = ("sweep", *QUICK, "--threads", "2,1", "--store", "store")
    cli(*sweep)
    assert "the first of 2 runs: 2 threads" in cli(*sweep, *RECORD).stderr
    assert '"source 1"' in Path("run.json").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--perfetto-for", "1us"), "expected --perfetto FILE too"),
        (("--perfetto", "a.json", "--perfetto-for", "5"), "--perfetto-for: '5' is not a time"),
        (("--perfetto", "a.json", "--perfetto-for", "0"), "lasts 0 ns; expected 1 to"),
        (("--perfetto", "a.json", "--perfetto-from", "1s"), "expected at most 10 ms"),
        (("--perfetto", "a.json", "--json", "a.json"), "names that file twice"),
        (("--perfetto", "."), "is a directory"),
    ],
)
def test_bad_options_are_refused(cli, options, message):
    assert message in cli("sweep", *QUICK, *options, status=2).stderr
    assert not Path("a.json").exists()


def test_there_is_nothing_to_write_before_a_simulation(tmp_path):
    with pytest.raises(xpsim.InputError, match="nothing was simulated"):
        xpsim.Journeys().to_perfetto(tmp_path / "run.json")
