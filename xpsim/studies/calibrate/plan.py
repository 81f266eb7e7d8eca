"""A plan says which parameters are fitted, within which bounds, on which rows and in what order.

One of format 1 fits one machine. One of format 2, a joint plan, fits all parts and platforms.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from xpsim.engine.machine import Fit, shipped_machines, shipped_parts, unlisted_machines
from xpsim.formats.errors import InputError
from xpsim.formats.paths import data_directory
from xpsim.formats.units import quoted, suggestion
from xpsim.formats.yamlfile import Node, read_yaml
from xpsim.studies.calibrate.bounds import Bounds, read_ranges, read_value
from xpsim.studies.calibrate.stage import Stage, matching, read_entries, read_stage

OWN_PLAN = "perma-bench"
"""The plan for a user's own results."""
JOINT_PLAN = "joint"
"""The plan that derives the shipped values."""
PLATFORM_VALUES = 4
"""How many fitted values a machine may have besides those of its parts."""

_JOINT_KEYS = ("values", "platform", "warm", "ensemble", "rivals", "left_out", "own", "without")


@dataclass(frozen=True)
class Plan:
    """Stages that run in order, each from the values that the one before it found."""

    name: str
    machine: str | None
    """Whose rows it fits, starting from that machine. None: a user's own, or all."""
    stages: tuple[Stage, ...]


@dataclass(frozen=True)
class Rival:
    """Another explanation of the data: choices that are fixed, and a search from the best fit."""

    description: str
    fixed: Fit
    stage: Stage


class Ensemble(BaseModel):
    """Which other fits are kept."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    draws: int = Field(0, ge=0, le=100)
    tolerance: float = Field(0.005, ge=0)
    """By how much a draw's loss may exceed that of the best fit."""
    rival_tolerance: float = Field(0.015, ge=0)


@dataclass(frozen=True)
class JointPlan(Plan):
    """A plan for all parts and platforms at once."""

    values: tuple[Bounds, ...]
    warm: Stage
    """The short search that starts from the shipped values."""
    ensemble: Ensemble
    rivals: tuple[Rival, ...]
    left_out: Stage
    """The search that is repeated without a family or a server."""
    families: str
    """A condition on the rows whose families are left out in turn."""
    own: Stage
    """The search for one server's platform from a few rows. Its values have no owner."""
    without: tuple[str, ...] = ()
    """The machines whose rows it leaves to another plan."""


class _Header(BaseModel):
    format: Literal["1", "2"]
    machine: str | None = None


def shipped_plans() -> dict[str, Path]:
    """The plans that come with xpsim, by name."""
    return {path.stem: path for path in sorted(data_directory("calibration").glob("plans/*.yaml"))}


def platforms() -> list[str]:
    """The machines whose files a joint plan may fit."""
    return [*shipped_machines(), *unlisted_machines()]


def read_plan(name: str | Path) -> Plan:
    """Reads a shipped plan by name, or a plan file by path."""
    path = shipped_plans().get(str(name), Path(name))
    if not path.suffix and not path.is_file():
        raise InputError(f"no plan {quoted(name)}; {suggestion(str(name), shipped_plans())}")
    root = read_yaml(path)
    common = ("format", "defaults", "stages")
    entries = root.mapping("a plan", (*common, "machine", *_JOINT_KEYS))
    header = Node(entries, root.place).validate(_Header)
    own = _JOINT_KEYS if header.format == "2" else ("machine",)
    root.mapping(f"a plan of format {header.format}", (*common, *own))
    if "stages" not in entries or not entries["stages"].value:
        raise root.error("expected 'stages', with a name and 'parameters' for each stage")
    defaults = read_entries(entries["defaults"], "defaults") if "defaults" in entries else {}
    if header.format == "2":
        return _joint_plan(path.stem, Node(entries, root.place), defaults)
    listed = entries["stages"].mapping("stages")
    stages = tuple(_stage(name, node, defaults) for name, node in listed.items())
    return Plan(path.stem, header.machine, stages)


def narrowed(stages: Sequence[Stage], only: Collection[str]) -> list[Stage]:
    """The stages with only the values that match a pattern free, if there are patterns."""
    ranges = [bounds for stage in stages for bounds in stage.bounds]
    for pattern in only:
        _require_match(ranges, pattern, "--only")
    return [stage.freeing(matching(stage.bounds, only or ["*"])) for stage in stages]


