"""The plots of results that are a few numbers: a bar for each."""

from collections.abc import Sequence
from functools import singledispatch

from matplotlib.figure import Figure

from xpsim.engine.result import Result
from xpsim.reports.plots import canvas, literal
from xpsim.studies.calibrate.results import Calibration
from xpsim.workloads.programs.profiles import Profile
from xpsim.workloads.programs.recording import Recording


@singledispatch
def draw(result: object) -> Figure:
    """The bars of a result."""
    raise TypeError(f"{type(result).__name__} has no bars")


@draw.register
def _groups(result: Result) -> Figure:
    rates = [(f"group {n}", group.bandwidth_gb_s) for n, group in enumerate(result.groups, 1)]
    return _bars("", rates, "bandwidth (GB/s)")


@draw.register
def _memories(profile: Profile) -> Figure:
    times = [(run.memory, run.simulated_ns / 1e6) for run in profile.runs]
    return _bars(f"{profile.command[0]} on {profile.machine}", times, "predicted time (ms)")


@draw.register
def _operations(recording: Recording) -> Figure:
    kinds = ("reads", "writes", "flushes", "fences")
    return _bars("", [(kind, getattr(recording, kind)) for kind in kinds], "lines of the trace")


@draw.register
def _stages(fit: Calibration) -> Figure:
    errors = [
        (f"{stage.name}, {moment}", error)
        for stage in fit.stages
        for moment, error in (("before", stage.error_before), ("after", stage.error_after))
    ]
    return _bars(fit.machine.name, errors, "mean absolute error (%)")


def _bars(title: str, bars: Sequence[tuple[str, float]], label: str) -> Figure:
    drawing, (panel,) = canvas(1, 1, title, figsize=(7, 1.6 + 0.35 * len(bars)))
    places = range(len(bars))
    panel.barh(places, [value for _, value in bars], 0.6)
    panel.set_yticks(places, [literal(name) for name, _ in bars])
    panel.invert_yaxis()
    panel.set_xlabel(label)
    return drawing
