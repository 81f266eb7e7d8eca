"""The data, the index and the joins, without any timing."""

import sqlite3

import numpy as np
import pandas
import pytest

from xpsim.engine.workload import LINE
from xpsim.workloads.ssb import index, tables
from xpsim.workloads.ssb.joins import Database
from xpsim.workloads.ssb.queries import QUERIES
from xpsim.workloads.ssb.sample import history_for, take_sample
from xpsim.workloads.trace.arrays import Op

BRITISH = "c.city in (191, 195) and s.city in (191, 195)"
AMERICAN = "c.region = 1 and s.region = 1 and maker < 2"
YEAR = 365 / 2406  # Of the days on which something is ordered.

# Each query's condition, and the share of the facts that the benchmark means it to keep.
SQL = {
    "1.1": ("year = 1993 and discount between 1 and 3 and quantity < 25", YEAR * 3 / 11 * 0.48),
    "1.2": (
        "year_month = 199401 and discount between 4 and 6 and quantity between 26 and 35",
        31 / 2406 * 3 / 11 / 5,
    ),
    "1.3": (
        "year = 1994 and week = 6 and discount between 5 and 7 and quantity between 36 and 40",
        7 / 2406 * 3 / 11 / 10,
    ),
    "2.1": ("category = 1 and s.region = 1", 1 / 125),
    "2.2": ("brand between 260 and 267 and s.region = 2", 1 / 625),
    "2.3": ("brand = 318 and s.region = 3", 1 / 5000),
    "3.1": ("c.region = 2 and s.region = 2 and year <= 1997", 6 * YEAR / 25),
    "3.2": ("c.nation = 9 and s.nation = 9 and year <= 1997", 6 * YEAR / 625),
    "3.3": (f"{BRITISH} and year <= 1997", 6 * YEAR / 125**2),
    "3.4": (f"{BRITISH} and year_month = 199712", 31 / 2406 / 125**2),
    "4.1": (AMERICAN, 2 / 125),
    "4.2": (f"{AMERICAN} and year >= 1997", 579 / 2406 * 2 / 125),
    "4.3": ("c.region = 1 and s.nation = 9 and category = 3 and year >= 1997", 579 / 2406 / 3125),
}


@pytest.fixture(scope="module")
def database():
    return Database(1, 100_000, 5)


@pytest.fixture(scope="module")
def sqlite(database):
    connection = sqlite3.connect(":memory:")
    pandas.DataFrame(database.facts).to_sql("f", connection, index_label="number")
    for name, table in database.dimensions.items():
        pandas.DataFrame(table).to_sql(name[0], connection, dtype={"key": "integer primary key"})
    yield connection
    connection.close()


@pytest.mark.parametrize("name", QUERIES)
def test_a_query_finds_what_sqlite_finds_and_as_much_as_the_benchmark_says(name, database, sqlite):
    condition, share = SQL[name]
    joined = "f.date = d.key and supplier = s.key and customer = c.key and part = p.key"
    found = sqlite.execute(f"select number from f, d, s, c, p where {joined} and {condition}")
    matches = database.run(QUERIES[name])[-1].tuples.tolist()
    assert matches == sorted(number for (number,) in found)
    expected = share * database.tuples
    assert abs(len(matches) - expected) < 4 * expected**0.5 + 0.1 * expected


def test_the_tables_have_the_benchmarks_sizes():
    sizes = {name: len(keys) for name, keys in tables.keys(100).items()}
    assert sizes == {"date": 2557, "supplier": 200_000, "customer": 3_000_000, "part": 1_400_000}
    assert tables.keys(1)["date"][[0, 59, -1]].tolist() == [19920101, 19920229, 19981231]


def test_a_third_of_the_customers_orders_nothing(database):
    assert set(database.facts["customer"] % 3) == {1, 2}


@pytest.mark.parametrize(("count", "depth"), [(1, 6), (5000, 6), (54_000, 7), (130_000, 8)])
def test_the_index_finds_every_key_in_a_slot_of_its_own(count, depth):
    keys = np.random.default_rng(1).permutation(count).astype(np.int32) + 1
    built = index.HashIndex(keys)
    found = built.probe(keys)
    assert built.depth == depth
    assert found.row.tolist() == list(range(count))
    assert len(set(found.entry)) == count and found.entry.max() < built.size
    assert (found.entry % index.BUCKET).min() == index.HEADER
    with pytest.raises(KeyError):
        built.probe(np.array([count + 1], np.int32))


def test_only_overflowing_segments_are_split_and_few_keys_are_stashed():
    keys = np.arange(1, 54_001, dtype=np.int32)
    built = index.HashIndex(keys)
    assert 64 < len(set(built.directory)) < len(built.directory) == 128
    found = built.probe(keys)
    bucket = found.entry // index.BUCKET * index.BUCKET
    at_home, next_door = np.mean(bucket == found.bucket), np.mean(bucket == found.neighbour)
    assert 0.5 < at_home < 0.7 and 0.97 < at_home + next_door < 1


def test_a_fact_that_fails_a_filter_probes_no_further(database):
    probes = [step for step in database.run(QUERIES["2.1"]) if step.cost == "probe"]
    shares = [len(step.tuples) / database.tuples for step in probes]
    assert shares == pytest.approx([1, 1, 0.2], abs=0.02)
    assert {step.op for step in probes} == {Op.DEPENDENT_LOAD}


@pytest.mark.parametrize("cache", [64 << 10, 512 << 10])
def test_the_cached_lines_are_those_that_an_lru_cache_would_hit(cache):
    history, tuples, query = history_for(cache), 60, QUERIES["4.1"]
    database = Database(1, history + tuples, 1)
    held, first_uses = {}, {}
    for access in take_sample(database, query, 0).accesses:
        number, start = access["tuple"], access["offset"]
        lines = range(start // LINE, (start + access["size"] - 1) // LINE + 1)
        used = {b"d": lines, b"f": [(number, 0), (number, 1)]}.get(access["area"], ())
        for line in used:
            if number >= history and access["area"] == b"d":
                first_uses.setdefault(line * LINE, line in held)
            held[line] = held.pop(line, None)
            if len(held) > cache // LINE:
                del held[next(iter(held))]
    hits = {address for address, hit in first_uses.items() if hit}
    cached = set(take_sample(database, query, history).cached(0, tuples, cache))
    assert 20 < len(hits) < 0.9 * len(first_uses)
    assert len(cached ^ hits) <= 0.03 * len(hits)
