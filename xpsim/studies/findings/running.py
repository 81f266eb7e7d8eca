"""Finds findings by name, and simulates them."""

import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path

from xpsim.engine.coverage import calibration_warnings
from xpsim.engine.jobs import Plan
from xpsim.engine.machine import CalibrationWarning, Machine, Value
from xpsim.engine.result import Result
from xpsim.engine.runner import Runner, Tally
from xpsim.engine.table import ResultTable, Row, part_names
from xpsim.formats.errors import InputError
from xpsim.formats.paths import data_directory
from xpsim.formats.units import quoted, suggestion
from xpsim.studies.findings import reruns
from xpsim.studies.findings.broken import controlled, needed
from xpsim.studies.findings.catalogue import find_figure, find_paper
from xpsim.studies.findings.commands import Command, commands
from xpsim.studies.findings.excerpt import load_figure
from xpsim.studies.findings.file import Finding, Task, read_finding
from xpsim.studies.findings.machines import Choices
from xpsim.studies.findings.points import Point
from xpsim.studies.findings.verdict import Verdict, Verdicts, judge
from xpsim.workloads.subject import Outcome

FIRST = "write-collapse"
SUFFIXES = (".yaml", ".yml")

Name = str | PathLike[str]
Runs = dict[str, list[Point]]


def shipped_directory() -> Path:
    """Where the shipped findings are."""
    return data_directory("validation") / "findings"


def shipped_findings() -> list[str]:
    """The names that `reproduce` knows."""

    def order(name: str) -> tuple[bool, str]:
        return name != FIRST, re.sub(r"\d+", lambda number: number[0].zfill(6), name)

    return sorted((path.stem for path in shipped_directory().glob("*.yaml")), key=order)


def load_findings(names: Iterable[Name] = ()) -> list[Finding]:
    """Findings by name, by paper or by file, then figures by name; else all findings."""
    shipped = shipped_findings()
    authors = {name: _yearless(name.partition("-")[0]) for name in shipped}
    paths: list[Path] = []
    figures: dict[str, Finding] = {}
    for name in [fspath(name) for name in names] or shipped:
        if asked := find_figure(name):
            figures |= {each.name: each for each in load_figure(*asked, shipped_directory())}
            continue
        paper = [each for each in shipped if authors[each] == _yearless(name.lower())]
        matches = [name.lower()] if name.lower() in shipped else paper
        if not matches and not name.lower().endswith(SUFFIXES):
            known = None if "-" in name else find_paper(name)
            hint = known.offer() if known else suggestion(name, shipped)
            raise InputError(f"unknown finding {quoted(name)}; {hint}")
        paths += [shipped_directory() / f"{match}.yaml" for match in matches] or [Path(name)]
    findings: dict[str, Finding] = {}
    for path in dict.fromkeys(paths):
        if path.stem in findings or path.stem in figures:
            raise InputError(f"{path}: a second finding named {path.stem}; rename its file")
        findings[path.stem] = read_finding(path, shipped=path.parent == shipped_directory())
    return [*findings.values(), *figures.values()]


def _yearless(paper: str) -> str:
    return re.sub(r"\d{4}$", "", paper)


def reproduce(
    *names: Name,
    machine: Machine | str | None = None,
    changes: Mapping[str, Value] | None = None,
    prices: Mapping[str, float] | None = None,
    runner: Runner | None = None,
    broken: bool = False,
    check: bool = False,
) -> list[Verdict]:
    """Simulates the named findings, or all, and judges each.

    `machine` takes the place of each finding's own. `changes` apply to every machine, except
    where a finding varies that parameter. `prices` replace those of the same name.
    With `broken`, each finding runs on its broken machine instead. With `check`, it runs on both,
    and the verdict's `controls` say whether its rules notice the break. Points whose sampling
    error leaves a verdict open are simulated again at a higher precision.
    """
    findings, runner, prices = load_findings(names), runner or Runner(), prices or {}
    _check_prices(findings, prices)
    if broken and check:
        raise InputError("a check runs the broken machines itself; expected only one of the two")
    choices = Choices(machine, changes or {}, broken)
    plans = [plan for each in findings for plan in _plans(each, choices, runner)]
    for finding in findings:  # A faulty rule should show before the long run.
        judge(finding, _unsimulated(finding), prices)
    checked = [each for each in findings if check and each.document.broken]
    for finding in checked:
        plans += _plans(finding, replace(choices, broken=True), runner, _for_control(finding))
    tally = Tally()
    points = iter(runner.carry_out(plans, tally))

    def runs(finding: Finding) -> Runs:
        return {name: [next(points) for _ in run] for name, run in finding.tasks.items()}

    judged = [judge(each, runs(each), prices) for each in findings]
    for precision in reruns.precisions(runner.precision):
        finer = replace(runner, precision=precision)
        judged = _rerun(findings, judged, prices, choices, finer, tally)
    verdicts = {
        each.name: _described(verdict, each, choices, runner)
        for each, verdict in zip(findings, judged, strict=True)
    }
    for each in checked:
        verdicts[each.name] = controlled(verdicts[each.name], each, runs(each), prices)
    return Verdicts(verdicts.values())


def simulate_run(finding: Finding, run: str, choices: Choices, runner: Runner) -> list[Point]:
    """The points of one run alone."""
    if run not in finding.tasks:
        raise InputError(
            f"{finding.name} has no run {quoted(run)}; {suggestion(run, finding.tasks)}"
        )
    alone = replace(finding, tasks={run: finding.tasks[run]})
    return runner.carry_out(_plans(alone, choices, runner))


