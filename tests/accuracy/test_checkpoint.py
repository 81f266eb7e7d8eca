"""A fit never trusts a checkpoint that it did not write itself, with this model."""

import json
import re

import pytest

import xpsim
from tests.accuracy.made_up import perma, run
from xpsim import InputError

PLAN = """format: 1
defaults: {sample: 1, precision: 0.01, generations: 2, population: 4}
stages:
  power: {parameters: {pmem.power: [10W, 20W]}}
"""
FIGURE = r"-?\d+\.\d+(e-\d+)?(?=[],])"


@pytest.fixture
def checkpoint(tmp_path):
    """That of a fit which is interrupted as soon as it has saved a figure."""
    path = tmp_path / "mine.machine.resume"

    def interrupt(*_):
        if path.exists() and re.search(FIGURE, path.read_text()):
            raise KeyboardInterrupt

    (tmp_path / "plan.yaml").write_text(PLAN)
    perma(tmp_path / "mine.json", random=[run(16)])
    with pytest.raises(KeyboardInterrupt):
        fit(tmp_path, interrupt)
    return path


def fit(folder, progress=None):
    return xpsim.calibrate(
        folder / "mine.json",
        folder / "mine.machine",
        machine="apache-256",
        changes={"pmem.dimms": 6, "cpu.prefetcher": "true"},
        plan=folder / "plan.yaml",
        runner=xpsim.Runner(jobs=1, progress=progress),
    )


def test_one_that_was_changed_or_is_from_another_model_is_refused(checkpoint, monkeypatch):
    whole = checkpoint.read_text()
    unsealed = {key: value for key, value in json.loads(whole).items() if key != "checksum"}
    changed = [re.sub(FIGURE + end, new, whole, count=1) for end, new in (("", "7.5"), (",?", ""))]
    for text in (*changed, whole[:-9], json.dumps(unsealed), "[]"):
        checkpoint.write_text(text)
        with pytest.raises(InputError, match=r"mine\.machine\.resume: .*delete it"):
            fit(checkpoint.parent)
        assert checkpoint.read_text() == text

    checkpoint.write_text(json.dumps(json.loads(whole), indent=1))
    with monkeypatch.context() as patch, pytest.raises(InputError, match="another build"):
        patch.setattr("xpsim.studies.calibrate.seal.MODEL_VERSION", "next")
        fit(checkpoint.parent)
    assert fit(checkpoint.parent).stages
