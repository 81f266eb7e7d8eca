"""Measures how well the joint fit predicts a workload family, or a server, that it has not seen."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property

from xpsim.engine.machine import Machine
from xpsim.engine.table import PrintedTable
from xpsim.formats.errors import InputError
from xpsim.formats.units import quoted, suggestion
from xpsim.measurements.prediction import Machines
from xpsim.measurements.row import Row
from xpsim.measurements.selection import sample, select
from xpsim.studies.calibrate.bounds import by_owner
from xpsim.studies.calibrate.joint import JointFit
from xpsim.studies.calibrate.objective import BALANCE, Objective
from xpsim.studies.calibrate.platform import fit_platform, fitted_machine, usual_platform
from xpsim.studies.calibrate.search import Search
from xpsim.studies.validate.scores import score

GIVEN_ROWS = 20
"""What a server's owner measures, to fit its platform."""
SCORED_ROWS = 150
COLUMNS = ("left out", "metric", "rows", "shipped fit (%)", "without it (%)", "note")


Line = tuple[str, str, int, float, float, str]


def leave_out(fit: JointFit, rows: Sequence[Row], patterns: Collection[str]) -> PrintedTable:
    """Fits again without each family and server that matches a pattern, and scores it."""
    rows = [row for row in rows if row.server.machine in fit.servers]
    study = _Study(fit, rows)
    families = sorted({row.family for row in select(rows, fit.plan.families, fit.plan.name)})
    cases = dict.fromkeys(families, study.family) | dict.fromkeys(fit.servers, study.server)
    for pattern in patterns:
        if not any(fnmatchcase(name, pattern) for name in cases):
            raise InputError(f"no family or server {quoted(pattern)}; {suggestion(pattern, cases)}")
    wanted = [name for name in cases if any(fnmatchcase(name, each) for each in patterns)]
    return PrintedTable("", COLUMNS, [line for name in wanted for line in cases[name](name)])


@dataclass
class _Study:
    fit: JointFit
    rows: Sequence[Row]
    """With the held-out ones, which are only scored."""

    def family(self, name: str) -> Iterator[Line]:
        if any(row.family == name for row in self.fit.rows):
            other, note = self.without(name, lambda row: row.family == name), ""
        else:
            other, note = self.fit, "never fitted"
        machines = {server: other.machine(server) for server in self.fit.servers}
        return self._lines(name, [row for row in self.rows if row.family == name], machines, note)

    def server(self, name: str) -> Iterator[Line]:
        other = self.without(name, lambda row: row.server.machine == name)
        own = [row for row in self.fit.rows if row.server.machine == name]
        given = sample(own, GIVEN_ROWS, self.fit.runner.seed, BALANCE)
        machine = self._platform(other, name, given)
        seen = {row.benchmark for row in given}
        rest = [r for r in self.rows if r.server.machine == name and r.benchmark not in seen]
        shared = {p for key, each in self.fit.servers.items() if key != name for p in each.parts}
        alone = ", ".join(part for part in machine.parts if part not in shared)
        return self._lines(name, rest, {name: machine}, alone and f"no other server has {alone}")

    def without(self, name: str, gone: Callable[[Row], bool]) -> JointFit:
        """The fit of the other rows. The jump drops what only those that are gone had taught it."""
        search = self._survey.without(gone)
        if not search.rows:
            raise InputError(f"without {name}, the data have no row to fit")
        search.jump()
        search.run(lambda line: self.fit.report(f"without {name}, {line}"))
        return self.fit.having(by_owner(search.stage.bounds, search.values))

    @cached_property
    def _survey(self) -> Search:
        """Probes around the shipped values, which all cases share."""
        objective = self.fit.objective(self.fit.plan.left_out)
        neutral = {bounds.name: bounds.neutral for bounds in objective.stage.bounds}
        search = Search(objective, objective.draw(), objective.start, neutral)
        search.probe()
        return search

    def _platform(self, other: JointFit, name: str, given: Sequence[Row]) -> Machine:
        """It starts from the usual platform of the other servers, as a user's own would."""
        stage, machine = other.plan.own, other.machine(name)
        stage = stage.freeing([b for b in stage.bounds if b.key not in other.changes])
        peers = [other.machine(server) for server in other.servers if server != name]
        start = usual_platform(machine, peers, stage.bounds)
        machines, rows = {name: machine.replace(start)}, stage.rows(given, [name])
        if not (start and rows):
            return machines[name]
        objective = Objective(
            stage, rows, machines, start, other.changes, other.runner, other.checkpoint
        )
        return fitted_machine(fit_platform(objective.staged(), rows, other.report))

    def _lines(
        self, name: str, rows: Sequence[Row], machines: Mapping[str, Machine], note: str
    ) -> Iterator[Line]:
        rows = sample(rows, SCORED_ROWS, self.fit.runner.seed)
        if not rows:
            return
        shipped, other = (
            score(rows, Machines(given, self.fit.changes), self.fit.runner)
            .assign(error=lambda frame: frame["error_percent"].abs())
            .groupby("metric")["error"]
            for given in (self.fit.servers, machines)
        )
        for metric, count in shipped.size().items():
            before, after = (round(float(each.mean()[str(metric)]), 1) for each in (shipped, other))
            yield name, str(metric), count, before, after, note
