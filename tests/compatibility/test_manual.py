"""The examples of release 0.1.0's manual still run."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.docs.examples import ROOT, examples, run

PAGES = sorted(Path(__file__).with_name("release").glob("manual/*.md"))
# These are quick, so they run here even while today's manual has the same examples.
ALWAYS = ("data-structures.md", "machines.md", "python.md")
# Claims of that manual about results that have since been corrected, and what holds instead.
CORRECTED = {
    # Its DIMMs had so few write slots that these, and not the power budget, limited small XPLines.
    "assert parallel[0] > 1.5 * updates[0] > 1.5 * updates[2]": (
        "assert parallel[0] > 1.5 * updates[2] and updates[0] > updates[2]"
    ),
}


def not_run_elsewhere(old, new):
    """The old examples that the test of today's manual does not run, and what they need.

    A page's Python blocks share their variables, and any example may read the page's files.
    """
    changed = {step[0] for step in old if step not in new}
    if "file" in changed:
        return old
    needed = {"file", "python"} if "python" in changed else {"file"}
    return [step for step in old if step not in new or step[0] in needed] if changed else []


def steps_of(page):
    today = [ROOT / page.name, ROOT / "docs" / page.name]
    new = [step for each in today if each.is_file() for step in examples(each)]
    old = list(examples(page))
    for claim, corrected in CORRECTED.items():
        old = [(kind, name, text.replace(claim, corrected)) for kind, name, text in old]
    return not_run_elsewhere(old, [] if page.name in ALWAYS else new)


@pytest.mark.parametrize("page", list(filter(steps_of, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    run(steps_of(page), tmp_path, monkeypatch)


def test_an_example_that_leaves_todays_manual_runs_here():
    file, command = ("file", "a.trace", "0 sfence"), ("command", "", "xpsim replay a.trace")
    first, second = ("python", "", "import xpsim"), ("python", "", "xpsim.replay('a.trace')")
    old = [file, command, first, second]
    assert not_run_elsewhere(old, old) == []
    assert not_run_elsewhere(old, [file, first, second]) == [file, command]
    assert not_run_elsewhere(old, [file, command, first]) == [file, first, second]
    assert not_run_elsewhere(old, [command, first, second]) == old


@pytest.mark.parametrize(
    ("step", "error"),
    [
        (("command", "", "xpsim sweep --gone"), AssertionError),
        (("python", "", "import xpsim.gone"), ImportError),
    ],
    ids=["command", "python"],
)
def test_a_broken_example_fails(step, error, tmp_path, monkeypatch):
    with pytest.raises(error, match="gone"):
        run([step], tmp_path, monkeypatch)


def test_the_command_that_renews_the_accuracy_page_has_its_old_name():
    command = [sys.executable, "-m", "xpsim.validation.manual"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert "ROWS.csv docs/accuracy.md" in done.stderr and "Traceback" not in done.stderr
