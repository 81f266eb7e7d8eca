"""A recording that is stopped keeps its trace, and leaves nothing else."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

import xpsim
from tests.trace.test_record import build

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the recorder is for Linux")

# Whatever started the tests may have told them to ignore signals. Echoes have a test of their own.
XPSIM = """
import signal
from xpsim.engine import signals
from xpsim.cli import main
for number in signals.STOPS:
    signal.signal(number, signal.SIG_DFL)
signals.ECHO_SECONDS = 0
main()
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    return build("server", "pmem", tmp_path_factory.mktemp("server"))


@contextmanager
def recording(folder, *program):
    (folder / "tmp").mkdir()
    with subprocess.Popen(
        [sys.executable, "-c", XPSIM, "record", "-o", "r.trace", "--", *program],
        cwd=folder,
        env=os.environ | {"TMPDIR": str(folder / "tmp")},
        stdout=subprocess.PIPE,
        start_new_session=True,
    ) as process:
        assert process.stdout.readline() == b"ready\n"
        yield process
    assert xpsim.replay(folder / "r.trace", delays=False).write_bytes == 256_000
    assert sorted(path.name for path in folder.rglob("*")) == ["pool", "r.trace", "tmp"]


@pytest.mark.parametrize(
    ("send", "number"),
    [(os.killpg, signal.SIGTERM), (os.kill, signal.SIGHUP), (os.kill, signal.SIGINT)],
    ids=["SIGTERM to both", "SIGHUP to xpsim", "SIGINT to xpsim"],
)
def test_a_signal_ends_the_program_and_not_the_recording(server, tmp_path, send, number):
    with recording(tmp_path, server) as process:
        send(process.pid, number)
    assert process.returncode == 128 + number


def test_the_second_signal_kills_a_program_that_will_not_stop(server, tmp_path):
    with recording(tmp_path, server, "stubborn") as process:
        process.terminate()
        assert process.stdout.readline() == b"no\n"
        process.terminate()
    assert process.returncode == 128 + signal.SIGKILL
