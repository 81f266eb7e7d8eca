"""`xpsim run` takes a job file under any name, and fio's own command line."""

import json
import subprocess
import sys

import pytest

from tests.fio.helpers import write

JOB = "; A log.\n[w]\nioengine=libpmem\nrw=write\nsize=1g\nthread\n"


@pytest.fixture
def jobs(cli, tmp_path):
    """The JSON's entries, without the options as they were given."""

    def run(*words):
        cli("run", *words, "--precision", "0.01", "--json", "o.json")
        entries = json.loads((tmp_path / "o.json").read_text())["jobs"]
        return [entry | {"job options": None} for entry in entries]

    return run


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("job.fio.txt", JOB),
        ("job", JOB.replace("\n", "\r")),
        ("job.yaml", JOB),
        ("job.txt", "; fio's args: none\n" + JOB + "; {args: 1}\n"),
        ("job.cfg", JOB[9:].encode("utf-16")),
        ("fio", JOB[9:].encode("utf-8-sig")),
    ],
)
def test_a_job_file_has_any_name(jobs, tmp_path, name, saved):
    assert jobs(write(tmp_path, saved, name).name) == jobs(write(tmp_path, JOB))


@pytest.mark.parametrize(
    "line",
    [
        "--name=w --ioengine=libpmem --rw=write --size=1g",
        "fio -ioengine libpmem -thread -readwrite=write -size 1g -name=w -eta=never",
        "--name=global --size=1g --kb_base=1000 --name w --ioengine=libpmem --rw write",
        "--name=w --ioeng=libpmem --rw write --size=1g --warnings-fatal --append-terse",
        "--format fio job.fio",
        "--size=1g sizeless.fio --section=w",
    ],
)
def test_a_command_line_runs_as_its_job_file_would(jobs, tmp_path, line):
    write(tmp_path, JOB.replace("size=1g\n", "") + "[other]\n", "sizeless.fio")
    assert jobs(write(tmp_path, JOB)) == jobs(*line.split())


def test_a_jobs_name_may_have_any_letters(jobs, tmp_path):
    assert jobs(write(tmp_path, "[Größe]\nsize=1m\n", "job"))[0]["jobname"] == "Größe"


def test_a_trace_that_quotes_a_workloads_keys_is_a_trace(cli, tmp_path):
    write(tmp_path, "==1== Command: db -p recordcount=5 {args: 1}\n L 0400,8\n", "log")
    assert "lackey trace" in cli("run", "log").stdout


def test_a_job_comes_from_standard_input():
    command = [sys.executable, "-m", "xpsim", "run", "-", "--format=fio", "--precision=0.01"]
    assert "fsdax" in subprocess.check_output(command, input=JOB, text=True)


def test_options_before_the_first_name_are_global(jobs):
    found = jobs("--size=1m", "--name=a", "--name=b", "--size=2m", "--name=c")
    assert [(job["jobname"], job["read"]["io_kbytes"]) for job in found] == (
        [("a", 1024), ("b", 2048), ("c", 1024)]
    )


def test_what_has_no_effect_is_named(cli):
    words = ["--name=a", "--size=1m", "--verify=md5", "--output=report", "--precision=0.01"]
    said = cli("run", *words).stderr
    assert (
        "command line: verify is not modelled" in said and "'output=report' has no effect" in said
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--name=a --size=1g --machin fast20", "did you mean --machine?"),
        ("job.fio --no_such_thing", "no such option: --no_such_thing"),
        ("log.trace --bs=4k", "no such option: --bs"),
        ("--size=1g", "no job"),
        ("--name=a --size=1g --format=json", "--format 'json' does not apply"),
        ("--name=a --size=1g absent", "absent: cannot read it"),
        ("--name=a --size=1g --num=2", "'num' is no option of fio"),
        ("--name=a --size=1g --bs=many", "command line: 'bs=many'"),
        ("--name=a --size=1g --far", "--far does not apply"),
        ("job.fio --section=x", "expected one of w"),
        ("job.fio log.trace", "a second file"),
    ],
)
def test_a_faulty_command_line_is_one_error(cli, tmp_path, line, message):
    write(tmp_path, JOB)
    write(tmp_path, "0 load 0 64\n", "log.trace")
    assert message in " ".join(cli("run", *line.split(), status=2).stderr.split())
