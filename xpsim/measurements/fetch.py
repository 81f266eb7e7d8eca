"""Downloads the public measurements, which belong to their authors and so do not ship here."""

import hashlib
import http.client
import os
import re
import urllib.error
import urllib.request
from dataclasses import dataclass
from pathlib import Path

from xpsim.engine.runner import Progress
from xpsim.formats.errors import InputError
from xpsim.formats.paths import data_directory, user_cache
from xpsim.formats.units import quoted
from xpsim.measurements.table import read_table

UPSTREAM = "https://raw.githubusercontent.com"
MAX_BYTES = 64 << 20
TIMEOUT_SECONDS = 30
ATTEMPTS = 3

_PATH = re.compile(r"\w[\w.+-]*(/\w[\w.+-]*)*", re.ASCII)


@dataclass(frozen=True)
class Fetched:
    """What a fetch did, by file."""

    directory: Path
    downloaded: tuple[Path, ...]
    present: tuple[Path, ...]
    failed: dict[Path, str]
    """With the cause."""


@dataclass(frozen=True)
class _Source:
    file: str
    address: str
    sha256: str


class _Failure(Exception):
    """One file could not be had."""


class _Unreachable(_Failure):
    """No file can be had."""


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
    a broken download where it stopped.
    """
    if not re.fullmatch(r"https?://[\w.:\[\]-]+(/[\w./~%+-]*)?", mirror, re.ASCII):
        raise InputError(f"the mirror {quoted(mirror)} is no address; expected http(s)://HOST/PATH")
    directory = cache_directory() if into is None else Path(into)
    listed = _read_sources(Path(sources or data_directory("validation") / "sources.csv"))
    downloaded, present, failed = [], [], {}
    unreachable = ""
    for done, source in enumerate(listed, 1):
        path = directory / source.file
        try:
            if _matches(path, source):
                present.append(path)
            elif unreachable:
                failed[path] = unreachable
            else:
                _download(f"{mirror.rstrip('/')}/{source.address}", path, source)
                downloaded.append(path)
        except _Failure as failure:
            failed[path] = str(failure)
            unreachable = str(failure) if isinstance(failure, _Unreachable) else ""
        except OSError as error:
            raise InputError(f"{path}: cannot write it: {error.strerror}") from None
        if progress:
            progress(done, len(listed))
    return Fetched(directory, tuple(downloaded), tuple(present), failed)


def _read_sources(path: Path) -> list[_Source]:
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
        sources.append(_Source(f"{folder}/{file}", f"{repository}/{commit}/{file}", sha256))
    if not sources:
        raise InputError(f"{path}: lists no file")
    return sources


def _matches(path: Path, source: _Source) -> bool:
    return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == source.sha256


def _download(address: str, path: Path, source: _Source) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    part = path.with_name(f"{path.name}.part")
    failure = _Failure("its checksum is wrong")
    for _ in range(ATTEMPTS):
        resumed = part.exists()
        try:
            _append(address, part)
        except (ConnectionError, TimeoutError, http.client.HTTPException) as error:
            failure = _Failure(f"the download broke off ({type(error).__name__})")
            continue
        if _matches(part, source):
            part.replace(path)
            return
        part.unlink(missing_ok=True)
        failure = _Failure("its checksum is wrong")
        if not resumed:
            break
    raise failure


def _append(address: str, part: Path) -> None:
    """Adds what the server has beyond the part's end."""
    have = part.stat().st_size if part.exists() else 0
    request = urllib.request.Request(address, headers={"Range": f"bytes={have}-"} if have else {})
    try:
        response = urllib.request.urlopen(request, timeout=TIMEOUT_SECONDS)
    except urllib.error.HTTPError as error:
        if error.code == http.HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            return
        raise _Failure(f"the server answered {error.code} {error.reason}") from None
    except (urllib.error.URLError, TimeoutError, http.client.InvalidURL, ValueError) as error:
        host = address.split("/")[2]
        raise _Unreachable(f"cannot reach {host}: {getattr(error, 'reason', error)}") from None
    continued = response.status == http.HTTPStatus.PARTIAL_CONTENT
    with response, part.open("ab" if continued else "wb") as file:
        while block := response.read1(1 << 16):
            file.write(block)
            if file.tell() > MAX_BYTES:
                part.unlink()
                raise _Failure(f"larger than the limit of {MAX_BYTES >> 20} MiB")
        if response.length:
            raise http.client.IncompleteRead(b"", response.length)
