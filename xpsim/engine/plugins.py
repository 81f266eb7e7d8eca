"""Users' own policies: C++ files that are compiled once, kept in the cache, and loaded."""

import os
import platform
import shlex
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from xpsim import _core
from xpsim.formats.errors import InputError
from xpsim.formats.files import read_text
from xpsim.formats.paths import data_directory, user_cache

MAX_SOURCE_BYTES = 1 << 20
MAX_ERROR_LINES = 20
# Fused multiply-adds would make a seed's results depend on the processor.
FLAGS = "-std=c++17 -O2 -shared -fPIC -fvisibility=hidden -ffp-contract=off"
# A method without a body, or one that forgets to return its choice, is best found by the compiler.
ERRORS = "-Werror=return-type -Wfatal-errors" + " -Wl,-z,defs" * (platform.system() == "Linux")


@dataclass(frozen=True)
class Plugin:
    """It holds its source, so that a cluster's worker can compile it without the file."""

    path: str
    source: str

    def compiled(self) -> Path:
        """The library in the cache, which is made if it is not there."""
        import hashlib

        headers = data_directory("model")
        command = [*shlex.split(os.environ.get("CXX") or "c++"), *FLAGS.split(), *ERRORS.split()]
        texts = [header.read_bytes() for header in sorted(headers.glob("*.h"))]
        inputs = (self.source, texts, command, platform.machine(), platform.libc_ver())
        digest = hashlib.sha256(repr(inputs).encode()).hexdigest()
        library = user_cache() / "plugins" / f"{digest}.so"
        try:
            if not library.exists():
                self._compile([*command, f"-I{headers}"], library)
        except OSError as error:
            raise InputError(
                f"{self.path}: cannot compile it: {error.filename}: {error.strerror}; expected a"
                " C++ compiler (c++ or $CXX) and a cache to write to ($XDG_CACHE_HOME or ~/.cache)"
            ) from None
        return library

    def _compile(self, command: list[str], library: Path) -> None:
        import json
        import subprocess
        import tempfile

        library.parent.mkdir(parents=True, exist_ok=True)
        # In an empty folder it cannot include a file beside it, whose changes nobody would notice.
        with tempfile.TemporaryDirectory(dir=library.parent) as folder:
            done = subprocess.run(
                [*command, "-x", "c++", "-", "-o", library.name],
                input=f"#line 1 {json.dumps(self.path, ensure_ascii=False)}\n{self.source}\n",
                cwd=folder,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
            )
            if done.returncode != 0:
                lines = done.stderr.splitlines()[:MAX_ERROR_LINES]
                raise InputError("\n".join([f"{self.path} does not compile:", *lines]))
            Path(folder, library.name).replace(library)


Plugins = tuple[Plugin, ...]

_loaded: dict[str, Plugin] = {}


def load_plugin(path: str | os.PathLike[str]) -> Path:
    """Makes a C++ file's policies known to every machine that is loaded from now on.

    Loading a file again replaces its earlier version. Returns the compiled file, which hosts take.
    """
    if Path(path).suffix == ".so":
        raise InputError(f"{path}: is compiled, which only hosts take; expected its C++ source")
    plugin = Plugin(os.fspath(path), read_text(Path(path), MAX_SOURCE_BYTES))
    wanted = {**_loaded, os.path.realpath(path): plugin}
    defaults(tuple(wanted.values()))  # A plugin that fails here stays unknown.
    _loaded.update(wanted)
    return plugin.compiled()


@contextmanager
def with_plugins(paths: Iterable[Path]) -> Iterator[list[Path]]:
    """Loads these for as long as the block lasts, and yields their compiled files."""
    before = dict(_loaded)
    try:
        yield [load_plugin(path) for path in paths]
    finally:
        _loaded.clear()
        _loaded.update(before)


def loaded() -> Plugins:
    """The plugins that a machine gets if it is loaded now."""
    return tuple(_loaded.values())


@cache
def defaults(plugins: Plugins) -> _core.Machine:
    """The machine with no value set that knows these plugins. It is shared; change only a copy."""
    machine = _core.Machine()
    for plugin in plugins:
        library = plugin.compiled()
        try:
            machine.add_plugin(os.fsencode(library))
        except InputError as error:
            raise InputError(str(error).replace(str(library), plugin.path, 1)) from None
    return machine
