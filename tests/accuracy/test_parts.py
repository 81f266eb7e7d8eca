"""Machines are parts plus a platform, and each has the ensemble's other fits."""

import json
import pickle
import warnings

import pytest

import xpsim
from xpsim import InputError, Machine
from xpsim.engine import machine as machines
from xpsim.studies.calibrate.plan import JOINT_PLAN, platforms, read_plan


def write(path, *lines):
    path.write_text("\n".join(["format = 1", *lines]))
    return path


def test_machines_with_one_part_share_its_values():
    small, large = Machine.load("apache-128"), Machine.load("apache-512")
    shared = [layer for layer in small.layers if layer.name in large.parts]
    assert {"loops", "cascade-lake", "optane-100"} <= {layer.name for layer in shared}
    assert [key for layer in shared for key in layer.keys if small[key] != large[key]] == []


def own_values(machine):
    """What its files set besides its parts, and that no owner could look up or choose."""
    plan = {bounds.key for bounds in read_plan(JOINT_PLAN).values}
    fitted = plan | {key for key, each in xpsim.parameters().items() if each.origin == "fitted"}
    own = [layer for layer in machine.layers if layer.name not in machine.parts]
    return {key for layer in own for key in layer.keys} & fitted


def platform_keys(name):
    return {bounds.key for bounds in read_plan(JOINT_PLAN).values if bounds.owner == name}


@pytest.mark.parametrize("name", platforms())
def test_a_machine_adds_at_most_the_four_values_of_a_platform(name):
    machine = Machine.load(name)
    assert machine.parts and len(platform_keys(name)) <= 4
    assert own_values(machine) <= platform_keys(name)
    of_parts = {b.key for b in read_plan(JOINT_PLAN).values if b.owner in machine.parts}
    assert not of_parts & platform_keys(name)


def test_an_override_of_a_part_would_be_noticed(tmp_path):
    machine = Machine.load(write(tmp_path / "own.machine", "base = fast20", "media.banks = 9"))
    assert own_values(machine) - platform_keys("fast20") == {"media.banks"}


def test_the_joint_plans_derive_each_fitted_value_of_a_part_and_none_of_a_datasheet():
    plans = map(read_plan, (JOINT_PLAN, "cxl"))
    planned = {(bounds.owner, bounds.key) for plan in plans for bounds in plan.values}
    origins = {key: each.origin for key, each in xpsim.parameters().items()}
    stated = {
        (layer.name, key)
        for machine in map(Machine.load, platforms())
        for layer in machine.layers
        for key in layer.keys
        if layer.name in machine.parts and origins[key] == "fitted"
    }
    # Nothing that was measured on that CPU shows the order of blocked loads, so it is assumed.
    assumed = {("zen-5c", "cpu.replay_window"), ("zen-5c", "cpu.replay_run")}
    # A published figure sets the read buffer: the probes' cliff at 16 KiB.
    assert stated - planned == assumed | {("optane-100", "dimm.read_buffer")}
    assert [key for _, key in planned if origins[key] == "datasheet"] == []
    # These are published for other parts, but not for those.
    assert {(owner, key) for owner, key in planned if origins[key] == "published"} == {
        ("zen-5c", "cpu.fill_buffers"),
        ("optane-200", "dimm.write_buffer"),
        ("optane-300", "dimm.write_buffer"),
    }


def test_the_command_shows_parts_and_what_each_sets(cli):
    assert "sapphire-rapids" in cli("machines").stdout
    lines = [line.split() for line in cli("machines", "crow-256").stdout.splitlines()]
    assert ["cpu.window", "512", "sapphire-rapids"] in [line[:3] for line in lines]


def test_a_file_that_was_fitted_before_parts_loads_with_advice(tmp_path):
    note = "note.fit = by xpsim 0.1.0 with the plan perma-bench, to 3 rows of results.json"
    old = write(tmp_path / "old.machine", "base = apache-128", "pmem.power = 13W", note)
    advice = "old was fitted with xpsim 0.1.*refit.*--data.*not from it as --machine"
    with pytest.warns(xpsim.CalibrationWarning, match=advice):
        assert Machine.load(old)["pmem.power"] == 13
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        for name in xpsim.shipped_machines():
            Machine.load(name)


@pytest.fixture
def ensemble(tmp_path, monkeypatch):
    values = {
        "optane-100": {"dimm.latency": "77ns", "dimm.write_policy": "fifo"},
        "optane-200": {"dimm.latency": "88ns", "media.idle_power": "9W"},
        "apache-128": {"controller.write_latency": "123ns"},
    }
    (tmp_path / "other.json").write_text(json.dumps({"format": 1, "values": values}))
    monkeypatch.setattr(machines, "ensemble_directory", lambda: tmp_path)


def differences(machine):
    ((name, other),) = machine.ensemble().items()
    assert (name, other.name, other.changed) == ("other", machine.name, machine.changed)
    changed = other.settings().items() - machine.settings().items()
    return dict(changed)


@pytest.mark.usefixtures("ensemble")
class TestEnsemble:
    def test_a_machine_takes_the_values_of_its_own_parts_and_platform(self):
        series = {"dimm.latency": "77ns", "dimm.write_policy": "fifo"}
        assert differences(Machine.load("fast20")) == series
        for name in ("apache-128", "cxl-optane"):
            assert differences(Machine.load(name)) == series | {"controller.write_latency": "123ns"}

    def test_what_the_user_set_stays(self, tmp_path):
        own = write(tmp_path / "apache-128.machine", "base = apache-128", "dimm.latency = 50ns")
        machine = Machine.load(own, {"Controller.Write_Latency": "150ns"})
        for each in (machine, pickle.loads(pickle.dumps(machine))):
            assert differences(each) == {"dimm.write_policy": "fifo"}

    def test_a_change_that_one_fit_cannot_have_names_that_fit(self):
        machine = Machine.load("barlow-256", {"pmem.power": 9})
        with pytest.raises(InputError, match=r"under the fit other, pmem\.power is 9W"):
            machine.ensemble()
