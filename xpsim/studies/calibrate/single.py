"""Runs a plan for one machine, and writes its file."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from xpsim.engine.machine import Machine, Value
from xpsim.engine.runner import Runner
from xpsim.formats.errors import InputError
from xpsim.formats.files import write_text
from xpsim.measurements.perma import SERVERS
from xpsim.measurements.prediction import Machines, check_rows
from xpsim.measurements.row import OWN, Row
from xpsim.studies.calibrate.bounds import Values
from xpsim.studies.calibrate.checkpoint import Checkpoint
from xpsim.studies.calibrate.machine_text import starting_text, updated
from xpsim.studies.calibrate.nearest import Choice, nearest
from xpsim.studies.calibrate.objective import Objective
from xpsim.studies.calibrate.plan import Plan
from xpsim.studies.calibrate.provenance import data_notes, stage_notes
from xpsim.studies.calibrate.results import Calibration, StageResult, stage_result
from xpsim.studies.calibrate.search import Report, Search
from xpsim.studies.calibrate.stage import Stage

FINAL_SAMPLES = 3
"""A stage's last comparison uses this many times its sample."""


@dataclass
class SingleFit:
    """The state of one calibration."""

    rows: Sequence[Row]
    plan: Plan
    out: Path
    changes: dict[str, Value]
    runner: Runner
    report: Report
    checkpoint: Checkpoint

    def __post_init__(self) -> None:
        plan, servers = self.plan, {row.server.machine for row in self.rows}
        if plan.machine is None and OWN not in servers and len(servers) > 1:
            raise InputError(f"{plan.name} names no machine, and the data hold several")
        self.server = plan.machine or (OWN if OWN in servers else servers.pop())
        self.rows = [row for row in self.rows if not row.held_out]
        self.machines: dict[str, Machine] = {}

    def run(self, start: str | None, stages: Sequence[Stage]) -> Calibration:
        """Fits from that machine, or else from the plan's or the nearest."""
        rows = {stage.name: stage.rows(self.rows, [self.server]) for stage in stages}
        for stage in stages:
            if not rows[stage.name] and self.plan.machine:
                raise InputError(
                    f"{stage.place}: the data have no row that stage {stage.name} may fit"
                )
        stages = [stage for stage in stages if rows[stage.name]]
        if not stages:
            raise InputError("the data have no row that may be fitted; all are held out")
        name, setup = self._start(start, stages[0])
        text = starting_text(name, self.out, derive=self.plan.machine is None)
        first = Machine.load(name, {**setup, **self.changes})
        others = {row.server.machine for part in rows.values() for row in part} - {self.server}
        self.machines = {name: Machine.load(name) for name in others} | {self.server: first}
        # A machine that cannot run a row is an error now, not a bad loss for a whole search.
        try:
            check_rows(chain(*rows.values()), Machines(self.machines, self.changes))
        except InputError:
            self.checkpoint.trials.clear()  # There is nothing to resume.
            raise
        results = [result for stage in stages if (result := self._stage(stage, rows[stage.name]))]
        fitted = self.machines[self.server]
        keys = [*self.changes, *setup, *(item.key for each in results for item in each.parameters)]
        entries = {
            key: fitted.text(key)
            for key in keys
            if fitted[key] != first[key] or key in self.changes or key in setup
        }
        notes = {f"note.{key}": note for key, note in self._notes(name, results).items()}
        write_text(self.out, updated(text, entries | notes))
        return Calibration(Machine.load(self.out.absolute()), first, tuple(results))

    def _objective(self, stage: Stage, rows: Sequence[Row], start: Values) -> Objective:
        machines = dict(self.machines)
        return Objective(
            stage, rows, machines, start, self.changes, self.runner, self.checkpoint
        ).staged()

    def _start(self, start: str | None, stage: Stage) -> Choice:
        if self.plan.machine:
            return start or self.plan.machine, {}
        names = [start] if start else list(SERVERS)
        for name in names:
            Machine.load(name, self.changes)
        rows = [row for row in self.rows if row.server.machine == self.server]
        name, setup = nearest(self._objective(stage, rows, {}), names, self.report)
        self.report(f"starting from {name}")
        servers = {row.server for row in rows}
        return name, setup | (servers.pop().changes() if len(servers) == 1 else {})

    def _stage(self, stage: Stage, rows: Sequence[Row]) -> StageResult | None:
        setups = [set(server.changes()) for server in {row.server for row in rows}]
        known = {*self.changes, *set.intersection(*setups)}
        free = tuple(bounds for bounds in stage.bounds if bounds.key not in known)
        if not free:
            return None
        machine = self.machines[self.server]
        start = {bounds.key: machine[bounds.key] for bounds in free}
        if self.plan.machine is None:  # The plan cannot know the start, so its bounds are widened.
            free = tuple(bounds.around(start[bounds.key]) for bounds in free)
        objective = self._objective(stage.freeing(free), rows, start)
        search = Search(objective, objective.draw(), start, anchor=start)
        candidates = [search.values]
        search.run(self.report)
        candidates.append(search.values)
        check = objective.check(candidates, FINAL_SAMPLES)
        search.values = candidates[check.clear_best]
        for name, trial in objective.machines_for(search.values).trial.items():
            self.machines[name] = self.machines[name].replace(trial)
        return stage_result(search, check, check.clear_best, self.report)

    def _notes(self, start: str, results: Sequence[StageResult]) -> dict[str, str]:
        own = {
            row.id: row
            for stage in self.plan.stages
            for row in stage.rows(self.rows, [self.server])
            if row.server.machine == self.server
        }
        notes = {"server": self.server}
        if self.plan.machine is None:
            origin = Machine.load(start).name
            notes["description"] = f"Fitted to PerMA-Bench results, starting from {origin}"
        notes |= data_notes(self.plan, own.values(), Machines(self.machines, self.changes))
        return notes | stage_notes(self.plan, results, self.runner.seed)
