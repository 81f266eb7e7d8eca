"""Hands the model a trace's bytes, from a file or standard input, unpacked and as UTF-8."""

import codecs
import gzip
import os
import sys
import zlib
from collections.abc import Generator, Iterator
from contextlib import nullcontext
from io import BufferedIOBase
from os import PathLike
from pathlib import Path
from typing import IO, Any

from xpsim.formats.errors import InputError

STANDARD_INPUT = "-"
CHUNK_BYTES = 1 << 18

_GZIP = b"\x1f\x8b"
_OTHER_ARCHIVES = {
    b"BZh": "bzip2",
    b"\xfd7zXZ": "xz",
    b"\x28\xb5\x2f\xfd": "zstd",
    b"PK\x03\x04": "zip",
}


class Source:
    """One trace file, which is open only from the first `read` to the last."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = None if os.fspath(path) == STANDARD_INPUT else Path(path)
        name = "<stdin>" if self.path is None else os.fspath(path)
        self.name = name.encode(errors="backslashreplace").decode()
        self.bytes_read = 0
        """Of the file as it is stored."""
        self._chunks = self._read_chunks()

    def size(self) -> int:
        """The stored size; 0 if it is unknown."""
        try:
            return self.path.stat().st_size if self.path else 0
        except OSError:
            return 0

    def read(self) -> bytes:
        """The next chunk; empty at the end."""
        try:
            return next(filter(None, self._chunks), b"")
        except (gzip.BadGzipFile, zlib.error, EOFError) as error:
            raise InputError(f"{self.name}: damaged gzip data: {error}") from None
        except OSError as error:
            raise InputError(f"{self.name}: cannot read it: {error.strerror}") from None

    def close(self) -> None:
        self._chunks.close()

    def _read_chunks(self) -> Generator[bytes, None, None]:
        if not self.path and sys.stdin is None:
            raise InputError("standard input is closed; expected a trace there")
        with self.path.open("rb") if self.path else nullcontext(sys.stdin.buffer) as file:
            stored = _Counted(file, self)
            for magic, archive in _OTHER_ARCHIVES.items():
                if stored.start.startswith(magic):
                    raise InputError(
                        f"{self.name}: packed with {archive}; expected a plain or gzip file. "
                        f"Unpack it into `xpsim replay {STANDARD_INPUT}`"
                    )
            packed = stored.start.startswith(_GZIP)
            yield from _as_utf8(gzip.GzipFile(fileobj=stored, mode="rb") if packed else stored)


class _Counted(BufferedIOBase):
    """A file, possibly a pipe, whose first bytes can be looked at before they are read."""

    def __init__(self, file: IO[bytes], source: Source) -> None:
        self._file, self._source = file, source
        self.start = file.read(8)

    def read(self, size: Any = CHUNK_BYTES) -> bytes:
        data, self.start = self.start[:size], self.start[size:]
        data += self._file.read(size - len(data))
        self._source.bytes_read += len(data)
        return data


def _as_utf8(file: BufferedIOBase) -> Iterator[bytes]:
    chunk = file.read(CHUNK_BYTES)
    utf16 = chunk.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    decoder = codecs.getincrementaldecoder("utf-16")(errors="replace")
    while chunk:
        yield decoder.decode(chunk).encode() if utf16 else chunk
        chunk = file.read(CHUNK_BYTES)
    yield decoder.decode(b"", final=True).encode()
