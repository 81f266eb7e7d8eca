"""Explores a design space."""

import math
import random
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from xpsim.engine.caveats import CaveatWarning
from xpsim.engine.ensemble import other_fits
from xpsim.engine.machine import DEFAULT_MACHINE, Machine
from xpsim.engine.runner import Runner
from xpsim.engine.simulation import MIN_PRECISION, as_machine, simulate
from xpsim.engine.table import Row
from xpsim.engine.workload import KIB
from xpsim.formats.errors import InputError
from xpsim.formats.units import counted
from xpsim.studies.explore import analysis, finals, search
from xpsim.studies.explore.agreement import consult
from xpsim.studies.explore.designs import Designs, ranked
from xpsim.studies.explore.formula import Columns, Goal, columns_of, formula
from xpsim.studies.explore.report import Exploration, error_columns
from xpsim.studies.explore.space import (
    Axis,
    Values,
    number_axis,
    parameter_axis,
    size_of,
    word_axis,
)
from xpsim.studies.explore.ties import Estimate, Ties
from xpsim.studies.sweep import MAX_POINTS, MICROBENCHMARK, label, subject_for
from xpsim.workloads.kinds import Source
from xpsim.workloads.micro import Microbenchmark
from xpsim.workloads.operations import PERSISTING
from xpsim.workloads.subject import Outcome, Subject

DEFAULT_SAMPLES = 200
DEFAULT_WITHIN = 2.0

_THREADS = (1, 2, 4, 6, 8, 12, 16, 24, 32)
_SIZES = "64,256,1K,4K,16K"


def explore(
    workload: Source | None = None,
    *,
    settings: Mapping[str, Values] | None = None,
    op: Values | None = None,
    pattern: Values | None = None,
    threads: Values | None = None,
    size: Values | None = None,
    fence: Values | None = None,
    region: Values | None = None,
    memory: Values = "pmem",
    far: bool = False,
    format: str | None = None,
    full_reads: bool = False,
    maximize: str | None = None,
    minimize: str | None = None,
    costs: str | Iterable[str] = (),
    where: str | Iterable[str] = (),
    samples: int | None = None,
    within: float = DEFAULT_WITHIN,
    machine: Machine | str = DEFAULT_MACHINE,
    ensemble: bool = False,
    runner: Runner | None = None,
) -> Exploration:
    """Finds the best designs for a workload; see docs/reference/explore.md.

    `workload` is a Workload, several, a function from a machine to one, or the path of a file that
    `xpsim run` takes. Without it, `op` to `region` describe a microbenchmark. `ensemble` runs
    the designs on the machine's other fits too, and says in how many the recommendation holds.
    """
    base, runner = as_machine(machine), runner or Runner()
    fits = other_fits(base) if ensemble else {}
    if not 0 <= within < 100:
        raise InputError(f"within is {within:g}; expected a percentage from 0 to below 100")
    if maximize is not None and minimize is not None:
        raise InputError("expected maximize or minimize, not both; a second goal is a cost")
    changes = {key.strip().lower(): values for key, values in (settings or {}).items()}
    axes = [parameter_axis(base, key, values) for key, values in changes.items()]
    given = zip(MICROBENCHMARK, (op, pattern, threads, size, fence, region), strict=True)
    options = {name: values for name, values in given if values is not None}
    flags = {"far": far, "format": format, "full_reads": full_reads}
    if workload is None:
        axes += _workload_axes(base, axes, options | {"memory": memory})
        subject = subject_for(None, {"op": "load", **flags})
    elif options:
        raise InputError(f"{next(iter(options))} describes a microbenchmark, not this workload")
    else:
        memories = word_axis("memory", memory)
        axes += [memories] if len(memories.values) > 1 else []
        subject = subject_for(workload, {"memory": memories.values[0], **flags})

    def subject_at(choice: Row) -> Subject:
        return subject_for(workload, choice | flags) if choice else subject

    space, planned = size_of(axes), _planned(axes, samples, subject.runs)

    example = _example(axes, subject, base)
    if minimize is None:
        objective = Goal(maximize or "bandwidth_gb_s", "maximize", example, more=True)
    else:
        objective = Goal(minimize, "minimize", example, more=False)
    costs, where = ([each] if isinstance(each, str) else each for each in (costs, where))
    prices = [_cost(text, example) for text in dict.fromkeys(costs)]
    conditions = [formula(text, "where", example) for text in where]

    ties = Ties.among(planned, within)
    designs = Designs(base, axes, subject_at, objective, conditions, runner, planned, ties)
    chance = random.Random(runner.seed)
    lines = search.grid(designs) if planned == space else search.survey(designs, chance)
    finals.rerun_leaders(designs)
    prices = prices or [_default_cost(designs, analysis.effects(designs, lines), example)]
    if planned < space:
        more = search.refine(designs, prices, chance)
        lines = [first + second for first, second in zip(lines, more, strict=True)]
        finals.rerun_leaders(designs)
        search.simplify(designs, prices, chance)
    finals.settle(designs, prices)
    designs.finish(ensemble)
    means = f" (means of {counted(subject.runs, 'run')})" if subject.runs > 1 else ""
    name = subject.name + means if subject.name else "far" if far else ""
    return _report(designs, name, prices, analysis.effects(designs, lines), fits)


