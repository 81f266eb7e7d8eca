"""A real Dask scheduler and real workers give the bytes that this computer gives."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
import warnings

import pytest

import xpsim
from tests.accuracy.made_up import perma, run
from tests.policies.test_plugins import EXAMPLE
from xpsim import InputError, Runner

distributed = pytest.importorskip("distributed")

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
PATIENCE_S = 86_400
TIME_OUTS = ("comm__timeouts__connect", "comm__timeouts__tcp", "scheduler__worker_ttl")
QUICK = ("--precision", 0.05)
PLAN = """format: 1
stages:
  power:
    parameters: {pmem.power: [10W, 20W]}
    sample: 2
    generations: 2
    population: 4
"""


class Cluster:
    """Processes of the `dask` command, which all end with the test."""

    def __init__(self, folder, checkout):
        self.folder = folder
        self.file = folder / "scheduler.json"
        self.environment = os.environ | {"PYTHONPATH": str(checkout), "XDG_CACHE_HOME": str(folder)}
        for name in TIME_OUTS:
            self.environment[f"DASK_DISTRIBUTED__{name.upper()}"] = f"{PATIENCE_S}s"
        self.processes = []

    def __enter__(self):
        self.scheduler = self.start("scheduler", "--port", "0", "--scheduler-file", self.file)
        self.wait(lambda: self.file.exists() and self.file.read_text().rstrip().endswith("}"))
        self.address = json.loads(self.file.read_text())["address"]
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.kill()
            process.wait()

    def start(self, *arguments):
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
        with (self.folder / "log").open("a") as log:
            process = subprocess.Popen(
                command, cwd=self.folder, env=self.environment, stdout=log, stderr=log
            )
        self.processes.append(process)
        return process

    def add_worker(self):
        options = ("--nthreads", "1", "--no-nanny", "--local-directory", self.folder)
        return self.start("worker", self.address, *options)

    def wait_for_workers(self, count):
        with distributed.Client(self.address, timeout=PATIENCE_S, set_as_default=False) as client:
            self.wait(lambda: len(client.nthreads()) == count)

    def wait(self, ready):
        """A busy computer may take any time, so only a process that has ended is a failure."""
        while not ready():
            if any(process.poll() is not None for process in self.processes):
                pytest.fail((self.folder / "log").read_text())
            time.sleep(0.05)


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """No connection is given up because the computer is busy."""
    monkeypatch.setattr("xpsim.engine.cluster.CONNECT_SECONDS", PATIENCE_S)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, checkout):
    with Cluster(tmp_path_factory.mktemp("dask"), checkout) as cluster:
        cluster.workers = [cluster.add_worker(), cluster.add_worker()]
        cluster.wait_for_workers(2)
        yield cluster


# One test holds all that needs the two workers, so that only one of pytest's processes starts them.
def test_the_output_is_that_of_a_local_run(cluster, cli, tmp_path, monkeypatch):
    runner = Runner(scheduler=cluster.address)
    check_both_workers_take_part(cluster)

    data = perma(tmp_path / "mine.json", random=[run(n, operation="write") for n in (2, 8)])
    (tmp_path / "plan.yaml").write_text(PLAN)
    (tmp_path / "t.trace").write_text("".join(f"ST {n * 64:#x}\n" for n in range(500)))
    ranges = ("--set", "dimm.write_buffer=16..256", "--set", "pmem.power=10..20")
    commands = [
        ("sweep", "--op", "ntstore,load", "--threads", "1,8", "--csv"),
        ("explore", *ranges, "--samples", 16, "--no-store", "--json"),
        ("explore", "t.trace", "--set", "pmem.dimms=1,2", "--no-store", "--json"),
        ("validate", "--data", data, "--machine", "apache-128", "--csv"),
        ("calibrate", "--data", data, "--machine", "apache-128", "--plan", "plan.yaml", "--out"),
    ]
    for command, scheduler in zip(commands, [cluster.file, *[cluster.address] * 4], strict=True):
        local = cli(*command, "out", *QUICK).stdout, (tmp_path / "out").read_bytes()
        (tmp_path / "out").unlink()
        with monkeypatch.context() as patch:
            patch.delattr("xpsim.engine.runner._on_threads")
            remote = cli(*command, "out", *QUICK, "--scheduler", scheduler).stdout
        assert (remote, (tmp_path / "out").read_bytes()) == local
        (tmp_path / "out").unlink()

    check_a_plugin_reaches_the_workers(cluster, cli, tmp_path, monkeypatch)

    lock = threading.Lock()  # Like a progress bar, it cannot be pickled.
    watched = Runner(seed=7, scheduler=cluster.address, progress=lambda *_: lock.locked())
    assert watched.map(lambda _: watched.seed, [0]) == [7]

    bad = ("sweep", "--region", "1T", "--threads", 8)
    assert cli(*bad, "--scheduler", cluster.address, status=2).stderr == cli(*bad, status=2).stderr
    assert Runner(jobs=2, scheduler=cluster.address).map(abs, range(-5, 0)) == [5, 4, 3, 2, 1]
    with monkeypatch.context() as patch:
        patch.setattr("xpsim.engine.cluster.MODEL_VERSION", "another")
        with pytest.raises(InputError, match=r"runs model .*install the same xpsim"):
            runner.map(abs, [1])

    check_losing_a_worker(cluster)
    check_losing_the_scheduler(cluster)


def check_a_plugin_reaches_the_workers(cluster, cli, tmp_path, monkeypatch):
    """They have another folder and cache than the client, so they compile it themselves."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    shutil.copy(EXAMPLE, "mine.cpp")
    command = ("sweep", "--op", "ntstore", "--threads", "8,16", "--plugin", "mine.cpp", *QUICK)
    command += ("--set", "controller.scheduler=xpline-first")
    assert cli(*command, "--scheduler", cluster.address).stdout == cli(*command).stdout
    assert list(cluster.folder.glob("xpsim/plugins/*.so"))


