"""The table of all kinds of workload, and the choice between them."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple

from xpsim.engine.machine import Machine
from xpsim.engine.workload import KIB, Workload
from xpsim.formats.errors import InputError
from xpsim.formats.units import quoted, suggestion
from xpsim.workloads.micro import MEMORIES, choose
from xpsim.workloads.subject import Subject, Workloads

if TYPE_CHECKING:
    from xpsim.workloads.fio.commandline import CommandLine

Source = (
    Workload
    | Sequence[Workload]
    | Callable[[Machine], Workload]
    | Mapping[str, object]
    | str
    | PathLike[str]
)


class Kind(NamedTuple):
    """What makes the Subject of a kind. It is named as text, so that only one kind is imported."""

    from_arguments: str = ""
    """Takes the arguments of a finding's run, as a mapping."""
    from_file: str = ""
    """Takes a path, and `options` by keyword."""
    suffixes: tuple[str, ...] = ()
    options: tuple[str, ...] = ()


KINDS = {
    "sweep": Kind("arguments:microbenchmark"),
    "groups": Kind("arguments:groups"),
    "pmem-olap": Kind("pmem_olap:PmemOlap.model_validate"),
    "lattester": Kind("lattester:Lattester.model_validate"),
    "elf": Kind("elf.study:Queries.model_validate"),
    "elf-warm-up": Kind("elf.warm_up:WarmUp.model_validate"),
    "elf-parallel": Kind("elf.parallel:Parallel.model_validate"),
    "ssb": Kind("ssb.study:StarQuery.model_validate", "ssb.file:QueryFile", (".ssb",), ("memory",)),
    "fio": Kind(
        "fio.subject:JobOptions", "fio.subject:JobFile", (".fio", ".job", ".ini"), ("memory",)
    ),
    "perma-bench": Kind(
        "arguments:permabench", "permabench.run:Suite", (".yaml", ".yml"), ("memory", "full_reads")
    ),
    "ycsb": Kind(
        "ycsb.subject:from_arguments",
        "ycsb.subject:from_file",
        (".properties",),
        ("memory", "far", "property"),
    ),
    "trace": Kind(from_file="trace.subject:Trace", options=("memory", "far", "format")),
}

_DEFAULTS = {"memory": "pmem", "far": False, "format": None, "full_reads": False, "property": None}
_BYTE_ORDER_MARKS = b"\xef\xbb\xbf\xfe\xff"
# A key counts only where one can stand: not in a comment, in a value or in Valgrind's messages.
_PERMABENCH_KEY = re.compile(rb"""(?m)^(?![=;])([^#\n]*[{,])?[ \t]*["']?args["']?\s*:""")
_YCSB_KEY = re.compile(
    rb"(?m)^[ \t]*(recordcount|readproportion|workload\b.*ycsb\.workloads\.)", re.IGNORECASE
)
_FIO_SECTION = re.compile(rb"(?m)^[ \t]*\[[ -~]{1,256}\][ \t]*(?:[;#]|$)")
_FIO_START = re.compile(rb"(?:[ \t]*(?:[;#].*)?\n)*[ \t]*\[.{1,256}\][ \t]*(?:[;#].*)?\n")


def subject_of(source: Source, **options: Any) -> Subject:
    """The subject of a file, of a finding's arguments with their `kind`, or of Workloads."""
    options = {name: value for name, value in options.items() if value != _DEFAULTS[name]}
    if isinstance(source, str | PathLike):
        return _from_file(Path(source), "", options)
    if options:
        raise InputError(f"{next(iter(options))} applies to a file, not to this workload")
    if isinstance(source, Mapping):
        arguments = dict(source)
        return from_arguments(str(arguments.pop("kind", "")), arguments)
    if callable(source):
        return Workloads(lambda machine: [source(machine)])
    workloads = [source] if isinstance(source, Workload) else list(source)
    if not workloads or not all(isinstance(each, Workload) for each in workloads):
        raise InputError("expected at least one Workload in a list; a file is given alone")
    return Workloads(lambda machine: workloads, len(workloads))


