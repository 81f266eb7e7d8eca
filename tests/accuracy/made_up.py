"""Writes made-up measurements in the layouts of the public ones."""

import json

GIB = 1 << 30

BANDWIDTH = {
    "task_type": "RandBW",
    "operation": "Load",
    "media": "lpmem",
    "interleaving": 1,
    "avgpower": 15000,
    "threads": 4,
    "access_size": 256,
    "stride_size": 0,
    "tag": "abcdef01",
    "prefetching": 0,
    "throughput": 8000,
    "ewr": "",
    "err": "",
}


def write_table(path, lines, delimiter=","):
    path.parent.mkdir(parents=True, exist_ok=True)
    rows = [lines[0].keys(), *(line.values() for line in lines)]
    path.write_text("".join(delimiter.join(map(str, row)) + "\n" for row in rows))
    return path


def lattester(path, *changes):
    """A line for each dict of changes to BANDWIDTH, under the line that lists the types."""
    lines = [{"__key__": f"k{n}", **BANDWIDTH, **change} for n, change in enumerate(changes)]
    return write_table(path, [dict.fromkeys(lines[0], "string"), *lines])


def config(threads=4, **more):
    return {
        "memory_type": "pmem",
        "memory_range": 10 * GIB,
        "exec_mode": "custom" if "custom_operations" in more else "random",
        "number_threads": threads,
        **more,
    }


def run(threads=4, value=2.0, latency=None, **more):
    results = (
        {"ops_per_second": value * 1e6} if "custom_operations" in more else {"bandwidth": value}
    )
    if latency:
        results["latency"] = {"avg": latency, "percentile_99": 2 * latency, "max": 9e6}
    return {"config": config(threads, **more), "results": results}


def parallel(**halves):
    return {
        "config": {name: half["config"] for name, half in halves.items()},
        "results": {name: {"results": half["results"]} for name, half in halves.items()},
    }


def perma(path, **benchmarks):
    path.parent.mkdir(parents=True, exist_ok=True)
    document = [{"bm_name": name, "benchmarks": runs} for name, runs in benchmarks.items()]
    path.write_text(json.dumps(document, indent=1))
    return path
