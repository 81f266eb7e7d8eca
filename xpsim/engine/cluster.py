"""Runs tasks on a Dask cluster. Dask itself runs again what a lost worker had."""

import json
import logging
import pickle
import queue
import re
import warnings
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from xpsim.engine.version import MODEL_VERSION
from xpsim.formats.errors import InputError
from xpsim.formats.files import read_text
from xpsim.formats.units import quoted

try:
    import cloudpickle
    import distributed
except ImportError:
    raise InputError("a scheduler needs Dask: pip install 'xpsim[cluster]'") from None

CONNECT_SECONDS = 10.0
QUIET_SECONDS = 5.0
"""After this long without an answer, the user is told if the cluster has no workers."""
MAX_SUBMITTED = 10_000
"""More tasks at once would only fill the scheduler's memory."""

_ADDRESS = re.compile(r"(?:(?:tcp|tls)://)?(?:[\w.-]+|\[[0-9a-fA-F:.]+\]):([0-9]{1,5})")


def on_cluster(
    function: Callable[[Any], Any], items: dict[Any, Any], scheduler: str, jobs: int | None
) -> Generator[tuple[Any, Any], None, None]:
    """Yields each item's key with its answer, as they arrive."""
    address, run = _address(scheduler), _remote_call(MODEL_VERSION)
    waiting = iter(items)
    submitted: dict[Any, Any] = {}
    finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
    with _client(address) as client:
        while True:
            if batch := list(islice(waiting, (jobs or MAX_SUBMITTED) - len(submitted))):
                tasks = [cloudpickle.dumps((function, items[key])) for key in batch]
                futures = client.map(run, tasks, key="xpsim", pure=False)
                for key, future in zip(batch, futures, strict=True):
                    submitted[future] = key
                    future.add_done_callback(finished.put)
            if not submitted:
                return
            ready = _wait(finished, client, address)
            for future, (fault, answer) in zip(ready, client.gather(ready), strict=True):
                if fault:
                    raise InputError(fault)
                yield submitted.pop(future), pickle.loads(answer)
                future.release()


def _remote_call(version: str) -> Callable[[bytes], tuple[str, bytes]]:
    """A nested function travels by value, so the scheduler needs no xpsim, and a worker that lacks
    it can say so. Each task checks the version, since workers may join at any time.
    """

    def run(task: bytes) -> tuple[str, bytes]:
        import pickle
        import socket

        worker = f"a worker on {socket.gethostname()}"
        advice = f"install the same xpsim there as here (model {version})"
        try:
            from xpsim.engine.version import MODEL_VERSION
            from xpsim.formats.errors import InputError
        except ImportError as error:
            return f"{worker} cannot import xpsim ({error}); {advice}", b""
        if version != MODEL_VERSION:
            return f"{worker} runs model {MODEL_VERSION}; {advice}, and restart it", b""
        function, item = pickle.loads(task)
        try:
            return "", pickle.dumps(function(item))
        except InputError as error:
            return str(error), b""

    return run


def _wait(finished: "queue.SimpleQueue[Any]", client: Any, address: str) -> list[Any]:
    ready: list[Any] = []
    warned = False
    while not ready or not finished.empty():
        try:
            ready.append(finished.get(timeout=QUIET_SECONDS))
        except queue.Empty:
            if client.status != "running":
                raise ConnectionError from None
            if not warned and not client.nthreads():
                warned = True
                warnings.warn(f"{address} has no workers; waiting for one", stacklevel=2)
    return ready


@contextmanager
def _client(address: str) -> Iterator[Any]:
    # Dask would log, with tracebacks, the faults that become one message here.
    log = logging.getLogger("distributed")
    with ExitStack() as afterwards:
        afterwards.callback(log.setLevel, log.level)
        log.setLevel(logging.CRITICAL + 1)
        try:
            client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
        afterwards.callback(client.close)
        try:
            yield client
        except distributed.KilledWorker:
            raise InputError("several workers died on one simulation; see their logs") from None
        except Exception as error:
            if client.status != "running" or isinstance(error, OSError | CancelledError):
                raise InputError(f"lost the Dask scheduler at {address}") from None
            raise


def _address(scheduler: str) -> str:
    address = scheduler.strip()
    if address.lower().endswith(".json"):
        text = read_text(Path(address), 1 << 20)
        try:
            address = str(json.loads(text)["address"])
        except (ValueError, LookupError, TypeError, RecursionError):
            raise InputError(
                f"{address}: expected the file that `dask scheduler --scheduler-file` writes"
            ) from None
    match = _ADDRESS.fullmatch(address)
    if not match or not 0 < int(match[1]) < 1 << 16:
        raise InputError(
            f"the scheduler is {quoted(address)}; expected an address such as tcp://head:8786, "
            "or a scheduler file whose name ends in .json"
        )
    return address
