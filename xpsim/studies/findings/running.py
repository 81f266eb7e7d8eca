"""Finds findings by name, and simulates them."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path

from xpsim.engine.coverage import warn_outside_calibration
from xpsim.engine.machine import Machine, Value
from xpsim.engine.runner import Runner
from xpsim.formats.errors import InputError
from xpsim.formats.paths import data_directory
from xpsim.formats.units import quoted, suggestion
from xpsim.studies.findings.file import Finding, Task, read_finding
from xpsim.studies.findings.kinds import Measure
from xpsim.studies.findings.points import Metrics, Point
from xpsim.studies.findings.verdict import Verdict, judge

FIRST = "write-collapse"
SUFFIXES = (".yaml", ".yml")

Name = str | PathLike[str]


def shipped_directory() -> Path:
    """Where the shipped findings are."""
    return data_directory("validation") / "findings"


def shipped_findings() -> list[str]:
    """The names that `reproduce` knows."""

    def order(name: str) -> tuple[bool, str]:
        return name != FIRST, re.sub(r"\d+", lambda number: number[0].zfill(6), name)

    return sorted((path.stem for path in shipped_directory().glob("*.yaml")), key=order)


def load_findings(names: Iterable[Name] = ()) -> list[Finding]:
    """Findings by name, by paper or by file; else all."""
    shipped = shipped_findings()
    paths: list[Path] = []
    for name in [fspath(name) for name in names] or shipped:
        matches = [each for each in shipped if each == name.lower()]
        matches = matches or [each for each in shipped if _author(each) == _yearless(name.lower())]
        if not matches and not name.lower().endswith(SUFFIXES):
            raise InputError(f"unknown finding {quoted(name)}; {suggestion(name, shipped)}")
        paths += [shipped_directory() / f"{match}.yaml" for match in matches] or [Path(name)]
    findings: dict[str, Finding] = {}
    for path in dict.fromkeys(paths):
        if path.stem in findings:
            raise InputError(f"{path}: a second finding named {path.stem}; rename its file")
        findings[path.stem] = read_finding(path)
    return list(findings.values())


def _author(finding: str) -> str:
    return _yearless(finding.partition("-")[0])


def _yearless(paper: str) -> str:
    return re.sub(r"\d{4}$", "", paper)


def reproduce(
    *names: Name,
    machine: Machine | str | None = None,
    changes: Mapping[str, Value] | None = None,
    prices: Mapping[str, float] | None = None,
    runner: Runner | None = None,
) -> list[Verdict]:
    """Simulates the named findings, or all, and judges each.

    `machine` takes the place of each finding's own. `changes` apply to every machine, except
    where a finding varies that parameter. `prices` replace those of the same name.
    """
    findings, runner, prices = load_findings(names), runner or Runner(), prices or {}
    _check_prices(findings, prices)
    plan = _Plan(Machine.load(machine) if isinstance(machine, str) else machine, changes or {})
    slots = [plan.add(finding) for finding in findings]
    for finding in findings:
        unsimulated = {name: [Point(t.axes) for t in run] for name, run in finding.tasks.items()}
        judge(finding, unsimulated, prices)
    if machine or changes:
        warn_outside_calibration((None, job.machine) for job in plan.jobs)
    results = runner.map(lambda job: job.metrics(runner.seed, runner.precision), plan.jobs)
    verdicts = []
    for finding, places in zip(findings, slots, strict=True):
        runs = {
            name: _points(finding, name, [results[slot] for slot in places[name]])
            for name in finding.tasks
        }
        verdicts.append(judge(finding, runs, prices))
    return verdicts


@dataclass(frozen=True)
class _Job:
    finding: Finding
    run: str
    measure: Measure
    machine: Machine

    def metrics(self, seed: int, precision: float) -> Metrics:
        with self.finding.at("runs", self.run):
            return self.measure(self.machine, seed, precision)


class _Plan:
    """The simulations to run. A point that several findings share runs once."""

    def __init__(self, machine: Machine | None, changes: Mapping[str, Value]) -> None:
        self.machine = machine
        self.changes = changes
        self.jobs: list[_Job] = []
        self.slots: dict[tuple[str, ...], int] = {}

    def add(self, finding: Finding) -> dict[str, list[int]]:
        """For each run, the place of each of its points among the jobs."""
        return {
            run: [self._slot(finding, run, task) for task in tasks]
            for run, tasks in finding.tasks.items()
        }

    def _slot(self, finding: Finding, run: str, task: Task) -> int:
        with finding.at("runs", run):
            own = self.machine if task.machine == finding.document.machine else None
            machine = (own or Machine.load(task.machine)).replace(task.fixed | task.varied)
        if self.changes:
            machine = machine.replace({**self.changes, **task.varied})
        key = (task.workload, *machine.settings().values())
        if key not in self.slots:
            self.slots[key] = len(self.jobs)
            self.jobs.append(_Job(finding, run, task.measure, machine))
        return self.slots[key]


def _points(finding: Finding, run: str, results: list[Metrics]) -> list[Point]:
    if measured := finding.document.runs[run].measured:
        results = [{**each, "measured": n} for each, n in zip(results, measured, strict=True)]
    return [Point(t.axes, each) for t, each in zip(finding.tasks[run], results, strict=True)]


def _check_prices(findings: list[Finding], prices: Mapping[str, float]) -> None:
    known = [name for finding in findings for name in finding.document.prices]
    for name, price in prices.items():
        if name not in known:
            hint = suggestion(name, known) if known else "these findings use no prices"
            raise InputError(f"unknown price {quoted(name)}; {hint}")
        if not 0 < price < math.inf:
            raise InputError(f"the price of {name} is {price:g}; expected a number above 0")
