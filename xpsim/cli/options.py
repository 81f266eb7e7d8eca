"""The options that every simulating command takes."""

import functools
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from xpsim.cli import destinations, output
from xpsim.cli.arguments import option, path_option
from xpsim.engine.idle_keys import warn_of_idle_keys
from xpsim.engine.machine import DEFAULT_MACHINE, Machine
from xpsim.engine.plugins import with_plugins
from xpsim.engine.runner import Runner
from xpsim.engine.simulation import MAX_PRECISION, MIN_PRECISION
from xpsim.formats.errors import InputError
from xpsim.formats.text import printable
from xpsim.formats.units import quoted

MAX_JOBS = 4096


PluginFiles = Annotated[
    list[Path] | None, path_option("FILE.cpp", "Load your own policies. Repeatable.", "--plugin")
]
_MACHINE = f"A machine that `xpsim machines` lists, or a file.  [default: {DEFAULT_MACHINE}]"


@dataclass(frozen=True)
class Options:
    """The shared options as they were given. Its fields are their declaration."""

    machine_name: Annotated[str | None, option("NAME|FILE", _MACHINE, "--machine")] = None
    settings: Annotated[
        list[str] | None, option("KEY=VALUE", "Change a parameter. Repeatable.", "--set")
    ] = None
    seed: Annotated[int, option(None, "The same seed gives the same results.")] = 1
    jobs: Annotated[
        int | None, option(None, "Simulations at once.  [default: all cores]", min=1, max=MAX_JOBS)
    ] = None
    precision: Annotated[
        float,
        option(
            None, "Multiplies the length of sampled runs.", min=MIN_PRECISION, max=MAX_PRECISION
        ),
    ] = 1
    scheduler: Annotated[
        str | None, option("ADDRESS", "Run on this Dask cluster, not on this computer.")
    ] = None
    plugins: PluginFiles = None

    def axes(self) -> dict[str, list[str]]:
        """The values that --set lists for each key. The last --set of a key holds."""
        axes = {}
        for setting in self.settings or []:
            key, _, text = printable(setting).partition("=")
            values = [value.strip() for value in text.split(",")]
            if not key.strip() or not all(values):
                raise InputError(f"--set {quoted(setting)}: expected KEY=VALUE, as in pmem.dimms=1")
            axes[key.strip().lower()] = values
        return axes

    def changes(self) -> dict[str, str]:
        """What --set changes, for a command that takes one value for each key."""
        axes = self.axes()
        for key, values in axes.items():
            if len(values) > 1:
                raise InputError(f"--set {key}: expected one value here, not {len(values)}")
        return {key: values[0] for key, values in axes.items()}

    def base_machine(self, default: str = DEFAULT_MACHINE) -> Machine:
        """The machine of --machine, without --set."""
        return Machine.load(default if self.machine_name is None else self.machine_name)

    def machine(self, default: str = DEFAULT_MACHINE, ensemble: bool = False) -> Machine:
        """The machine of --machine and --set."""
        machine, changes = self.base_machine(default), self.changes()
        try:
            machine = machine.replace(changes)
        except InputError as error:
            raise InputError(f"--set: {error}") from None
        warn_of_idle_keys([machine], ensemble)
        return machine

    @contextmanager
    def runner(
        self, description: str = "Simulating", store: Path | None = None
    ) -> Iterator[Runner]:
        """Yields the Runner of these options, with a progress bar."""
        with output.progress(description) as progress:
            yield Runner(self.seed, self.precision, self.jobs, progress, self.scheduler, store)


def simulating(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the shared options to a command, which gets them as its first argument."""
    shared = inspect.signature(Options).parameters
    own = list(inspect.signature(command, eval_str=True).parameters.values())[1:]
    parameters = [item.replace(kind=item.KEYWORD_ONLY) for item in (*own, *shared.values())]

    @functools.wraps(command)
    def wrapper(**arguments: object) -> None:
        destinations.check_distinct(arguments)
        options = Options(**{name: arguments.pop(name) for name in shared})  # type: ignore[arg-type]
        with with_plugins(options.plugins or []):
            command(options, **arguments)

    wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {item.name: item.annotation for item in parameters}
    return wrapper


def _output(name: str, meaning: str, parse: Any = destinations.file, metavar: str = "FILE") -> Any:
    return option(metavar, meaning, name, parser=parse)


CsvFile = Annotated[Path | None, _output("--csv", "Write the results as CSV.")]
JsonFile = Annotated[Path | None, _output("--json", "Write the results as JSON.")]
HtmlFile = Annotated[Path | None, _output("--html", "Write a page of plots.")]
PlotFile = Annotated[
    Path | None, _output("--plot", "Draw a .png, .svg or .pdf file.", destinations.plot)
]
StoreDirectory = Annotated[
    Path | None,
    _output("--store", "Keep finished points there, and reuse them.", destinations.store, "DIR"),
]
