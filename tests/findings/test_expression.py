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
        (
            "run(threads=8) > run(threads=1)",
            True,
            "Each of 2 cases passes. In the closest (access size: 4 KiB), 6 GB/s is above 3 GB/s.",
        ),
        (
            "run > 7",
            False,
            "3 of 4 cases fail. In the worst (threads: 1, access size: 256 B), "
            "2 GB/s is not above 7 GB/s.",
        ),
        ("1 < min(run) < 2", False, "2 GB/s is not between 1 GB/s and 2 GB/s."),
        ("1 < min(run) <= 2", True, "2 GB/s is between 1 GB/s and 2 GB/s."),
        ("between(max(run) / min(run), 2, 5)", True, "The ratio 5 is between 2 and 5."),
        ("between(max(run) / min(run), 2, 4)", False, "The ratio 5 is not between 2 and 4."),
        ("between(max(run) / min(run), 6, 7)", False, "The ratio 5 is not between 6 and 7."),
        ("near(max(run), 11, 0.1)", True, "10 GB/s is within 10% of 11 GB/s."),
        ("near(max(run), 9, 0.1)", False, "10 GB/s is not within 10% of 9 GB/s."),
        ("max(run) < 10.001", True, "10 GB/s is below 10.001 GB/s."),
        (
            "max(run) == 10 and 1 > 2",
            False,
            "For max(run), 10 GB/s is equal to 10 GB/s. 1 is not above 2.",
        ),
        (
            "between(min(run) / max(run), 0, 1) and near(max(run) / min(run), 2, 0.1)",
            False,
            "For min(run) / max(run), the ratio 0.2 is between 0 and 1. "
            "For max(run) / min(run), the ratio 5 is not within 10% of 2.",
        ),
        ("1 > 2 or 2 > 1", True, "One of these is enough. 1 is not above 2. 2 is above 1."),
        ("not 1 != 1", True, "1 is not different from 1. The rule asks for the opposite."),
        ("best(run, 'size') in (64, 256)", True, "256 B is among 64 B, 256 B."),
        ("each == '8'", True, "each == '8' is true."),
    ],
)
def test_conditions_show_their_numbers(text, holds, evidence):
    decision = SCOPE.test(text)
    assert (decision.holds, decision.evidence) == (holds, evidence)


def test_a_rule_can_state_its_unit():
    assert SCOPE.test("1000 * max(run) > 1", "MB/s").evidence == "10000 MB/s is above 1 MB/s."


NOISY = Scope(
    {
        "run": [
            Point({"threads": threads}, {"bandwidth_gb_s": rate, "measured": 100}, "", 0.01)
            for threads, rate in {"1": 50, "4": 100, "8": 98}.items()
        ]
    },
    {},
)


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("run(threads=4)", 1),
        ("-3 * run(threads=4)", 3),
        ("run(threads=4) / run(threads=1)", 2 * math.hypot(0.01, 0.01)),
        ("run(threads=4) - run(threads=1)", math.hypot(1, 0.5)),
        ("run(threads=4) ** 2", 200),
        ("mean(run)", math.hypot(0.5, 1, 0.98) / 3),
        ("run(threads=4) / max(run)", 0),
        ("max(run.measured) + max(run.threads)", 0),
    ],
)
def test_the_sampling_error_is_carried_through_arithmetic(text, error):
    assert NOISY.number(text).error == pytest.approx(error, rel=0.02)


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("max(run) > 97.9", True),
        ("max(run) > 98.1", None),
        ("max(run) > 101.9", None),
        ("max(run) > 102.1", False),
        ("not max(run) > 101.9", None),
        ("run(threads=8) / run(threads=4) < 1", None),
        ("run(threads=8) != run(threads=4)", None),
        ("run(threads=4) >= max(run)", True),
        ("between(max(run), 90, 101)", None),
        ("between(max(run), 99, 110)", None),
        ("between(max(run), 97, 103)", True),
        ("near(max(run), 100, 0.01)", None),
        ("near(max(run), 100, 0.03)", True),
        ("best(run, 'threads') < 6", None),
        ("best(run, 'threads') <= 8", True),
    ],
)
def test_a_comparison_within_two_standard_errors_is_not_decided(text, holds):
    decision = NOISY.test(text)
    assert decision.holds is holds
    assert ("sampling error" in decision.evidence) == (holds is None)


def test_an_undefined_number_never_passes():
    assert math.isnan(SCOPE.number("max(1, run / run.idle)"))
    for sign in ("<", "<=", ">", ">=", "=="):
        assert not SCOPE.test(f"max(1, run / run.idle) {sign} 1").holds
    for rule in ("{} != 1", "not {} < 1", "not ({} < 1 or 1 > 2)", "{} not in (1, 2)"):
        assert not SCOPE.test(rule.format("max(run / run.idle)")).holds
        assert SCOPE.test(rule.format("max(run)")).holds
    assert not SCOPE.test("near(run / run.idle, 1, 100)").holds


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
