"""What a machine was calibrated on, and whether a run lies outside it."""

from collections.abc import Iterable, Mapping

SETTINGS = ("pmem.dimms", "pmem.power", "bus.mts", "cpu.prefetcher")
PREFIX = "calibrated."


def coverage_notes(points: Iterable[Mapping[str, float]]) -> dict[str, str]:
    """The notes that state the range of each quantity over the points."""
    values: dict[str, list[float]] = {}
    for point in points:
        for key, value in point.items():
            values.setdefault(key, []).append(float(value))
    return {f"{PREFIX}{key}": f"{min(all):.12g} to {max(all):.12g}" for key, all in values.items()}
