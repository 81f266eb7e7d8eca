"""What a machine was calibrated on, and whether a run lies outside it.

`calibrate` writes the ranges into the machine file, as `note.calibrated.*` lines.
"""

from collections.abc import Collection, Iterable
from contextlib import suppress

from xpsim.engine.buffers import resized_buffers
from xpsim.engine.machine import CalibrationWarning, Machine
from xpsim.engine.workload import Workload
from xpsim.formats.units import format_size

SETTINGS = ("pmem.dimms", "pmem.power", "pmem.mode", "bus.mts", "cpu.prefetcher")
_OF_PARTS = ("pmem.dimms", "pmem.power", "bus.mts")
_OF_DEVICES = ("devices", "lanes", "rate", "flit", "switches", "channels", "bus.mts")
FEATURES = {
    "pmem": "Optane",
    "dram": "DRAM",
    "cxl": "CXL memory",
    "tiered": "tiered memory",
    "far": "the other socket's memory",
    "zipf": "Zipf-distributed addresses",
}
_PREFIX = "calibrated."

Work = Workload | Collection[str]
"""A sampled workload, or the memories that hold the data of any other."""


def coverage_notes(runs: Iterable[tuple[Workload, Machine]]) -> dict[str, str]:
    """The notes that state what these runs cover."""
    values: dict[str, list[float]] = {}
    used: set[str] = set()
    for workload, machine in runs:
        used |= _features(machine, workload)
        for key, value in _quantities(machine, workload):
            values.setdefault(key, []).append(value)
    if "cxl.devices" in values:  # Fewer devices than were measured are no extrapolation.
        values["cxl.devices"].append(1)
    notes = {key: f"{min(found):.12g} to {max(found):.12g}" for key, found in values.items()}
    notes["on"] = " ".join(feature for feature in FEATURES if feature in used)
    return {_PREFIX + key: note for key, note in notes.items()}


def outside_calibration(machine: Machine, workload: Workload | None = None) -> tuple[str, ...]:
    """A sentence for each way in which the run leaves what its machine was calibrated on."""
    return _outside(machine, workload or ["pmem"])


def _outside(machine: Machine, work: Work) -> tuple[str, ...]:
    used, studies = _features(machine, work), []
    if "cxl" in used and (media := machine.text("cxl.media")) != "dram":
        used.remove("cxl")
        studies.append(
            f"{machine.name} is a design study: no CXL device with cxl.media = {media} was measured"
        )
    if _PREFIX + "on" not in machine.notes:
        return tuple(studies)
    known = machine.notes[_PREFIX + "on"].split()
    limits = [f"without {words}" for key, words in FEATURES.items() if key in used - {*known}]
    for key, value in _quantities(machine, work):
        with suppress(ValueError, IndexError, OverflowError):  # The note is missing, or free text.
            low, high = map(float, machine.notes.get(_PREFIX + key, "").split(" to "))
            if not low <= value <= high:
                limits.append(f"only with {_range(machine, key, low, high)}")
    beyond = "beyond that, results are extrapolated"
    return (
        *studies,
        *(f"{machine.name} was calibrated {x}; {beyond}" for x in dict.fromkeys(limits)),
    )


def calibration_warnings(machine: Machine, work: Work = ("pmem",)) -> list[Warning]:
    """Those sentences and any about resized buffers, ready to be issued."""
    texts = (*_outside(machine, work), *resized_buffers(machine))
    return [CalibrationWarning(text) for text in texts]


def _quantities(machine: Machine, work: Work) -> list[tuple[str, float]]:
    quantities = [(key, machine[key]) for key in SETTINGS]
    if machine["cxl.devices"]:
        quantities += [(f"cxl.{key}", machine[f"cxl.{key}"]) for key in _OF_DEVICES]
    if machine["cxl.devices"] and machine.text("cxl.media") == "optane":  # Its DIMMs were fitted.
        quantities += [(key, machine[f"cxl.{key}"]) for key in _OF_PARTS]
    if isinstance(work, Workload):
        groups = work.groups
        sizes = {step.size for group in groups for each in group.operations for step in each.steps}
        quantities.append(("threads", sum(group.count for group in groups)))
        quantities += [("size", size) for size in sizes]
    return quantities


def _features(machine: Machine, work: Work) -> set[str]:
    used = _of_ranges(work) if isinstance(work, Workload) else {*work}
    if "tiered" in used:
        on_cxl = machine["cxl.devices"] and machine.text("tiering.slow") != "pmem"
        used |= {"dram", "cxl" if on_cxl else "pmem"}
    if machine["cxl.replaces_pmem"] and "pmem" in used:
        used = used - {"pmem"} | {"cxl"}
    # A trace may also use these two without being told to, so they say nothing about it.
    return used if isinstance(work, Workload) else used - {"pmem", "dram"}


def _of_ranges(workload: Workload) -> set[str]:
    used: set[str] = set()
    for group in workload.groups:
        for operation in group.operations:
            for addresses in filter(None, (step.range for step in operation.steps)):
                used |= {addresses.memory, addresses.order}
                if addresses.socket != group.socket or not group.pinned:
                    used.add("far")
    return used


def _range(machine: Machine, key: str, low: float, high: float) -> str:
    ends = sorted({low, high})
    if key == "size":
        return f"accesses of {' to '.join(map(format_size, ends))}"
    if key == "threads":
        return " to ".join(f"{end:g}" for end in ends) + " threads"
    parameter = machine.parameters()[key]
    words = ("false", "true") if parameter.kind == "flag" else parameter.choices
    texts = (words[int(end)] if words else f"{end:g} {parameter.unit}".rstrip() for end in ends)
    return f"{key} = {' to '.join(texts)}"
