"""Runs a user's program. A signal is how a server is stopped, so it ends the program, not xpsim."""

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence

from xpsim.formats.errors import InputError


class Program:
    """One run of a program, with what follows it, such as writing its trace."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._starting = self._asked = False
        self._early: list[signal.Signals] = []

    def run(self, command: Sequence[str], environment: Mapping[str, str]) -> int:
        """Returns its exit status, or minus the number of the signal that ended it."""
        self._starting = True
        try:
            self._process = subprocess.Popen(command, env=environment)
        except OSError as error:
            raise InputError(f"{command[0]}: cannot run it: {error.strerror}") from None
        for number in self._early:
            self.stop(number)
        return self._process.wait()

    def stop(self, number: signal.Signals) -> None:
        """Passes the first request on to the program, and kills the program at the next.

        If there is no program left to kill, that one gives up the work that follows it.
        """
        if self._starting and self._process is None:  # It may run before Popen has returned.
            self._early.append(number)
            return
        again, self._asked = self._asked, True
        if self._process is None or (again and self._process.returncode is not None):
            raise KeyboardInterrupt
        if again:
            self._process.kill()
        elif number != signal.SIGINT or not _in_foreground():  # A terminal tells it of Ctrl-C.
            self._process.send_signal(number)


def ending(status: int) -> str:
    """Such as "ended with status 1"."""
    if status < 0:
        return f"ended with signal {-status} ({signal.strsignal(-status)})"
    return f"ended with status {status}"


def _in_foreground() -> bool:
    try:
        with open(os.ctermid(), "rb", buffering=0) as terminal:  # noqa: PTH123
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False
