"""Sizes, encodings, and the CSV and JSON writers."""

import csv
import json

import numpy
import pytest

from xpsim import InputError, Machine
from xpsim.formats.files import read_text
from xpsim.formats.units import format_size, parse_size, parse_time
from xpsim.formats.writers import write_csv, write_json
from xpsim.measurements.table import read_table


@pytest.mark.parametrize(
    ("text", "size"), [("64", 64), ("64B", 64), ("4k", 4096), ("4 KiB", 4096), ("1.5G", 3 << 29)]
)
def test_sizes_are_powers_of_1024(text, size):
    assert parse_size(text) == parse_size(format_size(size)) == size


@pytest.mark.parametrize("text", ["", "K", "-64", "0.3K", "1e3", "4KK", "9" * 5000, "٦٤"])
def test_other_text_is_not_a_size(text):
    with pytest.raises(InputError, match="not a size"):
        parse_size(text)


@pytest.mark.parametrize(
    ("text", "size"),
    [("4kb", 4096), ("4KB", 4096), ("4 kiB", 4096), ("1Gbit", 1 << 27), ("16Gb", 0), ("4Kib", 0)],
)
def test_options_and_machines_agree_on_sizes(text, size):
    def parameter(text):
        return Machine.load(changes={"pmem.interleave": text})["pmem.interleave"]

    for read in (parse_size, parameter):
        if size:
            assert read(text) == size
        else:
            with pytest.raises(InputError, match="write B for bytes, and bit for bits"):
                read(text)


def test_a_size_loses_no_digit():
    assert parse_size(str(2**63 - 1)) == 2**63 - 1


@pytest.mark.parametrize("text", ["1500ns", "1.5us", "1.5 µs", "1.5μs", "1.5US", "0.0000015s"])
def test_options_and_machines_agree_on_times(text):
    assert parse_time(text) == 1500
    assert Machine.load(changes={"wear.stall": text})["wear.stall"] == pytest.approx(1500)


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("upi.bandwidth = 100Gb/s", 12.5),
        ("upi.bandwidth = 100 Gbit/s", 12.5),
        ("upi.bandwidth = 100gbps", 12.5),
        ("upi.bandwidth = 100GBps", 100),
        ("upi.bandwidth = 100GB/S", 100),
        ("upi.bandwidth = 1GiB/s", 1.073741824),
        ("media.read_rate = 900MB/s", 0.9),
        ("media.read_energy = 500pJ/B", 0.5),
        ("media.read_energy = 125pJ/bit", 1),
        ("media.read_energy = 0.25nJ/b", 2),
        ("cxl.rate = 16000MT/s", 16),
        ("upi.header = 64bit", 8),
        ("upi.bandwidth = 100gb/s", 100),
        ("upi.bandwidth = 100Gb", "write B for bytes, and bit for bits"),
        ("upi.bandwidth = 100GB", "expected a number from"),
        ("upi.bandwidth = 12,5GB/s", "with a decimal point and no comma"),
    ],
)
def test_bits_and_bytes_differ_in_a_machine_file(tmp_path, line, value):
    path = tmp_path / "own.machine"
    path.write_text(f"format = 1\nbase = apache-128\n{line}\n")
    if isinstance(value, str):
        with pytest.raises(InputError, match=f"own.machine:3: .*{value}"):
            Machine.load(path)
    else:
        assert Machine.load(path)[line.split()[0]] == pytest.approx(value, rel=1e-15)


def test_a_machine_file_may_be_pasted_from_a_web_page(tmp_path):
    (tmp_path / "own").write_bytes("format\xa0= 1\npmem.power =\xa012\xa0W".encode())
    assert Machine.load(tmp_path / "own")["pmem.power"] == 12


@pytest.mark.parametrize(
    ("rows", "right"),
    [
        ("1;2,125\n2;7", [2.125, 7]),
        ("1;2.125\n2;7.5", [2.125, 7.5]),
        ("# a;1.5\n1;2,125\n2;7,5", [2.125, 7.5]),
        ("1;12.345\n2;7,5", "t:2: '12.345' may be thousands"),
        ("1;12.345\n2;7", "t:2: '12.345' may be thousands"),
        ("1;12,345\n2;7.5", "t:2: '12,345' may be thousands"),
        ("1;5\n#REF!;7", "t:3: n is '#REF!'"),
    ],
)
def test_a_spreadsheets_numbers_are_read_rightly_or_refused(tmp_path, rows, right):
    def read():
        records = read_table(tmp_path / "t", ("n", "rate"))
        return [record.number("rate") for record in records if record.whole("n")]

    (tmp_path / "t").write_text("n;rate\n" + rows)
    if isinstance(right, str):
        with pytest.raises(InputError, match=right):
            read()
    else:
        assert read() == right


def test_csv_keeps_text_from_becoming_a_formula(tmp_path):
    write_csv(tmp_path / "a.csv", [{"a": "=1+1", "b": -2.5}, {"a": 'x,"y"', "c": float("nan")}])
    lines = list(csv.reader((tmp_path / "a.csv").read_text().splitlines()))
    assert lines == [["a", "b", "c"], ["'=1+1", "-2.5", ""], ['x,"y"', "", ""]]


def test_json_is_strict(tmp_path):
    write_json(tmp_path / "a.json", {"a": (numpy.array([1.0, numpy.nan]), numpy.int64(2))})
    assert json.loads((tmp_path / "a.json").read_text()) == {"a": [[1.0, None], 2]}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("text", ["", "×", "a: 5±s\n", "# éé\n", "# coding: latin-1\n5µs €"])
def test_a_short_text_is_never_misread(tmp_path, text, encoding):
    (tmp_path / "text").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "text") == text


def test_a_byte_that_windows_1252_lacks_spoils_no_other(tmp_path):
    (tmp_path / "text").write_bytes(b"# \x81\n" + "café: 5µs…".encode("cp1252"))
    assert read_text(tmp_path / "text") == "# \ufffd\ncafé: 5µs…"


def test_a_comment_in_an_unknown_encoding_does_not_stop_a_file(tmp_path):
    (tmp_path / "text").write_bytes("# 、書き込み\r\nsize=4k".encode("shift_jis"))
    assert read_text(tmp_path / "text").endswith("\nsize=4k")
