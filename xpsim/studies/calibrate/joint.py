"""Fits the values of all parts and platforms together, and rewrites their files."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from xpsim.engine.machine import Fit, Machine, Value, shipped_parts
from xpsim.engine.runner import Runner
from xpsim.engine.table import grouped
from xpsim.formats.errors import InputError
from xpsim.formats.files import read_text, write_text
from xpsim.measurements.prediction import Machines, check_rows
from xpsim.measurements.row import Row
from xpsim.studies.calibrate.bounds import Values, by_owner
from xpsim.studies.calibrate.checkpoint import Checkpoint
from xpsim.studies.calibrate.machine_text import updated, without_notes
from xpsim.studies.calibrate.objective import Objective
from xpsim.studies.calibrate.plan import JointPlan, platforms
from xpsim.studies.calibrate.provenance import data_notes, fit_note, parameter_note
from xpsim.studies.calibrate.results import StageResult, stage_result
from xpsim.studies.calibrate.search import Report, Search
from xpsim.studies.calibrate.stage import Stage


@dataclass
class JointFit:
    """The state of one calibration of all shipped machines that the rows were measured on."""

    rows: Sequence[Row]
    plan: JointPlan
    changes: dict[str, Value]
    runner: Runner
    report: Report
    checkpoint: Checkpoint
    found: dict[str, dict[str, str]] = field(default_factory=dict)
    """The values so far, where they replace the shipped ones."""

    def __post_init__(self) -> None:
        self.rows = [row for row in self.rows if not row.held_out]
        servers = {row.server.machine for row in self.rows} & {*platforms()}
        servers -= {*self.plan.without}
        self.servers = {name: Machine.load(name) for name in sorted(servers)}

    def machine(self, name: str) -> Machine:
        """A shipped machine with the values so far."""
        return Machine.load(name).refitted(self.found)

    def having(self, values: Fit) -> "JointFit":
        """The same fit with these values on top."""
        owners = {**self.found, **values}
        found = {
            owner: self.found.get(owner, {}) | {k: str(v) for k, v in values.get(owner, {}).items()}
            for owner in owners
        }
        return replace(self, found=found)

    def run(self, stages: Sequence[Stage], warm: bool) -> tuple[tuple[StageResult, ...], Search]:
        """Takes the stages from the neutral or the shipped values.

        Also returns the last of the searches that freed the most values.
        """
        objectives = [self.objective(stage) for stage in stages if stage.bounds]
        free = [bounds for each in objectives for bounds in each.stage.bounds]
        anchor = {name: value for each in objectives for name, value in each.start.items()}
        if not warm:
            anchor = {bounds.name: bounds.neutral for bounds in free}
            self.found = by_owner(free, anchor)
        unfitted = {bounds.owner for stage in stages for bounds in stage.bounds}
        if unfitted := (unfitted & shipped_parts().keys()) - {bounds.owner for bounds in free}:
            self.report(f"no rows, so left as they are: {', '.join(sorted(unfitted))}")
        for each in objectives:  # A row that cannot run is an error now, not hours from now.
            machines = {name: self.machine(name) for name in each.machines}
            check_rows(each.rows, Machines(machines, each.changes))
        results, searches = [], []
        for stage in (each.stage for each in objectives):
            objective = self.objective(stage)
            # A stage that sees only some rows must not undo what the others have said.
            partial = stage.where or stage.machines
            search = Search(
                objective, objective.draw(), objective.start, objective.start if partial else anchor
            )
            start = search.values
            search.run(self.report)
            check = objective.check([start, search.values])
            results.append(stage_result(search, check, 1, self.report))
            self.found = self.having(by_owner(stage.bounds, search.values)).found
            searches.append(search)
        widest = max(reversed(searches), key=lambda each: len(each.stage.bounds))
        # Later stages may have moved some of its values.
        return tuple(results), replace(widest, values=self.objective(widest.stage).start)

    def objective(self, stage: Stage) -> Objective:
        """The stage's rows at the values so far. Only values that those rows have are free."""
        rows = stage.rows(self.rows, self.servers)
        names = sorted({row.server.machine for row in rows})
        machines = {name: self.machine(name) for name in names}
        free, start, parts = [], Values(), shipped_parts()
        for bounds in stage.bounds:
            takers = [each for each in machines.values() if each.takes(bounds.owner, bounds.key)]
            # A machine that others have as their base has a platform only if it has rows itself.
            has_rows = bounds.owner in machines or bounds.owner in parts
            if takers and has_rows and bounds.key not in {**self.changes, **stage.meanwhile}:
                free.append(bounds)
                start[bounds.name] = takers[0][bounds.key]
        if not free:
            raise InputError(f"{stage.place}: the data have no row that stage {stage.name} may fit")
        return Objective(
            stage.freeing(free), rows, machines, start, self.changes, self.runner, self.checkpoint
        ).staged()

    def write(self, out: Path, results: Sequence[StageResult], origin: str, whole: bool) -> None:
        """Writes each file that has a fitted value. One of a fit that is not `whole` says so."""
        stages = {stage.name: stage for stage in (*self.plan.stages, self.plan.warm)}
        rows = {
            row.id: row
            for each in results
            for row in stages[each.name].rows(self.rows, self.servers)
        }
        by_server = grouped(rows.values(), lambda row: row.server.machine)
        how = [origin, f"in the stages {', '.join(each.name for each in results)}"]
        how += [f"seed {self.runner.seed}", *(f"with {k} = {v}" for k, v in self.changes.items())]
        texts = {}
        for owner, values in self.found.items():
            users = [name for name in by_server if owner in _files(self.servers[name])]
            path = _files(self.servers[users[0]])[owner]
            text = read_text(path)
            own = [row for name in users for row in by_server[name]]
            if whole:
                text = without_notes(text, "refit", "fitted.", "stage.")
                notes = self._machine_notes(owner, by_server.get(owner, ()))
            else:
                notes = {}
            notes["fit" if whole else "refit"] = f"{', '.join(how)}, {fit_note(self.plan, own)}"
            for result in results:
                for item in (each for each in result.parameters if each.owner == owner):
                    stage = f"{self.plan.name}.{result.name}"
                    notes[f"fitted.{item.key}"] = parameter_note(item, stage)
            lines = values | {f"note.{key}": note for key, note in notes.items()}
            texts[out / path.parent.name / path.name] = updated(text, lines)
        for path, text in texts.items():
            write_text(path, text)

    def _machine_notes(self, name: str, rows: Collection[Row]) -> dict[str, str]:
        if not rows:
            return {}
        machines = Machines({name: self.machine(name)})
        return {"server": name, **data_notes(self.plan, rows, machines)}


def _files(machine: Machine) -> dict[str, Path]:
    return {layer.name: layer.path for layer in machine.layers}
