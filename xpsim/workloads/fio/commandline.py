"""fio's command line, read into the sections that a job file would have."""

import difflib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from xpsim.formats.errors import InputError
from xpsim.formats.units import quoted
from xpsim.workloads.fio.jobfile import MAX_OPTIONS, Option, Section, parse_option, read_sections
from xpsim.workloads.fio.names import known_names

PLACE = "command line"

# Any other option without `=` takes the next word as its value.
_BARE = {
    *("bs_unaligned", "blocksize_unaligned", "exitall", "exitall_on_error", "group_reporting"),
    *("new_group", "norandommap", "refill_buffers", "stonewall", "thread", "time_based"),
    *("verify_only", "zero_buffers", "minimal", "readonly", "warnings-fatal"),
    *("append-terse", "bandwidth-log"),
}
_OF_REPORT = {
    *("output", "output-format", "minimal", "terse-version", "status-interval", "append-terse"),
    *("bandwidth-log", "debug", "idle-prof"),
}
_OF_PROGRAM = {
    *("eta", "eta-interval", "eta-newline", "alloc-size", "max-jobs", "readonly", "aux-path"),
    "warnings-fatal",
}


@dataclass(frozen=True)
class CommandLine:
    """Words that are not xpsim's own: at most one file, and fio's options."""

    file: Path | None
    options: Sequence[Option]

    @classmethod
    def parse(cls, words: Sequence[str], own_flags: Sequence[str] = ()) -> "CommandLine":
        """What looks like one of `own_flags` is taken for a mistyped one, unless it is modelled."""
        if len(words) > MAX_OPTIONS:
            raise InputError(f"{PLACE}: more than the limit of {MAX_OPTIONS} options")
        if words and Path(words[0]).name == "fio" and words[1:]:
            words = words[1:]
        files, options = [], []
        rest = list(reversed(words))
        while rest:
            word = rest.pop()
            if word == "-" or not word.startswith("-") or os.path.lexists(word):
                files.append(Path("/dev/stdin" if word == "-" else word))
                continue
            option = _spelt_out(parse_option(word.lstrip("-"), PLACE))
            has_value = "=" not in word and option.name not in _BARE
            if has_value and rest and not rest[-1].startswith("-"):
                option = parse_option(f"{option.name}={rest.pop()}", PLACE)
            options.append(option)
        if len(files) > 1:
            raise InputError(f"{quoted(str(files[1]))} is a second file; expected only one")
        named = not files and any(option.name == "name" for option in options)
        for index, option in enumerate(options):
            close = difflib.get_close_matches(f"--{option.name}", own_flags, n=1, cutoff=0.85)
            if close or not named:
                hint = f"; did you mean {close[0]}?" if close else ""
                options[index] = replace(option, refusal=f"no such option: --{option.name}{hint}")
        return cls(files[0] if files else None, options)

    def sections(self) -> list[Section]:
        """Its jobs and then the file's. Options before the first `--name` are global."""
        sections = [Section("global", PLACE, {}, in_order=True)]
        for option in self.options:
            if option.name == "name":
                if not option.value:
                    raise option.error("the name of a job")
                sections.append(Section(option.value, PLACE, _globals(sections), in_order=True))
            if option.name not in {"name", "section", *_OF_REPORT, *_OF_PROGRAM}:
                sections[-1].own.append(option)
        jobs = [section for section in sections if not section.is_global]
        if self.file:
            jobs += read_sections(self.file, _globals(sections))
        if not jobs:
            raise InputError(f"{PLACE}: no job; expected a file, or fio's options with --name")
        wanted = [option for option in self.options if option.name == "section"]
        for option in wanted:
            if not any(job.name == option.value for job in jobs):
                raise option.error(f"one of {', '.join(job.name for job in jobs)}")
        return [job for job in jobs if not wanted or job.name in (each.value for each in wanted)]

    def notes(self) -> Iterator[str]:
        """A line for each option that asks for one of fio's own reports."""
        for option in self.options:
            if option.name in _OF_REPORT:
                yield option.describe("has no effect; --json FILE writes fio's JSON")


def _spelt_out(option: Option) -> Option:
    """On its command line, fio takes the start of a name if only one name starts so."""
    names = known_names() | _OF_REPORT | _OF_PROGRAM | {"section"}
    longer = [name for name in names if name.startswith(option.name)]
    return replace(option, name=longer[0]) if len(longer) == 1 else option


def _globals(sections: Sequence[Section]) -> dict[str, Option]:
    return sections[-1].options() if sections[-1].is_global else sections[-1].inherited
