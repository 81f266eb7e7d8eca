"""The memory system for Ramulator's Python configurations. See docs/reference/ramulator2.md."""

import ctypes
from collections.abc import Mapping
from pathlib import Path

import ramulator._ramulator  # noqa: F401 - It loads libramulator, which the adapter needs.
from ramulator.components import Component

_LIBRARY = Path(__file__).with_name("libxpsim_ramulator2.so")
if not _LIBRARY.exists():
    raise ImportError(
        f"there is no {_LIBRARY}: run `scons ramulator2`, and import this module from"
        " build/ramulator2"
    )
ctypes.CDLL(str(_LIBRARY))  # Loading it registers the memory system.


class Xpsim(Component):  # type: ignore[misc]
    """One memory of an xpsim machine.

    `overrides` changes parameters of the machine, such as `{"pmem.dimms": 1}`. A memory tick
    lasts `tick_ps` picoseconds, and `clock_ratio` of them pass in the front end's `clock_ratio`
    ticks. Other keywords are the settings of docs/reference/hosts.md, such as `home=1`.
    """

    impl = "Xpsim"

    def __init__(
        self,
        machine: str | Path = "apache-128",
        overrides: Mapping[str, object] | None = None,
        *,
        clock_ratio: int = 1,
        tick_ps: int = 250,
        **settings: object,
    ) -> None:
        super().__init__()
        own = {"machine": machine, "clock_ratio": clock_ratio, "tick_ps": tick_ps}
        self._settings = {**own, **settings, **(overrides or {})}

    def to_config(self) -> dict[str, str]:
        # As text, because Ramulator rounds a float to six decimals.
        return {"impl": self.impl} | {key: str(value) for key, value in self._settings.items()}