def _workload_axes(base: Machine, settings: Sequence[Axis], given: dict[str, Any]) -> list[Axis]:
    """On a fixed machine, what is not given varies. Otherwise it takes one common value."""
    fixed = size_of(settings) == 1
    machine = base.replace({a.name: a.values[0] for a in settings if fixed})
    hardware = int(machine["cpu.cores"] * machine["cpu.threads_per_core"])
    counts = [count for count in _THREADS if count <= hardware]
    usual: dict[str, Any] = {"op": "ntstore", "threads": min(16, hardware), "size": 256}
    varied: dict[str, Any] = {"op": "write", "threads": counts, "size": _SIZES}
    given = {"pattern": "individual", **(varied if fixed else usual), **given}
    # Under eADR a plain store is durable too.
    writes = PERSISTING + (("store",) if machine["cpu.eadr"] else ())
    ops = word_axis("op", given["op"]).values
    axes = [
        word_axis("memory", given["memory"]),
        word_axis("op", [each for op in ops for each in (writes if op == "write" else [op])]),
        word_axis("pattern", given["pattern"]),
        *([word_axis("fence", given["fence"])] if "fence" in given else []),
        *([number_axis("region", given["region"], sizes=True)] if "region" in given else []),
        number_axis("access_size", given["size"], sizes=True),
        number_axis("threads", given["threads"], sizes=False),
    ]
    for axis in axes:  # A misspelt value is an error, not a design to leave out.
        for value in axis.values:
            subject_for(None, {"op": "load", "access_size": 64, axis.name: value})
    return axes


def _example(axes: Sequence[Axis], subject: Subject, base: Machine) -> Columns:
    """The columns that every design will have, from the shortest run that there is."""
    machine = Machine.load()
    workload = Microbenchmark("load", region=16 * KIB).workload(machine)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", CaveatWarning)  # Nobody sees this run's figures.
        result = simulate(workload, machine, precision=MIN_PRECISION)
    figures = subject.summary([Outcome({}, result)])
    return columns_of({axis.name: axis.values[0] for axis in axes} | figures, base)


def _planned(axes: Sequence[Axis], samples: int | None, runs: int) -> int:
    space = size_of(axes)
    if space == 1:
        raise InputError("nothing varies; expected a range or a list, as in --set pmem.dimms=1..6")
    if samples is None:
        samples = DEFAULT_SAMPLES if any(axis.ranged for axis in axes) else space
    if samples < 1:
        raise InputError(f"samples is {samples}; expected 1 or more")
    if (simulations := min(samples, space) * runs) > MAX_POINTS:
        raise InputError(
            f"that takes {simulations} simulations; the limit is {MAX_POINTS}, so use fewer samples"
        )
    return min(samples, space)


