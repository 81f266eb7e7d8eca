"""Builds the tracer, a Valgrind tool, for the Valgrind that is installed."""

import hashlib
import os
import platform
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from xpsim.formats.errors import InputError
from xpsim.formats.paths import data_directory, user_cache

TOOL = "xpsim"
MAX_ERROR_LINES = 20

_PLATFORM = "amd64-linux"
_PRELOAD = f"vgpreload_core-{_PLATFORM}.so"
_HOW_TO_GET_IT = (
    "Get Valgrind with `sudo apt-get install valgrind` on Debian and Ubuntu, "
    "`sudo dnf install valgrind valgrind-devel valgrind-tools-devel` on Fedora, or without root "
    "`conda install -c conda-forge valgrind`"
)
# A tool is a static program without the C library, at an address where no other program lies.
_FLAGS = (
    "-O2 -std=gnu11 -fno-strict-aliasing -fno-builtin -fno-stack-protector -fno-pie "
    "-U_FORTIFY_SOURCE -DVGA_amd64=1 -DVGO_linux=1 -DVGP_amd64_linux=1 "
    "-DVGPV_amd64_linux_vanilla=1 -static -no-pie -nodefaultlibs -nostartfiles -u _start "
    "-Wl,-Ttext-segment=0x58000000"
)


def launcher() -> Path:
    """The program `valgrind`. Raises an InputError that says how to get it."""
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        raise InputError("every access of a program can be traced only on Linux on x86-64")
    if not (found := shutil.which("valgrind")):
        raise InputError(f"tracing every access needs Valgrind on the PATH. {_HOW_TO_GET_IT}")
    return Path(found)


def tool_folder() -> Path:
    """What VALGRIND_LIB must name. It is in the cache, and is made if it is not there."""
    prefix = launcher().resolve().parents[1]
    headers = _find(prefix, "include/valgrind/pub_tool_tooliface.h").parent
    core = _find(prefix, f"lib*/**/valgrind/libcoregrind-{_PLATFORM}.a")
    preload = _find(prefix, f"lib*/**/valgrind/{_PRELOAD}")
    sources, model = data_directory("tracer"), data_directory("model")
    names = [f"lib{name}-{_PLATFORM}.a" for name in ("coregrind", "vex", "gcc-sup")]
    command = [
        *shlex.split(os.environ.get("CC") or "cc"),
        *_FLAGS.split(),
        *(f"-I{model}", "-isystem", str(headers)),
        *map(str, sorted(sources.glob("*.c"))),
        *(str(path) for name in names if (path := core.with_name(name)).exists()),
        "-lgcc",
    ]
    texts = [*sorted(sources.glob("*.[ch]")), model / "drivers/profile/events.h"]
    inputs = (command, [text.read_bytes() for text in texts], core.stat().st_mtime_ns)
    folder = user_cache() / "tracer" / hashlib.sha256(repr(inputs).encode()).hexdigest()[:16]
    try:
        if not (folder / f"{TOOL}-{_PLATFORM}").exists():
            _build(command, preload, folder)
    except OSError as error:
        raise InputError(
            f"cannot build the tracer: {error.filename}: {error.strerror}; expected a C compiler "
            "(cc or $CC) and a cache to write to ($XDG_CACHE_HOME or ~/.cache)"
        ) from None
    return folder


def _find(prefix: Path, pattern: str) -> Path:
    """`**` stands for at most one folder, such as Debian's x86_64-linux-gnu."""
    for folder in ("", "*/"):
        for path in sorted(prefix.glob(pattern.replace("**/", folder))):
            return path
    name = pattern.rpartition("/")[2]
    raise InputError(f"the Valgrind in {prefix} lacks {name}, which a tool needs. {_HOW_TO_GET_IT}")


def _build(command: list[str], preload: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as name:
        tool, link = Path(name, f"{TOOL}-{_PLATFORM}"), Path(name, _PRELOAD)
        done = subprocess.run(
            [*command, "-o", tool], capture_output=True, encoding="utf-8", errors="replace"
        )
        if done.returncode != 0:
            lines = done.stderr.splitlines()[:MAX_ERROR_LINES]
            raise InputError("\n".join(["the tracer does not compile:", *lines]))
        link.symlink_to(preload)
        for made in (link, tool):  # The tool comes last, since it shows that the folder is whole.
            made.replace(folder / made.name)
