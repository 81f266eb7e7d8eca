"""Lists what the xpsim that Python imports offers to its users, as facts under topics.

It runs under release 0.1.0 and under today's code. The facts of an argument or a flag are its name,
`name@position`, `name=default`, and `name!` if it is required.
"""

import csv
import dataclasses
import enum
import inspect
import json
import typing
import warnings
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import pandas
import typer

import xpsim
import xpsim.cli

RUNNER = xpsim.Runner(precision=0.01)
MEMORY_MODE = {"pmem.mode": "memory", "dram.capacity": "64M"}

# Each of these keeps its points in its runner's store.
STUDIES = {
    "sweep": lambda files, runner: xpsim.sweep("ntstore", runner=runner),
    "trace": lambda files, runner: xpsim.explore(
        files / "traces/vans.trace", format="vans", settings={"pmem.dimms": [1, 2]}, runner=runner
    ),
}

# These attributes are public, but the manual promises nothing about what is inside them.
_OPAQUE = ("native", "notes", "dataset", "panels", "sections")


def survey(files, scratch):
    """`files` is the folder of the release's files, which serve as inputs."""
    facts = defaultdict(set)
    _names(facts)
    _command(facts, "xpsim", typer.main.get_command(xpsim.cli._application("")))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        _counters(facts)
        for name, result in _results(files, scratch).items():
            _contents(facts, name, result)
            _outputs(facts, name, result, scratch)
    return {topic: sorted(facts[topic]) for topic in sorted(facts) if facts[topic]}


def broken(then, now):
    """A line for each fact that is gone, and for each argument that callers now have to give."""
    lines = []
    for topic in then:
        old, new = set(then[topic]), set(now.get(topic, ()))
        lines += [f"{topic} lost {fact}" for fact in sorted(old - new) if not fact.endswith("!")]
        lines += [f"{topic} requires {fact[:-1]}" for fact in sorted(new - old) if fact[-1] == "!"]
    return lines


def arguments(function):
    """The facts of a function's arguments. `()` says that it can be called."""
    facts = {"()"}
    given = [
        each for each in inspect.signature(function).parameters.values() if each.name != "self"
    ]
    for position, each in enumerate(given):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            facts.add(f"*@{position}" if each.kind == each.VAR_POSITIONAL else "**")
            continue
        if each.kind != each.POSITIONAL_ONLY:
            facts.add(each.name)
        if each.kind != each.KEYWORD_ONLY:
            facts.add(f"{each.name}@{position}")
        if each.default is each.empty:
            facts.add(f"{each.name}!")
        else:
            default = "a function" if callable(each.default) else repr(each.default)
            facts.add(f"{each.name}={default}")
    return facts


def _names(facts):
    facts["names"] = {*xpsim.__all__, *{"__version__"} & set(vars(xpsim))}
    for name in xpsim.__all__:
        thing = getattr(xpsim, name)
        if isinstance(thing, enum.EnumMeta):
            facts[name] = {f"{member.name}={member.value}" for member in thing}
        elif inspect.isclass(thing) and issubclass(thing, Exception):
            facts[f"bases of {name}"] = {base.__name__ for base in thing.__mro__}
        else:
            facts[f"{name}()"] = arguments(thing)
            if inspect.isclass(thing):
                _members(facts, name, thing)
    _members(facts, "fetched", typing.get_type_hints(xpsim.fetch_measurements)["return"])
    for key, parameter in xpsim.parameters().items():
        choices = (f"{choice}@{position}" for position, choice in enumerate(parameter.choices))
        facts["parameters"] |= {
            f"{key}: {fact}" for fact in (*choices, parameter.unit or "no unit")
        }
    facts["machines"] = set(xpsim.shipped_machines())
    facts["findings"] = set(xpsim.shipped_findings())
    facts["trace formats"] = set(xpsim.trace_formats())
    checkout = Path(xpsim.__file__).parents[1]
    facts["plans"] = {plan.stem for plan in checkout.glob("calibration/plans/*.yaml")}


def _members(facts, topic, thing):
    """Notes the attributes and methods of a class or an object, and returns the attributes."""
    names = {name for name in dir(thing) if not name.startswith("_") or name == "__getitem__"}
    if dataclasses.is_dataclass(thing):
        names |= {field.name for field in dataclasses.fields(thing) if field.name[0] != "_"}
    facts[topic] |= names
    members = {name: getattr(thing, name, None) for name in names}
    for name, member in members.items():
        if inspect.isfunction(member) or inspect.ismethod(member):
            facts[f"{topic}.{name}()"] = arguments(member)
    return {name: member for name, member in members.items() if not callable(member)}