def _rerun(
    findings: Sequence[Finding],
    verdicts: Sequence[Verdict],
    prices: Mapping[str, float],
    choices: Choices,
    runner: Runner,
    tally: Tally,
) -> list[Verdict]:
    """The verdicts after this runner has simulated again the points that leave them open."""
    chosen = list(map(reruns.deciding, verdicts))
    plans = {
        id(point): _plan(finding, run, task, runner, choices)
        for finding, verdict, ids in zip(findings, verdicts, chosen, strict=True)
        for run, tasks in finding.tasks.items()
        for task, point in zip(tasks, verdict.runs[run], strict=True)
        if id(point) in ids
    }
    new = dict(zip(plans, runner.carry_out(plans.values(), tally), strict=True))

    def runs(verdict: Verdict) -> Runs:
        return {name: [new.get(id(old), old) for old in run] for name, run in verdict.runs.items()}

    return [
        judge(finding, runs(verdict), prices) if ids else verdict
        for finding, verdict, ids in zip(findings, verdicts, chosen, strict=True)
    ]


def _unsimulated(finding: Finding) -> Runs:
    return {name: [Point(task.axes) for task in run] for name, run in finding.tasks.items()}


def _for_control(finding: Finding) -> set[int]:
    """The positions, among all its points, of those that the check of the broken machine needs."""
    runs = _unsimulated(finding)
    used = needed(finding, runs)
    points = (point for run in runs.values() for point in run)
    return {position for position, point in enumerate(points) if id(point) in used}


def _described(verdict: Verdict, finding: Finding, choices: Choices, runner: Runner) -> Verdict:
    """The verdict with what it takes to get its numbers again."""
    first, *others = (
        choices.spelled(finding, task)[1] for run in finding.tasks.values() for task in run
    )
    return replace(
        verdict,
        settings={k: v for k, v in first.items() if all(each.get(k) == v for each in others)},
        commands=_commands(verdict, finding, choices, runner),
        ran_broken=choices.broken,
    )


def _commands(
    verdict: Verdict, finding: Finding, choices: Choices, runner: Runner
) -> list[Command]:
    """Those for all points, and then those for the points that were simulated again."""

    def sampling(precision: float) -> list[str]:
        seed = ["--seed", str(runner.seed)] if runner.seed != 1 else []
        return seed + (["--precision", str(precision)] if precision != 1 else [])

    found = commands(finding, choices, sampling(runner.precision))
    remark = "The last commands, with a higher `--precision`, give the points that ran again."
    for precision in reruns.precisions(runner.precision):
        for run, tasks in finding.tasks.items():
            both = zip(tasks, verdict.runs[run], strict=True)
            if again := [task for task, point in both if point.precision == precision]:
                more = commands(replace(finding, tasks={run: again}), choices, sampling(precision))
                found += [replace(command, remark=remark) for command in more]
    return found


def _plans(
    finding: Finding, choices: Choices, runner: Runner, only: Collection[int] | None = None
) -> list[Plan[Point]]:
    """One for each point. Those whose position is not in `only` stay unsimulated."""
    if choices.broken and not finding.document.broken:
        raise InputError(f"{finding.name} names no broken machine; expected `broken` in its file")

    def skipped(task: Task) -> Plan[Point]:
        return Plan([], lambda _: Point(task.axes))

    tasks = [(run, task) for run, each in finding.tasks.items() for task in each]
    return [
        _plan(finding, run, task, runner, choices) if only is None or at in only else skipped(task)
        for at, (run, task) in enumerate(tasks)
    ]


def _plan(finding: Finding, run: str, task: Task, runner: Runner, choices: Choices) -> Plan[Point]:
    machine, subject = choices.build(finding, run, task), task.subject

    def point(row: Row, results: Sequence[Result]) -> Point:
        error = max(result.relative_error for result in results)
        caveats = dict.fromkeys(caveat for result in results for caveat in result.caveats)
        return Point(
            task.axes, row | task.given, machine.name, error, tuple(caveats), runner.precision
        )

    def of_outcomes(outcomes: list[Outcome]) -> Point:
        row = outcomes[0].figures if task.part is None else subject.summary(outcomes)
        return point(row, [outcome.result for outcome in outcomes])

    def of_part(table: ResultTable) -> Point:
        names = part_names(table)
        with finding.at("runs", run):
            if task.part not in names:
                raise InputError(
                    f"no part {quoted(task.part)}; {suggestion(str(task.part), names)}"
                )
        index = names.index(task.part)
        return point(table.rows[index], [table.results[index]])

    with finding.at("runs", run):
        if task.part:
            plan = subject.table(runner.setup(machine)).then(of_part)
        else:
            plan = subject.outcomes(runner.setup(machine)).then(of_outcomes)
    # Findings go beyond the calibration on purpose, so only the user's changes get a warning.
    warnings = [each for each in plan.warnings if not isinstance(each, CalibrationWarning)]
    if (choices.machine is not None or choices.changes) and not choices.broken:
        warnings += calibration_warnings(machine)
    return replace(plan, warnings=warnings)


def _check_prices(findings: list[Finding], prices: Mapping[str, float]) -> None:
    known = [name for finding in findings for name in finding.document.prices]
    for name, price in prices.items():
        if name not in known:
            hint = suggestion(name, known) if known else "these findings use no prices"
            raise InputError(f"unknown price {quoted(name)}; {hint}")
        if not 0 < price < math.inf:
            raise InputError(f"the price of {name} is {price:g}; expected a number above 0")
