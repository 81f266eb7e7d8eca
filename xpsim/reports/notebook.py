"""Results as HTML tables, for notebooks."""

from collections.abc import Iterable, Iterator, Sequence
from functools import singledispatch
from pathlib import Path

import jinja2

from xpsim.engine.columns import MEANINGS
from xpsim.engine.ensemble import ENDS
from xpsim.engine.result import Result
from xpsim.engine.table import PrintedTable, ResultTable, Row, reasons
from xpsim.formats.text import figure, printable
from xpsim.reports import findings, tables
from xpsim.studies.calibrate.results import Calibration
from xpsim.studies.explore.report import Exploration
from xpsim.studies.findings.verdict import Verdict, Verdicts
from xpsim.studies.loaded_latency import LoadedLatency
from xpsim.studies.sweep import Sweep
from xpsim.studies.validate.report import Validation
from xpsim.workloads.programs.profiles import Profile
from xpsim.workloads.programs.recording import Recording
from xpsim.workloads.trace.result import TOTALS, Replay

MAX_ROWS = 60

Parts = Iterator[PrintedTable | str]
"""Tables, and the sentences between them."""

_RATES = (
    *("bandwidth_gb_s", "iops", "ops_per_second", "operations_per_second", "runtime_s"),
    *("gain_percent", "p99_ns", "chain_avg_ns", "latency_ns"),
)
_REASONS = ("read_amplification", "write_amplification", "bottleneck", "relative_error", "caveats")


def html(result: object) -> str:
    """The main figures of a result. Every text is escaped."""
    source = (Path(__file__).parent / "pages" / "notebook.html").read_text(encoding="utf-8")
    template: jinja2.Template = jinja2.Template(source, autoescape=True, trim_blocks=True)
    return template.render(
        parts=[part for part in _parts(result) if part],
        cell=lambda value: printable(figure(value)),
        meanings=MEANINGS,
        most=MAX_ROWS,
    )


def _table(title: str, rows: Sequence[Row], wanted: Iterable[str]) -> PrintedTable:
    """Those of the wanted columns that hold anything, each with the ends of its range."""
    named = dict.fromkeys(name for column in wanted for name in (column, *ENDS.get(column, ())))
    columns = [
        name for name in named if any(figure(row.get(name)) not in ("", "-") for row in rows)
    ]
    return PrintedTable(title, columns, [[row.get(name) for name in columns] for row in rows])


@singledispatch
def _parts(result: object) -> Parts:
    raise TypeError(f"{type(result).__name__} has no table")


@_parts.register
def _runs(table: ResultTable) -> Parts:
    rows = [{"run": name} | row for name, row in zip(table.names, table.rows, strict=True)]
    yield _table("", rows, ["run", *_RATES, *_REASONS])


@_parts.register
def _sweep(sweep: Sweep) -> Parts:
    yield _table(sweep.title, sweep.rows, [*sweep.axes, *sweep.shown, "gain_percent", *_REASONS])


@_parts.register
def _curves(curves: LoadedLatency) -> Parts:
    yield _table(curves.title, curves.rows, ["read_percent", "load_percent", *_RATES, *_REASONS])


@_parts.register
def _exploration(result: Exploration) -> Parts:
    columns = [*result.axes, result.objective, *ENDS["objective"], *result.costs, *_REASONS]
    if result.recommended is None:
        yield "No design meets the conditions."
    else:
        yield _table("Recommended", [result.recommended], columns)
    yield _table(result.title, result.rows, [*columns, "allowed", "tied", "on_front"])


@_parts.register
def _result(result: Result) -> Parts:
    row: Row = {"bandwidth_gb_s": result.bandwidth_gb_s} | reasons(result)
    yield _table("", [row], [*_RATES, *_REASONS])
    yield row["explanation"]


def _replayed(replay: Replay) -> Row:
    names = (*TOTALS, "simulated_ns", "bandwidth_gb_s", *ENDS["bandwidth_gb_s"])
    why = replay.explanation
    return {name: getattr(replay, name) for name in names} | why.figures | vars(why)


@_parts.register
def _replay(replay: Replay) -> Parts:
    title = f"{replay.trace_format} trace on {replay.machine}"
    yield _table(title, [_replayed(replay)], [*TOTALS, "simulated_ns", *_RATES, *_REASONS])
    yield replay.explanation.sentence
    yield from replay.notes


@_parts.register
def _profile(profile: Profile) -> Parts:
    rows = [{"memory": run.memory} | _replayed(run.replay) for run in profile.runs]
    title = f"{' '.join(profile.command)} on {profile.machine}"
    yield _table(title, rows, ["memory", "simulated_ns", *_REASONS])
    slowest = max(profile.runs, key=lambda run: run.simulated_ns)
    lines = [vars(line) for line in slowest.lines[:10]]
    columns = ["function", "line", "callee", "waiting_ns"]
    yield _table(f"The lines that wait most on {slowest.memory}", lines, columns)
    yield from profile.notes


@_parts.register
def _recording(recording: Recording) -> Parts:
    yield _table(", ".join(recording.files), [vars(recording)], ["status", "threads", *TOTALS])


@_parts.register
def _verdict(verdict: Verdict) -> Parts:
    yield ": ".join(filter(None, [verdict.title, verdict.verdict]))
    yield from verdict.tables
    if verdict.figures:
        yield findings.figure_table(verdict.figures)
    if verdict.rules:
        yield findings.rule_table(verdict.rules)
    yield from (f"{heading}: {text}" for heading, text in findings.facts(verdict).items())
    yield from verdict.caveats


@_parts.register
def _verdicts(verdicts: Verdicts) -> Parts:
    yield findings.overview(verdicts)


@_parts.register
def _validation(validation: Validation) -> Parts:
    yield from reversed(tables.of_validation(validation))


@_parts.register
def _calibration(fit: Calibration) -> Parts:
    stages = [vars(stage) for stage in fit.stages]
    yield _table(fit.machine.name, stages, ["name", "rows", "error_before", "error_after"])
    values = [vars(value) for stage in fit.stages for value in stage.parameters]
    yield _table("Fitted values", values, ["key", "owner", "before", "value", "doubt"])
    yield from (f"Assumed: {key} = {text}" for key, text in fit.assumed.items())
