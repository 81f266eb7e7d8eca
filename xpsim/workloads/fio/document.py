"""Results in the shape of fio's JSON."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from xpsim._version import __version__
from xpsim.engine.costs import cost_columns
from xpsim.engine.result import Latency
from xpsim.workloads.fio.flows import Calls, TeamResult, mixture, percent_below, why
from xpsim.workloads.fio.job import FIO_VERSION
from xpsim.workloads.fio.transfers import DIRECTIONS

FORMAT = 1

_BUCKETS = (2, 4, 10, 20, 50, 100, 250, 500, 750, 1000)
_DEPTHS = ("2", "4", "8", "16", "32", ">=64")
_BATCHES = ("0", "4", "8", "16", "32", "64", ">=64")


def to_document(teams: Sequence[TeamResult], machine: str, notes: Sequence[str]) -> dict[str, Any]:
    """The results as `fio --output-format=json` has them, with fio's units."""
    groups: list[list[TeamResult]] = []
    for index, result in enumerate(teams):
        job = result.team.job
        starts = job is not teams[index - 1].team.job and (job.stonewall or job.new_group)
        if starts or not groups:
            groups.append([])
        groups[-1].append(result)
    jobs = []
    for number, group in enumerate(groups):
        # As in fio, a thread with group_reporting joins the entry before it in its group.
        entries: list[list[TeamResult]] = []
        for result in group:
            if not result.team.job.group_reporting:
                alone = replace(result, team=replace(result.team, count=1))
                entries += [[alone] for _ in range(result.team.count)]
            elif entries:
                entries[-1].append(result)
            else:
                entries.append([result])
        jobs += [_job(entry, number, group) for entry in entries]
    shared = teams[-1].team.job.section.inherited
    return {
        "fio version": f"xpsim-{__version__}",
        "global options": {name: option.value for name, option in shared.items()},
        "jobs": jobs,
        "xpsim": {
            "format": FORMAT,
            "machine": machine,
            "follows": f"fio-{FIO_VERSION}",
            "notes": list(notes),
        },
    }


def _job(results: Sequence[TeamResult], number: int, group: Sequence[TeamResult]) -> dict[str, Any]:
    job, run = results[0].team.job, results[0].run
    ios, syncs = Calls(results, *DIRECTIONS), Calls(results, "sync")
    reason = why(results, *DIRECTIONS)
    return {
        "jobname": job.name,
        "groupid": number,
        "error": 0,
        **({"desc": job.description} if job.description else {}),
        "eta": 0,
        "elapsed": math.ceil(max(result.seconds for result in results) + job.ramp_time),
        "job options": job.section.own_values(),
        **{kind: _direction(results, kind, group) for kind in (*DIRECTIONS, "trim")},
        "sync": {"total_ios": round(syncs.count), "lat_ns": _statistics(syncs, job.percentiles)},
        "job_runtime": round(sum(r.seconds * r.team.count for r in results) * 1000),
        "iodepth_level": {"1": 100.0} | dict.fromkeys(_DEPTHS, 0.0),
        "iodepth_submit": dict.fromkeys(_BATCHES, 0.0) | {"4": 100.0},
        "iodepth_complete": dict.fromkeys(_BATCHES, 0.0) | {"4": 100.0},
        **_histogram(ios.timed),
        "xpsim": {
            "route": results[0].route.name,
            "first_touch_share": ios.first_touches / ios.count,
            "bottleneck": reason.bottleneck,
            "explanation": reason.sentence,
            "simulated_ns": run.simulated_ns,
            "relative_error": run.relative_error,
            "caveats": " ".join(run.caveats),
            "write_amplification": run.counters.write_amplification,
            "read_amplification": run.counters.read_amplification,
            **cost_columns(run),
        },
    }


def _direction(
    results: Sequence[TeamResult], kind: str, group: Sequence[TeamResult]
) -> dict[str, Any]:
    calls, of_group = Calls(results, kind), Calls(group, kind)
    size, seconds = calls.bytes, calls.seconds
    iops, bandwidth = (calls.count / seconds, size / seconds) if seconds else (0.0, 0.0)
    kib = round(bandwidth) // 1024
    # fio samples its rates over time. Ours do not change, so minimum, maximum and mean are equal.
    return {
        "io_bytes": round(size),
        "io_kbytes": round(size) // 1024,
        "bw_bytes": round(bandwidth),
        "bw": kib,
        "iops": iops,
        "runtime": round(seconds * 1000),
        "total_ios": round(calls.count),
        "short_ios": 0,
        "drop_ios": 0,
        "slat_ns": _statistics(Calls([]), ()),
        "clat_ns": _statistics(calls, results[0].team.job.percentiles),
        "lat_ns": _statistics(calls, ()),
        "bw_min": kib,
        "bw_max": kib,
        "bw_agg": min(100 * bandwidth * of_group.seconds / of_group.bytes, 100.0) if size else 0.0,
        "bw_mean": bandwidth / 1024,
        "bw_dev": 0.0,
        "bw_samples": int(calls.per_second > 0),
        "iops_min": round(iops),
        "iops_max": round(iops),
        "iops_mean": iops,
        "iops_stddev": 0.0,
        "iops_samples": int(calls.per_second > 0),
    }


def _statistics(calls: Calls, percents: Sequence[float]) -> dict[str, Any]:
    latency, count = mixture(calls.timed, percents), round(calls.count)
    if latency is None:
        unknown = None if count else 0
        return dict.fromkeys(("min", "max", "mean", "stddev"), unknown) | {"N": count}
    percentiles = {f"{percent:f}": round(latency.percentiles[percent]) for percent in percents}
    return {
        "min": round(latency.percentiles[0]),
        "max": round(latency.percentiles[100]),
        "mean": latency.mean,
        "stddev": latency.std_dev,
        "N": count,
        **({"percentile": percentiles} if percents else {}),
    }


def _histogram(parts: Sequence[tuple[float, Latency]]) -> dict[str, dict[str, float]]:
    """fio's buckets: the percentage of I/Os up to each latency and above the one before."""
    total = sum(count for count, _ in parts) or 1
    histogram: dict[str, dict[str, float]] = {}
    before = 0.0
    for unit, ns in (("ns", 1), ("us", 1e3), ("ms", 1e6)):
        edges = {str(edge): edge * ns for edge in _BUCKETS}
        if unit == "ms":
            edges |= {"2000": 2000 * ns, ">=2000": math.inf}
        for name, edge in edges.items():
            below = sum(count * percent_below(part, edge) for count, part in parts) / total
            histogram.setdefault(f"latency_{unit}", {})[name] = below - before
            before = below
    return histogram
