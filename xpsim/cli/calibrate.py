"""`xpsim calibrate`."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from xpsim.cli import output
from xpsim.cli.arguments import option, path_option
from xpsim.cli.options import Options, StoreDirectory, simulating
from xpsim.formats.errors import InputError
from xpsim.formats.files import check_output, write_text

if TYPE_CHECKING:
    from xpsim.measurements.row import Dataset
    from xpsim.studies.calibrate.results import Calibration

POOR_FIT_PERCENT = 20
"""Twice the error that twenty points of a known kind of server should leave."""


@simulating
def command(
    options: Options,
    data: Annotated[Path, path_option("DIR|FILE", "Your CSV, PerMA-Bench results, or the data.")],
    out: Annotated[Path, path_option("FILE|DIR", "The machine file, or a joint fit's directory.")],
    part: Annotated[
        list[str] | None, option("NAME", "A part that the server of a CSV has. Repeatable.")
    ] = None,
    plan: Annotated[
        str | None, option("NAME|FILE", "What to fit.  [default: what suits the data]")
    ] = None,
    stage: Annotated[
        list[str] | None, option("NAME", "Run only this stage of the plan. Repeatable.")
    ] = None,
    only: Annotated[
        list[str] | None, option("PATTERN", "Fit only these values, as in 'dimm.*'. Repeatable.")
    ] = None,
    where: Annotated[str, option("CONDITION", "Fit only these rows.")] = "",
    start: Annotated[
        str | None, option("neutral|shipped", "Where a joint fit starts.  [default: neutral]")
    ] = None,
    leave_out: Annotated[
        list[str] | None,
        option("PATTERN", "Tabulate a joint fit's errors without each such family or server."),
    ] = None,
    store: StoreDirectory = None,
) -> None:
    """Fit a machine file to measurements.

    The search starts from --machine, or else from the shipped machine that is nearest to the data.
    Values given with --set stay fixed. After an interruption, the same command resumes.
    --plan joint fits all parts and platforms instead.
    """
    from xpsim.cli.validate import show_dropped
    from xpsim.measurements.directory import read_measurements
    from xpsim.studies.calibrate.fit import calibrate

    check_output(Path(f"{out}.resume"), out)  # The output itself may be a directory.
    dataset = read_measurements(data)
    show_dropped(dataset)
    if leave_out:
        if stage or only or where or start or part or options.machine_name:
            raise InputError(
                "--leave-out takes no --stage, --only, --where, --start, --part or --machine"
            )
        _leave_out(options, dataset, out, leave_out, plan, store)
        return
    with options.runner("Fitting", store) as runner:
        fit = calibrate(
            dataset,
            out,
            machine=options.machine_name,
            changes=options.changes(),
            plan=plan,
            stages=stage or (),
            start=start,
            only=only or (),
            where=where,
            parts=part or (),
            runner=runner,
            report=output.note,
        )
    _show(fit)
    output.note(f"wrote {out}")


def _leave_out(
    options: Options,
    dataset: "Dataset",
    out: Path,
    patterns: list[str],
    plan: str | None,
    store: Path | None,
) -> None:
    from xpsim.reports.manual import markdown
    from xpsim.studies.calibrate.fit import left_out_errors
    from xpsim.studies.calibrate.plan import JOINT_PLAN

    with options.runner("Fitting", store) as runner:
        table = left_out_errors(
            dataset, out, patterns, plan or JOINT_PLAN, options.changes(), runner, output.note
        )
    output.table(table.columns, table.rows)
    write_text(out, markdown(table))
    output.note(f"wrote {out}")


def _show(fit: "Calibration") -> None:
    from xpsim.studies.calibrate.bounds import as_text
    from xpsim.studies.calibrate.hardware import short_loop

    output.table(
        ["stage", "rows", "error before (%)", "error after (%)"],
        [(each.name, each.rows, each.error_before, each.error_after) for each in fit.stages],
    )
    output.say()
    found = {(item.owner, item.key): item for each in fit.stages for item in each.parameters}
    output.table(
        ["parameter", "before", "after", "effect of ±25% (%)", "not pinned down", "presses on"],
        [
            (
                f"{owner}:{key}" if owner else key,
                as_text(key, item.before),
                as_text(key, item.value),
                item.effect,
                item.doubt,
                item.presses and f"{item.presses} bound",
            )
            for (owner, key), item in found.items()
        ],
    )
    if fit.assumed:
        output.say()
        output.table(["assumed", "value"], fit.assumed.items())
        output.say("State what you know with --set or --part, and it stays fixed.")
    if any(key in fit.assumed and fit.machine[key] > usual for key, usual in short_loop().items()):
        short = " ".join(f"--set {key}={value}" for key, value in short_loop().items())
        output.say()
        output.say(
            "Your benchmark seems to do much between its accesses. The machine file keeps that "
            "loop, so sweep predicts your benchmark, whose small accesses are slower than the "
            f"hardware allows. For a short loop, give sweep {short}."
        )
    if math.isfinite(fit.cross_validated_error):
        output.say()
        output.say(
            f"Cross-validated error: {fit.cross_validated_error:.1f}%. Expect that, not the error "
            "after the fit, for other workloads like these.",
            "bold",
        )
    if fit.cross_validated_error > POOR_FIT_PERCENT:
        output.say(
            "That is a poor fit, so distrust what it assumed. Check the column fence, and state "
            "what you know of the hardware. If you know your benchmark's instructions for each "
            "access, --set software.random and software.strided to them."
        )
    if fit.ensemble:
        output.say()
        output.table(
            ["other fit", "error (%)", "loss over the best", "kept"],
            [
                (each.name, each.error, f"{each.excess:+.4f}", "yes" if each.kept else "no")
                for each in fit.ensemble
            ],
        )
