"""What must hold in gem5, Ramulator 2 and SST alike."""

from dataclasses import replace

import pytest

from hosts.study import launch, manual
from hosts.study.streams import CASES, ONE_DIMM, PAIR, RUN, Streams

BRIEF = Streams("load", 1, lines=400, duration_us=20)


@pytest.mark.parametrize("case", CASES)
def test_agrees_with_the_model_alone(host, case, tmp_path):
    hosted, alone = PAIR[host](CASES[case], tmp_path)
    assert hosted.bandwidth_gb_s == pytest.approx(alone.bandwidth_gb_s, rel=0.03)
    assert hosted.latency_ns == pytest.approx(alone.latency_ns, rel=0.03)


def test_sixteen_write_streams_collapse_by_amplification(host, tmp_path):
    few, many = (RUN[host](Streams("ntstore", threads), tmp_path) for threads in (2, 16))
    loss = many.bandwidth_gb_s / few.bandwidth_gb_s
    assert loss < 0.65
    growth = many.counters["amplification.write"] / few.counters["amplification.write"]
    assert growth == pytest.approx(1 / loss, rel=0.2)


@pytest.mark.parametrize(
    ("changes", "counter"),
    [
        (("home=1",), "upi."),
        (("pmem.mode=memory",), "dram_cache.misses"),
        (("machine=cxl-optane", "memory=cxl"), "cxl."),
        (("machine=cxl-flash", "memory=cxl"), "flash.senses"),
        (("memory=tiered",), "tiering.slow_bytes"),
        (("machine=cxl-dram", "memory=cxl", "cxl.switches=1"), "cxl.switch_up_utilisation"),
    ],
)
def test_links_and_memory_mode_carry_the_traffic(host, changes, counter, tmp_path):
    def count(streams):
        counters = RUN[host](streams, tmp_path).counters
        return sum(value for name, value in counters.items() if counter in name)

    assert count(replace(BRIEF, changes=changes)) > 0 == count(BRIEF)


@pytest.mark.parametrize(
    "change",
    ["machine=nowhere", "pmem.dims=1", "pmem.dimms=many", "memory=cxl", "backlg=1", "plugin=no.so"],
)
def test_a_bad_parameter_is_named(host, change, tmp_path):
    with pytest.raises(launch.HostError) as failure:
        RUN[host](replace(BRIEF, changes=(change,)), tmp_path)
    key, value = change.split("=")
    message = str(failure.value).partition("\n")[2]
    assert (value if key in ("machine", "memory", "plugin") else key) in message
    assert "Traceback" not in message
    assert "BACKTRACE" not in message


def with_plugin(source, *changes, cli, tmp_path):
    cli("policies", "--plugin", launch.CHECKOUT / source, "--out", "plugin.so")
    return Streams("ntstore", 16, changes=(*ONE_DIMM, f"plugin={tmp_path}/plugin.so", *changes))


def test_a_compiled_policy_removes_the_collapse(host, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    loaded = with_plugin("examples/policies/xpline_first.cpp", cli=cli, tmp_path=tmp_path)
    chosen = replace(loaded, changes=(*loaded.changes, "controller.scheduler=xpline-first"))
    before, after = (RUN[host](streams, tmp_path) for streams in (loaded, chosen))
    assert after.bandwidth_gb_s > 1.8 * before.bandwidth_gb_s
    assert after.counters["amplification.write"] < 1.1


def test_a_policys_impossible_choice_is_named(host, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    idle = "controller.scheduler=idle"
    streams = with_plugin("tests/policies/faulty.cpp", idle, cli=cli, tmp_path=tmp_path)
    with pytest.raises(launch.HostError, match=r"the policy controller\.scheduler = idle waits"):
        RUN[host](streams, tmp_path)


def test_more_addresses_than_capacity_are_an_error_unless_they_wrap(host, tmp_path):
    small = replace(BRIEF, threads=4, changes=(*ONE_DIMM, "pmem.dimm_capacity=1G"))
    with pytest.raises(launch.HostError, match="set wrap"):
        RUN[host](small, tmp_path)
    wrapped = RUN[host](replace(small, changes=(*small.changes, "wrap=true")), tmp_path)
    assert wrapped.bandwidth_gb_s > 0


def test_the_examples_of_the_manual_run(host, tmp_path):
    examples = manual.EXAMPLE.findall(manual.with_fresh_examples(f"reference/{host}.md", tmp_path))
    assert examples
    assert not any(example.splitlines()[-1].startswith("$") for example in examples)
