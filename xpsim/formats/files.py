"""Reads users' text files as people save them, and writes outputs without ever losing one."""

import errno
import math
import os
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from xpsim.formats.errors import InputError

MAX_TEXT_BYTES = 256 << 20
_LONGEST_SUFFIX = 16

_UNICODE = ["utf_32", "utf_16", "utf_8"]
"""The first two count only after a byte order mark."""


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    """The file's text with plain newlines, from Unicode or Windows-1252."""
    import charset_normalizer

    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}") from None
    if len(data) > limit:
        raise InputError(f"{path}: larger than the limit of {limit >> 20} MiB")
    # The library guesses by how much a text looks like prose, and misreads short files. So it is
    # only asked whether the bytes are Unicode, of which at most one encoding fits.
    unicode = charset_normalizer.from_bytes(
        data, cp_isolation=_UNICODE, threshold=math.inf, preemptive_behaviour=False
    )
    text = str(unicode[0]) if unicode else data.decode("cp1252", "replace")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{path}:{line}: binary data; expected a text file")
    return text


@contextmanager
def atomic_output(path: Path) -> Iterator[Path]:
    """Yields a temporary path with the same suffix, which replaces `path` if all goes well."""
    with _writing(path):
        mode = _mode(path)
        if _is_stream(mode):
            yield path  # A pipe or a device cannot be replaced.
        elif (descriptor := _descriptor(path)) is not None:
            yield from _continuing(descriptor, path.suffix)
        else:
            target = path.resolve()
            target.parent.mkdir(parents=True, exist_ok=True)
            temporary = target.with_name(f".{uuid.uuid4().hex}{path.suffix[:_LONGEST_SUFFIX]}")
            try:
                yield temporary
                if mode:
                    with suppress(OSError):  # Some file systems have no modes.
                        temporary.chmod(stat.S_IMODE(mode))
                os.replace(temporary, target)
            finally:
                temporary.unlink(missing_ok=True)


def check_output(path: Path, shown: Path | None = None) -> None:
    """Raises the InputError that writing the file would, as far as it can be known. Leaves nothing.

    The error names `shown` if there is one.
    """
    import tempfile

    with _writing(shown or path):
        if file := next(filter(Path.is_file, path.parents), None):
            raise OSError(errno.ENOTDIR, f"{file} is not a directory")
        mode = _mode(path)
        if stat.S_ISDIR(mode):
            raise InputError(f"{path}: is a directory; expected the name of a file to write")
        if (descriptor := _descriptor(path)) is not None:
            os.write(descriptor, b"")
        elif mode and not os.access(path, os.W_OK):
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
        elif not _is_stream(mode):
            # Only a try shows a full disk, a quota, or a server that refuses even root.
            folder = next(parent for parent in path.resolve().parents if parent.exists())
            with tempfile.TemporaryFile(dir=folder, buffering=0) as probe:
                probe.write(b"\n")


def write_text(path: Path, text: str) -> None:
    """Writes UTF-8 text atomically. The bytes of a file name that is not UTF-8 are spelt out."""
    with atomic_output(path) as temporary:
        temporary.write_text(text, encoding="utf-8", errors="backslashreplace")


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot write it: {error.strerror or error}") from None


def _mode(path: Path) -> int:
    """0 if there is no such file."""
    try:
        return path.stat().st_mode
    except FileNotFoundError:
        return 0


def _is_stream(mode: int) -> bool:
    return stat.S_ISFIFO(mode) or stat.S_ISCHR(mode) or stat.S_ISBLK(mode)


def _descriptor(path: Path) -> int | None:
    """The number of the open file that a name such as /dev/stdout stands for."""
    while path.parent.resolve() != Path("/dev/fd").resolve():
        if not path.is_symlink():
            return None
        path = path.parent / path.readlink()
    return int(path.name) if path.exists() and path.name.isdecimal() else None


def _continuing(descriptor: int, suffix: str) -> Iterator[Path]:
    """Opening that file again would empty it, though the shell may have opened it with >>."""
    import shutil
    import tempfile

    with tempfile.NamedTemporaryFile(prefix="xpsim-", suffix=suffix) as temporary:
        yield Path(temporary.name)
        with os.fdopen(descriptor, "wb", closefd=False) as file:
            shutil.copyfileobj(temporary, file)


def check_plot_path(path: Path) -> None:
    """Refuses a name that no plot can have, which is worth knowing before a long run."""
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"{path}: expected the name of a plot to end in .png, .svg or .pdf")
