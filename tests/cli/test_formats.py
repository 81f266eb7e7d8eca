"""Sizes, encodings, and the CSV and JSON writers."""

import csv
import json

import numpy
import pytest

from xpsim import InputError
from xpsim.formats.files import read_text
from xpsim.formats.units import format_size, parse_size
from xpsim.formats.writers import write_csv, write_json


@pytest.mark.parametrize(
    ("text", "size"), [("64", 64), ("64B", 64), ("4k", 4096), ("4 KiB", 4096), ("1.5G", 3 << 29)]
)
def test_sizes_are_powers_of_1024(text, size):
    assert parse_size(text) == parse_size(format_size(size)) == size


@pytest.mark.parametrize("text", ["", "K", "-64", "0.3K", "1e3", "4KK", "9" * 5000, "٦٤"])
def test_other_text_is_not_a_size(text):
    with pytest.raises(InputError, match="not a size"):
        parse_size(text)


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


def test_a_comment_in_an_unknown_encoding_does_not_stop_a_file(tmp_path):
    (tmp_path / "text").write_bytes("# 、書き込み\r\nsize=4k".encode("shift_jis"))
    assert read_text(tmp_path / "text").endswith("\nsize=4k")
