"""All that release 0.1.0 offered is still there. Additions are fine."""

import json
from dataclasses import make_dataclass

import pytest

import xpsim
from tests.compatibility import survey
from tests.compatibility.survey import arguments, broken


def recorded(release):
    lines = json.loads((release / "interface.json").read_text())
    return {topic: facts for topics, facts in lines.items() for topic in topics.split(" & ")}


def test_nothing_is_gone(release, tmp_path):
    assert broken(recorded(release), survey.survey(release, tmp_path)) == []


def test_each_kind_of_loss_is_noticed(release, tmp_path, monkeypatch):
    real_command, real_simulate = survey.typer.main.get_command, xpsim._core.simulate

    def without_far(application):
        command = real_command(application)
        sweep = command.commands["sweep"]
        sweep.params = [each for each in sweep.params if "--far" not in each.opts]
        return command

    def without_counter(*given):
        answer = real_simulate(*given)
        del answer["counters"]["wear.stalls"]
        return answer

    def without_column(table):
        return survey.pandas.DataFrame(list(table.rows)).drop(columns="op")

    fewer = {key: each for key, each in xpsim.parameters().items() if key != "bus.mts"}
    monkeypatch.setattr(xpsim, "__all__", [name for name in xpsim.__all__ if name != "record"])
    monkeypatch.setattr(xpsim, "parameters", lambda: fewer)
    monkeypatch.setattr(xpsim, "Recording", make_dataclass("Recording", ["status"]))
    monkeypatch.delattr(xpsim.Sweep, "grid")
    monkeypatch.setattr(xpsim.Sweep, "to_frame", without_column)
    monkeypatch.setattr(xpsim._core, "simulate", without_counter)
    monkeypatch.setattr(survey.typer.main, "get_command", without_far)
    assert set(broken(recorded(release), survey.survey(release, tmp_path))) >= {
        "names lost record",
        "parameters lost bus.mts: no unit",
        "Recording lost files",
        "Sweep lost grid",
        "Sweep.to_frame[] lost op",
        "counters of barlow-256 lost wear.stalls",
        "xpsim sweep lost --far",
    }


@pytest.mark.parametrize(
    ("now", "faults"),
    [
        (lambda a, b=1, *, c=2: 0, []),
        (lambda a=0, b=1, c=2, d=3: 0, []),
        (lambda x, b=1, *, c=2: 0, ["f lost a", "f lost a@0", "f requires x"]),
        (lambda a, c=2, b=1: 0, ["f lost b@1"]),
        (lambda a, *, b=1, c=2: 0, ["f lost b@1"]),
        (lambda a, /, b=1, *, c=2: 0, ["f lost a"]),
        (lambda a, b=1, *, c=3: 0, ["f lost c=2"]),
        (lambda a, b=1, *, c=2, d: 0, ["f requires d"]),
    ],
)
def test_a_signature_may_grow_but_every_old_call_must_work(now, faults):
    then = arguments(lambda a, b=1, *, c=2: 0)
    assert broken({"f": then}, {"f": arguments(now)}) == faults
