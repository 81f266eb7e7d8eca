"""Packs a recorded trace as the name of its file says."""

import gzip
import lzma
from contextlib import AbstractContextManager, nullcontext
from io import BufferedIOBase
from pathlib import Path


def packed(file: BufferedIOBase, name: Path) -> AbstractContextManager[BufferedIOBase]:
    """Traces are long, so they get the quickest level."""
    if name.suffix.lower() == ".gz":
        return gzip.GzipFile("", "wb", compresslevel=1, fileobj=file, mtime=0)
    if name.suffix.lower() == ".xz":
        return lzma.LZMAFile(file, "wb", preset=0)  # type: ignore[arg-type]
    return nullcontext(file)
