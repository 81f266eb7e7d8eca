"""The client draws what YCSB's generators draw."""

import numpy as np
import pytest

from xpsim.workloads.ycsb import distributions
from xpsim.workloads.ycsb.client import Kind, draw
from xpsim.workloads.ycsb.config import Config

DISTRIBUTIONS = ["uniform", "zipfian", "latest", "hotspot", "exponential", "sequential"]


def calls(count=50_000, before=0, **properties):
    given = {"recordcount": 5000, "operationcount": count, "updateproportion": 0} | properties
    config = Config.model_validate({name: str(value) for name, value in given.items()})
    return draw(config, count, before, np.random.default_rng(1))


def shares(distribution, **properties):
    keys = calls(requestdistribution=distribution, **properties).key
    return np.bincount(keys, minlength=5000) / len(keys)


def test_the_hash_and_the_sum_are_those_of_ycsb():
    """The values come from its Utils.fnvhash64 and ScrambledZipfianGenerator.ZETAN."""
    assert distributions.fnv(np.array([0, 256, 123456789012])).tolist() == [
        *(6284781860667377211, 2056600594528442646, 2556987882972209844)
    ]
    assert distributions.zeta(10**10) == pytest.approx(26.46902820178302)


@pytest.mark.parametrize(
    ("distribution", "hottest"),
    [
        ("zipfian", {4962: 0.0383, 2179: 0.0191, 526: 0.0159}),
        ("latest", {4999: 0.1057, 4998: 0.0532, 4997: 0.0423}),
    ],
)
def test_the_hottest_keys_are_those_of_ycsb(distribution, hottest):
    """As in 300,000 draws of YCSB's own generators."""
    drawn = shares(distribution)
    assert {key: drawn[key] for key in np.argsort(-drawn)[:3]} == pytest.approx(hottest, rel=0.1)


def test_the_hot_spot_and_the_recent_records_get_their_shares():
    hot = shares("hotspot", hotspotdatafraction=0.1, hotspotopnfraction=0.7)
    recent = shares("exponential", **{"exponential.frac": 0.1, "exponential.percentile": 90})
    assert (hot[:500].sum(), recent[-500:].sum()) == pytest.approx((0.7, 0.9), abs=0.01)


def test_a_client_keeps_to_its_own_keys():
    own = {"insertstart": 100, "insertcount": 4}
    assert set(calls(200, **own).key) == {100, 101, 102, 103}
    in_turn = calls(5, before=6, requestdistribution="sequential", **own)
    assert in_turn.key.tolist() == [102, 103, 100, 101, 102]


@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
def test_a_keys_stated_chance_is_how_often_it_comes(distribution):
    drawn = calls(requestdistribution=distribution, readproportion=0, updateproportion=1)
    again = (np.bincount(drawn.key)[drawn.key] - 1) / len(drawn.key)
    assert drawn.rewritten.mean() == pytest.approx(again.mean(), rel=0.15)


@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
def test_no_key_is_used_before_its_insert(distribution):
    drawn = calls(3000, recordcount=1, requestdistribution=distribution, insertproportion=0.3)
    inserting = drawn.kind == Kind.INSERT
    assert drawn.key[inserting].tolist() == list(range(1, drawn.records))
    assert np.all((drawn.key >= 0) & (drawn.key <= np.cumsum(inserting)))


def test_a_read_modify_write_reads_all_fields_and_then_writes_one():
    drawn = calls(100, readproportion=0, readmodifywriteproportion=1, threadcount=3)
    assert drawn.kind.tolist() == [Kind.READ, Kind.UPDATE] * 100
    assert drawn.size.tolist() == [1000, 100] * 100
    assert set(drawn.offset[1::2]) == set(range(0, 1000, 100))
    assert np.array_equal(drawn.key[::2], drawn.key[1::2])
    assert np.array_equal(drawn.thread[::2], drawn.thread[1::2])


def test_scans_have_every_length_between_their_bounds():
    scans = {"readproportion": 0, "scanproportion": 1, "minscanlength": 3, "maxscanlength": 102}
    assert set(calls(**scans).count) == set(range(3, 103))
    shortest = np.mean(calls(**scans, scanlengthdistribution="zipfian").count == 3)
    assert shortest == pytest.approx(0.188, rel=0.05)
