"""What `xpsim run` takes and shows for a YCSB workload."""

from typing import TYPE_CHECKING, Annotated

import typer

from xpsim.cli import output, why
from xpsim.engine.ensemble import ENDS
from xpsim.engine.uncertainty import plus_minus
from xpsim.formats.units import counted

if TYPE_CHECKING:
    from xpsim.workloads.ycsb.subject import YcsbResults

Properties = Annotated[
    list[str] | None,
    typer.Option(
        "--property", "-p", metavar="NAME=VALUE", help="Set a property of YCSB. Repeatable."
    ),
]


def show(results: "YcsbResults", name: str, explain: bool) -> None:
    """The lines of YCSB's own report, which scripts may read, and then the reason."""
    (row,) = results.rows
    output.say(
        f"{name} on {row['machine']}: {row['store']} of {counted(row['records'], 'record')}, "
        f"{counted(row['threads'], 'thread')}; index in {row['index']}, data in {row['data']}, "
        f"log in {row['log']}",
        "bold",
    )
    for line in results.document:
        output.verbatim(f"[{line['metric']}], {line['measurement']}, {round(line['value'], 3)}")
    timed = f"{row['timed_operations']:,} of the {row['operations']:,} operations were timed"
    error = plus_minus(row["relative_error"])
    output.say()
    output.say(timed + (f"; the 95% interval of the throughput is {error}." if error else "."))
    if ends := [row[end] for end in ENDS["operations_per_second"] if end in row]:
        output.say(
            f"The fits that explain the measurements about equally well give {ends[0]:,.0f} to "
            f"{ends[1]:,.0f} operations a second."
        )
    why.show([(name, results.results[0])], every=explain)