def from_arguments(kind: str, arguments: Mapping[str, Any], folder: Path = Path()) -> Subject:
    """The subject of one point of a finding. A `file` among the arguments lies in `folder`."""
    import pydantic

    from xpsim.formats.yamlfile import first_fault
    from xpsim.workloads.arguments import FileArguments

    if kind not in KINDS and (kind or "file" not in arguments):
        cause = f"unknown kind {quoted(kind)}" if kind else "neither kind nor file"
        raise InputError(f"{cause}; {suggestion(kind, KINDS)}")
    try:
        if "file" not in arguments and KINDS[kind].from_arguments:
            return _make(KINDS[kind].from_arguments, arguments)
        given = FileArguments.model_validate(arguments)
    except pydantic.ValidationError as error:
        raise InputError(first_fault(error)[1]) from None
    options = given.model_dump(exclude={"file"}, exclude_defaults=True)
    return _from_file(folder / given.file, kind, options)


def from_command_line(given: "CommandLine", **options: Any) -> Subject:
    """The subject of fio's command line. Only a job file can go with fio's options."""
    if given.file and not given.options:
        return subject_of(given.file, **options)
    form = str(options.pop("format", None) or "").lower()
    if given.file and os.path.lexists(given.file) and (form or _kind_of(given.file)) != "fio":
        raise InputError(given.options[0].refusal)
    if form not in ("", "fio"):
        raise InputError(f"--format {quoted(form)} does not apply to a fio job")
    memory = options.pop("memory", "pmem")
    choose("memory", memory, MEMORIES)
    for option in (name for name, value in options.items() if value != _DEFAULTS[name]):
        raise InputError(f"--{option.replace('_', '-')} does not apply to a fio job")
    return _make(KINDS["fio"].from_file, given, memory)


def _from_file(path: Path, name: str, options: dict[str, Any]) -> Subject:
    if str(options.get("format")).lower() == "fio":
        name, options = "fio", {key: options[key] for key in options if key != "format"}
    name = name or ("trace" if "format" in options else _kind_of(path))
    if not KINDS[name].from_file:
        raise InputError(f"the kind {name} reads no file; expected its arguments")
    for option in sorted(options.keys() - KINDS[name].options):
        takers = ", ".join(sorted(key for key, kind in KINDS.items() if option in kind.options))
        takers = " and ".join(takers.rsplit(", ", 1))
        flag = option.replace("_", "-")
        raise InputError(f"{path}: --{flag} is for {takers} files, not for a {name} file")
    choose("memory", options.get("memory", "pmem"), MEMORIES)
    return _make(KINDS[name].from_file, path, **options)


def _kind_of(path: Path) -> str:
    named = [name for name, kind in KINDS.items() if path.suffix.lower() in kind.suffixes]
    with suppress(OSError):  # The kind's own reader reports a file that cannot be read.
        # A trace is read again for each machine, so neither a directory nor a pipe can be one.
        if path.is_dir() or (not named and path.exists() and not path.is_file()):
            return "perma-bench"
        if path.is_file() and named != ["fio"]:
            with path.open("rb") as file:
                start = file.read(64 * KIB).replace(b"\0", b"")  # UTF-16 pads letters with zeros.
            start = start.lstrip(_BYTE_ORDER_MARKS).replace(b"\r", b"\n")
            if _FIO_START.match(start) and b"=" in start:
                return "fio"
            if _PERMABENCH_KEY.search(start):
                return "perma-bench"
            if _FIO_SECTION.search(start) and (not named or b"=" in start):
                return "fio"
            if not named and _YCSB_KEY.search(start):
                return "ycsb"
    return named[0] if named else "trace"


def _make(maker: str, *arguments: object, **options: object) -> Subject:
    subject: Subject = resolve_name(f"{__package__}.{maker}")(*arguments, **options)
    return subject
