"""xpsim: a simulator of Optane persistent memory and of designs like it.

The names listed below are the public API. Each is loaded on first use, so that the command line
starts quickly.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_EXPORTS = {
    "xpsim.calibration.fit": ["Calibration", "calibrate"],
    "xpsim.coverage": ["CalibrationWarning", "outside_calibration"],
    "xpsim.errors": ["InputError"],
    "xpsim.fio.run": ["run_fio"],
    "xpsim.exploration.report": ["Exploration"],
    "xpsim.exploration.study": ["explore"],
    "xpsim.grid": ["Sweep", "sweep"],
    "xpsim.findings.page": ["write_findings"],
    "xpsim.findings.running": ["reproduce", "shipped_findings"],
    "xpsim.findings.verdict": ["Verdict"],
    "xpsim.machine": ["Machine", "parameters", "shipped_machines"],
    "xpsim.measurements.fetch": ["fetch_measurements"],
    "xpsim.parallel": ["Runner"],
    "xpsim.permabench.report": ["PermaBenchResults"],
    "xpsim.permabench.run": ["run_permabench"],
    "xpsim.result": ["Result"],
    "xpsim.simulation": ["simulate"],
    "xpsim.trace.arrays": ["Accesses", "Op", "replay_arrays"],
    "xpsim.trace.files": ["replay", "trace_formats"],
    "xpsim.trace.recording": ["Recording", "record"],
    "xpsim.trace.result": ["Replay"],
    "xpsim.trace.settings": ["Placement"],
    "xpsim.validation.report": ["Validation", "update_baseline", "validate"],
    "xpsim.workload": ["Operation", "Range", "Step", "Threads", "Workload"],
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names}

__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'xpsim' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return __all__
