"""What a section of a job file asks for, on the server that it runs on."""

import difflib
import math
import re
from collections.abc import Sequence

from xpsim.formats.errors import InputError
from xpsim.formats.units import counted, format_size, quoted
from xpsim.workloads.fio.files import Extent, Files
from xpsim.workloads.fio.jobfile import Section
from xpsim.workloads.fio.names import known_names
from xpsim.workloads.fio.options import Options
from xpsim.workloads.fio.rates import read_limits
from xpsim.workloads.fio.server import PAGE, Server
from xpsim.workloads.fio.transfers import Mix, further, mean_size

FIO_VERSION = "3.33"
"""The release that is followed where releases differ."""
MAX_NUMJOBS = 4096
MAX_ZIPF = 10

_DEFAULT_PERCENTILES = (1, 5, *range(10, 100, 10), 95, 99, 99.5, 99.9, 99.95, 99.99)
_ENGINES = ("psync", "libpmem", "dev-dax", "mmap")
_QUEUED = ("vsync", "libaio", "io_uring", "posixaio")
_LIKE_PSYNC = ("sync", "pvsync", "pvsync2", *_QUEUED)
_OTHER_DISTRIBUTIONS = ("pareto", "normal", "zoned", "zoned_abs")


def read_jobs(sections: Sequence[Section], server: Server) -> list["Job"]:
    """A job for each section. Each finds the files that those before it have laid out."""
    lengths: dict[str, int] = {}
    return [Job(section, server, lengths) for section in sections]


