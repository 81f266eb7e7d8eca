"""What a runner is given: plans, which consist of jobs."""

import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar, overload

from xpsim.engine.coverage import calibration_warnings
from xpsim.engine.machine import Machine
from xpsim.engine.result import Result
from xpsim.engine.simulation import check, simulate, simulate_roughly
from xpsim.engine.workload import Workload

Made = TypeVar("Made", covariant=True)
Next = TypeVar("Next")


@dataclass(frozen=True)
class Setup:
    """All that a result depends on, apart from what runs."""

    machine: Machine
    seed: int
    precision: float
    rough: bool = False
    """Whether a sample may do without a true error."""


def sample(workload: Workload, setup: Setup) -> Result:
    """What most jobs do."""
    if setup.rough:
        return simulate_roughly(workload, setup.machine, setup.seed, setup.precision)
    return simulate(workload, setup.machine, seed=setup.seed, precision=setup.precision)


@dataclass(frozen=True)
class Job:
    """One simulation: `run(task, setup)`, in a thread of this process or on a cluster."""

    task: object
    """Its repr must tell it from every other task, since that names it in the store."""
    setup: Setup
    run: Callable[[Any, Setup], object] = sample
    answer: type = Result
    """The dataclass that `run` returns, or a base of it that has all that is needed."""
    name: str = ""
    """What the user calls it, for the warnings about its answer's `caveats`."""
    trial: bool = False
    """Whether it only prepares other jobs, so that its caveats concern no result."""

    def __call__(self) -> object:
        return self.run(self.task, self.setup)

    def key(self) -> str:
        """The same for jobs that have the same answer."""
        machine, seed, precision = self.setup.machine, self.setup.seed, self.setup.precision
        rough = ["rough"] * self.setup.rough
        return digest([repr(self.task), machine.identity, int(seed), float(precision), *rough])


def digest(value: object) -> str:
    """A short name for a value that JSON can hold."""
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Plan(Generic[Made]):
    """Jobs, and what to make of their answers."""

    jobs: Sequence[Job]
    finish: "Callable[[list[Any]], Made | Plan[Made]]"
    """Gets the answers in order. If they call for more jobs, it returns another plan."""
    warnings: Sequence[Warning] = ()
    """The runner issues each once, however many plans have it."""

    def then(self, convert: Callable[[Made], Next]) -> "Plan[Next]":
        """The same plan with one more step at its very end."""

        def finish(answers: list[Any]) -> Next | Plan[Next]:
            made = self.finish(answers)
            return made.then(convert) if isinstance(made, Plan) else convert(made)

        return Plan(self.jobs, finish, self.warnings)


@overload
def together(plans: Sequence[Plan[Next]]) -> Plan[list[Next]]: ...
@overload
def together(plans: Sequence[Plan[Next] | Next]) -> Plan[list[Next]]: ...
def together(plans: Sequence[Plan[Next] | Next]) -> Plan[list[Next]]:
    """One plan for what each of these makes. What is made already stays as it is."""

    def finish(answers: list[Any]) -> list[Next] | Plan[list[Next]]:
        left = iter(answers)
        made: list[Any] = [
            each.finish([next(left) for _ in each.jobs]) if isinstance(each, Plan) else each
            for each in plans
        ]
        return together(made) if any(isinstance(each, Plan) for each in made) else made

    waiting = [plan for plan in plans if isinstance(plan, Plan)]
    jobs = [job for plan in waiting for job in plan.jobs]
    return Plan(jobs, finish, [warning for plan in waiting for warning in plan.warnings])


def sampling(workloads: Iterable[Workload], setup: Setup) -> Plan[list[Result]]:
    """A plan for the result of each workload. Raises an InputError now if one cannot run."""
    jobs, warnings = [], []
    for workload in workloads:
        check(workload, setup.machine)
        jobs.append(Job(workload, setup))
        warnings += calibration_warnings(setup.machine, workload)
    return Plan(jobs, list, warnings)
