"""Runs a plan's stages and writes the machine file."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import chain
from os import PathLike, fspath
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter

from xpsim._version import __version__
from xpsim.engine.machine import DEFAULT_MACHINE, Machine, Value
from xpsim.engine.runner import Runner
from xpsim.engine.simulation import MAX_PRECISION, MIN_PRECISION
from xpsim.formats.errors import InputError
from xpsim.formats.files import write_text
from xpsim.formats.units import quoted, suggestion
from xpsim.measurements.directory import read_measurements
from xpsim.measurements.perma import SERVERS
from xpsim.measurements.prediction import Machines, check_rows
from xpsim.measurements.row import OWN, Dataset, Row, identity
from xpsim.measurements.selection import select
from xpsim.studies.calibrate.checkpoint import Checkpoint
from xpsim.studies.calibrate.machine_text import starting_text, updated
from xpsim.studies.calibrate.nearest import Choice, nearest
from xpsim.studies.calibrate.objective import Objective, Values
from xpsim.studies.calibrate.plan import OWN_PLAN, Plan, Stage, plain, read_plan, shipped_plans
from xpsim.studies.calibrate.provenance import StageResult, data_notes, stage_notes
from xpsim.studies.calibrate.search import require_cma, search
from xpsim.studies.calibrate.sensitivity import sensitivities, without_drift

FINAL_SAMPLES = 3
"""A stage's last comparison uses this many times its sample."""


@dataclass(frozen=True)
class Calibration:
    """A finished fit."""

    machine: Machine
    start: Machine
    stages: tuple[StageResult, ...]


def calibrate(
    data: str | PathLike[str] | Dataset,
    out: str | PathLike[str],
    *,
    machine: str | PathLike[str] | None = None,
    changes: Mapping[str, Value] | None = None,
    plan: str | PathLike[str] | None = None,
    stages: Collection[str] = (),
    runner: Runner | None = None,
    report: Callable[[str], None] = lambda _: None,
) -> Calibration:
    """Fits a machine to the measurements in `data` and writes it to `out`.

    `machine` is where the search starts, `changes` are values that are known and stay fixed, and
    `stages` runs only those of the plan. Calling it again after an interruption resumes.
    """
    require_cma()
    dataset = data if isinstance(data, Dataset) else read_measurements(data)
    start = None if machine is None else fspath(machine)
    chosen = read_plan(_default_plan(dataset.rows, start) if plan is None else fspath(plan))
    names = [stage.name for stage in chosen.stages]
    for name in stages:
        if name not in names:
            raise InputError(f"no stage {quoted(name)} in {chosen.name}; {suggestion(name, names)}")
    known = {key.lower(): value for key, value in (changes or {}).items()}
    fit = _Fit(dataset.rows, chosen, Path(out), known, runner or Runner(), report)
    try:
        return fit.run(start, stages or names)
    except InputError:
        if not fit.checkpoint.state.losses:
            fit.checkpoint.discard()
        raise


def _default_plan(rows: Sequence[Row], machine: str | None) -> str:
    servers = {row.server.machine for row in rows}
    if OWN in servers or (len(servers) == 1 and servers <= SERVERS.keys()):
        return OWN_PLAN
    name = next(iter(servers)) if len(servers) == 1 else DEFAULT_MACHINE
    if machine is not None:
        start = Machine.load(machine)
        name = start.name if start.name in servers else start.notes.get("server", start.name)
    if name not in shipped_plans():
        raise InputError(f"no plan fits {quoted(name)}; name one with --plan")
    return name


