"""What `xpsim run` prints for a file of Star Schema queries."""

from typing import TYPE_CHECKING

from xpsim.cli import why

if TYPE_CHECKING:
    from xpsim.workloads.ssb.file import SsbResults

_FIGURES = {"runtime_s": "time s", "bandwidth_gb_s": "table GB/s", "bottleneck": "limited by"}


def show(results: "SsbResults", name: str, explain: bool) -> None:
    """A line for each point."""
    columns = {axis: axis.replace("_", " ") for axis in results.axes}
    columns |= why.with_ends(_FIGURES, results.rows)
    errors = [row["relative_error"] for row in results.rows]
    why.table(
        list(columns.values()),
        ([row[key] for key in columns] for row in results.rows),
        {len(results.axes): errors},
        f"{name} in {results.rows[0]['memory']} on {results.rows[0]['machine']}",
    )
    why.legend(errors, "the time")
    why.range_legend(results.rows)
    why.show(zip(results.names, results.results, strict=True), every=explain)
