"""Makes a machine file of parts and a platform from a few of a user's own measurements."""

import math
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from xpsim.engine.machine import Machine, Value, shipped_machines, shipped_parts
from xpsim.engine.runner import Runner
from xpsim.engine.table import grouped
from xpsim.engine.workload import MIB
from xpsim.formats.errors import InputError
from xpsim.formats.files import write_text
from xpsim.formats.units import counted, quoted, suggestion
from xpsim.measurements.prediction import Machines, check_rows
from xpsim.measurements.row import OWN, Row
from xpsim.studies.calibrate.bounds import Bounds, as_number
from xpsim.studies.calibrate.checkpoint import Checkpoint
from xpsim.studies.calibrate.hardware import USUAL, Guess, Guesser
from xpsim.studies.calibrate.machine_text import bare_text, starting_text, updated
from xpsim.studies.calibrate.objective import CHECK_SEED, Objective
from xpsim.studies.calibrate.plan import JointPlan
from xpsim.studies.calibrate.platform import fit_platform, fitted_machine, usual_platform
from xpsim.studies.calibrate.provenance import data_notes, parameter_note
from xpsim.studies.calibrate.results import Calibration, StageResult, stage_result
from xpsim.studies.calibrate.search import Report, Search
from xpsim.studies.calibrate.stage import Stage
from xpsim.workloads.micro import Microbenchmark

FOLDS = 5
POWER = Bounds("pmem.power", 10, 18, step=0.25)
"""What a BIOS can set. The guess between a few budgets is refined along with the platform."""
UNCACHED = 512 * MIB
"""No real cache helps with a range of this size."""
_FOUND = ("assumed.", "fitted.")


