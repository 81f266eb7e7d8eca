"""The signals that ask xpsim to stop: Ctrl-C, `kill` or a time limit, and a closed terminal."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

STOPS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
ECHO_SECONDS = 0.5
"""`timeout` and shells signal both a process and its group, so one request may arrive twice."""


@contextmanager
def on_stop(handle: Callable[[signal.Signals], None]) -> Iterator[None]:
    """Calls `handle` once for each request to stop, for as long as the block lasts.

    A signal that is ignored, as under `nohup`, stays so. Only the main thread hears of signals.
    """
    deaf_until = 0.0

    def receive(number: int, _: object) -> None:
        nonlocal deaf_until
        if (now := time.monotonic()) >= deaf_until:
            deaf_until = now + ECHO_SECONDS
            handle(signal.Signals(number))

    with ExitStack() as afterwards:
        for number in STOPS if threading.current_thread() is threading.main_thread() else ():
            if signal.getsignal(number) not in (signal.SIG_IGN, None):
                afterwards.callback(signal.signal, number, signal.signal(number, receive))
        yield
