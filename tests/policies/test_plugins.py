"""A user's own policy: compiled once, varied like a parameter, and told clearly what is wrong."""

import csv
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

import xpsim
from xpsim import InputError, Machine, _core

pytestmark = pytest.mark.filterwarnings("ignore::xpsim.CalibrationWarning")

EXAMPLE = Path(__file__).parents[2] / "examples" / "policies" / "xpline_first.cpp"
FAULTY = Path(__file__).with_name("faulty.cpp")
WRITES = ("sweep", "--op", "ntstore", "--fence", "none", "--set", "pmem.dimms=1")
QUICK = ("--precision", 0.05)
SMALLEST = """#include "xpsim_policy.h"
struct Mine : xpsim::Scheduler {
  std::size_t pick(xpsim::WriteQueue& waiting) override { return waiting.has_room(0) ? 0 : kWait; }
};
XPSIM_POLICY(Mine, "mine", "In order.");
"""


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    """The tests share what they compile, and leave the user's cache alone."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "plugin-cache"))


def rates(path):
    with path.open() as file:
        rows = list(csv.DictReader(file))
    return {
        (r["controller.scheduler"], int(r["threads"])): float(r["bandwidth_gb_s"]) for r in rows
    }


def test_the_example_is_short_and_removes_most_of_the_collapse(cli, tmp_path):
    assert len(EXAMPLE.read_text().splitlines()) <= 50
    both = ("--set", "controller.scheduler=overtaking,xpline-first")
    cli(*WRITES, "--threads", "2,16", *both, "--plugin", EXAMPLE, "--csv", "out.csv")
    rate = rates(tmp_path / "out.csv")
    assert rate["overtaking", 16] < 0.5 * rate["overtaking", 2]
    assert rate["xpline-first", 16] > 0.9 * rate["overtaking", 2]


def test_policies_lists_the_shipped_ones_and_a_plugins_only_when_it_is_given(cli):
    with_example = cli("policies", "--plugin", EXAMPLE).stdout
    shipped = cli("policies").stdout
    for name in ("lru", "fifo", "random", "in-order", "coalescing", "xor", "next-xpline"):
        assert f"\n{name} " in shipped
    assert "dimm.write_policy (default spare-recent)" in shipped
    assert "dimm.write_grace" in shipped
    for name in ("xpline-first", "xpline_first.run"):
        assert name in with_example and name not in shipped


def test_explore_varies_shipped_and_loaded_policies(cli):
    choices = ("--set", "controller.scheduler=overtaking,xpline-first")
    choices += ("--set", "dimm.write_policy=lru,spare-recent", "--set", "xpline_first.run=1,4")
    arguments = (*WRITES[1:], "--threads", 16, *choices, "--plugin", EXAMPLE, "--no-store")
    cli("explore", *arguments, "--csv", "out.csv", *QUICK)
    with Path("out.csv").open() as file:
        designs = list(csv.DictReader(file))
    assert len(designs) == 8
    best = max(designs, key=lambda design: float(design["bandwidth_gb_s"]))
    worst = min(designs, key=lambda design: float(design["bandwidth_gb_s"]))
    assert (best["controller.scheduler"], worst["controller.scheduler"]) == (
        "xpline-first",
        "overtaking",
    )


def test_a_machine_file_can_name_a_plugins_policy(cli, tmp_path):
    text = "format = 1\nbase = fast20\ncontroller.scheduler = xpline-first\nxpline_first.run = 7\n"
    (tmp_path / "my.machine").write_text(text)
    assert "my.machine:3: controller.scheduler" in cli("machines", "my.machine", status=2).stderr
    assert "xpline_first.run" in cli("machines", "my.machine", "--plugin", EXAMPLE).stdout


def test_python_loads_a_plugin_for_later_machines_alone():
    earlier = Machine.load()
    xpsim.load_plugin(EXAMPLE)
    xpsim.load_plugin(EXAMPLE)
    assert xpsim.policies()[-1].name == "xpline-first"
    assert xpsim.parameters()["xpline_first.run"].default == 4
    assert Machine.load(changes={"xpline_first.run": 2})["cxl.xpline_first.run"] == 2
    with pytest.raises(InputError, match="unknown parameter"):
        earlier.replace({"xpline_first.run": 2})


def test_it_is_compiled_once(tmp_path, monkeypatch):
    library = xpsim.load_plugin(EXAMPLE)
    (tmp_path / "copy.cpp").write_bytes(
        b"\xef\xbb\xbf" + EXAMPLE.read_bytes().replace(b"\n", b"\r\n")
    )
    monkeypatch.setenv("PATH", str(tmp_path))
    assert xpsim.load_plugin(tmp_path / "copy.cpp") == library
    (tmp_path / "new.cpp").write_text(SMALLEST + "// Never compiled.")
    with pytest.raises(
        InputError, match=r"new.cpp: cannot compile it: .*expected a C\+\+ compiler"
    ):
        xpsim.load_plugin(tmp_path / "new.cpp")


def test_an_edit_takes_effect_and_is_not_answered_from_the_store(cli, tmp_path, monkeypatch):
    calls, real = [], _core.simulate
    monkeypatch.setattr(_core, "simulate", lambda *given: calls.append(given) or real(*given))

    def run(source):
        (tmp_path / "mine.cpp").write_text(source)
        mine = ("--plugin", "mine.cpp", "--set", "controller.scheduler=mine", "--store", "store")
        return cli(*WRITES, "--threads", 16, *mine, *QUICK).stdout

    assert run(SMALLEST) == run(SMALLEST)
    assert len(calls) == 1
    assert run(SMALLEST.replace("? 0 :", "? waiting.size() / 2 :")) != run(SMALLEST)
    assert len(calls) == 2


def test_a_pickled_machine_brings_its_plugin_to_another_process(tmp_path):
    (tmp_path / "mine.cpp").write_text(SMALLEST)
    xpsim.load_plugin(tmp_path / "mine.cpp")
    machine = Machine.load(changes={"controller.scheduler": "mine"})
    (tmp_path / "mine.cpp").unlink()
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer).text('controller.scheduler'))"
    printed = subprocess.check_output([sys.executable, "-c", code], input=pickle.dumps(machine))
    assert printed == b"mine\n"


def test_a_pickled_machines_device_still_follows_the_host():
    machine = pickle.loads(pickle.dumps(Machine.load()))
    assert machine.replace({"dram.latency": 77})["cxl.dram.latency"] == 77


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ("has_room", "hasroom", "mine.cpp:3:"),
        ("return waiting.has_room(0) ? 0 : kWait;", "", "mine.cpp:3:"),
        ("waiting) override", "waiting) const", "lacks a method of its interface"),
        ("override {", "override;\n  std::size_t other(xpsim::WriteQueue& waiting) {", "Mine"),
        ('"mine"', '"in-order"', "mine.cpp: controller.scheduler already has a policy named in-or"),
        ("XPSIM_POLICY", "// ", "mine.cpp: it has no policy; expected XPSIM_POLICY("),
        (
            '"In order."',
            '"", {{"dimm.xpline", xpsim::Parameter::Kind::kCount, 1, 1, 2, ""}}',
            "mine.cpp: there is already a parameter dimm.xpline",
        ),
    ],
    ids=[
        "misspelt",
        "no return",
        "wrong method",
        "no body",
        "taken name",
        "no policy",
        "taken key",
    ],
)
def test_a_plugin_that_cannot_be_loaded_is_a_clear_error(cli, tmp_path, old, new, error):
    (tmp_path / "mine.cpp").write_text(SMALLEST.replace(old, new))
    assert error in cli("policies", "--plugin", "mine.cpp", status=2).stderr
    assert "mine" not in cli("policies").stdout


def test_a_plugin_may_use_constants_and_templates_and_keep_its_setup(cli, tmp_path):
    (tmp_path / "mine.cpp").write_text("""#include "xpsim_policy.h"
