"""Compares the model with measurements."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import pandas as pd

from xpsim.engine.machine import DEFAULT_MACHINE, Machine, Value
from xpsim.engine.presentation import Plottable, Presenter
from xpsim.engine.runner import Runner
from xpsim.engine.simulation import as_machine
from xpsim.formats.errors import InputError
from xpsim.formats.files import check_output
from xpsim.formats.writers import write_csv
from xpsim.formats.yamlfile import read_json
from xpsim.measurements.directory import read_measurements
from xpsim.measurements.fetch import default_data
from xpsim.measurements.prediction import Machines
from xpsim.measurements.published import read_published
from xpsim.measurements.row import OWN, Dataset, Row
from xpsim.measurements.selection import sample as draw
from xpsim.measurements.selection import select
from xpsim.studies.validate import scores
from xpsim.studies.validate.baseline import Baseline, baseline_path, write_baseline

Data = str | PathLike[str] | Dataset | None

BASELINE_ROWS = 1200
BASELINE_BALANCE = 0.6
"""Small families get more than their share of a baseline's rows, so that each is guarded."""


@dataclass(frozen=True)
class Validation(Plottable):
    """Measured and simulated values. Errors are mean absolute percentages."""

    rows: pd.DataFrame
    """With the columns that docs/reference/measurements.md lists."""
    dataset: Dataset
    seed: int
    precision: float
    comparison: pd.DataFrame | None = None
    """After a check: the error of each family in the baseline and now, and whether it is worse."""

    @property
    def passed(self) -> bool:
        """False if a check found a family that got worse."""
        return self.comparison is None or not self.comparison["worse"].any()

    def targets(self) -> pd.DataFrame:
        """The accuracy table."""
        return scores.targets(self.rows)

    def summary(self, by: Sequence[str] = ("machine", "family", "metric")) -> pd.DataFrame:
        """The errors of fitted and held-out rows, grouped by any columns."""
        return scores.summary(self.rows, by)

    def worst(self, count: int = 10) -> pd.DataFrame:
        """The rows that are off by the largest factor, too high or too low."""
        ratio = (1 + self.rows["distance_percent"] / 100).clip(lower=1e-9)
        factor = ratio.where(ratio >= 1, 1 / ratio)
        return self.rows.loc[factor.sort_values(ascending=False, kind="stable").index[:count]]

    def write_csv(self, path: str | PathLike[str]) -> None:
        """Writes every row."""
        write_csv(path, self.rows.to_dict("records"))

    def write_html(self, path: str | PathLike[str]) -> None:
        """Writes one self-contained page with the tables and every curve."""
        Presenter.write_page(self, Path(path))


def validate(
    data: Data = None,
    *,
    machine: Machine | str | PathLike[str] | None = None,
    changes: Mapping[str, Value] | None = None,
    where: str = "",
    sample: int | None = None,
    check: bool = False,
    baseline: str | PathLike[str] | None = None,
    runner: Runner | None = None,
) -> Validation:
    """Simulates the measurements in `data`, each on the machine that it was taken on.

    `machine` keeps the rows of one server and stands in for it. `changes` hold for every machine.
    `where` is a condition on the rows' columns, and `sample` draws that many of them. `check`
    keeps the rows that the baseline has, runs them with its seed and precision, and compares.
    """
    dataset, runner = load(data), runner or Runner()
    rows, given = _rows_for(dataset.rows, machine)
    rows = select(rows, where)
    if not rows:
        raise InputError("--where: no row meets the condition")
    path = baseline_path(baseline)
    guard = read_json(path, Baseline, "a baseline of format 1") if check else None
    if guard:
        rows = [row for row in rows if row.id in guard.errors]
        runner = replace(runner, seed=guard.seed, precision=guard.precision)
        if not rows:
            raise InputError(f"{path}: has none of these rows; nothing to check")
    if sample is not None:
        if sample < 1:
            raise InputError(f"sample is {sample}; expected 1 or more")
        rows = draw(rows, sample, runner.seed)
    frame = scores.score(rows, Machines(given, changes or {}), runner)
    if OWN in given:
        frame["machine"] = frame["machine"].replace(OWN, given[OWN].name)
    comparison = guard.compare(frame) if guard else None
    return Validation(frame, dataset, runner.seed, runner.precision, comparison)


def update_baseline(
    data: Data = None,
    baseline: str | PathLike[str] | None = None,
    *,
    sample: int | None = None,
    runner: Runner | None = None,
) -> Validation:
    """Makes the baseline today's errors on a sample of `data` and on the published figures."""
    path = baseline_path(baseline)
    validation, write = new_baseline(load(data), path, sample, runner or Runner())
    write(path)
    return validation


def new_baseline(
    dataset: Dataset, path: Path, sample: int | None, runner: Runner
) -> tuple[Validation, Callable[[Path], None]]:
    """The errors, and what writes them. The caller has the errors even if that then fails."""
    if dataset.published:
        raise InputError("a baseline needs the measurements; run `xpsim data fetch`")
    check_output(path)
    rows = draw(dataset.rows, sample or BASELINE_ROWS, runner.seed, BASELINE_BALANCE)
    frame = scores.score([*rows, *read_published().rows], Machines(), runner)
    validation = Validation(frame[: len(rows)], dataset, runner.seed, runner.precision)
    return validation, lambda path: write_baseline(path, frame, runner.seed, runner.precision)


def load(data: Data) -> Dataset:
    """The given measurements, else those of XPSIM_DATA, of `xpsim data fetch` or of papers."""
    if isinstance(data, Dataset):
        return data
    path = default_data() if data is None else data
    if path is None:
        warnings.warn(
            "without measurements, only a few figures from papers are compared; get the rest with "
            "`xpsim data fetch`, or name a directory with --data or XPSIM_DATA",
            stacklevel=3,
        )
        return read_published()
    return read_measurements(path)


def _rows_for(
    rows: Sequence[Row], machine: Machine | str | PathLike[str] | None
) -> tuple[Sequence[Row], dict[str, Machine]]:
    servers = {row.server.machine for row in rows}
    if machine is None:
        if OWN in servers:
            warnings.warn(
                f"results of an unknown server are compared with {DEFAULT_MACHINE}; "
                "name another with --machine",
                stacklevel=3,
            )
        return rows, {}
    machine = as_machine(machine)
    names = [name for name in (machine.name, machine.notes.get("server")) if name in servers]
    wanted = {*names[:1], OWN} & servers if len(servers) > 1 else servers
    if not wanted:
        raise InputError(
            f"the data hold no rows of {machine.name}, only of {', '.join(sorted(servers))}"
        )
    return [row for row in rows if row.server.machine in wanted], dict.fromkeys(wanted, machine)
