"""The record of the verdicts, which `xpsim reproduce --check` guards."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import pydantic

from xpsim.formats.writers import write_json
from xpsim.formats.yamlfile import read_json
from xpsim.studies.findings.running import shipped_directory, shipped_findings
from xpsim.studies.findings.verdict import LEVELS, Level, Verdict

_BANDWIDTHS = ("GB/s", "GiB/s", "MB/s")


class Entry(pydantic.BaseModel, extra="forbid"):
    """One finding's result. The verdict is guarded, and so are the rules that are not listed."""

    verdict: Level
    figures_met: int = 0
    figures: int = 0
    failed_rules: list[str] = []
    unclear_rules: list[str] = []


class Record(pydantic.BaseModel, extra="forbid"):
    """The file as it stands."""

    format: Literal[1, 2] = 1
    held: list[str] = pydantic.Field(default=[], exclude=True)
    """All that format 1 says about findings. It stands for `direction`."""
    findings: dict[str, Entry] = {}
    bandwidths_met: dict[str, int]


def record_path() -> Path:
    """Where the record is."""
    return shipped_directory() / "held.json"


def read_record() -> Record:
    """The record, with `findings` filled in whatever its format."""
    record = read_json(record_path(), Record, "a record of findings")
    record.findings = {name: Entry(verdict="direction") for name in record.held} | record.findings
    return record


def bandwidths_met(verdicts: Sequence[Verdict]) -> dict[str, tuple[int, int]]:
    """For each paper, how many of its printed bandwidths are met, and of how many.

    Figures count by their id, `<paper>-<number>`. One that occurs twice must be met twice.
    """
    papers: dict[str, dict[str, bool]] = {}
    for figure in (figure for verdict in verdicts for figure in verdict.figures):
        if figure.id and figure.unit in _BANDWIDTHS:
            met = papers.setdefault(figure.id.rpartition("-")[0], {})
            met[figure.id] = met.get(figure.id, True) and figure.met
    return {paper: (sum(met.values()), len(met)) for paper, met in papers.items()}


def regressions(verdicts: Sequence[Verdict]) -> list[str]:
    """What the record lists, and these verdicts no longer show."""
    record = read_record()
    now = {verdict.name: verdict.verdict for verdict in verdicts}
    everything = now.keys() >= set(shipped_findings())
    lost = []
    for name, entry in record.findings.items():
        if name in now and LEVELS.index(now[name]) > LEVELS.index(entry.verdict):
            lost.append(f"{name} is on record as {entry.verdict}, and is now {now[name]}")
        elif name not in now and everything:
            lost.append(f"{name} is on record as {entry.verdict}, and is now gone")
    for verdict in verdicts:
        if verdict.name in record.findings:
            lost += _lost_rules(verdict, record.findings[verdict.name])
    if everything:
        papers = bandwidths_met(verdicts)
        for paper, before in record.bandwidths_met.items():
            if (met := papers.get(paper, (0, 0))[0]) < before:
                lost.append(f"{paper}: {met} printed bandwidths are met, down from {before}")
    return lost


def _lost_rules(verdict: Verdict, entry: Entry) -> list[str]:
    """Those that held and now fail. One that has only come within the error may be noise."""
    return [
        f"{verdict.name}: the rule {rule.what!r} is not on record as failing. {rule.evidence}"
        for rule in verdict.rules
        if not (rule.holds or rule.within_error)
        and rule.what not in (*entry.failed_rules, *entry.unclear_rules)
    ]


def update_record(verdicts: Sequence[Verdict]) -> None:
    """Replaces the record with the verdicts of all shipped findings."""
    findings = {
        verdict.name: Entry(
            verdict=verdict.verdict or "missed",
            figures_met=verdict.figures_met,
            figures=len(verdict.figures),
            failed_rules=[rule.what for rule in verdict.rules if rule.clear and not rule.holds],
            unclear_rules=[rule.what for rule in verdict.rules if not rule.clear],
        )
        for verdict in verdicts
    }
    papers = {paper: met for paper, (met, _) in bandwidths_met(verdicts).items()}
    write_json(
        record_path(), Record(format=2, findings=findings, bandwidths_met=papers).model_dump()
    )
