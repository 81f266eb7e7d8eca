"""The errors that a change must not make worse."""

import json
from os import PathLike
from pathlib import Path

import pandas as pd
import pydantic

from xpsim.engine.simulation import MAX_PRECISION, MIN_PRECISION
from xpsim.formats.files import write_text
from xpsim.formats.paths import data_directory

FORMAT = 1
SLACK_POINTS = 1.0
SLACK_SHARE = 0.05
"""A family is worse if its error grows by more than the points plus this share of itself. Any
change of the model reshuffles its random draws, which moves a small sample by about that much."""


class Baseline(pydantic.BaseModel):
    """A fixed sample's absolute errors in percent, by row. It holds no measured value."""

    model_config = pydantic.ConfigDict(extra="forbid", allow_inf_nan=False)

    format: int = pydantic.Field(ge=FORMAT, le=FORMAT)
    seed: int
    precision: float = pydantic.Field(ge=MIN_PRECISION, le=MAX_PRECISION)
    errors: dict[str, pydantic.NonNegativeFloat]

    def compare(self, rows: pd.DataFrame) -> pd.DataFrame:
        """For each machine, family and metric: the error then and now, on the rows of both."""
        both = rows.assign(baseline=rows["id"].map(self.errors), error=rows["error_percent"].abs())
        groups = both.dropna(subset="baseline").groupby(["machine", "family", "metric"])
        table = groups.agg(
            rows=("id", "size"), baseline=("baseline", "mean"), error=("error", "mean")
        )
        table["worse"] = table["error"] > table["baseline"] * (1 + SLACK_SHARE) + SLACK_POINTS
        return table.reset_index()


def baseline_path(path: str | PathLike[str] | None) -> Path:
    """The given file, or the one that ships."""
    return data_directory("validation") / "baseline.json" if path is None else Path(path)


def write_baseline(path: Path, rows: pd.DataFrame, seed: int, precision: float) -> None:
    """Writes a row a line, so that a diff shows which ones moved."""
    errors = dict(sorted(zip(rows["id"], rows["error_percent"].abs().round(1), strict=True)))
    baseline = Baseline(format=FORMAT, seed=seed, precision=precision, errors=errors)
    write_text(path, json.dumps(baseline.model_dump(), indent=0) + "\n")
