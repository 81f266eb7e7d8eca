"""`python -m bench.compare` finds what differs between two checkouts."""

import shutil

import pytest

from bench import compare


def test_one_changed_parameter_is_found(checkout, tmp_path, capfd):
    for folder in ("xpsim", "calibration"):
        shutil.copytree(checkout / folder, tmp_path / folder)
    assert compare.compare(tmp_path.resolve(), ["dram"])
    assert "All figures are equal" in capfd.readouterr().out

    with (tmp_path / "calibration/machines/apache-128.machine").open("a") as machine:
        machine.write("dram.latency = 30ns\n")
    assert not compare.compare(tmp_path.resolve(), ["dram"])
    assert "figures differ" in capfd.readouterr().out


def test_we_may_have_more_figures_but_no_fewer():
    assert compare.differences({"a": "1"}, {"a": "1", "b": "2"}) == []
    assert compare.differences({"a": "1", "b": "2"}, {"a": "1"}) == ["b: 2 there, missing here"]


def test_a_folder_without_a_build_is_refused(tmp_path, monkeypatch, capfd):
    monkeypatch.setattr("sys.argv", ["compare", str(tmp_path)])
    with pytest.raises(SystemExit, match="2"):
        compare.main()
    assert "is not a built checkout" in capfd.readouterr().err
