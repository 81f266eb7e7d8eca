"""A file of queries: the arguments of a run in YAML, where each list is an axis."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from os import PathLike
from pathlib import Path

from xpsim.engine.jobs import Plan, Setup
from xpsim.engine.table import ResultTable, Row, reasons
from xpsim.engine.workload import Memory
from xpsim.formats.errors import InputError
from xpsim.formats.writers import write_json
from xpsim.formats.yamlfile import Node, read_yaml
from xpsim.workloads.ssb.queries import QUERIES
from xpsim.workloads.ssb.study import StarQuery
from xpsim.workloads.subject import Outcome, Subject

FORMAT = 1
MAX_POINTS = 10_000
_KEYS = [key for key in StarQuery.model_fields if key != "memory"]


@dataclass(frozen=True)
class SsbResults(ResultTable):
    """A row for each point of the file."""

    axes: Sequence[str]
    """The query, and the other arguments that the file varies."""

    def to_json(self, path: str | PathLike[str]) -> None:
        """Writes every row."""
        write_json(path, {"format": FORMAT, "points": self.rows})


class QueryFile(Subject):
    """Each point of the file is a run."""

    judged_by, shown = StarQuery.judged_by, StarQuery.shown

    def __init__(self, path: Path, memory: Memory = "pmem") -> None:
        root = read_yaml(path)
        given = root.mapping("a file of queries", _KEYS)
        # Points of one query stand together, since they share the work of its joins.
        axes = {"query": [Node(name, root.place) for name in QUERIES]}
        axes |= {key: _values(key, node) for key, node in given.items()}
        if (count := math.prod(map(len, axes.values()))) > MAX_POINTS:
            raise root.error(f"a grid of {count} points; the limit is {MAX_POINTS}")
        fixed = {"memory": Node(memory, root.place)}
        self.points = [
            Node(dict(zip(axes, values, strict=True)) | fixed, root.place).validate(StarQuery)
            for values in product(*axes.values())
        ]
        self.name, self.runs = path.name, count
        self._axes = [key for key, values in axes.items() if values[1:] or key == "query"]
        self._root, self._given = root, given

    def outcomes(self, setup: Setup) -> Plan[list[Outcome]]:
        try:
            plans = [point.outcomes(setup) for point in self.points]
        except InputError as error:
            named = (node for key, node in self._given.items() if key in str(error))
            raise next(named, self._root).error(str(error)) from None
        return Plan([job for plan in plans for job in plan.jobs], list, plans[0].warnings)

    def table(self, setup: Setup) -> Plan[SsbResults]:
        def finish(outcomes: list[Outcome]) -> SsbResults:
            rows = [
                {"machine": setup.machine.name, **point.on(setup.machine).model_dump()}
                | outcome.figures
                | reasons(outcome.result)
                for point, outcome in zip(self.points, outcomes, strict=True)
            ]
            results = [outcome.result for outcome in outcomes]
            return SsbResults(rows, results, self._axes, names=list(map(self._name, rows)))

        return self.outcomes(setup).then(finish)

    def _name(self, row: Row) -> str:
        others = (f"{axis.replace('_', ' ')} {row[axis]}" for axis in self._axes[1:])
        return ", ".join([f"Q{row['query']}", *others])


def _values(key: str, node: Node) -> list[Node]:
    values = node.value if isinstance(node.value, list) else [node]
    if not values:
        raise node.error(f"{key} has no values; expected at least one")
    return [Node(value.text(key).lower(), value.place) for value in values]
