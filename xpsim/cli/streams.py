"""Keeps a closed pipe, a full disk or a lost terminal from ending a command that prints."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import Any, TextIO


class Stream:
    """Standard output or error. It remembers its first failure, and drops what comes after."""

    def __init__(self, stream: TextIO | None) -> None:
        self._stream = stream or io.StringIO()  # Python has None for one that is closed.
        self.failure: OSError | None = None
        if isinstance(stream, io.TextIOWrapper) and stream.errors != "backslashreplace":
            stream.reconfigure(errors="replace")  # The terminal's encoding may lack a sign.

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
            self._stream.flush()
        except OSError as error:
            self.failure = self.failure or error
            # Python would try the buffered text again when it exits, and complain.
            with suppress(OSError), open(os.devnull, "wb") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), self._stream.fileno())
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@contextmanager
def guarded() -> Iterator[Stream]:
    """Replaces both streams for as long as the block lasts, and yields standard output."""
    stdout: Any = Stream(sys.stdout)
    stderr: Any = Stream(sys.stderr)
    with redirect_stdout(stdout), redirect_stderr(stderr):
        yield stdout
