"""The figures of one design under one seed or several, and how far each can be trusted."""

import math
import statistics
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from xpsim.engine.table import Row
from xpsim.workloads.subject import RATES, RATES_AND_TIMES

_FOLLOW_THE_RATE = ("energy_nj_per_byte", "lifetime_years")
_EXACT = ("buffer_bytes",)


def merged(samples: Sequence[Row]) -> Row:
    """The mean of each figure, with the commonest bottleneck and the fullest caveats."""
    ((bottleneck, _),) = Counter(sample["bottleneck"] for sample in samples).most_common(1)
    typical = next(sample for sample in samples if sample["bottleneck"] == bottleneck)
    means = {name: statistics.fmean(each) for name, each in _figures(samples).items() if each}
    return typical | means | {"caveats": max((each["caveats"] for each in samples), key=len)}


def usual_scatter(designs: Iterable[Sequence[Row]]) -> dict[str, float]:
    """For each figure, its scatter between seeds, pooled over these designs and widened.

    A few seeds may agree by luck. Student's t at four standard errors makes up for that.
    """
    designs = list(designs)
    scatters = list(map(_scatter, designs))
    names = scatters[0] if scatters else ()
    widening = 1 + 4.25 / max(1, sum(len(samples) - 1 for samples in designs))
    variances = {name: statistics.fmean(each[name] ** 2 for each in scatters) for name in names}
    return {name: widening * math.sqrt(variance) for name, variance in variances.items()}


def relative_errors(samples: Sequence[Row], usual: Mapping[str, float]) -> dict[str, float]:
    """The standard error of each figure's mean, as a share of it.

    A sample states the error of its rate alone. Times, and the costs that follow from the rate, are
    at least as uncertain. Other figures, such as a tail latency, may be far less certain; only the
    scatter between seeds shows that.
    """
    stated = statistics.fmean(sample["relative_error"] for sample in samples)
    errors = {}
    for name, scatter in _scatter(samples).items():
        least = usual.get(name, 0.0)
        if name.endswith((*RATES_AND_TIMES, *_FOLLOW_THE_RATE)) and not math.isnan(stated):
            least = stated if name.endswith(RATES) else max(stated, least)
        errors[name] = max(scatter, least) / math.sqrt(len(samples))
    return errors


def _scatter(samples: Sequence[Row]) -> dict[str, float]:
    """Each figure's standard deviation as a share of its mean; 0 for a single sample."""
    return {
        name: statistics.stdev(values) / statistics.fmean(values) if len(set(values)) > 1 else 0.0
        for name, values in _figures(samples).items()
    }


def _figures(samples: Sequence[Row]) -> dict[str, list[float]]:
    return {
        name: [sample[name] for sample in samples if math.isfinite(sample[name])]
        for name, value in samples[0].items()
        if not isinstance(value, str) and name not in _EXACT
    }
