"""Measurements of far memory become ratios of two simulations."""

import openpyxl
import pytest

import xpsim
from xpsim.measurements.directory import read_measurements

MIXES = ",Optane-1,Optane-Remote-1,Optane-4,Optane-Remote-4\nR,5,4,10,9\nW,4,1,10,2\n"
SIZES = [64 << shift for shift in range(7)]


def workbook(path, change=lambda sheet: None):
    """Far bandwidths are near ones over the number of threads."""
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "I4"
    for column, memory in ((1, "PMEM"), (11, "DRAM")):
        for top, place in ((1, "local"), (20, "remote")):
            lines = [[f"{memory} store + clwb {place} NUMA b/w (in MiB/s) with fio"]]
            for pattern in ("SeqW", "RandW"):
                lines += [[pattern], ["Threads", "IO Size (bytes)"], [None, *SIZES]]
                lines += [[n, *[100 * n if top == 1 else 100] * 7] for n in (1, 4)] + [[]]
            for row, line in enumerate(lines, top):
                for offset, value in enumerate(line):
                    sheet.cell(row, column + offset, value)
    change(sheet)
    book.save(path / "pmem-idiosyncrasies.xlsx")
    return path


def test_a_mix_is_far_over_near_in_the_data_and_in_the_simulation(tmp_path):
    (tmp_path / "17-numa.csv").write_text(MIXES)
    runner = xpsim.Runner(precision=0.1)
    rows = xpsim.validate(tmp_path, runner=runner).rows
    assert list(rows["measured"]) == [0.8, 0.9, 0.25, 0.2]
    machine = xpsim.Machine.load("fast20")
    row = read_measurements(tmp_path).rows[-1]
    far, near = runner.simulate(
        (b.workload(machine), machine) for b in (row.benchmark, row.reference)
    )
    assert far.counters["upi.write_bytes"] > near.counters["upi.write_bytes"] == 0
    assert rows["simulated"].iloc[-1] == pytest.approx(far.bandwidth_gb_s / near.bandwidth_gb_s)


def test_an_unknown_mix_is_an_error_with_its_line(tmp_path):
    (tmp_path / "17-numa.csv").write_text(MIXES + "R:W (9:1),1,1,1,1\n")
    with pytest.raises(xpsim.InputError, match=r"17-numa.csv:4: .*expected one of R, "):
        read_measurements(tmp_path)


def test_the_workbook_gives_its_sequential_points(tmp_path):
    data = read_measurements(workbook(tmp_path))
    assert len(data.rows) == sum(data.dropped.values()) == 2 * 2 * 7
    assert all(row.far and row.measured == 1 / row.threads for row in data.rows)
    assert {row.memory for row in data.rows} == {"pmem", "dram"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda sheet: sheet.cell(5, 3, "fast"), "I4, row 5: column 3 is"),
        (lambda sheet: sheet.cell(5, 3, 0), "expected a positive number"),
        (lambda sheet: sheet.cell(5, 1, 2), "different points"),
        (lambda sheet: sheet.cell(20, 1, "notes"), "expected one title"),
        (lambda sheet: setattr(sheet, "title", "I5"), "with a sheet I4"),
    ],
)
def test_a_faulty_workbook_is_an_error(tmp_path, change, message):
    with pytest.raises(xpsim.InputError, match=message):
        read_measurements(workbook(tmp_path, change))


def test_a_file_that_is_no_workbook_is_an_error(tmp_path):
    (tmp_path / "pmem-idiosyncrasies.xlsx").write_text(MIXES)
    with pytest.raises(xpsim.InputError, match="expected an Excel workbook"):
        read_measurements(tmp_path)
