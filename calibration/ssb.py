"""Fits the two software costs of the Star Schema Benchmark, and writes them to ssb.json.

It uses the measured times that the finding daase2021-ssb marks as fitted, all of which are DRAM's.
Run it after any change of the model or of that finding's machine.
"""

import numpy as np
from scipy.optimize import lsq_linear

from xpsim import Machine, Runner
from xpsim.formats.writers import write_json
from xpsim.studies.findings.running import load_findings
from xpsim.workloads.ssb.study import costs_path

START = np.array([100.0, 200.0])
"""The instructions of a tuple and of a probe. The shipped ones play no part in the fit."""
STEPS = (80, 40, 20)
"""A sample's time is rough on a small scale, so each round takes its slopes over a wide step."""


def fit(runner: Runner) -> dict[str, float]:
    """Gauss and Newton's method on the logarithms of the times."""
    (finding,) = load_findings(["daase2021-ssb"])
    tasks = [task for run in finding.tasks.values() for task in run if task.given.get("fitted")]
    tasks = [task for task in tasks if np.isfinite(task.given["measured"])]
    if {task.subject.memory for task in tasks} != {"dram"}:
        raise SystemExit("The finding must mark some times as fitted, and only those of DRAM.")
    setup = runner.setup(Machine.load(finding.document.machine, finding.document.set))
    # The paper prints one time for all of flight 1, which therefore counts once.
    measured, printed = np.unique([task.given["measured"] for task in tasks], return_inverse=True)

    def errors(costs):
        update = {"tuple_instructions": costs[0], "probe_instructions": costs[1]}
        plans = [task.subject.model_copy(update=update).outcomes(setup) for task in tasks]
        times = [done.figures["runtime_s"] for (done,) in runner.carry_out(plans)]
        return np.log(np.bincount(printed, times) / np.bincount(printed) / measured)

    costs = START
    for step in STEPS:
        here = errors(costs)
        slopes = np.transpose([(errors(costs + move) - here) / step for move in step * np.eye(2)])
        costs = np.round(costs + lsq_linear(slopes, -here, bounds=(-costs, np.inf)).x)
    for seconds, error in zip(measured, errors(costs), strict=True):
        print(f"The measured {seconds:g} s is simulated with an error of {np.expm1(error):+.1%}.")
    return {"tuple": abs(costs[0]), "probe": abs(costs[1])}


if __name__ == "__main__":
    fitted = fit(Runner())
    write_json(costs_path(), fitted)
    print(f"{fitted['tuple']:g} instructions for a tuple, and {fitted['probe']:g} for a probe.")
