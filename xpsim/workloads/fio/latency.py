"""Combines latency distributions that are known by their percentiles."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Sequence

from xpsim.engine.result import Latency


def rescaled(latency: Latency, less_ns: float, factor: float = 1) -> Latency:
    """The distribution of (x - less_ns) * factor, and never below zero."""

    def move(value: float) -> float:
        return max(value - less_ns, 0) * factor

    percentiles = {percent: move(value) for percent, value in latency.percentiles.items()}
    return Latency(latency.count, move(latency.mean), latency.std_dev * factor, percentiles)


def mixture(parts: Sequence[tuple[float, Latency]], percents: Iterable[float]) -> Latency:
    """The distribution of a draw from weighted parts, with these percentiles, 0 and 100."""
    total = sum(weight for weight, _ in parts)
    mean = sum(weight * part.mean for weight, part in parts) / total
    spread = sum(weight * (part.std_dev**2 + (part.mean - mean) ** 2) for weight, part in parts)
    curves = [(weight / total, *_curve(part)) for weight, part in parts]
    least = min(values[0] for _, values, _ in curves)
    most = max(values[-1] for _, values, _ in curves)

    def percentile(percent: float) -> float:
        low, high = least, most
        for _ in range(50):
            middle = (low + high) / 2
            below = sum(share * _below(middle, *curve) for share, *curve in curves)
            low, high = (middle, high) if below < percent - 1e-9 else (low, middle)
        return high

    percentiles = {0.0: least, **{p: percentile(p) for p in percents}, 100.0: most}
    count = sum(part.count for _, part in parts)
    return Latency(count, mean, math.sqrt(spread / total), percentiles)


def percent_below(latency: Latency, value: float) -> float:
    """The percentage of the distribution that is at or below a value."""
    return _below(value, *_curve(latency))


def _curve(latency: Latency) -> tuple[list[float], list[float]]:
    percents = sorted(latency.percentiles)
    return [latency.percentiles[percent] for percent in percents], percents


def _below(value: float, values: list[float], percents: list[float]) -> float:
    after = bisect_right(values, value)
    if after in (0, len(values)):
        return 100 if after else 0
    way = (value - values[after - 1]) / (values[after] - values[after - 1])
    return percents[after - 1] + way * (percents[after] - percents[after - 1])
