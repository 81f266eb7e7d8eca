"""A table in a narrow terminal keeps every word and figure whole."""

import pytest
from rich.console import Console

from xpsim.cli import output

COLUMNS = ["size", "reads", "flushes", "written", "time", "amplification", "limited by", "meaning"]
ROWS = [
    ["64 B", 1234567890, 1, "72 B", "563.8 ns", 4.0, "media power", "One two three four. " * 4],
    ["4 KiB", 0, 20000, "64 MiB", "17.98 ms", 1.0, "latency", "[bold]dimm.write_buffer=64,1024"],
]


@pytest.fixture
def shown(monkeypatch, capsys):
    def show(width):
        monkeypatch.setattr(output, "_console", lambda: Console(width=width, color_system=None))
        output.table(COLUMNS, ROWS)
        return capsys.readouterr().out

    return show


@pytest.mark.parametrize("width", [40, 60, 80, 100, 120])
def test_nothing_is_cut_or_lost(shown, width):
    text = shown(width)
    assert max(map(len, text.splitlines())) <= width
    assert {word for word in shown(1000).split() if "─" not in word} <= set(text.split())
    assert "563.8 ns" in text and "media power" in text


def test_a_table_comes_in_parts_only_if_wrapping_is_too_little(shown):
    assert len(shown(1000).splitlines()) == 2 + len(ROWS)
    assert "\n\n" not in shown(120)
    parts = shown(60).split("\n\n")
    assert len(parts) > 1 and all("size" in part and "4 KiB" in part for part in parts)
