"""Hands the model a trace's bytes, from a file or standard input, unpacked and as UTF-8."""

import codecs
import gzip
import lzma
import os
import sys
import zlib
from collections.abc import Generator, Iterator
from contextlib import nullcontext, suppress
from io import BufferedIOBase
from os import PathLike
from pathlib import Path
from typing import Any

from xpsim.formats.errors import InputError

STANDARD_INPUT = "-"
CHUNK_BYTES = 1 << 18

_HEAD_BYTES = 256
_GZIP = b"\x1f\x8b"
_XZ = b"\xfd7zXZ"
_OTHER_ARCHIVES = {
    b"BZh": "bzip2",
    b"\x28\xb5\x2f\xfd": "zstd",
    b"PK\x03\x04": "zip",
}


class Source(BufferedIOBase):
    """One trace file, possibly a pipe. It is open only while `chunks` runs."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self._path = None if os.fspath(path) == STANDARD_INPUT else Path(path)
        self.head = b""
        """The start of the trace, once `chunks` has come by it."""
        name = "<stdin>" if self._path is None else os.fspath(path)
        self.name = name.encode(errors="backslashreplace").decode()
        self.size = self.bytes_read = 0
        """Of the file as it is stored. The size stays 0 if it is unknown."""
        self.pipe = self._path is None
        """Whether it can be read only once."""
        with suppress(OSError):
            if self._path:
                self.size, self.pipe = self._path.stat().st_size, not self._path.is_file()

    def chunks(self) -> Generator[bytes, None, None]:
        """The trace in pieces, none of which is empty."""
        if not self._path and sys.stdin is None:
            raise InputError("standard input is closed; expected a trace there")
        try:
            with self._path.open("rb") if self._path else nullcontext(sys.stdin.buffer) as file:
                self._file, self._start = file, file.read(8)
                self._archive = "xz" if self._start.startswith(_XZ) else "gzip"
                for chunk in filter(None, _as_utf8(self._unpacked())):
                    self.head = self.head or chunk[:_HEAD_BYTES]
                    yield chunk
        except (gzip.BadGzipFile, zlib.error, lzma.LZMAError, EOFError) as error:
            raise InputError(f"{self.name}: damaged {self._archive} data: {error}") from None
        except OSError as error:
            raise InputError(f"{self.name}: cannot read it: {error.strerror}") from None

    def read(self, size: Any = CHUNK_BYTES) -> bytes:
        """The stored bytes. A pipe cannot go back, so those that told its format were kept."""
        data, self._start = self._start[:size], self._start[size:]
        data += self._file.read(size - len(data))
        self.bytes_read += len(data)
        return data

    def _unpacked(self) -> BufferedIOBase:
        for magic, archive in _OTHER_ARCHIVES.items():
            if self._start.startswith(magic):
                raise InputError(
                    f"{self.name}: packed with {archive}; expected a plain, gzip or xz file. "
                    f"Unpack it into `xpsim replay {STANDARD_INPUT}`"
                )
        if self._start.startswith(_XZ):
            return lzma.LZMAFile(self)  # type: ignore[arg-type]
        return gzip.GzipFile(fileobj=self, mode="rb") if self._start.startswith(_GZIP) else self


def _as_utf8(file: BufferedIOBase) -> Iterator[bytes]:
    chunk = file.read(CHUNK_BYTES)
    # The 64-bit address that starts a ChampSim trace may look like the mark, but ends in zeros.
    utf16 = chunk.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and chunk[6:8] != bytes(2)
    decoder = codecs.getincrementaldecoder("utf-16")(errors="replace")
    while chunk:
        yield decoder.decode(chunk).encode() if utf16 else chunk
        chunk = file.read(CHUNK_BYTES)
    yield decoder.decode(b"", final=True).encode()