def check_both_workers_take_part(cluster):
    folder = cluster.folder

    def meet(_):
        """Waits for the other worker, so that a quick one cannot take every task."""
        (folder / f"{os.getpid()}.arrived").touch()
        while len(list(folder.glob("*.arrived"))) < 2:
            time.sleep(0.01)
        return os.getpid()

    ids = Runner(scheduler=cluster.address).map(meet, range(20))
    assert set(ids) == {worker.pid for worker in cluster.workers}


def check_losing_a_worker(cluster):
    victim = cluster.workers[0]

    def kill_midway(done, total):
        if done == 4:
            os.kill(victim.pid, signal.SIGKILL)

    def rows(**options):
        runner = Runner(precision=0.3, **options)
        return json.dumps(xpsim.sweep("ntstore", threads=range(1, 33), runner=runner).rows)

    # With few jobs at once, most points are still to come when the worker dies.
    assert rows(scheduler=cluster.address, jobs=4, progress=kill_midway) == rows()
    assert victim.wait() == -signal.SIGKILL


def check_losing_the_scheduler(cluster):
    """The task kills the scheduler, so its answer can never arrive."""
    scheduler = cluster.scheduler.pid
    with pytest.raises(InputError, match="lost the Dask scheduler"):
        Runner(scheduler=cluster.address).map(lambda _: os.kill(scheduler, signal.SIGKILL), [0])


def test_it_says_that_it_waits_for_workers(tmp_path, checkout, monkeypatch):
    monkeypatch.setattr("xpsim.engine.cluster.QUIET_SECONDS", 0.2)
    said = []
    with Cluster(tmp_path, checkout) as cluster, warnings.catch_warnings():
        warnings.filterwarnings("always", ".*no workers")

        def on_warning(message, *_, **__):
            if "no workers" in str(message):
                said.append(cluster.add_worker())

        warnings.showwarning = on_warning
        assert Runner(scheduler=cluster.address).map(abs, [-1]) == [1]
    assert len(said) == 1


def test_an_absent_scheduler_is_one_error(cli, monkeypatch):
    monkeypatch.setattr("xpsim.engine.cluster.CONNECT_SECONDS", 0.3)
    with socket.socket() as unused:  # It holds the port, and does not listen.
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        stderr = cli("sweep", "--scheduler", address, status=2).stderr
    assert f"error: no Dask scheduler answers at {address}" in stderr
    assert "Traceback" not in stderr


@pytest.mark.parametrize("address", ["", "127.0.0.1", "127.0.0.1:99999", "no.json", "bad.json"])
def test_a_bad_address_is_refused(cli, tmp_path, address):
    (tmp_path / "bad.json").write_text("[]")
    stderr = cli("sweep", "--scheduler", address, status=2).stderr
    assert "expected" in stderr or "cannot read" in stderr
