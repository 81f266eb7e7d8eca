"""Machines: a value for each parameter that the model declares."""

import re
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from os import PathLike, fsencode, fspath
from pathlib import Path
from typing import Any

from xpsim import _core
from xpsim.engine import plugins
from xpsim.engine.plugins import Plugins
from xpsim.formats.errors import InputError
from xpsim.formats.paths import data_directory

DEFAULT_MACHINE = "apache-128"
SUFFIX = ".machine"
PART_SUFFIX = ".part"

Value = str | float | bool
Fit = Mapping[str, Mapping[str, Value]]
"""Values by the name of the shipped part or machine that owns them, and then by key."""

_FITTED_WITHOUT_PARTS = re.compile(r"by xpsim 0\.1\.\d+ with the plan")


class CalibrationWarning(UserWarning):
    """A run lies outside what its machine was calibrated on, or that calibration is out of date."""


@dataclass(frozen=True)
class Layer:
    """One of the files that make up a machine: a base, a part or the machine's own."""

    name: str
    """That of a shipped part or machine, and otherwise the file's path."""
    path: Path
    keys: tuple[str, ...]
    """The parameters that it sets."""
    notes: Mapping[str, str]


@dataclass(frozen=True)
class Parameter:
    """One entry of the model's declaration. Numbers are in `unit`."""

    key: str
    kind: str
    """count, size, time, real, flag, choice or weights."""
    unit: str
    default: float
    minimum: float
    maximum: float
    choices: tuple[str, ...]
    origin: str
    """datasheet, published, fitted or assumed."""
    meaning: str
    inherits: str = ""
    """The key whose value this one has until it is set, if there is one."""


@dataclass(frozen=True)
class Policy:
    """One way to make a decision of the hardware."""

    name: str
    keys: tuple[str, ...]
    """The parameters that can choose it."""
    meaning: str
    parameters: tuple[str, ...]
    """The keys of its own parameters."""


def parameters() -> dict[str, Parameter]:
    """Every parameter by key, in the order of the declaration, and then those of loaded plugins."""
    return _parameters(plugins.loaded())


def policies() -> list[Policy]:
    """The shipped policies, and then those of loaded plugins."""
    return [Policy(**fields) for fields in plugins.defaults(plugins.loaded()).policies()]


@cache
def _parameters(known: Plugins) -> dict[str, Parameter]:
    return {fields["key"]: Parameter(**fields) for fields in plugins.defaults(known).parameters()}


def shipped_directory() -> Path:
    """Where the shipped machine files are."""
    return data_directory("calibration") / "machines"


def shipped_machines() -> list[str]:
    """The names that Machine.load knows."""
    return sorted(path.stem for path in shipped_directory().glob(f"*{SUFFIX}"))


def unlisted_machines() -> dict[str, Path]:
    """The files of servers that only some measurements need. They go by their names too."""
    paths = shipped_directory().with_name("servers").glob(f"*{SUFFIX}")
    return {path.stem: path for path in sorted(paths)}


def shipped_parts() -> dict[str, Path]:
    """The files of the parts that a machine file can name."""
    paths = shipped_directory().with_name("parts").glob(f"*{PART_SUFFIX}")
    return {path.stem: path for path in sorted(paths)}


def part_descriptions() -> dict[str, str]:
    """What hardware each of those parts is."""
    paths = sorted(shipped_parts().items())
    return {name: Machine.load(path).layers[-1].notes["description"] for name, path in paths}


def ensemble_directory() -> Path:
    """Where the other equally good fits are, a file for each."""
    return shipped_directory().with_name("ensemble")


def other_values() -> dict[str, Fit]:
    """The values of each of those fits, by its name."""
    from xpsim.engine.fits import read_fits

    return {name: fit.values for name, fit in read_fits(ensemble_directory()).items()}