def _stage(name: str, node: Node, defaults: dict[str, Node]) -> Stage:
    entries = read_entries(node, f"stage {name}", ["parameters"])
    if "parameters" not in entries or not entries["parameters"].value:
        raise node.error("expected 'parameters', with lines such as 'pmem.power: [12W, 18W]'")
    free = read_ranges(entries["parameters"], "parameters")
    return read_stage(name, node, defaults | entries, free)


def _joint_plan(name: str, root: Node, defaults: dict[str, Node]) -> JointPlan:
    entries = {key: Node({}, root.place) for key in _JOINT_KEYS} | root.mapping("a plan")
    platform = read_ranges(entries["platform"], "platform")
    if len(platform) > PLATFORM_VALUES:
        raise entries["platform"].error(f"expected at most {PLATFORM_VALUES} values of a platform")
    values = _values(entries["values"])
    values += [replace(each, owner=owner) for owner in platforms() for each in platform]
    if not values:
        raise root.error("expected 'values' or 'platform', with bounds to fit within")

    def stage(name: str, node: Node, *more: str) -> tuple[Stage, dict[str, Node]]:
        own = read_entries(node, name, ("only", *more))
        free = values
        if "only" in own:
            patterns = [item.text("only") for item in own["only"].sequence("only")]
            for pattern in patterns:
                _require_match(values, pattern, own["only"].place)
            free = matching(values, patterns)
        return read_stage(name, node, defaults | own, free), own

    def rival(name: str, node: Node) -> Rival:
        search, own = stage(name, node, "description", "set", "values")
        if "set" not in own or "description" not in own:
            raise node.error("expected a 'description', and in 'set' what the rival fixes")
        fixed: dict[str, dict[str, str]] = {}
        for owner, lines in _by_part(own["set"], "set"):
            for key, item in lines.mapping("set").items():
                read_value(key, item)
                fixed.setdefault(owner, {})[key.lower()] = item.text(key)
        ranges = [*search.bounds, *(_values(own["values"]) if "values" in own else ())]
        free = {each.name: each for each in ranges if each.key not in fixed.get(each.owner, ())}
        return Rival(
            own["description"].text("description"), fixed, search.freeing([*free.values()])
        )

    left_out, own = stage("left-out", entries["left_out"], "families")
    return JointPlan(
        name,
        None,
        tuple(stage(*entry)[0] for entry in entries["stages"].mapping("stages").items()),
        tuple(values),
        stage("warm", entries["warm"])[0],
        entries["ensemble"].validate(Ensemble),
        tuple(rival(*entry) for entry in entries["rivals"].mapping("rivals").items()),
        left_out,
        own["families"].text("families") if "families" in own else "op == 'chain'",
        stage("own", entries["own"])[0].freeing(platform),
        _machines(entries["without"]) if entries["without"].value else (),
    )


def _machines(node: Node) -> tuple[str, ...]:
    names = tuple(item.text("without") for item in node.sequence("without"))
    for name in names:
        if name not in platforms():
            raise node.error(f"no machine {quoted(name)}; {suggestion(name, platforms())}")
    return names


def _values(node: Node) -> list[Bounds]:
    """If a part's value is stated twice, the later bounds hold."""
    ranges = [
        replace(bounds, owner=owner)
        for owner, lines in _by_part(node, "values")
        for bounds in read_ranges(lines, owner)
    ]
    return [*{bounds.name: bounds for bounds in ranges}.values()]


def _by_part(node: Node, what: str) -> Iterator[tuple[str, Node]]:
    """Each heading lists parts, such as `ddr4, ddr5` or `optane-?00`. Each gets its lines."""
    parts = shipped_parts()
    for heading, lines in node.mapping(what).items():
        for pattern in map(str.strip, heading.lower().split(",")):
            found = [part for part in parts if fnmatchcase(part, pattern)]
            if not found:
                raise lines.error(f"no part {quoted(pattern)}; {suggestion(pattern, parts)}")
            yield from ((part, lines) for part in found)


def _require_match(ranges: Sequence[Bounds], pattern: str, place: str) -> None:
    if not matching(ranges, [pattern]):
        hint = suggestion(pattern, dict.fromkeys(bounds.key for bounds in ranges))
        raise InputError(f"{place}: the plan fits no value like {quoted(pattern)}; {hint}")
