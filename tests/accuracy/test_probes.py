"""The readers and workloads of the probes, PolyBench and Mess, on made-up files."""

import json

import openpyxl
import pytest

import xpsim
from tests.accuracy.made_up import write_table
from xpsim import InputError, Machine, Operation, Range, Runner, Step, Threads, Workload
from xpsim.measurements.directory import read_measurements
from xpsim.workloads.mess import Mess
from xpsim.workloads.polybench import Kernel
from xpsim.workloads.probes import FlushPasses

pytestmark = pytest.mark.filterwarnings("ignore::xpsim.CalibrationWarning")

RUNNER = Runner(precision=0.1, jobs=1)
MESS = "ddr4_2666__intel__cascade_lake__xeon_5218"
WRITE = Step("ntstore", 1024, Range(1 << 30, "random"), fence="mfence")


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def simulate(*groups, machine="nvleak"):
    return xpsim.simulate(Workload(groups), machine, precision=0.1)


class TestWorkloads:
    @pytest.mark.parametrize("flush", ["clwb", "clflushopt", "clflush"])
    def test_a_flush_alone_writes_what_an_earlier_step_stored(self, flush):
        store = Step("store", 64, Range(4096))
        alone, flushed = (
            simulate(Threads(1, (Operation(steps),))).counters["pmem.write_bytes"]
            for steps in ((store,), (store, Step(flush, 64, fence="sfence")))
        )
        assert alone == 0 < flushed

    def test_operations_take_turns_in_exact_proportion(self):
        load = Step("load", 64, Range(1 << 30, "shuffled"))
        operations = tuple(Operation((load,), weight) for weight in (1, 0, 9))
        rates = simulate(Threads(1, operations, in_turn=True)).groups[0].operations_per_second
        assert rates == pytest.approx((rates[2] / 9, 0, rates[2]), rel=0.005)

    def test_a_duty_is_the_share_of_time_in_operations(self):
        group = simulate(Threads(1, (Operation((WRITE,)),), timed_every=1, duty=0.25)).groups[0]
        busy = group.latencies[0].mean * group.operations_per_second[0] / 1e9
        assert busy == pytest.approx(0.25, rel=0.03)

    @pytest.mark.parametrize(
        ("weight", "options", "message"),
        [
            (1, {"duty": 0.5}, "needs timed_every"),
            (1, {"duty": 0, "timed_every": 1}, "duty must be"),
            (0.5, {"in_turn": True}, "whole weights"),
            (0, {"in_turn": True}, "an operation with a weight"),
        ],
    )
    def test_what_makes_no_sense_is_refused(self, weight, options, message):
        with pytest.raises(InputError, match=message):
            simulate(Threads(1, (Operation((WRITE,), weight),), **options))

    def test_flush_passes_take_one_line_of_every_xpline_before_the_next(self):
        steps = FlushPasses(768, 2).workload(Machine.load()).groups[0].operations[0].steps
        assert [step.offset for step in steps] == [0, 256, 256, -448, 256, 256]

    @pytest.mark.parametrize("reads", [100, 75, 50])
    def test_mess_moves_the_bandwidth_and_the_share_of_reads_that_it_is_asked_for(self, reads):
        result = simulate(
            *Mess(16, reads, 40).workload(Machine.load("mess")).groups, machine="mess"
        )
        read, written = (result.counters[f"dram.{kind}_bytes"] for kind in ("read", "write"))
        assert (read + written) / result.simulated_ns == pytest.approx(40, rel=0.06)
        assert 100 * read / (read + written) == pytest.approx(reads, abs=3)

    def test_a_kernel_misses_the_dram_cache_only_beyond_its_size(self):
        machine = Machine.load("polybench")

        def misses(n):
            result = simulate(*Kernel("atax", n).workload(machine).groups, machine=machine)
            return result.counters.ratio(
                "dram_cache.misses", "dram_cache.hits", "dram_cache.misses"
            )

        assert misses(100_000) == 0
        assert misses(170_000) > 0.99


def eurosys(path, *lines):
    names = ("probe", "variant", "x", "value")
    return write_table(path / "probes.csv", [dict(zip(names, line, strict=True)) for line in lines])


def test_an_amplification_below_one_is_scored_as_a_share_of_the_bytes_sent(tmp_path):
    lines = [("lines_1", 2, 0), ("lines_1", 3, 0.25), ("lines_1", 512, 0), ("lines_1", 256, 8)]
    path = eurosys(tmp_path, *(("write_amplification", *line) for line in lines))
    rows = xpsim.validate(path, runner=RUNNER).rows
    assert list(rows["error_percent"]) == pytest.approx([0, -25, 400, -50], abs=3)