def _command(facts, topic, command):
    positional = [each for each in command.params if each.param_type_name == "argument"]
    for each in command.params:
        names = [f"argument {positional.index(each)}"] if each in positional else each.opts
        traits = {
            "": True,
            "!": each.required,
            f"={each.default}": each.default is not None and not each.required,
            " takes no value": getattr(each, "is_flag", False),
            " repeats": each.multiple or each.nargs == -1,
        }
        for name in (*names, *each.secondary_opts):
            facts[topic] |= {name + trait for trait, applies in traits.items() if applies}
    for name, subcommand in getattr(command, "commands", {}).items():
        facts[topic].add(name)
        _command(facts, f"{topic} {name}", subcommand)


def _counters(facts):
    """Which counters there are depends on the parts that a machine has."""
    machines = {name: xpsim.Machine.load(name) for name in ("barlow-256", "cxl-dram", "cxl-optane")}
    machines["Memory Mode"] = xpsim.Machine.load("apache-128", MEMORY_MODE)
    for name, machine in machines.items():
        memory = "cxl" if machine["cxl.devices"] else "pmem"
        (result,) = xpsim.sweep("load", machine=machine, memory=memory, runner=RUNNER).results
        facts[f"counters of {name}"] = set(result.counters.values)


def _results(files, scratch):
    """One of each kind of result, with something in each of its parts."""
    timed = xpsim.Operation((xpsim.Step("load", 64, xpsim.Range(1 << 30, "random")),))
    workload = xpsim.Workload((xpsim.Threads(1, (timed,), timed_every=1),))
    # Single lines of many XPLines make a hot range, and some of them are lost in the crash.
    scattered = xpsim.Accesses(range(0, 1 << 20, 256), xpsim.Op.NTSTORE)
    own = {"data": files / "results.json", "machine": "apache-128", "runner": RUNNER}
    return {
        "parameter": xpsim.parameters()["pmem.power"],
        "Result": xpsim.simulate(workload, precision=0.01),
        "Sweep": xpsim.sweep("load", settings={"pmem.dimms": [1, 2]}, runner=RUNNER),
        "Exploration": xpsim.explore(op="load", threads=[1, 2], size=[64, 256], runner=RUNNER),
        "PermaBenchResults": xpsim.run_permabench(files / "benchmarks.yaml", runner=RUNNER),
        "fio": xpsim.run_fio(files / "jobs.fio", runner=RUNNER),
        "Replay": xpsim.replay_arrays([scattered], crash_at_ns=1000),
        "Verdict": xpsim.reproduce(str(files / "every-kind.yaml"), runner=RUNNER)[0],
        "Validation": xpsim.validate(check=True, baseline=files / "own-baseline.json", **own),
        "Calibration": xpsim.calibrate(
            out=scratch / "fit.machine", plan=files / "plan.yaml", **own
        ),
    }


def _contents(facts, topic, value):
    """Notes the attributes, keys and columns at any depth. A topic is the way to reach them."""
    kind = type(value)
    if kind.__name__ in xpsim.__all__:
        topic = kind.__name__
    if isinstance(value, pandas.DataFrame):
        facts[f"{topic}[]"] |= set(value.columns)
    elif isinstance(value, Mapping):
        facts[f"{topic}[]"] |= set(map(str, value))
        for key, each in value.items():
            _contents(facts, f"{topic}[{key}]", each)
    elif isinstance(value, list | tuple):
        for each in value:
            _contents(facts, topic, each)
    elif kind.__module__.startswith("xpsim."):
        for name, each in _members(facts, topic, value).items():
            if name not in _OPAQUE:
                _contents(facts, f"{topic}.{name}", each)


def _outputs(facts, name, result, scratch):
    """Notes the columns and keys of the files and tables that a result makes."""
    path = scratch / "output"
    for method in sorted({"to_csv", "write_csv", "to_json"} & set(dir(result))):
        getattr(result, method)(path)
        with path.open(encoding="utf-8-sig") as file:
            written = json.load(file) if method == "to_json" else list(csv.DictReader(file))
        _contents(facts, f"{name}.{method}", written)
    for method in {"to_frame", "to_dict", "targets", "summary", "worst"} & set(dir(result)):
        _contents(facts, f"{name}.{method}", getattr(result, method)())
