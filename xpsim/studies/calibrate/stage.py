"""One search of a plan: which values it frees, on which rows, and at what cost."""

import re
from collections.abc import Collection, Mapping, Sequence
from fnmatch import fnmatchcase

from pydantic import BaseModel, ConfigDict, Field

from xpsim.engine.simulation import MAX_PRECISION, MIN_PRECISION
from xpsim.formats.units import quoted, suggestion
from xpsim.formats.yamlfile import Node
from xpsim.measurements.row import Row
from xpsim.measurements.selection import select
from xpsim.studies.calibrate.bounds import Bounds, read_value

WEIGHTS = {
    "throughput": 1.0,
    "latency": 1.0,
    "write_latency": 0.5,
    "p99_latency": 0.3,
    "write_amplification": 0.5,
    "read_amplification": 0.5,
    "far_over_near": 0,
    "flops": 1.0,
    "peak_bandwidth": 1.0,
    "stall": 0.5,
    "stall_interval": 0.5,
}
"""How much a row of each metric counts, unless the stage says otherwise."""

_OLD_NAMES = {"generations": "rounds", "population": "probes"}


class _Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    where: str = ""
    """A condition on the rows; see docs/reference/expressions.md."""
    machines: tuple[str, ...] = ()
    """Whose rows are fitted. Empty: those of the plan's machine, or of all in a joint plan."""
    sample: int = Field(60, ge=1, le=100_000)
    """Simulations for each trial of values."""
    shares: dict[str, float] = {}
    """A machine's share of the sample, against 1 for each that is not named."""
    resample: bool = True
    """Whether each round simulates with another seed."""
    precision: float = Field(0.3, ge=MIN_PRECISION, le=MAX_PRECISION)
    rounds: int = Field(20, ge=0, le=10_000)
    probes: int = Field(10, ge=4, le=1000)
    """Trials in each round from which the slopes are found."""
    survey: int | None = Field(None, ge=4, le=1000)
    """The probes of the first round, which has no earlier ones to draw on. None: twice as many."""
    spread: float = Field(0.15, gt=0, le=1)
    """How far a value is expected to move in the first round, as a share of its range."""
    prior: float = Field(0.3, gt=0, le=10)
    """The prior expects a value to lie about this share of its range from its start."""
    weights: dict[str, float] = {}
    meanwhile: dict[str, str] = {}
    """Values that hold only during the stage, such as a small cache that is quick to warm."""


class Stage(_Settings):
    """The settings, and the values that are free."""

    name: str
    place: str
    bounds: tuple[Bounds, ...]

    def weight(self, metric: str) -> float:
        """How much a row of that metric counts."""
        return self.weights.get(metric, WEIGHTS.get(metric, 1))

    def rows(self, rows: Sequence[Row], servers: Collection[str]) -> list[Row]:
        """Those of the rows that it may fit. `servers` stands in if it names no machines."""
        wanted = self.machines or servers
        rows = [row for row in rows if row.server.machine in wanted and not row.held_out]
        return [row for row in select(rows, self.where, self.place) if self.weight(row.metric.name)]

    def freeing(self, ranges: Sequence[Bounds]) -> "Stage":
        """The same with other free values."""
        return self.model_copy(update={"bounds": tuple(ranges)})


def matching(ranges: Sequence[Bounds], patterns: Collection[str]) -> list[Bounds]:
    """Those whose key, owner or both match a pattern, such as `dimm.*` or `ice-lake:cpu.*`."""
    return [
        bounds
        for bounds in ranges
        for names in [(bounds.key, bounds.owner, bounds.name)]
        if any(fnmatchcase(name, pattern.lower()) for name in names for pattern in patterns)
    ]


def read_entries(node: Node, what: str, more: Collection[str] = ()) -> dict[str, Node]:
    """The settings that a node states, under today's names, and any of `more`."""
    entries = node.mapping(what, (*_Settings.model_fields, *_OLD_NAMES, *more))
    return {_OLD_NAMES.get(key, key): item for key, item in entries.items()}


def read_stage(name: str, node: Node, entries: Mapping[str, Node], free: Sequence[Bounds]) -> Stage:
    """A stage from the settings among the entries."""
    if not re.fullmatch(r"[a-z0-9_-]{1,40}", name):
        raise node.error(f"a stage named {quoted(name)}; expected a-z, 0-9, '-' and '_'")
    stated = {key: item for key, item in entries.items() if key in _Settings.model_fields}
    settings = Node(stated, node.place).validate(_Settings)
    for metric, weight in settings.weights.items():
        weights = entries["weights"]
        if metric not in WEIGHTS:
            raise weights.error(f"no metric {quoted(metric)}; {suggestion(metric, WEIGHTS)}")
        if weight < 0:
            raise weights.error(f"the weight of {metric} is negative")
    if min(settings.shares.values(), default=1) <= 0:
        raise entries["shares"].error("expected each share to be above 0")
    for key in settings.meanwhile:
        read_value(key, entries["meanwhile"].mapping("meanwhile")[key])
    place = entries.get("where", node).place
    return Stage(name=name, place=place, bounds=tuple(free), **settings.model_dump())
