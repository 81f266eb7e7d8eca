"""The study of the write buffer runs, and finds a winner whose figures are known."""

import runpy
from pathlib import Path

import pytest

import xpsim

STUDY = Path(__file__).parents[2] / "examples" / "write_buffer.py"


@pytest.mark.filterwarnings("ignore::xpsim.CalibrationWarning", "ignore::xpsim.CaveatWarning")
def test_the_study_states_its_winner_for_seeds_and_fits(monkeypatch, tmp_path):
    study = runpy.run_path(str(STUDY))["simulate"].__globals__
    study.update(SIZES=(4, 256), SEEDS=(1, 2))
    only = [policy for policy in xpsim.policies() if policy.name == "lru"]
    monkeypatch.setattr(xpsim, "policies", lambda: only)
    machine = xpsim.Machine.load(changes={"media.endurance": 1e6})
    other = machine.replace({"media.write_energy": 8})
    monkeypatch.setattr(machine, "ensemble", lambda: {"other": other})

    rows = study["simulate"](machine, 0.01)
    said = list(study["verdict"](rows))
    assert {"  2 of 2: 256 XPLines with lru", "  1 of 1: 256 XPLines with lru"} <= set(said)
    # Without amplification, a program writes the DIMM's rated bytes.
    assert list(rows[rows.entries == 256].lifetime_pb) == pytest.approx([2**37 / 1e9] * 3, rel=0.05)
    study["plot"](rows, "title", tmp_path / "study.png")
    assert (tmp_path / "study.png").stat().st_size > 0
