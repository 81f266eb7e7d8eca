"""Downloads the public measurements, which belong to their authors and so do not ship here."""

import io
import os
import re
import ssl
import time
import warnings
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from xpsim.engine.runner import Progress
from xpsim.formats.errors import InputError
from xpsim.formats.files import read_text, write_text
from xpsim.formats.paths import data_directory, user_cache
from xpsim.formats.units import quoted
from xpsim.measurements.table import read_table

UPSTREAM = "https://raw.githubusercontent.com"
MAX_BYTES = 64 << 20
BUSY_STATUSES = (429, 502, 503, 504)
BUSY_PAUSES = (1, 2, 4, 8, 16)
"""Seconds to wait before each further request to a busy server, unless it names a time itself."""
LONGEST_PAUSE = 300
TIMEOUT_SECONDS = 30
ATTEMPTS = 3

_SHIPPED = ("eurosys22/probes.csv", "cxlbench/figure4.csv", "cxlbench/figure6.csv")
_PATH = re.compile(r"\w[\w.+-]*(/\w[\w.+-]*)*", re.ASCII)


@dataclass(frozen=True)
class Fetched:
    """What a fetch did, by file."""

    directory: Path
    downloaded: tuple[Path, ...]
    present: tuple[Path, ...]
    failed: dict[Path, str]
    """With the cause."""


class _Failure(Exception):
    """One file could not be had."""


class _Broken(_Failure):
    """Another attempt may get it."""


class _Unreachable(_Failure):
    """No file can be had."""


class _Busy(_Unreachable):
    """The server wants to be asked later, which holds for its other files too."""

    def __init__(self, cause: str, retry_after: str) -> None:
        import urllib3

        super().__init__(cause)
        self.seconds: float | None = None
        with suppress(urllib3.exceptions.InvalidHeader, ValueError, OverflowError):
            self.seconds = urllib3.Retry().parse_retry_after(retry_after)


def cache_directory() -> Path:
    """Where the measurements go unless told otherwise."""
    return user_cache() / "measurements"


def default_data() -> Path | None:
    """XPSIM_DATA, else the cache if anything that can be read was fetched."""
    if os.environ.get("XPSIM_DATA"):
        return Path(os.environ["XPSIM_DATA"])
    cache = cache_directory()
    return cache if any(cache.rglob("*.csv")) or any(cache.rglob("*.json")) else None


def fetch_measurements(
    into: str | os.PathLike[str] | None = None,
    *,
    mirror: str = UPSTREAM,
    sources: str | os.PathLike[str] | None = None,
    progress: Progress | None = None,
) -> Fetched:
    """Downloads each file that `sources` lists from `mirror`/repository/commit/path.

    A file gets its name only once its checksum is right. A later call skips those, and continues
    a broken download where it stopped. Without `sources`, the EuroSys'22 probes and CXL-Bench's
    figures are added too: they were read off plots, so no server has them.
    """
    import pooch

    if not re.fullmatch(r"https?://[\w.:\[\]-]+(/[\w./~%+-]*)?", mirror, re.ASCII):
        raise InputError(f"the mirror {quoted(mirror)} is no address; expected http(s)://HOST/PATH")
    directory = cache_directory() if into is None else Path(into)
    listed = _read_sources(Path(sources or data_directory("validation") / "sources.csv"))
    downloaded, present, failed = [], [], {}
    unreachable = ""
    for done, (file, address, sha256) in enumerate(listed, 1):
        path = directory / file
        try:
            if path.is_file() and pooch.file_hash(path) == sha256:
                present.append(path)
            elif unreachable:
                failed[path] = unreachable
            else:
                _download_patiently(f"{mirror.rstrip('/')}/{address}", path, sha256)
                downloaded.append(path)
        except _Failure as failure:
            failed[path] = str(failure)
            unreachable = str(failure) if isinstance(failure, _Unreachable) else ""
        except OSError as error:
            raise InputError(f"{path}: cannot write it: {error.strerror or error}") from None
        if progress:
            progress(done, len(listed))
    if sources is None and (downloaded or present):
        for file in _SHIPPED:
            write_text(directory / file, read_text(data_directory("validation") / file))
    return Fetched(directory, tuple(downloaded), tuple(present), failed)


