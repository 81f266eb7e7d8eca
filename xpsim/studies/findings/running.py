"""Finds findings by name, and simulates them."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path

from xpsim.engine.coverage import CalibrationWarning, calibration_warnings
from xpsim.engine.jobs import Plan
from xpsim.engine.machine import Machine, Value
from xpsim.engine.runner import Runner
from xpsim.engine.simulation import as_machine
from xpsim.engine.table import ResultTable, Row
from xpsim.formats.errors import InputError
from xpsim.formats.paths import data_directory
from xpsim.formats.units import quoted, suggestion
from xpsim.studies.findings.file import Finding, Task, read_finding
from xpsim.studies.findings.points import Point
from xpsim.studies.findings.verdict import Verdict, judge
from xpsim.studies.sweep import part_names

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
    authors = {name: _yearless(name.partition("-")[0]) for name in shipped}
    paths: list[Path] = []
    for name in [fspath(name) for name in names] or shipped:
        paper = [each for each in shipped if authors[each] == _yearless(name.lower())]
        matches = [name.lower()] if name.lower() in shipped else paper
        if not matches and not name.lower().endswith(SUFFIXES):
            raise InputError(f"unknown finding {quoted(name)}; {suggestion(name, shipped)}")
        paths += [shipped_directory() / f"{match}.yaml" for match in matches] or [Path(name)]
    findings: dict[str, Finding] = {}
    for path in dict.fromkeys(paths):
        if path.stem in findings:
            raise InputError(f"{path}: a second finding named {path.stem}; rename its file")
        findings[path.stem] = read_finding(path)
    return list(findings.values())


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
    own = None if machine is None else as_machine(machine)
    plans = [
        _plan(finding, run, task, runner, own, changes or {})
        for finding in findings
        for run, tasks in finding.tasks.items()
        for task in tasks
    ]
    for finding in findings:  # A faulty rule should show before the long run.
        unsimulated = {name: [Point(t.axes) for t in run] for name, run in finding.tasks.items()}
        judge(finding, unsimulated, prices)
    points = iter(runner.carry_out(plans))
    return [
        judge(each, {name: [next(points) for _ in run] for name, run in each.tasks.items()}, prices)
        for each in findings
    ]


def _plan(
    finding: Finding,
    run: str,
    task: Task,
    runner: Runner,
    replacement: Machine | None,
    changes: Mapping[str, Value],
) -> Plan[Point]:
    def chosen_row(table: ResultTable) -> Row:
        rows = dict(zip(part_names(table), table.rows, strict=True))
        with finding.at("runs", run):
            if task.part not in rows:
                raise InputError(f"no part {quoted(task.part)}; {suggestion(str(task.part), rows)}")
        return rows[task.part]

    with finding.at("runs", run):
        own = replacement if task.machine == finding.document.machine else None
        machine = (own or Machine.load(task.machine)).replace(task.fixed | task.varied)
    if changes:
        machine = machine.replace({**changes, **task.varied})
    subject, setup = task.subject, runner.setup(machine)
    with finding.at("runs", run):
        if task.part is None:
            plan = subject.outcomes(setup).then(lambda outcomes: outcomes[0].figures)
        elif task.part:
            plan = subject.table(setup).then(chosen_row)
        else:
            plan = subject.outcomes(setup).then(subject.summary)
    # Findings go beyond the calibration on purpose, so only the user's changes get a warning.
    warnings = [each for each in plan.warnings if not isinstance(each, CalibrationWarning)]
    warnings += calibration_warnings(machine) if replacement or changes else []
    return replace(plan.then(lambda row: Point(task.axes, row | task.given)), warnings=warnings)


def _check_prices(findings: list[Finding], prices: Mapping[str, float]) -> None:
    known = [name for finding in findings for name in finding.document.prices]
    for name, price in prices.items():
        if name not in known:
            hint = suggestion(name, known) if known else "these findings use no prices"
            raise InputError(f"unknown price {quoted(name)}; {hint}")
        if not 0 < price < math.inf:
            raise InputError(f"the price of {name} is {price:g}; expected a number above 0")
