"""The expressions of finding files, on made-up points."""

import math

import pytest

from xpsim import InputError
from xpsim.studies.findings.points import Point
from xpsim.studies.findings.scope import Scope

GRID = {("1", "256"): 2, ("1", "4K"): 3, ("8", "256"): 10, ("8", "4K"): 6}
POINTS = [
    Point({"threads": threads, "size": size}, {"bandwidth_gb_s": rate, "idle": 0, "why": "text"})
    for (threads, size), rate in GRID.items()
]
SCOPE = Scope({"run": POINTS}, {"dimm": 12}, each="8")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("run(threads=8, size=256)", 10),
        ("run(threads=1, size=4096)", 3),
        ('run(threads="1", size="4k")', 3),
        ("run(threads=each, size=256)", 10),
        ("max(run)", 10),
        ("min(run(threads=8), 7)", 6),
        ("sum(run(size=[256], threads=[1, 8]))", 12),
        ("mean(run(threads=8) / run(threads=1))", 3.5),
        ("max(run / run.threads)", 3),
        ('best(run(threads=1), "size")', 4096),
        ('price("dimm") / max(run) * 5 - -1', 7),
    ],
)
def test_numbers(text, value):
    assert SCOPE.number(text) == value


@pytest.mark.parametrize(
    ("text", "holds", "evidence"),
    [
        ("run(threads=8) > run(threads=1)", True, "[10, 6] > [2, 3]"),
        ("run(threads=8) > 7", False, "[10, 6] > 7"),
        ("1 < min(run) < 2", False, "1 < 2 < 2"),
        ("1 < min(run) <= 2", True, "1 < 2 <= 2"),
        ("near(max(run), 11, 0.1)", True, "10 within 10% of 11"),
        ("near(max(run), 9, 0.1)", False, "10 within 10% of 9"),
        ("max(run) == 10 and min(run) > 2", False, "10 = 10 and 2 > 2"),
        ("max(run) == 10 or min(run) > 2", True, "(10 = 10 or 2 > 2)"),
        ("not max(run) != 10", True, "not (10 != 10)"),
        ("best(run, 'size') in (64, 256)", True, "256 in [64, 256]"),
    ],
)
def test_conditions_show_their_numbers(text, holds, evidence):
    assert SCOPE.test(text) == (holds, evidence)


def test_an_undefined_number_never_passes():
    assert math.isnan(SCOPE.number("max(1, run / run.idle)"))
    for sign in ("<", "<=", ">", ">=", "=="):
        assert not SCOPE.test(f"max(1, run / run.idle) {sign} 1")[0]
    for rule in ("{} != 1", "not {} < 1", "not ({} < 1 or 1 > 2)", "{} not in (1, 2)"):
        assert not SCOPE.test(rule.format("max(run / run.idle)"))[0]
        assert SCOPE.test(rule.format("max(run)"))[0]
    assert not SCOPE.test("near(run / run.idle, 1, 100)")[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("run", "4 numbers; expected one"),
        ("max(run(threads=2))", "threads is never 2; expected one of 1, 8"),
        ("max(run(threads=[]))", "at least one value"),
        ("max(run(thread=1))", "no axis 'thread'"),
        ("max(run.bandwith_gb_s)", "did you mean 'bandwidth_gb_s'"),
        ("max(run.why)", "expected a number"),
        ("max(run + run(threads=1))", "4 numbers meet 2"),
        ('price("disk")', "no price for disk"),
        ("max(other)", "expected a number, a run"),
        ('open("file")', "expected a number, a run"),
        ("2 << 3", "cannot read"),
        ("best(1, 'size')", "expected a run first"),
        ("max(run", "cannot read"),
        ("1" * 400, "too large"),
        ("-" * 590 + "1", "nested"),
        ("1+" * 400 + "1", "the limit is"),
    ],
)
def test_faults_are_named(text, cause):
    with pytest.raises(InputError, match=cause):
        SCOPE.number(text)


def test_a_number_is_not_a_condition():
    with pytest.raises(InputError, match="expected a comparison"):
        SCOPE.test("max(run)")
