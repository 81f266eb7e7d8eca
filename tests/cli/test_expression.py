"""The expression language, on made-up names."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from xpsim import InputError
from xpsim.formats.expression import Expression

NAMES = {"threads": 4, "op": "load", "undefined": math.nan, "dimm.write_policy": "lru"}
NAMES |= {"cxl.media": "dram", "cxl.media.banks": 16, "cxl.dram.latency": 50.5}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("-threads + 2 * 3 ** 2 % 7 / 8", -3.5),
        ("dimm.write_policy == 'lru'", 1),
        ("dimm.write_policy in ('fifo', 'random')", 0),
        ("cxl.dram.latency * 2", 101),
        ("(cxl.media == 'dram') * cxl.media.banks", 16),
        ("'oa' in op and threads not in [1, 2]", 1),
        ("1 < threads <= 3", 0),
        ("(threads or 7) + true + (not threads)", 2),
        ("undefined or undefined < 1 or undefined in (undefined, 1)", 0),
        ("threads\n  + 1", 5),
    ],
)
def test_values(text, value):
    assert Expression(text).number(NAMES) == value


@pytest.mark.parametrize("text", ["1 / 0", "1 % 0", "(-8) ** 0.5", "undefined ** 0"])
def test_an_undefined_number_is_no_error_and_does_not_hold(text):
    assert math.isnan(Expression(text).number(NAMES))
    assert not Expression(text).holds(NAMES)
    assert not Expression(text, loose=True).holds(NAMES)


@pytest.mark.parametrize("text", ["op != 4", "(0 or threads) == 4", "op is 'load'", "1 or op > 1"])
def test_a_loose_condition_follows_python(text):
    assert Expression(text, loose=True).holds(NAMES)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("cxl.media.bank", "no column 'cxl.media.bank'; did you mean 'cxl.media.banks'"),
        ("cxl.dram > 1", "no column 'cxl.dram'"),
        ("op.upper", "no column 'op.upper'"),
        ("op == store", "expected quoted text, or one of threads, op"),
        ("threads > 8 and op > 1", "op > 1 mixes text and numbers"),
        ("threads in ('4', '8')", "mixes text and numbers"),
        ("op * 99999999999", "'load' is text"),
        ("threads == (1, 4)", "a list; expected it only after `in`"),
        ("threads < 1,5", "a list"),
        ("9 ** 9 ** 9 ** 9", "too large"),
        ("1 << 99999999999", "cannot read"),
        ("[x for x in op]", "cannot read"),
        ("len(op)", "cannot read"),
        ("threads = 4", "cannot read"),
        ("None", "cannot read"),
        ("", "cannot read"),
        pytest.param("-" * 1999 + "1", "nested too deeply", id="deep"),
        pytest.param("1" + " " * 2000, "2001 characters; the limit is 2000", id="long"),
    ],
)
def test_a_fault_is_named_with_its_place(text, cause):
    with pytest.raises(InputError, match=f"^here: .*{cause}"):
        Expression(text, "here").holds(NAMES)


PIECES = [*NAMES, *"+-*/%<>()[],.'9", "**", "==", "1e308", "None", "in", "is", "and", "or", "not"]


@given(st.lists(st.sampled_from(PIECES), max_size=8).map(" ".join), st.booleans())
def test_any_text_gives_a_verdict_or_an_error_with_its_place(text, loose):
    try:
        assert Expression(text, "here", loose=loose).holds(NAMES) in (True, False)
    except InputError as error:
        assert str(error).startswith("here: ")
