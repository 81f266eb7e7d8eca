"""Writes curves of latency against bandwidth as the files that the Mess simulator reads."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from xpsim.formats.errors import InputError
from xpsim.formats.files import write_text

Curve = Sequence[tuple[float, float]]
"""GB/s and ns, from the lightest load to the heaviest."""

READ_PERCENTS = range(0, 101, 2)
"""The simulator finds a curve by its place among these, so none may be missing."""


def check_mess_shares(read_percents: Collection[int]) -> None:
    """Raises an InputError unless all the files can be made from curves of these shares."""
    if not {0, 100} <= {*read_percents}:
        raise InputError("Mess reads a curve for every mix; expected 0 and 100 among the reads")


def write_mess_curves(folder: Path, curves: Mapping[int, Curve]) -> None:
    """The curves are by percent of reads, and equally long. Those between them are interpolated."""
    check_mess_shares(curves)
    for percent in READ_PERCENTS:
        rising: list[tuple[int, float]] = []
        for gb_s, ns in _curve_at(percent, curves):
            # The simulator looks a latency up by its bandwidth, so the curve must not turn back.
            if not rising or round(gb_s * 1000) > rising[-1][0]:
                rising.append((round(gb_s * 1000), ns))
        lines = (f"{mb_s} {ns:.2f}\n" for mb_s, ns in reversed(rising))
        write_text(folder / f"bwlat_{percent}.txt", "".join(lines))


def _curve_at(percent: int, curves: Mapping[int, Curve]) -> Curve:
    below = max(each for each in curves if each <= percent)
    above = min(each for each in curves if each >= percent)
    share = (percent - below) / (above - below or 1)
    return [
        (gb_s + share * (other_gb_s - gb_s), ns + share * (other_ns - ns))
        for (gb_s, ns), (other_gb_s, other_ns) in zip(curves[below], curves[above], strict=True)
    ]