@dataclass
class OwnFit:
    """The state of one calibration."""

    rows: Sequence[Row]
    plan: JointPlan
    stage: Stage
    changes: dict[str, Value]
    runner: Runner
    report: Report
    checkpoint: Checkpoint

    def run(self, out: Path, start: str | None, parts: Collection[str]) -> Calibration:
        """Fits from that machine, or else from the nearest shipped one that has those parts."""
        self.in_rows = _set_by_all(self.rows)
        self.stated = {*self.changes, *self.in_rows, *(_own_keys(start) if start else ())}
        objective = Objective(
            self.stage, self.rows, {}, {}, self.changes, self.runner, self.checkpoint
        )
        if not all(map(_uncached, self.rows)):  # The stage's small cache would show.
            objective = replace(objective, stage=self.stage.model_copy(update={"meanwhile": {}}))
        objective = objective.staged()
        guesser = self._guesser(objective, start, parts)
        rows = guesser.rows
        self.report(f"choosing the hardware, on {counted(len(rows), 'value')}")
        guess = guesser.best([True] * len(rows))
        first = self._objective(guesser, guess)
        self.report(f"the nearest parts are those of {guess.like}")
        search = fit_platform(first, rows, self.report)
        check = first.check([first.start, search.values])
        result = stage_result(search, check, 1, self.report)
        self.report("cross-validating")
        errors = [error for fold in _folds(rows) for error in self._unseen(guesser, search, fold)]
        unseen = float(np.mean(errors)) if errors else math.nan
        machine, guessed = fitted_machine(search), [*guesser.values(guess)]
        platform = [item for item in result.parameters if item.key not in guessed]
        result = replace(result, parameters=tuple(platform))
        assumed = self._assumed(machine, guesser, guess.like)
        text = starting_text(start, out, derive=True) if start else bare_text(guess.like)
        keys = [*self.changes, *self.in_rows, *guessed, *(item.key for item in platform)]
        entries = {key: machine.text(key) for key in keys}
        write_text(out, updated(text, entries | self._notes(machine, result, assumed, unseen)))
        fitted = Machine.load(out.absolute())
        return Calibration(fitted, first.machines[OWN], (result,), (), assumed, unseen)

    def _guesser(self, objective: Objective, start: str | None, parts: Collection[str]) -> Guesser:
        """Its candidates have the stated values, and are those that can run every row."""
        rows, candidates, faults = objective.draw(), {}, []
        for name, machine in self._candidates(start, parts).items():
            try:
                machine = machine.replace({**self.in_rows, **self.changes})
                usual = Guesser(objective, rows, {name: machine}, self.stated).machine(Guess(name))
                check_rows(self.rows, Machines({OWN: usual}, self.changes))
                candidates[name] = machine
            except InputError as error:
                faults.append(error)
        if not candidates:
            raise faults[0]
        return Guesser(objective, rows, candidates, self.stated)

    def _candidates(self, start: str | None, parts: Collection[str]) -> dict[str, Machine]:
        """A shipped machine for each set of parts, with the usual platform of its CPU."""
        if start:
            if parts:
                raise InputError("expected --machine or --part, not both")
            return {start: Machine.load(start)}
        shipped = {name: Machine.load(name) for name in shipped_machines()}
        servers = [each for each in shipped.values() if not each["cxl.devices"]]
        cxl = any(row.memory == "cxl" for row in self.rows)
        fitting = [each for each in shipped.values() if bool(each["cxl.devices"]) == cxl]
        for part in parts:
            if part not in shipped_parts():
                raise InputError(f"no part {quoted(part)}; {suggestion(part, shipped_parts())}")
            if not (fitting := [each for each in fitting if part in each.parts]):
                raise InputError(
                    f"no shipped machine for these rows has {' and '.join(parts)}; "
                    "name them in a machine file, and give that with --machine"
                )
        # What the owner states also tells the parts apart.
        fitting = [each for each in fitting if self._suits(each)] or fitting
        return {
            each.name: each.replace(USUAL | usual_platform(each, servers, self.stage.bounds))
            for each, *_ in grouped(fitting, lambda each: each.parts).values()
        }

    def _suits(self, machine: Machine) -> bool:
        with suppress(InputError):
            stated = machine.replace({**self.in_rows, **self.changes})
            same_dimms = stated["pmem.dimm_capacity"] == machine["pmem.dimm_capacity"]
            return same_dimms and stated["pmem.dimms"] <= machine["bus.channels"]
        return False

    def _objective(self, guesser: Guesser, guess: Guess) -> Objective:
        machine = guesser.machine(guess)
        free = [bounds for bounds in self.stage.bounds if bounds.key not in self.stated]
        free += [POWER] * (POWER.key in guesser.values(guess))
        if not free:
            raise InputError("every value of the platform is stated, so there is nothing to fit")
        free = [bounds.around(machine[bounds.key]) for bounds in free]
        return replace(
            guesser.objective,
            stage=guesser.objective.stage.freeing(free),
            machines={OWN: machine},
            start={bounds.key: machine[bounds.key] for bounds in free},
        )

    def _unseen(self, guesser: Guesser, whole: Search, fold: Collection[Row]) -> list[float]:
        """The errors on some rows, when both the hardware and the platform are found without them.

        The slopes are kept, since they come from simulations alone.
        """
        guess = guesser.best([row not in fold for row in guesser.rows])
        objective = self._objective(guesser, guess)
        search = Search(objective, whole.rows, objective.start, objective.start, whole.history)
        search = search.without(fold.__contains__)
        for _ in range(self.stage.rounds):
            search.step(cautions=(1,))
        logs = objective.reseeded(CHECK_SEED).evaluate([search.values], [*fold]).logs[0]
        return [100 * abs(math.expm1(log)) for log in logs]

    def _assumed(self, machine: Machine, guesser: Guesser, like: str) -> dict[str, str]:
        """By key, each value that nobody stated, and where it comes from."""
        assumed, usual = {}, guesser.values(Guess(like))
        if len(guesser.candidates) > 1:
            assumed["parts"] = f"{', '.join(machine.parts)}, chosen from the rows"
        for key, value in usual.items():
            why = (
                "as no other fits clearly better"
                if machine[key] == value
                else "chosen from the rows"
            )
            assumed[key] = f"{machine.text(key)}, {why}"
        settled = {*self.stated, *usual, *(bounds.key for bounds in self.stage.bounds)}
        copied = [key for key in machine.layers[-1].keys if key not in settled]
        return assumed | {key: f"{machine.text(key)}, as in {like}" for key in copied}

    def _notes(
        self, machine: Machine, result: StageResult, assumed: dict[str, str], unseen: float
    ) -> dict[str, str]:
        stage = f"{self.plan.name}.{result.name}"
        errors = f"{result.error_before:.1f}% before, {result.error_after:.1f}% after"
        notes = {
            "description": f"Fitted to {counted(len(self.rows), 'measurement')} of its owner",
            "server": OWN,
            **data_notes(self.plan, self.rows, Machines({OWN: machine}, self.changes)),
            f"stage.{stage}": f"seed {self.runner.seed}; error {errors}"
            + f", {unseen:.1f}% cross-validated" * math.isfinite(unseen),
            **{f"assumed.{key}": text for key, text in assumed.items()},
            **{f"fitted.{item.key}": parameter_note(item, stage) for item in result.parameters},
        }
        return {f"note.{key}": note for key, note in notes.items()}


def _set_by_all(rows: Sequence[Row]) -> dict[str, Value]:
    """The keys that every row sets, each with its highest value: a server's full DIMMs or power."""
    setups = [server.changes() for server in dict.fromkeys(row.server for row in rows)]
    keys = [key for key in setups[0] if all(key in setup for setup in setups)]
    return {
        key: max((setup[key] for setup in setups), key=lambda text: as_number(key, str(text)))
        for key in keys
    }


def _own_keys(machine: str) -> Iterator[str]:
    """What the user's own files state. A shipped machine is only a start."""
    shipped = {*shipped_machines(), *shipped_parts()}
    for layer in Machine.load(machine).layers:
        if layer.name not in shipped:
            # What an earlier calibration found is no statement.
            found = {note.partition(".")[2] for note in layer.notes if note.startswith(_FOUND)}
            yield from (key for key in layer.keys if key not in found)


def _uncached(row: Row) -> bool:
    benchmark = row.benchmark
    return isinstance(benchmark, Microbenchmark) and benchmark.region >= UNCACHED


def _folds(rows: Sequence[Row]) -> list[list[Row]]:
    """The figures and repeats of one run stay together, or each would give the others away."""
    runs = [*grouped(rows, lambda row: (row.server, row.benchmark)).values()]
    runs.sort(key=lambda run: run[0].id)  # An id is a digest, so this shuffles them.
    count = min(FOLDS, len(runs))
    return [[row for run in runs[at::count] for row in run] for at in range(count) if count > 1]