@dataclass
class _Fit:
    """The state of one calibration."""

    rows: Sequence[Row]
    plan: Plan
    out: Path
    changes: dict[str, Value]
    runner: Runner
    report: Callable[[str], None]

    def __post_init__(self) -> None:
        self.checkpoint = Checkpoint(self.out)
        plan, servers = self.plan, {row.server.machine for row in self.rows}
        if plan.machine is None and OWN not in servers and len(servers) > 1:
            raise InputError(f"{plan.name} names no machine, and the data hold several")
        self.server = plan.machine or (OWN if OWN in servers else servers.pop())
        self.rows = [row for row in self.rows if not row.held_out]
        self.machines: dict[str, Machine] = {}

    def run(self, start: str | None, wanted: Collection[str]) -> Calibration:
        stages = [stage for stage in self.plan.stages if stage.name in wanted]
        rows = {stage.name: self._rows(stage) for stage in stages}
        for stage in stages:
            if not rows[stage.name] and self.plan.machine:
                raise InputError(
                    f"{stage.place}: the data have no row that stage {stage.name} may fit"
                )
        stages = [stage for stage in stages if rows[stage.name]]
        if not stages:
            raise InputError("the data have no row that may be fitted; all are held out")
        self.checkpoint.save()  # An output that cannot be written should fail now.
        name, setup = self._start(start, stages[0])
        text = starting_text(name, self.out, derive=self.plan.machine is None)
        first = Machine.load(name, {**setup, **self.changes})
        others = {row.server.machine for part in rows.values() for row in part} - {self.server}
        self.machines = {name: Machine.load(name) for name in others} | {self.server: first}
        # A machine that cannot run a row is an error now, not a bad loss for a whole search.
        check_rows(chain(*rows.values()), Machines(self.machines, self.changes))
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
        self.checkpoint.discard()
        return Calibration(Machine.load(self.out.absolute()), first, tuple(results))

    def _rows(self, stage: Stage) -> list[Row]:
        servers = stage.machines or (self.server,)
        rows = [row for row in self.rows if row.server.machine in servers]
        rows = select(rows, stage.where, stage.place)
        return [row for row in rows if stage.weight(row.metric.name)]

    def _objective(self, stage: Stage, rows: Sequence[Row], start: Values) -> Objective:
        precision = min(max(stage.precision * self.runner.precision, MIN_PRECISION), MAX_PRECISION)
        runner = replace(self.runner, precision=precision)
        changes = {**self.changes, **stage.meanwhile}
        return Objective(stage, rows, dict(self.machines), start, changes, runner)

    def _name(self, objective: Objective, *more: object) -> str:
        """A search's name in the checkpoint, which changes with all that the search depends on."""
        return identity(
            objective.stage.model_dump(exclude={"place"}),
            [(row.id, row.measured) for row in objective.rows],
            sorted((name, machine.identity) for name, machine in objective.machines.items()),
            (self.changes, objective.runner.seed, objective.runner.precision, __version__, more),
        )

    def _start(self, start: str | None, stage: Stage) -> Choice:
        if self.plan.machine:
            return start or self.plan.machine, {}
        names = [start] if start else list(SERVERS)
        for name in names:
            Machine.load(name, self.changes)
        rows = [row for row in self.rows if row.server.machine == self.server]
        objective = self._objective(stage, rows, {})
        entry = self._name(objective, names)
        name, setup = self.checkpoint.answer(entry, lambda: nearest(objective, names, self.report))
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
        objective = self._objective(stage.model_copy(update={"bounds": free}), rows, start)
        entry = self._name(objective)
        answer = self.checkpoint.answer(entry, lambda: asdict(self._search(objective, entry)))
        result = TypeAdapter(StageResult).validate_python(answer)
        values = {item.key: plain(item.value) for item in result.parameters}
        for name, trial in objective.machines_for(values).trial.items():
            self.machines[name] = self.machines[name].replace(trial)
        self.report(f"{stage.name}: error {result.error_before:.1f}% -> {result.error_after:.1f}%")
        return result

    def _search(self, objective: Objective, entry: str) -> StageResult:
        stage = objective.stage
        history = self.checkpoint.state.losses.setdefault(entry, [])
        if history:
            self.report(f"{stage.name}: resuming after generation {len(history)}")

        def on_generation() -> None:
            self.checkpoint.save()
            self.report(
                f"{stage.name}: generation {len(history)} of {stage.generations}, "
                f"loss {min(history[-1]):.4f} (median {np.median(history[-1]):.4f})"
            )

        start = {bounds.key: bounds.inside(objective.start[bounds.key]) for bounds in stage.bounds}
        candidates = [start, *search(objective, history, on_generation)]
        final = objective.evaluate(candidates, objective.draw(FINAL_SAMPLES))
        best = final.clear_best
        found = without_drift(objective, sensitivities(objective, candidates[best]), start)
        errors = final.errors.tolist()
        return StageResult(stage.name, len(objective.rows), errors[0], errors[best], tuple(found))

    def _notes(self, start: str, results: Sequence[StageResult]) -> dict[str, str]:
        own = {
            row.id: row
            for stage in self.plan.stages
            for row in self._rows(stage)
            if row.server.machine == self.server
        }
        notes = {"server": self.server}
        if self.plan.machine is None:
            origin = Machine.load(start).name
            notes["description"] = f"Fitted to PerMA-Bench results, starting from {origin}"
        notes |= data_notes(self.plan, own.values(), Machines(self.machines, self.changes))
        return notes | stage_notes(self.plan, results, self.runner.seed)
