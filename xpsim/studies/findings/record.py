"""The record of what held, which `xpsim reproduce --check` guards."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import pydantic

from xpsim.formats.writers import write_json
from xpsim.formats.yamlfile import read_json
from xpsim.studies.findings.running import shipped_directory, shipped_findings
from xpsim.studies.findings.verdict import Verdict

_BANDWIDTHS = ("GB/s", "GiB/s", "MB/s")


class _Record(pydantic.BaseModel, extra="forbid"):
    format: Literal[1] = 1
    held: list[str]
    bandwidths_met: dict[str, int]


def record_path() -> Path:
    """Where the record is."""
    return shipped_directory() / "held.json"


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
    record = read_json(record_path(), _Record, "a record of findings")
    lost = [
        f"{verdict.name} held, and is now missed"
        for verdict in verdicts
        if verdict.name in record.held and not verdict.holds
    ]
    names = {verdict.name for verdict in verdicts}
    if names >= set(shipped_findings()):
        lost += [f"{name} held, and is now gone" for name in record.held if name not in names]
        now = bandwidths_met(verdicts)
        for paper, before in record.bandwidths_met.items():
            if (met := now.get(paper, (0, 0))[0]) < before:
                lost.append(f"{paper}: {met} printed bandwidths are met, down from {before}")
    return lost


def update_record(verdicts: Sequence[Verdict]) -> None:
    """Replaces the record with the verdicts of all shipped findings."""
    record = _Record(
        held=[verdict.name for verdict in verdicts if verdict.holds],
        bandwidths_met={paper: met for paper, (met, _) in bandwidths_met(verdicts).items()},
    )
    write_json(record_path(), record.model_dump())
