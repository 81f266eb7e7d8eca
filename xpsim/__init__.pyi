# The public API. Type checkers read this list, and __init__.py makes `__all__` from it.
# The form `X as X` tells a checker that the name is meant for users.

from .engine.caveats import CaveatWarning as CaveatWarning
from .engine.coverage import outside_calibration as outside_calibration
from .engine.journeys import Journeys as Journeys
from .engine.machine import CalibrationWarning as CalibrationWarning
from .engine.machine import Machine as Machine
from .engine.machine import parameters as parameters
from .engine.machine import policies as policies
from .engine.machine import shipped_machines as shipped_machines
from .engine.plugins import load_plugin as load_plugin
from .engine.result import Result as Result
from .engine.runner import Runner as Runner
from .engine.simulation import simulate as simulate
from .engine.workload import Operation as Operation
from .engine.workload import Range as Range
from .engine.workload import Step as Step
from .engine.workload import Threads as Threads
from .engine.workload import Workload as Workload
from .formats.errors import InputError as InputError
from .measurements.fetch import fetch_measurements as fetch_measurements
from .reports.pages.findings import write_findings as write_findings
from .studies.calibrate.fit import calibrate as calibrate
from .studies.calibrate.results import Calibration as Calibration
from .studies.explore.report import Exploration as Exploration
from .studies.explore.study import explore as explore
from .studies.findings.running import reproduce as reproduce
from .studies.findings.running import shipped_findings as shipped_findings
from .studies.findings.verdict import Verdict as Verdict
from .studies.loaded_latency import LoadedLatency as LoadedLatency
from .studies.loaded_latency import loaded_latency as loaded_latency
from .studies.sweep import Sweep as Sweep
from .studies.sweep import sweep as sweep
from .studies.validate.report import Validation as Validation
from .studies.validate.report import update_baseline as update_baseline
from .studies.validate.report import validate as validate
from .workloads.fio.subject import run_fio as run_fio
from .workloads.permabench.report import PermaBenchResults as PermaBenchResults
from .workloads.permabench.run import run_permabench as run_permabench
from .workloads.programs.profiles import Profile as Profile
from .workloads.programs.profiling import profile as profile
from .workloads.programs.recording import Recording as Recording
from .workloads.programs.recording import record as record
from .workloads.trace.arrays import Accesses as Accesses
from .workloads.trace.arrays import Op as Op
from .workloads.trace.arrays import replay_arrays as replay_arrays
from .workloads.trace.files import Placement as Placement
from .workloads.trace.files import replay as replay
from .workloads.trace.files import trace_formats as trace_formats
from .workloads.trace.result import Replay as Replay
from .workloads.ycsb.subject import run_ycsb as run_ycsb

__version__: str