class Machine:
    """An unchanging set of parameter values. `replace` derives another."""

    def __init__(
        self, name: str, native: _core.Machine, notes: Mapping[str, str], plugins: Plugins = ()
    ) -> None:
        self.plugins = plugins
        self.name = name
        self.native = native
        self.notes = dict(notes)
        """The `note.*` lines of its file and of that file's bases, without the prefix."""
        self.changed: tuple[str, ...] = ()
        """The keys that `replace` has set since it was loaded."""
        self.layers: tuple[Layer, ...] = ()
        """The files that it was read from. A later one overrides an earlier one."""

    @classmethod
    def load(
        cls, name: str | PathLike[str] = DEFAULT_MACHINE, changes: Mapping[str, Value] | None = None
    ) -> "Machine":
        """Reads a shipped machine by name, or a machine file by path, and applies the changes."""
        known = plugins.loaded()
        name = unlisted_machines().get(fspath(name), name)
        native, notes, keys, layers = _core.read_machine(
            fsencode(name), fsencode(shipped_directory()), plugins.defaults(known)
        )
        _warn_if_pinned(native, keys)
        machine = cls(Path(name).name.removesuffix(SUFFIX), native, notes, known)
        machine.layers = tuple(_layer(*layer) for layer in layers)
        if _FITTED_WITHOUT_PARTS.match(notes.get("fit", "")):
            advice = (
                "was fitted with xpsim 0.1, whose model differs; refit it with xpsim calibrate "
                "--data YOURS --out NEW, and not from it as --machine, which keeps its old values"
            )
            warnings.warn(f"{machine.name} {advice}", CalibrationWarning, stacklevel=2)
        return machine.replace(changes or {})

    def replace(self, changes: Mapping[str, Value]) -> "Machine":
        """A copy with other values: text such as "18W", or numbers in the declared unit."""
        machine = self._with(changes)
        keys = [key.strip().lower() for key in changes]
        _warn_if_pinned(machine.native, keys)
        machine.changed = tuple(dict.fromkeys([*self.changed, *keys]))
        return machine

    @property
    def parts(self) -> tuple[str, ...]:
        """The names of the parts that it contains."""
        return tuple(layer.name for layer in self.layers if layer.path.suffix == PART_SUFFIX)

    def takes(self, owner: str, key: str) -> bool:
        """Whether it contains that part or machine, and nothing overrides the key after it."""
        for layer in reversed(self.layers):
            if layer.name == owner:
                return key not in self.changed
            if key in layer.keys:
                break
        return False

    def refitted(self, fit: Fit) -> "Machine":
        """What it would be if the files of its parts and bases held these values."""
        return self._with(
            {
                key: value
                for layer in self.layers
                for key, value in fit.get(layer.name, {}).items()
                if self.takes(layer.name, key)
            }
        )

    def ensemble(self) -> dict[str, "Machine"]:
        """The same machine under each other fit that explains the measurements about as well.

        What `replace` or a user's own file has set stays as it is.
        """
        found = {}
        for name, fit in other_values().items():
            try:
                found[name] = self.refitted(fit)
            except InputError as error:
                raise InputError(f"under the fit {name}, {error}") from None
        return found

    def _with(self, values: Mapping[str, Value]) -> "Machine":
        native = self.native.copy()
        for key, value in values.items():
            native.set(key, str(value))
        native.check()
        machine = Machine(self.name, native, self.notes, self.plugins)
        machine.changed, machine.layers = self.changed, self.layers
        return machine

    def __getitem__(self, key: str) -> float:
        """The value in the declared unit; 0 or 1 for a flag, the position for a choice.

        The weights A:B are 256 * A + B.
        """
        return self.native.get(key)

    def text(self, key: str) -> str:
        """The value with its unit, as a machine file has it."""
        return self.native.text(key)

    def parameters(self) -> dict[str, Parameter]:
        """Its parameters by key, with those of the plugins that it was loaded with."""
        return _parameters(self.plugins)

    def settings(self) -> dict[str, str]:
        """Every value as text. That of a key which follows another is "inherit"."""
        inherits = self.native.inherits
        return {key: "inherit" if inherits(key) else self.text(key) for key in self.parameters()}

    @cached_property
    def identity(self) -> str:
        """A digest of all that a result depends on here: the values, and the plugins' sources."""
        import hashlib

        sources = [plugin.source for plugin in self.plugins]
        return hashlib.sha256(repr((self.settings(), sources)).encode()).hexdigest()

    def __repr__(self) -> str:
        return f"<Machine {self.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        arguments = (self.name, self.settings(), self.notes, self.plugins)
        return _restore, arguments, {"changed": self.changed, "layers": self.layers}


def _layer(file: str, keys: list[str], notes: dict[str, str]) -> Layer:
    path = Path(file).resolve()
    shipped = path.parent.parent == shipped_directory().resolve().parent
    return Layer(path.stem if shipped else str(path), path, tuple(keys), notes)


def _warn_if_pinned(native: _core.Machine, keys: list[str]) -> None:
    for key in native.host_only(keys):
        warnings.warn(f"{key} changes the host alone; the CXL devices keep cxl.{key}", stacklevel=3)


def _restore(name: str, settings: dict[str, str], notes: dict[str, str], known: Plugins) -> Machine:
    return Machine(name, plugins.defaults(known), notes, known).replace(settings)