def _read_sources(path: Path) -> list[tuple[str, str, str]]:
    """For each file: its path in the directory, its path on the mirror, and its checksum."""
    parts = ("set", "repository", "commit", "path")
    sources = []
    for record in read_table(path, (*parts, "upstream_sha256")):
        for column in parts:
            if not _PATH.fullmatch(record.text(column)):
                raise record.error(column, "a relative path without '..'")
        sha256 = record.text("upstream_sha256").lower()
        if not re.fullmatch("[0-9a-f]{64}", sha256):
            raise record.error("upstream_sha256", "64 hexadecimal digits")
        folder, repository, commit, file = map(record.text, parts)
        sources.append((f"{folder}/{file}", f"{repository}/{commit}/{file}", sha256))
    if not sources:
        raise InputError(f"{path}: lists no file")
    return sources


class _Part(io.FileIO):
    """A download in progress. pooch has no limit on a file's size, so this sets one."""

    def write(self, data: Any) -> int:
        if self.tell() + len(data) > MAX_BYTES:
            Path(str(self.name)).unlink()
            raise _Failure(f"larger than the limit of {MAX_BYTES >> 20} MiB")
        return super().write(data)


def _download_patiently(address: str, path: Path, sha256: str) -> None:
    for usual in BUSY_PAUSES:
        try:
            return _download(address, path, sha256)
        except _Busy as busy:
            pause = usual if busy.seconds is None else busy.seconds
            if pause > LONGEST_PAUSE:
                raise _Unreachable(f"{busy}; try again in {pause / 60:.0f} minutes") from None
            warnings.warn(f"{busy}; trying again in {pause:.0f} s", stacklevel=3)
            time.sleep(pause)
    return _download(address, path, sha256)


def _download(address: str, path: Path, sha256: str) -> None:
    import pooch

    pooch.get_logger().setLevel("WARNING")
    part = path.with_name(f"{path.name}.part")
    for _ in range(ATTEMPTS):
        resumed = part.exists()
        try:
            downloader = partial(_resume, part)
            pooch.retrieve(address, sha256, path.name, path.parent.absolute(), None, downloader)
            return
        except _Broken as broken:
            cause = str(broken)
        except ValueError:
            cause = "its checksum is wrong"
            if not resumed:
                break
    raise _Failure(cause)


def _resume(part: Path, address: str, output: str, _: object) -> None:
    """pooch would start a broken download anew, so the bytes collect in a file that stays."""
    import pooch
    import requests

    # The system's certificates count, and not only those that come with requests.
    options = {"timeout": TIMEOUT_SECONDS, "verify": ssl.get_default_verify_paths().cafile or True}
    try:
        with _Part(part, "a") as file:
            rest = {"Range": f"bytes={file.tell()}-", "Accept-Encoding": "identity"}
            headers = rest if file.tell() else {}
            pooch.HTTPDownloader(chunk_size=1000, headers=headers, **options)(address, file, None)
        part.replace(output)
    except (requests.RequestException, ValueError) as error:
        answer, reason = getattr(error, "response", None), getattr(error.args[0], "reason", None)
        stale = answer is not None and answer.status_code == requests.codes.range_not_satisfiable
        if stale or not part.stat().st_size:
            part.unlink()
        if answer is not None:
            cause = f"the server answered {answer.status_code} {answer.reason}"
            if answer.status_code in BUSY_STATUSES:
                raise _Busy(cause, answer.headers.get("Retry-After", "")) from None
            raise _Broken(cause) if stale else _Failure(cause) from None
        if reason or isinstance(error, requests.Timeout | ValueError):
            cause = str(reason or error).split(": ")[-1]
            raise _Unreachable(f"cannot reach {address.split('/')[2]}: {cause}") from None
        raise _Broken("the download broke off") from None
