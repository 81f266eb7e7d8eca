"""What a design costs. The parts' counters are gathered by how their names end."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

ENERGY, BUFFER, LIFETIME = ".energy_nj", ".buffer_bytes", ".lifetime_years"
IDLE_ENERGY = ".idle" + ENERGY
HOT_BLOCK, HOT_BLOCK_LIFETIME = ".hot_block", ".hot_block_years"
COLUMNS = ("energy_nj_per_byte", "watts", "lifetime_years", "buffer_bytes", "wears_fastest")

_DEVICE = "cxl."


class Costed:
    """A run that knows its costs. They are NaN for a stored run from before they were counted."""

    def _cost_basis(self) -> tuple[Mapping[str, float], float, float]:
        """The counters, the ns that they cover, and the GB/s that the workload asked for."""
        raise NotImplementedError

    @property
    def watts_by_part(self) -> dict[str, float]:
        """The mean power of each part that draws any."""
        ns = self._cost_basis()[1]
        return {part: nj / ns for part, nj in self._parts(ENERGY).items() if ns}

    @property
    def watts(self) -> float:
        """The mean power of the memories and links that the run uses, without the cores."""
        return self._if_counted(math.fsum(self.watts_by_part.values()))

    @property
    def energy_nj_per_byte(self) -> float:
        """Their energy for each byte that the workload asked for."""
        return self.watts / (self._cost_basis()[2] or math.nan)

    @property
    def buffer_bytes(self) -> float:
        """The data that their buffers can hold."""
        return self._if_counted(round(sum(self._parts(BUFFER).values())))

    @property
    def lifetime_years(self) -> float:
        """Until the first part wears out, if the run goes on. Infinite if nothing wears."""
        return self._if_counted(min(self._parts(LIFETIME).values(), default=math.inf))

    @property
    def wears_fastest(self) -> str:
        """That part, with its most written block if one stands out: "dimm3, block 0x7000"."""
        if not (part := self._shortest_lived()):
            return ""
        if math.isnan(self.hot_block_years):
            return part
        return f"{part}, block {int(self._cost_basis()[0][part + HOT_BLOCK]):#x}"

    @property
    def hot_block_years(self) -> float:
        """How long that block would last without wear levelling. NaN if none stands out."""
        return self._parts(HOT_BLOCK_LIFETIME).get(self._shortest_lived(), math.nan)

    def _shortest_lived(self) -> str:
        years = self._parts(LIFETIME)
        return min(years, key=years.__getitem__, default="")

    def _parts(self, ending: str) -> dict[str, float]:
        """By part, where it has any. A part in a CXL device repeats its counters with a prefix."""
        counters = self._cost_basis()[0]
        return {
            name.removesuffix(ending): value
            for name, value in counters.items()
            if name.endswith(ending) and 0 < value < math.inf
            if not (name.startswith(_DEVICE) and name.removeprefix(_DEVICE) in counters)
        }

    def _if_counted(self, value: float) -> float:
        return value if any(name.endswith(ENERGY) for name in self._cost_basis()[0]) else math.nan


def cost_columns(run: Costed) -> dict[str, Any]:
    """Its costs as the columns of a row."""
    return {name: getattr(run, name) for name in COLUMNS}


def costs_in_turn(runs: Sequence[Costed]) -> dict[str, Any]:
    """The columns for a machine that gives each of these runs the same time, one after another."""
    wear = math.fsum(1 / run.lifetime_years for run in runs) / len(runs)
    watts = math.fsum(run.watts for run in runs)
    return {
        "energy_nj_per_byte": watts / (sum(run._cost_basis()[2] for run in runs) or math.nan),
        "watts": watts / len(runs),
        "lifetime_years": 1 / wear if wear else math.inf,
        "buffer_bytes": max(run.buffer_bytes for run in runs),
        "wears_fastest": min(runs, key=lambda run: run.lifetime_years).wears_fastest,
    }
