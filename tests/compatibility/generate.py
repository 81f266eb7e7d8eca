"""Has release 0.1.0 write the files in release/, and list all that it offers.

Run it from this checkout, with a built checkout of the release (commit 8ec16e6) first on the path:

    PYTHONPATH=../release:. .venv/bin/python tests/compatibility/generate.py

It needs a C compiler and libpmem. The hand-written inputs at the top of release/ stay as they are.
"""

import contextlib
import json
import shutil
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import xpsim
from tests.compatibility.survey import RUNNER, STUDIES, survey
from tests.docs.examples import BLOCK

HERE = Path(__file__).resolve().parent
FILES = HERE / "release"
RELEASE = Path(xpsim.__file__).parents[1]
FINDINGS = ("benson2022-price-performance", "daase-10", "intel2019", "jibril2022", "write-collapse")
TOTALS = ("reads", "writes", "flushes", "fences", "read_bytes", "write_bytes")


def copy_shipped_files():
    shutil.copy(RELEASE / "validation/baseline.json", FILES)
    shutil.copytree(RELEASE / "calibration/plans", folder("plans"), dirs_exist_ok=True)
    findings = folder("findings")
    for name in FINDINGS:
        shutil.copy(RELEASE / f"validation/findings/{name}.yaml", findings)


def copy_examples():
    """Keeps each page's blocks that can run, and drops its prose."""
    manual = folder("manual")
    for page in (RELEASE / "README.md", *RELEASE.glob("docs/*.md")):
        blocks = [
            match[0]
            for match in BLOCK.finditer(page.read_text(encoding="utf-8"))
            if match[2] or match[1] in ("python", "sh", "cpp")
        ]
        if blocks:
            (manual / page.name).write_text("\n\n".join(blocks) + "\n", encoding="utf-8")


def write_results():
    """Makes a machine of one's own as the manual does, with simulated results for measurements."""
    results = FILES / "results.json"
    xpsim.run_permabench(FILES / "benchmarks.yaml", "apache-256", runner=RUNNER).to_json(results)
    xpsim.update_baseline(results, FILES / "own-baseline.json", runner=RUNNER)
    options = {"machine": "apache-128", "plan": FILES / "plan.yaml", "runner": RUNNER}
    xpsim.calibrate(results, FILES / "fitted.machine", **options)

    def interrupt(line):
        if "generation" in line:
            raise KeyboardInterrupt

    with contextlib.suppress(KeyboardInterrupt):
        xpsim.calibrate(results, FILES / "interrupted.machine", report=interrupt, **options)
    settings = xpsim.Machine.load("barlow-256").settings()
    lines = ["format = 1", *(f"{key} = {text}" for key, text in settings.items())]
    (FILES / "every-key.machine").write_text("\n".join(lines) + "\n")


def write_traces(scratch):
    traces = folder("traces")
    for name in xpsim.trace_formats():
        generate = [sys.executable, RELEASE / "traces/generate.py", name, "12"]
        (traces / f"{name}.trace").write_bytes(subprocess.check_output(generate))
    source = RELEASE / "tests/trace/programs/calls.c"
    subprocess.run(["cc", source, "-o", scratch / "calls", "-lpmem", "-pthread"], check=True)
    program = [scratch / "calls", scratch / "first", scratch / "second"]
    xpsim.record(program, traces / "xpsim.recorded.gz")
    totals = {}
    for trace in sorted(traces.iterdir()):
        replay = xpsim.replay(trace, format=trace.name.partition(".")[0])
        totals[trace.name] = {name: getattr(replay, name) for name in TOTALS}
    write_lines("trace-totals.json", totals)


def write_points():
    for name, study in STUDIES.items():
        study(FILES, xpsim.Runner(precision=0.01, store=folder(f"points/{name}")))


def write_interface(scratch):
    """Topics with the same facts share a line."""
    topics = {}
    for topic, facts in survey(FILES, scratch).items():
        topics.setdefault(tuple(facts), []).append(topic)
    write_lines("interface.json", {" & ".join(names): facts for facts, names in topics.items()})


def folder(name):
    shutil.rmtree(FILES / name, ignore_errors=True)
    (FILES / name).mkdir(parents=True)
    return FILES / name


def write_lines(name, entries):
    """Writes JSON with a line for each entry."""
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in entries.items())
    (FILES / name).write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    if HERE.is_relative_to(RELEASE):
        sys.exit(__doc__)
    warnings.simplefilter("ignore")
    copy_shipped_files()
    copy_examples()
    write_results()
    with tempfile.TemporaryDirectory() as scratch:
        write_traces(Path(scratch))
        write_points()
        write_interface(Path(scratch))
