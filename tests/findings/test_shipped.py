"""What every shipped finding must have. `xpsim reproduce --check` simulates them."""

import pytest

import xpsim
from xpsim.studies.findings.record import read_record
from xpsim.studies.findings.running import load_findings


@pytest.mark.parametrize("name", xpsim.shipped_findings())
def test_it_states_its_fit_its_hypothesis_and_its_broken_machine(name):
    (finding,) = load_findings([name])
    keys = ("fitted", "hypothesis", "broken")
    assert [key for key in keys if getattr(finding.document, key) is None] == []


def test_the_record_has_every_finding():
    assert list(read_record().findings) == xpsim.shipped_findings(), "run --update-record"


def test_the_collapse_says_that_its_sweep_must_not_fence(cli):
    shown = cli("reproduce", "write-collapse", "--precision", "0.05", "--jobs", "1").stdout
    assert "by default `sweep` fences each write" in shown
    assert "xpsim sweep --op ntstore" in shown
