"""xpsim: a simulator of Optane persistent memory and of designs like it.

The names listed below are the public API. Each is loaded on first use, so that the command line
starts quickly.
"""

from importlib import import_module
from typing import Any

from xpsim import reports
from xpsim.engine.presentation import Presenter

__version__ = "0.1.0"

Presenter.write = reports.write

_EXPORTS = {
    "xpsim.studies.calibrate.fit": ["Calibration", "calibrate"],
    "xpsim.engine.coverage": ["CalibrationWarning", "outside_calibration"],
    "xpsim.formats.errors": ["InputError"],
    "xpsim.workloads.fio.run": ["run_fio"],
    "xpsim.studies.explore.report": ["Exploration"],
    "xpsim.studies.explore.study": ["explore"],
    "xpsim.studies.sweep": ["Sweep", "sweep"],
    "xpsim.reports.pages.findings": ["write_findings"],
    "xpsim.studies.findings.running": ["reproduce", "shipped_findings"],
    "xpsim.studies.findings.verdict": ["Verdict"],
    "xpsim.engine.machine": ["Machine", "parameters", "shipped_machines"],
    "xpsim.measurements.fetch": ["fetch_measurements"],
    "xpsim.engine.runner": ["Runner"],
    "xpsim.workloads.permabench.report": ["PermaBenchResults"],
    "xpsim.workloads.permabench.run": ["run_permabench"],
    "xpsim.engine.result": ["Result"],
    "xpsim.engine.simulation": ["simulate"],
    "xpsim.workloads.trace.arrays": ["Accesses", "Op", "replay_arrays"],
    "xpsim.workloads.trace.files": ["replay", "trace_formats"],
    "xpsim.workloads.programs.recording": ["Recording", "record"],
    "xpsim.workloads.trace.result": ["Replay"],
    "xpsim.workloads.trace.settings": ["Placement"],
    "xpsim.studies.validate.report": ["Validation", "update_baseline", "validate"],
    "xpsim.engine.workload": ["Operation", "Range", "Step", "Threads", "Workload"],
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names}

__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'xpsim' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return __all__