const std::string kKey = "ahead.xplines";
const std::vector<xpsim::Parameter> kOwn = {{kKey, xpsim::Parameter::Kind::kCount, 1, 0, 9, ""}};
template <int kStep> struct Ahead : xpsim::DimmPrefetcher {
  explicit Ahead(const xpsim::Setup& given) : setup(given) {}
  void observe(const xpsim::DimmRead& read, std::vector<std::uint64_t>& wanted) override {
    if (setup.get(kKey) > 0) wanted.push_back(read.xpline + kStep);
  }
  xpsim::Setup setup;
};
XPSIM_POLICY(Ahead<1>, "ahead", "", kOwn);
""")
    xpsim.load_plugin("mine.cpp")
    settings = {"dimm.prefetcher": "ahead", "ahead.xplines": [0, 1]}
    sweep = xpsim.sweep("load", settings=settings, runner=xpsim.Runner(precision=0.05))
    off, on = (result.counters["read_buffer.prefetches"] for result in sweep.results)
    assert off == 0 < on


def test_two_plugins_cannot_share_a_name(cli, tmp_path):
    (tmp_path / "mine.cpp").write_text(SMALLEST.replace('"mine"', '"xpline-first"'))
    error = cli("policies", "--plugin", EXAMPLE, "--plugin", "mine.cpp", status=2).stderr
    assert "mine.cpp: controller.scheduler already has a policy named xpline-first" in error


def test_what_is_no_source_is_refused(cli):
    assert (
        "nowhere.cpp: cannot read it" in cli("policies", "--plugin", "nowhere.cpp", status=2).stderr
    )
    assert "expected one --plugin" in cli("policies", "--out", "x.so", status=2).stderr
    assert "ends in .so" in cli("policies", "--plugin", EXAMPLE, "--out", "x.cpp", status=2).stderr
    cli("policies", "--plugin", EXAMPLE, "--out", "x.so")
    assert "expected its C++ source" in cli("policies", "--plugin", "x.so", status=2).stderr


def test_a_plugin_that_was_compiled_for_an_earlier_interface_is_refused(tmp_path):
    (tmp_path / "old.cpp").write_text('extern "C" const void* xpsim_policies_1() { return 0; }')
    subprocess.run(["c++", "-shared", "-fPIC", "old.cpp", "-o", "old.so"], cwd=tmp_path, check=True)
    with pytest.raises(InputError, match="compiled for an earlier xpsim; compile its source again"):
        _core.Machine().add_plugin(str(tmp_path / "old.so"))


def test_a_plugin_can_schedule_the_media(cli):
    choice = ("--plugin", FAULTY, "--set", "media.scheduler=undecided")
    error = cli("sweep", "--op", "clwb", "--threads", 16, *choice, *QUICK, status=2)
    assert "the policy media.scheduler = undecided failed: cannot decide" in error.stderr


IMPOSSIBLE = [
    ("dimm.read_policy", "no-such-entry", "chose entry -1 of "),
    ("dimm.write_policy", "no-such-entry", "chose entry -1 of "),
    ("dimm.write_policy", "always-first", "chose entry 0, which is leaving"),
    ("dimm.write_policy", "throws", "failed: out of ideas"),
    ("dimm.write_policy", "undeclared", "failed: it does not declare the parameter 'my.depth'"),
    ("controller.scheduler", "past-the-end", "picked place "),
    ("controller.scheduler", "peeks", "failed: it asked for place "),
    ("controller.scheduler", "pushy", "picked a write whose WPQ is full"),
    ("controller.scheduler", "idle", "waits while every WPQ is empty"),
    ("pmem.mapping", "no-such-dimm", "chose DIMM 6; expected 0 to 5"),
    ("pmem.mapping", "one-dimm", "puts two blocks of stripe "),
    ("dimm.prefetcher", "far-off", "wants XPLine 18446744073709551615"),
    ("tiering.policy", "no-such-victim", "chose the victim 16 of only 16 candidates"),
    ("tiering.policy", "restless", "scans with a period that is not positive"),
]


def test_an_impossible_choice_names_the_policy_and_the_fault(cli):
    for key, name, fault in IMPOSSIBLE:
        choice = ("--plugin", FAULTY, "--set", f"{key}={name}")
        choice += ("--memory", "tiered") * (key == "tiering.policy")
        error = cli("sweep", "--op", "load,ntstore", "--threads", 16, *choice, *QUICK, status=2)
        assert f"error: the policy {key} = {name} {fault}" in error.stderr
