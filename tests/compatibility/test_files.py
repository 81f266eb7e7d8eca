"""Files of release 0.1.0 open whole. Simulated figures may change, so none is pinned."""

import hashlib
import json
from dataclasses import asdict

import pytest
from ruamel.yaml import YAML

import xpsim
from tests.compatibility.survey import RUNNER, STUDIES
from xpsim.studies.calibrate.plan import read_plan

pytestmark = pytest.mark.filterwarnings("ignore::xpsim.CalibrationWarning")


def read_json(path):
    return json.loads(path.read_text())


@pytest.mark.parametrize("name", ["every-key.machine", "fitted.machine"])
def test_a_machine_has_each_value_and_note_of_its_file(release, name):
    machine = xpsim.Machine.load(release / name)
    held = machine.settings() | {f"note.{key}": note for key, note in machine.notes.items()}
    lines = [line.split(" = ", 1) for line in (release / name).read_text().splitlines() if line]
    written = {key: text for key, text in lines if key not in ("format", "base")}
    assert len(written) > 10 and {key: held.get(key) for key in written} == written
    assert xpsim.sweep("ntstore", machine=machine, runner=RUNNER)["bandwidth_gb_s"][0] > 0


def test_shipped_findings_open(release, cli):
    files = sorted((release / "findings").iterdir())
    listed = cli("reproduce", "--list", *files).stdout
    assert len(files) == 5 and [file for file in files if file.stem not in listed] == []


def test_a_finding_with_every_kind_of_run_is_judged_and_drawn(release, tmp_path):
    (verdict,) = xpsim.reproduce(str(release / "every-kind.yaml"), runner=RUNNER)
    assert [rule.holds for rule in verdict.rules] == [True] * 3
    assert (len(verdict.runs), len(verdict.figures), len(verdict.tables)) == (6, 1, 1)
    xpsim.write_findings([verdict], tmp_path)
    assert (tmp_path / "every-kind.png").is_file()


def test_shipped_plans_open_with_each_stage_and_parameter(release):
    files = list((release / "plans").iterdir())
    assert len(files) == 6
    for file in files:
        written = YAML(typ="safe").load(file.read_text())["stages"]
        opened = {
            stage.name: [each.key for each in stage.bounds] for stage in read_plan(str(file)).stages
        }
        assert opened == {name: list(stage["parameters"]) for name, stage in written.items()}


def test_an_interrupted_fit_finishes_on_the_same_rows(release):
    fit = xpsim.calibrate(
        release / "results.json",
        release / "interrupted.machine",
        machine="apache-128",
        plan=release / "plan.yaml",
        runner=RUNNER,
    )
    before = xpsim.Machine.load(release / "fitted.machine")
    rows_and_digest = before.notes["fit"].partition(", to ")[2]
    assert "digest" in rows_and_digest and fit.machine.notes["fit"].endswith(rows_and_digest)
    assert not (release / "interrupted.machine.resume").exists()


@pytest.mark.filterwarnings("ignore:without measurements")
def test_a_baseline_finds_each_of_its_rows_in_a_result_file_or_a_paper(release, monkeypatch):
    monkeypatch.delenv("XPSIM_DATA", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(release / "no-cache"))
    baseline = release / "own-baseline.json"
    own = xpsim.validate(
        release / "results.json", machine="apache-128", check=True, baseline=baseline
    )
    published = xpsim.validate(check=True, baseline=baseline)
    assert {*own.rows["id"], *published.rows["id"]} == set(read_json(baseline)["errors"])
    assert own.comparison["rows"].sum() == len(own.rows) > 0


def test_the_shipped_baseline_still_names_the_measurements(release, measurements):
    baseline = release / "baseline.json"
    checked = xpsim.validate(measurements, sample=1, check=True, baseline=baseline)
    published = read_json(release / "own-baseline.json")["errors"]
    unknown = set(read_json(baseline)["errors"]) - {row.id for row in checked.dataset.rows}
    assert unknown <= set(published)


def test_each_trace_has_all_its_accesses(release):
    totals = read_json(release / "trace-totals.json")
    assert len(totals) == 14
    for name, expected in totals.items():
        replay = xpsim.replay(release / "traces" / name, format=name.partition(".")[0])
        assert {total: getattr(replay, total) for total in expected} == expected, name


def checksum(file, result):
    return hashlib.sha256(json.dumps([file.stem, result]).encode()).hexdigest()[:32]


def run_on_old_point(release, name):
    """Runs a study whose store answers each point with one of the release's, and returns both.

    Today's model never looks into another's folder, so the old point takes the place of new ones.
    """
    store = release / "points" / name
    old_files = {file: file.read_bytes() for file in sorted(store.rglob("*.json"))}
    old_file = next(iter(old_files))
    entry = read_json(old_file)
    assert entry["checksum"] == checksum(old_file, entry["result"])

    runner = xpsim.Runner(precision=0.01, store=store)
    STUDIES[name](release, runner)
    assert {file: file.read_bytes() for file in old_files} == old_files
    entry["result"]["simulated_ns"] += 0.125  # No new simulation would give this.
    for file in set(store.rglob("*.json")) - set(old_files):
        file.write_text(json.dumps(entry | {"checksum": checksum(file, entry["result"])}))
    return STUDIES[name](release, runner), entry["result"]


def test_a_stored_point_of_a_sweep_opens(release):
    sweep, stored = run_on_old_point(release, "sweep")
    opened = asdict(sweep.results[0])
    assert json.dumps({key: opened[key] for key in stored}) == json.dumps(stored)


def test_a_stored_point_of_a_trace_opens(release):
    exploration, stored = run_on_old_point(release, "trace")
    # The third simulation is of the unchanged machine, over which the gain is stated.
    assert exploration.stored == exploration.simulations == 3
    for figure in ("bandwidth_gb_s", "simulated_ns"):
        assert list(exploration[figure]) == pytest.approx([stored[figure]] * 2, rel=1e-12)