class Job:
    """A section's options, checked and with fio's defaults. Sizes are bytes, times seconds."""

    def __init__(self, section: Section, server: Server, lengths: dict[str, int]) -> None:
        options = Options(section.options(), server.keywords)
        self.section = section
        self.name = section.own_values().get("name") or section.name
        options.get("name")  # In a global section it has no effect in fio either.
        self.engine = _engine(options)
        self._queued = options.text("ioengine").lower() in _QUEUED
        self.mix = Mix(options)
        self.transfers = self.mix.transfers
        self.mean_block_size = mean_size(self.transfers)
        self.limits = read_limits(options, self.mix)
        self.think_time = _think_time(options)
        """For each I/O."""

        distribution, self.zipf, self.zipf_centred = _distribution(options)
        """The exponent is 0 for uniform offsets. With a centre, threads favour the same blocks."""
        unmapped = options.flag("norandommap") or distribution != "random" or not self.mix.aligned
        self.random_map = not unmapped and any(each.random for each in self.transfers)
        """fio keeps a bit for each block, so that it visits none twice in a pass."""

        self.sync_every = sorted(set(map(options.number, ("fsync", "fdatasync"))) - {0})
        """A sync follows when the number of writes is a multiple of one of these."""
        direct = options.get("direct", "buffered")
        self.direct = bool(direct and options.switch(direct.name) == (direct.name == "direct"))
        self.sync = options.choice("sync", ("0", "1", "none", "sync", "dsync")) not in ("0", "none")
        self.invalidate = options.switch("invalidate", True)
        self._check_pages(options)

        self.runtime = options.seconds("runtime")
        self.ramp_time = options.seconds("ramp_time")
        self.time_based = options.flag("time_based") and self.runtime > 0
        self.loops = options.number("loops") or 1
        self._io_size = options.amount("io_size")[0]
        self._number_ios = options.number("number_ios") or math.inf

        self.files = Files(options, self.name)
        devdax = self.engine == "dev-dax"
        self.sector_mode = not devdax and server.is_sector_mode(self.files.device)
        """The kernel's block translation table, the BTT, makes each sector's write atomic."""
        if self.files.device:
            lengths[self.files.path] = server.usable_bytes(self.sector_mode)
        self.extents = self._extents(options, lengths)
        """One for each thread that has something to do."""
        self.numjobs = len(self.extents)

        options.flag("thread")  # Threads map their files one by one, just as processes do.
        self.cpus = server.allowed_cpus(options)
        self.dram_socket = server.bound_node(options)
        self.stonewall = options.flag("stonewall")
        self.new_group = options.flag("new_group")
        self.group_reporting = options.flag("group_reporting")
        self.percentiles = _percentiles(options)
        self.description = options.text("description")
        self._note_departures(options)
        self.notes = tuple(options.notes())  # Last, since it names the options not read by now.
        _check_names(section, options.text("ioengine"))

    def ios_per_pass(self, extent: Extent, block: float) -> float:
        """How many I/Os of a mean size a thread issues before it opens its files anew."""
        ios = extent.blocks(block)
        if not self.random_map and all(each.random for each in self.transfers):
            ios = math.inf
        elif not self.random_map:
            ios += extent.overhangs * extent.files
            # Reads and writes each have their own place, and the first to reach the end stops both.
            ios = math.floor(ios * self.mean_block_size / further(self.transfers))
        if self._queued:  # Only then does a pass also end after `size` bytes.
            overwrites = self.mix.writes and ios == math.inf
            ios = min(ios, math.ceil(max(extent.to_move, self._io_size * overwrites) / block))
        return ios

    def ios(self, extent: Extent, block: float) -> float:
        """How many it issues in all, unless time runs out."""
        if self.time_based:
            return math.inf
        per_pass, limit = self.ios_per_pass(extent, block), self._io_size or extent.to_move
        # After its loops, fio goes on for as long as its largest block fits into `io_size`.
        passes = max(self.loops, (self._io_size - self.mix.largest) // (per_pass * block) + 1)
        return min(
            passes * per_pass, math.ceil(limit * self.loops / block), self._number_ios * self.loops
        )

    def syncs(self, ios: float) -> float:
        """How many syncs come between that many I/Os. fio issues none after the last."""
        both = [math.lcm(*self.sync_every)] * (len(self.sync_every) > 1)
        between = max(ios - 1, 0) * ("write" in self.limits)
        return sum(between // n for n in self.sync_every) - sum(between // n for n in both)

    def _extents(self, options: Options, lengths: dict[str, int]) -> list[Extent]:
        threads, least = options.number("numjobs", 1, 1, MAX_NUMJOBS), min(self.mix.least)
        extents = self.files.extents(threads, least, lengths, grows=self.engine != "libpmem")
        largest = max(transfer.size for transfer in self.transfers)
        if not any(options.amount("size")) and not any(e.size or e.offset for e in extents):
            raise self.error("gives no size for its file; expected size= of at least bs")
        for extent in extents:
            if extent.to_move < least and extent.offset:
                raise self.error(
                    f"starts a thread at {format_size(extent.offset)}, too late in its file for a "
                    "block; expected a smaller offset or offset_increment"
                )
        busy = [each for each in extents if each.blocks(largest) > 0 and each.to_move >= least]
        if not busy:
            raise self.error("has a file smaller than its block; expected size= of at least bs")
        cut = [each for each in extents if each.size < each.to_move]
        if cut and (option := options.get("offset", "offset_increment") or options.get("size")):
            idle = threads - len(busy)
            text = "leads past the end of the file, where fio stops"
            text += f"; {counted(idle, 'thread')} will do no I/O" * bool(idle)
            if self.engine == "libpmem" and not self.files.device:
                text += ". libpmem makes a file size= long; give filesize and io_size instead"
            options.note(option, text)
        return busy

    def _check_pages(self, options: Options) -> None:
        """fio's engines that map their files sync only whole pages."""
        asked = self.sync_every or (self.engine == "mmap" and self.direct)
        if self.engine != "psync" and asked and min(self.mix.least) % PAGE:
            cause = "fsync or fdatasync" if self.sync_every else "direct=1"
            raise self.error(
                f"has ioengine={self.engine} with {cause}, which fio refuses for blocks of "
                f"{min(self.mix.least)} bytes; expected a multiple of {PAGE}"
                + ", or sync=1 for a fence after each write"
                * (self.engine == "libpmem")
            )

    def _note_departures(self, options: Options) -> None:
        """Where releases of fio differ, or where fio does other than a reader would think."""
        if self.engine == "libpmem" and self.mix.writes and self.direct and not self.sync:
            options.note(
                options.require("direct", "buffered"),
                f"waits for no write in fio {FIO_VERSION}, which xpsim follows; "
                "add sync=1 for the fence that it implied before 3.23",
            )
        moved = self.files.shared and any(extent.offset for extent in self.extents)
        if self.engine != "psync" and moved:
            options.note(
                options.require("offset", "offset_increment"),
                f"moves the addresses, as fio's manual says; fio {FIO_VERSION}'s {self.engine} "
                "engine maps each thread's part from the start of the file instead",
            )
        if self.engine == "dev-dax" and not self.files.shared:
            options.note(options.require("ioengine"), "needs filename=/dev/daxN.M to run in fio")
        if self.zipf and any(extent.size % min(self.mix.least[:2]) for extent in self.extents):
            options.note(
                options.require("random_distribution"),
                "may end the job early in fio, which also draws the file's last, partial block",
            )
        if self.random_map and len({transfer.size for transfer in self.transfers}) > 1:
            options.note(
                options.require("bs", "bsrange", "bssplit"),
                "is simulated as given; without norandommap, fio cuts short or leaves out blocks "
                "that meet visited ones",
            )

    def error(self, text: str) -> InputError:
        """An error that no single option causes."""
        return InputError(self.describe(text))

    def describe(self, text: str) -> str:
        """A message about this job, with its file and line."""
        return f"{self.section.place}: job {self.name!r} {text}"


def _engine(options: Options) -> str:
    option = options.get("ioengine")
    engine = option.value.lower() if option else "psync"
    if option and engine in _LIKE_PSYNC:
        options.note(option, "is simulated as psync: the PMem driver finishes each I/O at once")
        engine = "psync"
    elif option and engine not in _ENGINES:
        raise InputError(option.describe(f"is not modelled; expected {', '.join(_ENGINES)}"))
    if options.number("iodepth", 1, 1) > 1 and (option := options.get("iodepth")):
        options.note(option, "is simulated as 1")
    return engine


def _check_names(section: Section, engine: str) -> None:
    """Like fio, refuses a name that it does not know, since a mistyped option changes the job."""
    own, inherited = section.own_values(), section.inherited.get("ioengine")
    of_job = known_names(engine)
    of_global = known_names(engine, inherited.value if inherited else "")
    for name, option in section.options().items():
        if name not in (of_job if name in own else of_global):
            close = difflib.get_close_matches(name, sorted(of_job), n=1, cutoff=0.8)
            hint = (
                f"did you mean {close[0]}?" if close else "expected one that `fio --cmdhelp` lists"
            )
            raise InputError(
                f"{option.place}: {quoted(name)} is no option of fio {FIO_VERSION} with "
                f"ioengine={engine or 'psync'}; {hint}"
            )


def _distribution(options: Options) -> tuple[str, float, bool]:
    """Its name, the exponent of a Zipf distribution, and whether that has a centre."""
    option = options.get("random_distribution")
    name, _, given = (option.value.lower() if option else "random").partition(":")
    if not option or name == "random":
        return name, 0, False
    if name in _OTHER_DISTRIBUTIONS:
        options.note(option, "is not modelled; offsets are uniform")
        return name, 0, False
    if name != "zipf":
        raise option.error(f"one of random, zipf, {', '.join(_OTHER_DISTRIBUTIONS)}")
    number = r"([0-9]{1,2}\.?[0-9]{0,12}|\.[0-9]{1,12})"
    match = re.fullmatch(f"{number}(?::{number})?", given or "1.1")
    if not match or float(match[1]) == 1 or float(match[1]) > MAX_ZIPF or float(match[2] or 0) > 1:
        raise option.error(
            f"zipf:THETA or zipf:THETA:CENTRE, with THETA from 0 to {MAX_ZIPF} but not 1 and "
            "CENTRE from 0 to 1, such as zipf:1.2"
        )
    return name, float(match[1]), match[2] is not None


def _think_time(options: Options) -> float:
    time = options.seconds("thinktime", 1e-6) / options.number("thinktime_blocks", 1, 1)
    if time > 1e-5 and (option := options.get("thinktime")):
        if time > 1:
            raise option.error("at most a second for each block")
        options.note(option, "blurs latency percentiles by up to 2% of itself; means are exact")
    return time


def _percentiles(options: Options) -> tuple[float, ...]:
    option = options.get("percentile_list")
    if not option:
        return _DEFAULT_PERCENTILES
    parts = option.value.split(":")
    numbers = [float(part) for part in parts if re.fullmatch(r"[0-9]{1,3}(\.[0-9]+)?", part)]
    if len(numbers) < len(parts) or not all(0 < number <= 100 for number in numbers):
        raise option.error("percentages above 0 with colons between, such as 50:99:99.9")
    return tuple(sorted(numbers))