def _cost(text: str, example: Columns) -> Goal:
    """Less is better, but nobody wants a short life, with or without a minus sign."""
    cost = Goal(text, "cost", example, more=False)
    cost.more |= cost.name == "lifetime_years"
    return cost


def _default_cost(designs: Designs, effects: Sequence[analysis.Effect], example: Columns) -> Goal:
    """The machine parameter that matters most, on the side that helps; else threads or latency.

    Of parameters that matter equally, or not at all, it is the first that was given.
    """
    numeric = [axis.name for axis in designs.axes if axis.numbers and len(axis.values) > 1]
    numeric = [name for name in numeric if name != designs.objective.name]
    keys = [name for name in numeric if "." in name]
    of = {effect.name: effect for effect in effects}
    if matter := [of[key] for key in keys if of[key].best is not None]:
        most = designs.ties.unbeaten(matter, lambda e: Estimate(e.mean_percent, e.error_percent))[0]
        name, more = most.name, not most.rising
    elif "threads" in numeric:
        name, more = "threads", False
    elif keys:
        name, more = keys[0], designs.base.parameters()[keys[0]].kind == "time"
    elif designs.objective.name != "latency_ns":
        name, more = "latency_ns", False
    else:
        name, more = "bandwidth_gb_s", True
    return Goal(name, "cost", example, more=more)


def _report(
    designs: Designs,
    name: str,
    costs: Sequence[Goal],
    effects: Sequence[analysis.Effect],
    fits: Mapping[str, Machine],
) -> Exploration:
    ties, objective = designs.ties, designs.objective
    allowed = analysis.in_order(designs.allowed(), costs, ties)
    borderline = ranked(design for design in designs.done.values() if design.borderline)
    if not allowed:
        cause = "meets the conditions" if designs.conditions else f"has a {objective.name}"
        doubt = " beyond the sampling error; a higher precision may tell" * bool(borderline)
        warnings.warn(f"no design {cause}{doubt}", stacklevel=3)
    front = analysis.front(allowed, costs, ties)
    on_front, tied = ({d.position for d in each} for each in (front, analysis.tied(allowed, ties)))
    every = {d.position: d for d in (*allowed, *borderline, *designs.done.values())}
    for position, design in every.items():
        for goal in (objective, *costs):
            design.row.setdefault(goal.name, goal.formula.number(design.columns))
        figures = (design.merit, *map(design.saving, costs))
        goals = (objective, *costs)
        for column, goal, figure in zip(error_columns(len(costs)), goals, figures, strict=True):
            endless = design.row[goal.name] == math.inf
            design.row[column] = 0.0 if endless else figure.relative_error
        design.row.update(allowed=design.allowed, borderline=design.borderline)
        design.row.update(tied=position in tied, on_front=position in on_front)

    varied = [axis for axis in designs.axes if len(axis.values) > 1]
    gain = analysis.gain_over_unchanged(designs, allowed[0]) if allowed else None
    agreement = consult(designs, fits, costs) if fits else None
    fixed = [label(a.name, a.values[0]) for a in designs.axes if len(a.values) == 1]
    return Exploration(
        rows=[design.row for design in every.values()],
        results=(),
        title=f"{designs.base.name}: {', '.join(filter(None, [name, *fixed]))}".removesuffix(": "),
        objective=objective.name,
        maximized=objective.more,
        costs=tuple(cost.name for cost in costs),
        within=ties.within,
        front=[design.row for design in front],
        effects=effects,
        recommended=allowed[0].row if allowed else None,
        by_size=[analysis.recommended(each, costs, ties).row for each in analysis.by_size(allowed)],
        space=size_of(designs.axes),
        simulations=designs.tally.simulations,
        stored=designs.tally.stored,
        seed=designs.runner.seed,
        precision=designs.runner.precision,
        _axes=varied,
        fresh_seeds=designs.fresh_seeds if any(d.row["seeds"] > 1 for d in every.values()) else (),
        resolution=ties.resolution(ranked(allowed)[0].merit, allowed[0].merit)
        if allowed
        else math.nan,
        gain=gain,
        ensemble=agreement,
    )