def test_read_after_persist_loads_so_many_lines_behind(tmp_path):
    path = eurosys(tmp_path, ("read_after_persist", "dram_clwb_mfence", 3, 420))
    (row,) = read_measurements(path).rows
    *_, store, load = row.benchmark.steps
    assert (row.measured, row.memory, store.fence, load.offset) == (200, "dram", "mfence", -192)


def test_a_neighbours_file_loses_its_last_value(tmp_path):
    (row,) = read_measurements(write(tmp_path / "rw_cont_read_write_30.csv", "2100\n4200\n17")).rows
    assert (row.measured, row.benchmark.duty) == (1500, 0.3)


def test_stalls_are_found_in_a_timeline(tmp_path):
    times = {0: 210, 1: 210, 2: 420, 10: 105_000, 30: 105_000, 31: 210, 32: 210, 50: 210_000}
    lines = [{"iter": iteration, "lat": cycles} for iteration, cycles in times.items()]
    rows = read_measurements(write_table(tmp_path / "overwrite_256_filtered.csv", lines)).rows
    found = {row.metric.name: row.measured for row in rows}
    assert found == pytest.approx({"write_latency": 150, "stall": 50_000, "stall_interval": 20})


def test_the_interval_of_stalls_follows_the_threshold_even_at_a_low_precision(tmp_path):
    path = write(tmp_path / "wearlevel_write_gap_dist.csv", "9000\n9500\n")
    short, long = (
        xpsim.validate(path, changes={"wear.threshold": writes}, runner=RUNNER).rows["simulated"][0]
        for writes in (1000, 4000)
    )
    assert long / short == pytest.approx(4, rel=0.15)


def test_a_chase_has_a_row_for_each_phase(tmp_path):
    line = {"region_size": 640, "block_size": 64, "count": 10, "cycle_write_start": 5}
    line |= {"cycle_read_start": 5 + 21_000, "cycle_read_end": 5 + 84_000}
    rows = read_measurements(write_table(tmp_path / "fig2/pointer_chasing.csv", [line])).rows
    assert {row.op: row.measured for row in rows} == pytest.approx({"ntstore": 100, "load": 300})


def test_strides_skip_the_first_round_and_another_data_json_is_not_theirs(tmp_path):
    rounds = {"lat_ld_0": 99_999, "lat_ld_1": 840, "lat_ld_2": 1680, "lat_st_1": 5}
    run = {"result": {"region_size": 128, "stride_size": 4096, "per_repeat": rounds}}
    write(tmp_path / "fig4/data.json", json.dumps([run]))
    write(tmp_path / "data.json", "{}")
    (row,) = read_measurements(tmp_path).rows
    assert (row.measured, row.benchmark.lines) == (pytest.approx(300), 2)


def test_polybench_names_a_kernel_once_and_holds_out_every_second_size(tmp_path):
    book = openpyxl.Workbook()
    book.active.title = "PolyBench"
    header = ["", "benchmark", "value of each size parameter", "Optane DCPMM (G flop / sec)"]
    for line in (header, ["", "fdtd-2d", 64000, 2], ["", "", 72000, 1], ["", "adi", 8000, 1]):
        book.active.append(line)
    book.save(tmp_path / "memory_expansion_results.xlsx")
    data = read_measurements(tmp_path)
    assert [(row.curve.x, row.held_out) for row in data.rows] == [(95, True), (121, False)]
    assert data.dropped.total() == 1


def test_mess_is_scored_whole_but_fitted_thinly(tmp_path):
    for reads in (75, 76):
        lines = [f"{reads - point}000 230\n" for point in range(8)]
        write(tmp_path / MESS / f"bwlat_{reads}.txt", "".join(lines) + "-93.5 195\n")
    rows = [row for row in read_measurements(tmp_path).rows if row.metric.name == "latency"]
    assert [row.measured for row in rows] == pytest.approx([100] * 16)
    assert [row.benchmark for row in rows if not row.held_out] == [Mess(16, 75), Mess(16, 75, 71)]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("probes.csv", "probe,variant,x,value\nread_amplification,lines_1,0.1,4", ":2: x is"),
        ("rw_cont_read.csv", "813\n\nslow\n", ":3: value is"),
        ("rw_cont_read.csv", "813\n", "at least two lines"),
        ("wearlevel_write.csv", "Iteration,Latency\n0,300\n", "at least two iterations"),
        ("fig4/data.json", '[{"result": {}}]', "not NVLeak's figure 4"),
        (f"{MESS}/bwlat_90.txt", "1000 200 3\n", ":1: 3 cells"),
        (f"{MESS}/bwlat_90.txt", "\n", "empty; expected lines"),
        (f"{MESS}/bwlat_20.txt", "1000 200\n", "expected a name from bwlat_50"),
    ],
)
def test_bad_input_is_named(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        read_measurements(write(tmp_path / name, text))
