"""A plan says which parameters are fitted, within which bounds, on which rows and in what order."""

import math
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from xpsim.engine.machine import Machine, parameters
from xpsim.engine.simulation import MAX_PRECISION, MIN_PRECISION
from xpsim.formats.errors import InputError
from xpsim.formats.paths import data_directory
from xpsim.formats.units import quoted, suggestion
from xpsim.formats.yamlfile import Node, read_yaml

OWN_PLAN = "perma-bench"
"""The plan for a user's own results."""

WEIGHTS = {
    "throughput": 1.0,
    "latency": 1.0,
    "write_latency": 0.5,
    "p99_latency": 0.3,
    "write_amplification": 0.5,
    "read_amplification": 0.5,
    "far_over_near": 0,
}
"""How much a row of each metric counts, unless the stage says otherwise."""


def plain(value: float) -> float:
    """A whole number as an int, since a parameter that is a count refuses "6.0"."""
    return int(value) if value == int(value) else value


@dataclass(frozen=True)
class Bounds:
    """A parameter's range in its declared unit. The search sees it as 0 to 1."""

    key: str
    low: float
    high: float
    step: float = 0
    """Values are multiples of this. 0: any value."""

    def position(self, value: float) -> float:
        """Where the value lies. The scale is logarithmic unless the range includes 0."""
        value = self.inside(value)
        if self.low > 0:
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)

    def value(self, position: float) -> float:
        """The allowed value nearest to a position."""
        if self.low > 0:
            return self.nearest(self.low * (self.high / self.low) ** position)
        return self.nearest(self.low + position * (self.high - self.low))

    def nearest(self, value: float) -> float:
        """The nearest allowed value: a multiple of the step, or one of four digits."""
        if self.step:
            return self.inside(float(f"{round(value / self.step) * self.step:.13g}"))
        return self.inside(float(f"{value:.4g}"))

    def inside(self, value: float) -> float:
        """The value, or the bound that it exceeds."""
        return plain(min(max(value, self.low), self.high))

    def around(self, value: float) -> "Bounds":
        """These bounds, widened to hold the value."""
        return replace(self, low=min(self.low, value), high=max(self.high, value))


class _Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    where: str = ""
    """A condition on the rows; see docs/expressions.md."""
    machines: tuple[str, ...] = ()
    """Whose rows are fitted. Empty: those of the plan's machine."""
    sample: int = Field(60, ge=1, le=100_000)
    """Simulations for each candidate."""
    resample: bool = True
    """Whether each generation gets other rows and another seed."""
    precision: float = Field(0.3, ge=MIN_PRECISION, le=MAX_PRECISION)
    generations: int = Field(20, ge=0, le=10_000)
    population: int = Field(10, ge=4, le=1000)
    spread: float = Field(0.15, gt=0, le=1)
    """The first generation's standard deviation, as a share of each range."""
    weights: dict[str, float] = {}
    meanwhile: dict[str, str] = {}
    """Values that hold only during the stage, such as a small cache that is quick to warm."""


class Stage(_Settings):
    """One run of CMA-ES."""

    name: str
    place: str
    bounds: tuple[Bounds, ...]

    def weight(self, metric: str) -> float:
        """How much a row of that metric counts."""
        return self.weights.get(metric, WEIGHTS.get(metric, 1))


@dataclass(frozen=True)
class Plan:
    """Stages that run in order, each from the values that the one before it found."""

    name: str
    machine: str | None
    """Whose rows it fits, starting from that machine. None: a user's own."""
    stages: tuple[Stage, ...]


class _Header(BaseModel):
    format: Literal["1"]
    machine: str | None = None


def shipped_plans() -> dict[str, Path]:
    """The plans that come with xpsim, by name."""
    return {path.stem: path for path in sorted(data_directory("calibration").glob("plans/*.yaml"))}


def read_plan(name: str | Path) -> Plan:
    """Reads a shipped plan by name, or a plan file by path."""
    path = shipped_plans().get(str(name), Path(name))
    if not path.suffix and not path.is_file():
        raise InputError(f"no plan {quoted(name)}; {suggestion(str(name), shipped_plans())}")
    root = read_yaml(path)
    entries = root.mapping("a plan", ("format", "machine", "defaults", "stages"))
    header = Node(entries, root.place).validate(_Header)
    if "stages" not in entries or not entries["stages"].value:
        raise root.error("expected 'stages', with a name and 'parameters' for each stage")
    settings = tuple(_Settings.model_fields)
    defaults = entries["defaults"].mapping("defaults", settings) if "defaults" in entries else {}
    listed = entries["stages"].mapping("stages")
    stages = tuple(_stage(name, node, defaults) for name, node in listed.items())
    return Plan(path.stem, header.machine, stages)


def _stage(name: str, node: Node, defaults: dict[str, Node]) -> Stage:
    if not re.fullmatch(r"[a-z0-9_-]{1,40}", name):
        raise node.error(f"a stage named {quoted(name)}; expected a-z, 0-9, '-' and '_'")
    entries = node.mapping(f"stage {name}", (*_Settings.model_fields, "parameters"))
    listed = entries.pop("parameters", None)
    if listed is None or not listed.value:
        raise node.error("expected 'parameters', with lines such as 'pmem.power: [12W, 18W]'")
    entries = defaults | entries
    settings = Node(entries, node.place).validate(_Settings)
    for metric, weight in settings.weights.items():
        weights = entries["weights"]
        if metric not in WEIGHTS:
            raise weights.error(f"no metric {quoted(metric)}; {suggestion(metric, WEIGHTS)}")
        if weight < 0:
            raise weights.error(f"the weight of {metric} is negative")
    for key in settings.meanwhile:
        _value(key, entries["meanwhile"].mapping("meanwhile")[key])
    bounds = [_bounds(key.lower(), item) for key, item in listed.mapping("parameters").items()]
    place = entries.get("where", node).place
    return Stage(name=name, place=place, bounds=tuple(bounds), **settings.model_dump())


def _bounds(key: str, node: Node) -> Bounds:
    if key not in parameters():
        raise node.error(f"no parameter {quoted(key)}; {suggestion(key, parameters())}")
    kind = parameters()[key].kind
    if kind in ("flag", "choice"):
        raise node.error(f"{key} is no number, so it cannot be fitted")
    items = node.sequence(key)
    if len(items) not in (2, 3):
        raise node.error(f"expected [low, high] or [low, high, step] for {key}")
    low, high = (_value(key, item) for item in items[:2])
    step = 1.0 if kind in ("count", "size") else 0.0
    if len(items) == 3:
        text = items[2].text(key)
        if not re.fullmatch(r"[0-9]{1,15}(\.[0-9]{1,9})?", text) or not (step := float(text)):
            raise items[2].error(f"expected the step of {key} as a positive number without a unit")
    if not low < high:
        raise node.error(f"expected the lower bound of {key} first")
    return Bounds(key, low, high, step)


def _value(key: str, node: Node) -> float:
    """A bound is read as a machine file's value is, but need not suit the other parameters."""
    native = Machine.load().native.copy()
    try:
        native.set(key, node.text(key))
    except InputError as error:
        raise node.error(str(error)) from None
    return float(native.get(key))
