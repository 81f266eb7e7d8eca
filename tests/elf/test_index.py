"""The index finds what a scan of the table finds, and reports the words that it read."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from xpsim import InputError
from xpsim.workloads.elf.caching import (
    LfuCache,
    LlaCache,
    LruCache,
    NaiveCache,
    StaticCache,
    TwoQueueCache,
)
from xpsim.workloads.elf.index import MARK, Elf

TABLE = np.array([[0, 1, 0], [0, 2, 0], [0, 2, 3], [0, 2, 4], [2, 0, 1], [2, 0, 2], [3, 3, 3]])
LOW, MIDDLE, SINGLE, PAIR = 4, 10, 19, 21  # The DimensionLists of TABLE.


def test_each_node_lies_directly_before_the_nodes_below_it():
    absent = 2**32 - 1
    assert Elf(TABLE).array.tolist() == [
        *(LOW, absent, SINGLE, MARK + 27),
        *(1, MARK + 8, MARK + 2, MIDDLE),
        *(0, MARK + 0),
        *(0, MARK + 16, 3, MARK + 17, MARK + 4, MARK + 18),
        *(MARK + 1, MARK + 2, MARK + 3),
        *(MARK + 0, PAIR),
        *(1, MARK + 25, MARK + 2, MARK + 26),
        *(MARK + 4, MARK + 5),
        *(3, 3, MARK + 6),
    ]


def test_lists_know_their_level_length_and_tuples():
    assert Elf(TABLE).lists == {
        0: (0, 4, 7),
        LOW: (1, 4, 4),
        MIDDLE: (2, 6, 3),
        SINGLE: (1, 2, 2),
        PAIR: (2, 4, 2),
    }


def test_a_search_stops_scanning_a_list_at_its_upper_bound():
    rows, reads = Elf(TABLE).search([0, 2, 3], [0, 2, 3])
    assert rows == [2]
    assert reads == [(0, 0, 0, 1), (LOW, 1, 0, 4), (MIDDLE, 2, 0, 4), (17, -1, 0, 1)]


@given(st.data(), st.integers(1, 60), st.integers(2, 5), st.integers(0, 5))
def test_every_query_agrees_with_a_scan(data, rows, columns, top):
    table = data.draw(arrays(np.int64, (rows, columns), elements=st.integers(0, top)))
    elf = Elf(table)
    bounds = st.lists(st.integers(-1, top + 1), min_size=columns, max_size=columns)
    one, other = data.draw(bounds), data.draw(bounds)
    box = np.minimum(one, other).tolist(), np.maximum(one, other).tolist()
    for lower, upper in [box, (one, other), (table[0].tolist(),) * 2]:
        expected = np.flatnonzero(((lower <= table) & (table <= upper)).all(axis=1))
        assert sorted(elf.search(lower, upper)[0]) == expected.tolist()

    found, reads = elf.search([0] * columns, [top + 1] * columns)
    words = [read.node + read.skip + i for read in reads for i in range(read.words)]
    assert sorted(found) == list(range(rows))
    assert sorted(words) == list(range(len(elf.array)))


@pytest.mark.parametrize("table", [[[1.5, 2]], [[1], [2]], [[-1, 0]], [[1 << 24, 0]], [1, 2]])
def test_a_table_that_cannot_be_indexed_is_refused(table):
    with pytest.raises(InputError, match="the table"):
        Elf(np.array(table))


@pytest.mark.parametrize(
    ("policy", "kept"),
    [(NaiveCache, {SINGLE, MIDDLE}), (LruCache, {LOW, PAIR}), (LlaCache, {MIDDLE, LOW})],
)
def test_each_policy_keeps_its_own_choice_of_lists(policy, kept):
    cache = policy(Elf(TABLE), 2)
    for node in (SINGLE, MIDDLE, LOW, SINGLE, LOW, PAIR):
        cache.visit(node)
    assert set(cache.copies) == kept


def kept_after(policy, *nodes):
    cache = policy(Elf(TABLE), 2)
    for node in nodes:
        cache.visit(node)
    return set(cache.copies)


def test_lfu_keeps_an_old_list_that_was_used_often():
    assert kept_after(LfuCache, LOW, LOW, MIDDLE, SINGLE, PAIR) == {LOW, PAIR}
    assert kept_after(LfuCache, LOW, LOW, LOW, MIDDLE, MIDDLE, PAIR) == {LOW, PAIR}


def test_2q_copies_a_list_only_if_it_misses_twice_in_a_short_while():
    assert kept_after(TwoQueueCache, LOW, MIDDLE, LOW, SINGLE) == {LOW}
    assert kept_after(TwoQueueCache, LOW, MIDDLE, SINGLE, LOW) == set()
    assert kept_after(TwoQueueCache, LOW, LOW, MIDDLE, MIDDLE, LOW, PAIR, PAIR) == {LOW, PAIR}


def test_a_static_cache_packs_the_top_levels():
    assert StaticCache(Elf(TABLE), 2).copies == {0: 0, LOW: 4, SINGLE: 8}
